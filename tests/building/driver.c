/* Follows a script of `hosts.py` with a library whose functions start with `w_`. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "w.h"

enum { THREADS = 3 };

static void must(w_error error) {
    if (error) exit((fprintf(stderr, "%s\n", error), 1));
}

static double real(void) {
    double value;
    return scanf("%lf", &value) == 1 ? value : (must("a number is missing"), 0);
}

static int whole(void) { return (int)real(); }

static void dump(w_world *world) {
    const int width = w_width(world), height = w_height(world);
    const size_t count = (size_t)width * height;
    void *buffer = malloc(8 * count);
    must(w_cells(world, buffer));
    fwrite(buffer, 1, count, stdout);
    for (int n = 0; w_quantity_name(n); n++) {
        must(w_read_quantity(world, n, 0, 0, width, height, buffer));
        fwrite(buffer, 8, count, stdout);
    }
    must(w_rgba(world, buffer));
    fwrite(buffer, 4, count, stdout);
    free(buffer);
    double numbers[1 + W_PARAMS + W_MEASURES] = {(double)w_generation(world)};
    for (int n = 0; n < W_PARAMS; n++) numbers[1 + n] = w_param(world, n);
    must(w_measures(world, numbers + 1 + W_PARAMS));
    fwrite(numbers, sizeof numbers, 1, stdout);
    int64_t counts[1 + W_EVENTS];
    must(w_event_counts(world, counts));
    fwrite(counts, 8, W_EVENTS, stdout);
    static w_event events[W_MOST_EVENTS];
    fwrite(events, sizeof *events, w_events(world, events, W_MOST_EVENTS), stdout);
}

static void edit(w_world *world) {
    const int quantity = whole(), x = whole(), y = whole(), width = whole(), height = whole();
    double *values = malloc(8 * width * height);
    uint8_t *states = malloc(width * height);
    for (int n = 0; n < width * height; n++) values[n] = real(), states[n] = quantity < 0 ? values[n] : 0;
    must(quantity < 0 ? w_write_cells(world, x, y, width, height, states)
                      : w_write_quantity(world, quantity, x, y, width, height, values));
    free(values);
    free(states);
}

static const uint8_t *set_of(const double *states, const double *end) {
    static uint8_t set[W_STATES];
    memset(set, 0, sizeof set);
    while (states < end) set[(int)*states++] = 1;
    return set;
}

static w_error view(w_world *world, int x, int y, int width, int height, const uint8_t *set) {
    const size_t area = (size_t)width * height;
    void *buffer = malloc(4 * area);
    int32_t pieces;
    int64_t counts[W_STATES];
    must(w_read_cells(world, x, y, width, height, buffer)), fwrite(buffer, 1, area, stdout);
    must(w_read_rgba(world, x, y, width, height, buffer)), fwrite(buffer, 4, area, stdout);
    must(w_read_mask(world, set, x, y, width, height, buffer)), fwrite(buffer, 1, area, stdout);
    must(w_pieces(world, set, x, y, width, height, buffer, &pieces)), fwrite(buffer, 4, area, stdout);
    must(w_read_counts(world, x, y, width, height, counts));
    for (int n = -1; n < W_STATES; n++) fwrite(&(double){n < 0 ? pieces : counts[n]}, 8, 1, stdout);
    return free(buffer), NULL;
}

static w_error place(w_world *world, const double *n, const double *end) {
    const int area = n[2] * n[3];
    uint8_t sprite[64];
    for (int at = 0; at < area; at++) sprite[at] = n[4 + at];
    return w_place(world, n[0], n[1], n[2], n[3], sprite, set_of(n + 4 + area, end));
}

static w_error describe(w_world *world) {
    for (int n = 0; w_class_name(n); n++) fwrite(w_class(n), 1, W_STATES, stdout);
    for (int n = 0; w_property_name(n); n++)
        for (int state = 0; state < W_STATES; state++)
            fwrite(&(double){w_property(world, n, state)}, 8, 1, stdout);
    return NULL;
}

static FILE *saved(const char *whose, int number, const char *mode) {
    char name[32];
    sprintf(name, "%s-%d.npz", whose, number);
    return fopen(name, mode);
}

/* It also loads what it has saved. */
static w_error save(w_world *world, int number) {
    int64_t size = 0;
    w_world *again;
    const w_error error = w_save(world, NULL, &size);
    if (error) return error;
    uint8_t *bytes = malloc(size);
    FILE *file = saved("host", number, "wb");
    must(w_save(world, bytes, &size)), fwrite(bytes, 1, size, file), fclose(file);
    must(w_load(&again, bytes, size)), w_free(again);
    return free(bytes), NULL;
}

