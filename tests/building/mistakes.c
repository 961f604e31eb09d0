/* Calls the library of `samples.TUNED` wrongly, in every way that it can tell. */
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "w.h"

extern int blocks_in_use, blocks_left;

#define SAYS(error, words) assert(strstr((error) ? (error) : "", words))

enum { WIDTH = 40, HEIGHT = 12, CELLS = WIDTH * HEIGHT };

static void making(void) {
    w_world *world;
    assert(!w_new(0, 5, 1) && !w_new(5, -1, 1) && !w_new(INT_MIN, INT_MIN, 1));
    SAYS(w_create(&world, 0, 5, 1), "at least 1");
    SAYS(w_create(&world, INT_MAX, INT_MAX, 1), "2^32 cells");
    SAYS(w_create(&world, 2, INT_MAX, 1), "not enough memory");
    SAYS(w_create(NULL, 5, 5, 1), "NULL");
    assert(!world && !w_new(2, 2, 1) && !w_create(&world, 2, 2, 1));
    SAYS(w_reset(world, W_SCENE_HEAP), "tuned.rules:19:5: this 3x1 drawing does not fit");
    assert(!w_reset(world, W_SCENE_BARE));
    w_free(world);
    for (int allowed = 0; blocks_left = allowed, !(world = w_new(WIDTH, HEIGHT, 1)); allowed++)
        assert(blocks_in_use == 0);
    assert(blocks_left == 0);
    blocks_left = -1;
    w_free(world);
}

static void without_memory(w_world *world, uint8_t *pixels, double *values) {
    blocks_left = 0;
    SAYS(w_reset(world, W_SCENE_BARE), "not enough memory");
    SAYS(w_clear(world), "not enough memory");
    SAYS(w_paint(world, 1, 1, 3, W_STATE_CAFE), "not enough memory");
    SAYS(w_flood(world, 1, 1, W_STATE_CAFE), "not enough memory");
    SAYS(w_rgba(world, pixels), "not enough memory");
    SAYS(w_measures(world, values), "not enough memory");
    blocks_left = -1;
}

static void without_a_world(uint8_t *bytes, double *values) {
    w_free(NULL);
    assert(w_step(NULL, 1) && w_reset(NULL, 0) && w_cells(NULL, bytes) && w_rgba(NULL, bytes));
    assert(w_set_seed(NULL, 1) && w_set_generation(NULL, 1) && w_paint(NULL, 0, 0, 1, 1));
    assert(w_write_cells(NULL, 0, 0, 1, 1, bytes) && w_set_param(NULL, 0, 0.5));
    assert(w_read_quantity(NULL, 0, 0, 0, 1, 1, values) && w_set_params(NULL, values));
    assert(w_write_quantity(NULL, 0, 0, 0, 1, 1, values) && isnan(w_param(NULL, 0)));
    assert(!w_width(NULL) && !w_height(NULL) && !w_seed(NULL) && !w_generation(NULL));
    assert(w_cell(NULL, 0, 0) == -1 && w_clear(NULL) && w_measures(NULL, values));
    assert(w_paint_line(NULL, 0, 0, 1, 1, 1, 1) && w_flood(NULL, 0, 0, 1));
}

static void boxes(w_world *world, uint8_t *bytes, double *values) {
    const int ends[] = {INT_MIN, -1, 0, 1, HEIGHT, WIDTH, WIDTH + 1, INT_MAX};
    for (int n = 0; n < 8 * 8 * 8 * 8; n++) {
        const long x = ends[n & 7], y = ends[n >> 3 & 7], w = ends[n >> 6 & 7], h = ends[n >> 9];
        const int fits = x >= 0 && y >= 0 && w >= 0 && h >= 0 && x + w <= WIDTH && y + h <= HEIGHT;
        assert((!w_read_cells(world, x, y, w, h, bytes)) == fits);
        assert((!w_write_cells(world, x, y, w, h, bytes)) == fits);
        assert((!w_read_quantity(world, W_QUANTITY_HEAT, x, y, w, h, values)) == fits);
        assert((!w_write_quantity(world, W_QUANTITY_HEAT, x, y, w, h, values)) == fits);
        assert((w_cell(world, x, y) >= 0) == (x >= 0 && y >= 0 && x < WIDTH && y < HEIGHT));
    }
}

