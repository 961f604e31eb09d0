/* Follows a script of `hosts.py` with a library whose functions start with `w_`. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "w.h"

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

/* If the first scene does not fit, the last world stays in use. */
static w_error replace(w_world **world) {
    int width, height;
    uint64_t seed;
    w_world *fresh;
    if (scanf("%d %d %" SCNu64, &width, &height, &seed) != 3) must("a bad world");
    must(w_create(&fresh, width, height, seed));
    const w_error error = w_reset(fresh, 0);
    w_free(error ? fresh : *world);
    if (!error) *world = fresh;
    return error;
}

static w_error follow(w_world *world, const char *order) {
    if (!strcmp(order, "edit")) return edit(world), NULL;
    if (!strcmp(order, "dump")) return dump(world), NULL;
    double n[300]; /* as many as `flood_mask` may have, which only JavaScript follows */
    for (int count = 0; getchar() == ' '; count++) n[count] = real();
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
        const w_error error = strcmp(order, "new") ? follow(world, order) : replace(&world);
        must(!is_refused ? error : error ? NULL : "it took what Python refuses");
    }
    w_free(world);
    return 0;
}
