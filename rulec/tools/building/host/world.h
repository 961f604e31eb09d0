/* A world of cells, built by rulec.
 *
 * A function that gives a NAME_error gives NULL if it worked. Otherwise it has changed nothing,
 * and gives a sentence that says why, which is never freed.
 *
 * Cells are in rows from the top left, with no gaps. The caller owns every buffer, and has to make
 * it long enough. Worlds share nothing, so each may have a thread of its own.
 *
 * A box is x, y, width and height, and lies within the world. A set has a byte for each state,
 * which is 1 for a member; NULL is the set of all states.
 */
#ifndef NAME_H
#define NAME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef RULEC_API
#define RULEC_API
#endif

/* The world's own constants. */

typedef struct NAME_world NAME_world;
typedef const char *NAME_error;
typedef struct {
    int64_t quantity;
    double value;
} NAME_value;

/* A world with the first scene, or NULL. To learn why not, use NAME_create and NAME_reset. */
RULEC_API NAME_world *NAME_new(int width, int height, uint64_t seed);
/* An empty world. */
RULEC_API NAME_error NAME_create(NAME_world **world, int width, int height, uint64_t seed);
RULEC_API void NAME_free(NAME_world *world);

/* Starts again from a scene, with the seed and the params that the world has now. */
RULEC_API NAME_error NAME_reset(NAME_world *world, int scene);
/* The same with no scene: it is empty, and its layers start as the params now say. */
RULEC_API NAME_error NAME_clear(NAME_world *world);
/* Lays a scene out in a box alone, just as it would be there in a whole new world. */
RULEC_API NAME_error NAME_generate(NAME_world *world, int scene, int x, int y, int width,
                                   int height);

RULEC_API NAME_error NAME_step(NAME_world *world, int64_t generations);
/* Only the cells in the box take part. The others are read, and changes aimed at them are refused. */
RULEC_API NAME_error NAME_step_box(NAME_world *world, int64_t generations, int x, int y, int width,
                                   int height);
/* 1 if another step, of the same box as the last, could change nothing. */
RULEC_API int NAME_resting(const NAME_world *world);
/* The most threads that a step may use, from 1 to 16. It is 1 at first. The cells are the same. */
RULEC_API NAME_error NAME_set_threads(NAME_world *world, int threads);

/* The world as an .npz file, which Python opens too. `size` has the room in `bytes`, and gets the
 * file's length. If `bytes` is NULL, that is all that happens. */
RULEC_API NAME_error NAME_save(NAME_world *world, uint8_t *bytes, int64_t *size);
/* A new world from such a file, with its size, seed, generation and params. */
RULEC_API NAME_error NAME_load(NAME_world **world, const uint8_t *bytes, int64_t size);

/* These give 0 for NULL. */
RULEC_API int NAME_width(const NAME_world *world);
RULEC_API int NAME_height(const NAME_world *world);
RULEC_API int64_t NAME_generation(const NAME_world *world);
RULEC_API uint64_t NAME_seed(const NAME_world *world);
RULEC_API NAME_error NAME_set_generation(NAME_world *world, int64_t generation);
RULEC_API NAME_error NAME_set_seed(NAME_world *world, uint64_t seed);

/* Four bytes a cell: red, green, blue and 255. */
RULEC_API NAME_error NAME_rgba(NAME_world *world, uint8_t *pixels);
RULEC_API NAME_error NAME_read_rgba(NAME_world *world, int x, int y, int width, int height,
                                    uint8_t *pixels);

/* The state of one cell, or -1 outside the world. */
RULEC_API int NAME_cell(const NAME_world *world, int x, int y);
/* A byte a cell: of the whole world, or of a box that lies within it. */
RULEC_API NAME_error NAME_cells(const NAME_world *world, uint8_t *states);
RULEC_API NAME_error NAME_read_cells(const NAME_world *world, int x, int y, int width, int height,
                                     uint8_t *states);
/* 1 for each cell that holds one of the set, and otherwise 0. */
RULEC_API NAME_error NAME_read_mask(const NAME_world *world, const uint8_t *set, int x, int y,
                                    int width, int height, uint8_t *mask);
