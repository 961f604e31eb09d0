/* See `benchmarks.games`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "w.h"

static uint8_t pixels[4 * 640 * 360], cells[640 * 360];

static void must(w_error error) {
    if (error) exit((fprintf(stderr, "%s\n", error), 1));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

#define PRINT_SECONDS(work, count)             \
    do {                                       \
        const double started = now();          \
        for (int n = 0; n < count; n++) work;  \
        printf("%g ", (now() - started) / count); \
    } while (0)

static void frame(w_world *world, int x, int y) {
    must(w_step_box(world, 1, x, y, 640, 360));
    must(w_read_rgba(world, x, y, 640, 360, pixels));
}

static void print_frame(w_world *world, int x, int y) {
    for (int n = 0; n < 20; n++) frame(world, x, y);
    PRINT_SECONDS(frame(world, x, y), 40);
}

static w_world *empty(int width, int height) {
    w_world *world;
    must(w_create(&world, width, height, 1));
    return world;
}

static void visit(void) {
    w_world *world = empty(16384, 4096);
    for (int n = 0; n < 15; n++) {
        must(w_generate(world, W_SCENE_CAVE, 640 * n, 200 * n, 640, 360));
        frame(world, 640 * n, 200 * n), frame(world, 640 * n, 200 * n);
    }
    FILE *status = fopen("/proc/self/status", "r");
    for (int letter; (letter = getc(status)) != EOF;) putchar(letter);
}

int main(int count, char **arguments) {
    if (count > 1 && !strcmp(arguments[1], "visit")) return visit(), 0;
    w_world *small = empty(640, 360), *large[] = {empty(4096, 2048), empty(13056, 6528)};
    double heat[64];
    for (int n = 0; n < 64; n++) heat[n] = 30;
    for (int n = 0; n < 2; n++) must(w_generate(large[n], W_SCENE_CAVE, 1600, 750, 840, 560));
    must(w_read_cells(large[0], 1700, 850, 640, 360, cells));
    must(w_write_cells(small, 0, 0, 640, 360, cells));
    print_frame(small, 0, 0);
    for (int size = 0; size < 2; size++) {
        w_world *world = large[size];
        print_frame(world, 1700, 850);
        PRINT_SECONDS(must(w_step(world, 0)), 100000);
        PRINT_SECONDS(must(w_read_cells(world, 2000, 1000, 8, 8, cells)), 100000);
        PRINT_SECONDS(must(w_write_quantity(world, W_QUANTITY_HEAT, 2000, 1000, 8, 8, heat)), 100000);
    }
    return 0;
}