static w_error load(w_world **world) {
    static uint8_t bytes[1 << 22];
    FILE *file = saved("python", whole(), "rb");
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    w_world *fresh;
    const w_error error = w_load(&fresh, bytes, size);
    fclose(file);
    if (error) return error;
    w_free(*world), *world = fresh;
    return w_set_threads(*world, THREADS);
}

/* If the first scene does not fit, the last world stays in use. */
static w_error replace(w_world **world) {
    int width, height;
    uint64_t seed;
    w_world *fresh;
    if (scanf("%d %d %" SCNu64, &width, &height, &seed) != 3) must("a bad world");
    must(w_create(&fresh, width, height, seed));
    must(w_set_threads(fresh, THREADS));
    const w_error error = w_reset(fresh, 0);
    w_free(error ? fresh : *world);
    if (!error) *world = fresh;
    return error;
}

static w_error follow(w_world *world, const char *order) {
    if (!strcmp(order, "edit")) return edit(world), NULL;
    if (!strcmp(order, "dump")) return dump(world), NULL;
    double n[300], *end = n; /* a set may have 256 */
    while (getchar() == ' ') *end++ = real();
    if (!strcmp(order, "step_box")) return w_step_box(world, n[0], n[1], n[2], n[3], n[4]);
    if (!strcmp(order, "generate")) return w_generate(world, n[0], n[1], n[2], n[3], n[4]);
    if (!strcmp(order, "resting")) return putchar(w_resting(world)), NULL;
    if (!strcmp(order, "view")) return view(world, n[0], n[1], n[2], n[3], set_of(n + 4, end));
    if (!strcmp(order, "place")) return place(world, n, end);
    if (!strcmp(order, "describe")) return describe(world);
    if (!strcmp(order, "save")) return save(world, n[0]);
    if (!strcmp(order, "paint_with"))
        return w_paint_with(world, n[0], n[1], n[2], n[3], n[4], n[5], set_of(n + 8, end),
                            &(w_value){n[6], n[7]}, n[6] >= 0);
    if (!strcmp(order, "param")) return w_set_param(world, n[0], n[1]);
    if (!strcmp(order, "paint")) return w_paint(world, n[0], n[1], n[2], n[3]);
    if (!strcmp(order, "paint_line")) return w_paint_line(world, n[0], n[1], n[2], n[3], n[4], n[5]);
    if (!strcmp(order, "flood")) return w_flood(world, n[0], n[1], n[2]);
    if (!strcmp(order, "reset")) return w_reset(world, n[0]);
    if (!strcmp(order, "clear")) return w_clear(world);
    return strcmp(order, "step") ? NULL : w_step(world, n[0]);
}

int main(void) {
    w_world *world = NULL;
    for (char order[16]; scanf("%15s", order) == 1;) {
        const int is_refused = !strcmp(order, "refuse") && scanf("%15s", order);
        const w_error error = !strcmp(order, "new")    ? replace(&world)
                              : !strcmp(order, "load") ? load(&world)
                                                       : follow(world, order);
        must(!is_refused ? error : error ? NULL : "it took what Python refuses");
    }
    w_free(world);
    return 0;
}