static void numbers(w_world *world, uint8_t *bytes, double *values) {
    assert(w_cells(world, NULL) && w_rgba(world, NULL) && w_set_params(world, NULL));
    assert(w_write_cells(world, 0, 0, 1, 1, NULL) && w_read_quantity(world, 0, 0, 0, 1, 1, NULL));
    SAYS(w_step(world, -1), "backwards");
    SAYS(w_set_generation(world, -1), "a generation is from 0");
    assert(w_reset(world, -1) && w_reset(world, W_SCENES));
    assert(w_paint(world, 1, 1, 1, -1) && w_paint(world, 1, 1, 1, W_STATES));
    assert(w_paint(world, 1, 1, -1, W_STATE_SAND));
    assert(w_flood(world, WIDTH, 0, 1) && w_flood(world, 0, 0, W_STATES) && w_measures(world, NULL));
    SAYS(w_paint_line(world, INT_MIN, 0, INT_MAX, 0, 1, W_STATE_SAND), "within 2^30");
    assert(w_read_quantity(world, -1, 0, 0, 1, 1, values));
    assert(w_write_quantity(world, W_QUANTITIES, 0, 0, 1, 1, values));
    memset(bytes, W_STATE_SAND, CELLS), bytes[CELLS - 1] = W_STATES;
    SAYS(w_write_cells(world, 0, 0, WIDTH, HEIGHT, bytes), "no such state");
    values[1] = NAN;
    SAYS(w_write_quantity(world, W_QUANTITY_HEAT, 0, 0, 2, 1, values), "NaN");
    assert(w_set_param(world, -1, 0) && w_set_param(world, W_PARAMS, 0));
    SAYS(w_set_param(world, W_PARAM_SLIP, NAN), "`slip` takes a value in 0..1");
    SAYS(w_set_param(world, W_PARAM_TOP, INFINITY), "`top` takes a finite real");
    SAYS(w_set_param(world, W_PARAM_REACH, 2), "build again with -D reach=");
    SAYS(w_set_param(world, W_PARAM_SLIP, 0.9), "more than 100%");
    SAYS(w_set_param(world, W_PARAM_TOP, 10), "outside the range of `heat`");
    assert(w_param(world, W_PARAM_SLIP) == 0.3 && isnan(w_param(world, W_PARAMS)));
    assert(!w_state_name(-1) && !w_state_name(W_STATES) && !w_scene_name(W_SCENES));
    assert(!w_quantity_name(W_QUANTITIES) && !w_param_name(W_PARAMS));
}

/* A file that Python saved is cut short, and has each byte spoilt in turn.
 * If it still loads, it has to give the same world. */
static void loading(const char *path) {
    static uint8_t file[1 << 14], right[1 << 14], again[1 << 14];
    const int size = fread(file, 1, sizeof file, fopen(path, "rb")), before = blocks_in_use;
    w_world *world;
    int64_t room = 9, length = sizeof right;
    assert(!w_load(&world, file, size) && w_param(world, W_PARAM_SLIP) == 0.125);
    SAYS(w_save(world, file, &room), "too small");
    SAYS(w_set_threads(world, 17), "from 1 to 16");
    assert(!w_save(world, right, &length));
    w_free(world);
    for (int at = 0; at < size; at++) {
        assert(w_load(&world, file, at) && !world);
        file[at] ^= 1 << at % 8;
        if (!w_load(&world, file, size)) {
            assert(!w_save(world, again, &length) && !memcmp(again, right, length));
            w_free(world);
        }
        file[at] ^= 1 << at % 8;
        assert(blocks_in_use == before);
    }
}

int main(int count, char **arguments) {
    making();
    loading(arguments[count - 1]);
    w_world *world = w_new(WIDTH, HEIGHT, 7), *twin = w_new(WIDTH, HEIGHT, 7);
    uint8_t *bytes = calloc(CELLS, 1), *pixels = calloc(CELLS, 4), *expected = calloc(CELLS, 4);
    double *values = calloc(CELLS, 8);
    without_a_world(bytes, values);
    boxes(world, bytes, values);
    numbers(world, bytes, values);
    without_memory(world, pixels, values);

    /* None of that left a trace. */
    assert(!w_step(world, 9) && !w_step(twin, 9) && !w_rgba(world, pixels) && !w_rgba(twin, expected));
    assert(!memcmp(pixels, expected, 4 * CELLS));

    assert(!w_paint(world, INT_MIN, INT_MAX, INT_MAX, W_STATE_CAFE));
    assert(!w_paint(world, 0, 0, INT_MAX, W_STATE_HUE_MINUS1) && !w_cells(world, bytes));
    assert(bytes[0] == W_STATE_HUE_MINUS1 && !memcmp(bytes, bytes + 1, CELLS - 1));
    assert(!w_rgba(twin, pixels) && !memcmp(pixels, expected, 4 * CELLS));
    assert(!w_step(world, INT64_MAX - 9) && w_step(world, 1)); /* it is at rest */
    assert(!strcmp(w_state_name(W_STATE_CAFE), "café") && W_WIDTH == 75 && W_SEED == 5);
    w_free(world), w_free(twin);
    assert(blocks_in_use == 4);
    return 0;
}