/* How many cells hold each state. */
RULEC_API NAME_error NAME_read_counts(const NAME_world *world, int x, int y, int width, int height,
                                      int64_t *counts);
/* For each cell, the number of its joined part of the set, from 1, or else 0. `count` gets how
 * many parts there are. */
RULEC_API NAME_error NAME_pieces(const NAME_world *world, const uint8_t *set, int x, int y,
                                 int width, int height, int32_t *labels, int32_t *count);

/* A cell whose state changes holds a new particle, with the starting values of its fields. */
RULEC_API NAME_error NAME_write_cells(NAME_world *world, int x, int y, int width, int height,
                                      const uint8_t *states);
/* The same for the cells within `radius` of (x, y), which may overhang the world. 0 is one cell. */
RULEC_API NAME_error NAME_paint(NAME_world *world, int x, int y, int radius, int state);
/* Such a disc at every cell of a line. */
RULEC_API NAME_error NAME_paint_line(NAME_world *world, int x, int y, int to_x, int to_y,
                                     int radius, int state);
/* The same, on the cells that hold one of the set `only`. The new particles get `count` values. */
RULEC_API NAME_error NAME_paint_with(NAME_world *world, int x, int y, int to_x, int to_y,
                                     int radius, int state, const uint8_t *only,
                                     const NAME_value *values, int count);
/* Writes a sprite, but for its empty cells. A particle in its way moves to the nearest empty cell
 * if it is in the set `displace`, and otherwise stays. */
RULEC_API NAME_error NAME_place(NAME_world *world, int x, int y, int width, int height,
                                const uint8_t *sprite, const uint8_t *displace);
/* The cell, and all that are joined to it through edges by cells of its state. */
RULEC_API NAME_error NAME_flood(NAME_world *world, int x, int y, int state);

/* A field or a layer. A value that is written becomes the nearest that the quantity can hold.
 * If a state is `grainy`, the last quantity is the grain, by which particles keep their colours. */
RULEC_API NAME_error NAME_read_quantity(const NAME_world *world, int quantity, int x, int y,
                                        int width, int height, double *values);
RULEC_API NAME_error NAME_write_quantity(NAME_world *world, int quantity, int x, int y, int width,
                                         int height, const double *values);

/* A value for every measure. */
RULEC_API NAME_error NAME_measures(NAME_world *world, double *values);

/* The generation is that which the world had reached once the event had happened. */
typedef struct {
    int64_t generation, y, x, event;
} NAME_event;
/* Writes the first `room` events of the last step: by generation, then by row and by column.
 * It gives how many are listed, which is at most MOST_EVENTS above, and may be more than `room`. */
RULEC_API int NAME_events(NAME_world *world, NAME_event *list, int room);
/* How often each event happened in the last step, whether or not it is listed. */
RULEC_API NAME_error NAME_event_counts(const NAME_world *world, int64_t *counts);

/* A class as a set, which is never freed. NULL if there is no such class. */
RULEC_API const uint8_t *NAME_class(int number);
/* A property's value for a state, which may be the number of another. NaN if there is none. */
RULEC_API double NAME_property(const NAME_world *world, int property, int state);

/* 35% is 0.35. NaN if there is no such param. */
RULEC_API double NAME_param(const NAME_world *world, int param);
RULEC_API NAME_error NAME_set_param(NAME_world *world, int param, double value);
/* A value for every param, for those that only make sense if they change together. */
RULEC_API NAME_error NAME_set_params(NAME_world *world, const double *values);

/* As the rule file spells them, in UTF-8. NULL past the last. */
RULEC_API const char *NAME_state_name(int state);
RULEC_API const char *NAME_scene_name(int scene);
RULEC_API const char *NAME_quantity_name(int quantity);
RULEC_API const char *NAME_param_name(int param);
RULEC_API const char *NAME_measure_name(int measure);
RULEC_API const char *NAME_class_name(int number);
RULEC_API const char *NAME_property_name(int property);
RULEC_API const char *NAME_event_name(int event);

#ifdef __cplusplus
}
#endif

#endif
