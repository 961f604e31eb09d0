/* The cave's loop in C. The camera flies east and drops bombs, and then the world is saved.
 * A game would hand `pixels` to a texture in each frame.
 *
 *     rulec build cave.rules -o libcave.so
 *     cc cave.c -L. -lcave -Wl,-rpath,'$ORIGIN' -o cave
 */
#include <stdio.h>
#include <stdlib.h>

#include "cave.h"

enum { WIDTH = 320, HEIGHT = 180, MARGIN = 64, CHUNK = 128, FRAMES = 300, MOST_EVENTS = 256 };

static uint8_t pixels[HEIGHT][WIDTH][4], made[CAVE_HEIGHT / CHUNK][CAVE_WIDTH / CHUNK];

static void must(cave_error error) {
    if (!error) return;
    fprintf(stderr, "%s\n", error);
    exit(1);
}

/* (x, y) is the top-left cell of the screen. */
static void frame(cave_world *world, int x, int y) {
    const int left = x - MARGIN, top = y - MARGIN;
    const int width = WIDTH + 2 * MARGIN, height = HEIGHT + 2 * MARGIN;
    for (int row = top / CHUNK; row <= (top + height) / CHUNK; row++) {
        for (int column = left / CHUNK; column <= (left + width) / CHUNK; column++) {
            if (made[row][column]) continue;
            must(cave_generate(world, CAVE_SCENE_CAVE, column * CHUNK, row * CHUNK, CHUNK, CHUNK));
            made[row][column] = 1;
        }
    }
    if (cave_generation(world) % 60 == 0) {
        const cave_value throw[] = {{CAVE_QUANTITY_VX, 2.5}, {CAVE_QUANTITY_VY, -1}};
        const int at_x = x + WIDTH / 2, at_y = y + HEIGHT / 2;
        must(cave_paint_with(world, at_x, at_y, at_x, at_y, 0, CAVE_STATE_BOMB, NULL, throw, 2));
    }
    must(cave_step_box(world, 1, left, top, width, height));
    must(cave_read_rgba(world, x, y, WIDTH, HEIGHT, &pixels[0][0][0]));

    cave_event events[MOST_EVENTS];
    const int count = cave_events(world, events, MOST_EVENTS);
    for (int n = 0; n < count && n < MOST_EVENTS; n++) {
        if (events[n].event != CAVE_EVENT_BLAST) continue;
        printf("blast at (%d, %d)\n", (int)events[n].x, (int)events[n].y);
    }
}

static void save(cave_world *world, const char *name) {
    int64_t size = 0;
    must(cave_save(world, NULL, &size));
    uint8_t *bytes = malloc(size);
    must(bytes ? cave_save(world, bytes, &size) : "there is not enough memory");
    FILE *file = fopen(name, "wb");
    must(file && fwrite(bytes, size, 1, file) && !fclose(file) ? NULL : "cannot write the file");
    free(bytes);
}

int main(void) {
    cave_world *world;
    must(cave_create(&world, CAVE_WIDTH, CAVE_HEIGHT, 1));
    must(cave_set_threads(world, 2));
    for (int n = 0; n < FRAMES; n++) {
        frame(world, (CAVE_WIDTH - WIDTH) / 2 + n, (CAVE_HEIGHT - HEIGHT) / 2);
    }
    save(world, "cave.npz");
    cave_free(world);
    return 0;
}
