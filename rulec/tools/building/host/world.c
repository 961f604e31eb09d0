/* The functions of `world.h`, which only hand their arguments to the runtime.
 *
 * `contents.h` has the world's segment, its kernels, its texts, and the runtime's exports.
 */

#ifdef _WIN32
#define RULEC_API __declspec(dllexport)
int _fltused; /* which Microsoft's C library would define */
#else
#define RULEC_API __attribute__((visibility("default")))
#endif

#include "world.h"

typedef int64_t Word;
typedef void (*Kernel)(void);

void *calloc(__SIZE_TYPE__, __SIZE_TYPE__);
void free(void *);
static Word allocate(Word size) { return (Word)calloc(size, 1); }
static Word release(Word memory) { return free((void *)memory), 0; }

#include "contents.h"

#define COUNT(texts) (int)(sizeof texts / sizeof *texts - 1) /* each list ends with NULL */
#define IS_BELOW(number, count) ((number) >= 0 && (number) < (count))
#define NAMED(texts, number) (IS_BELOW(number, COUNT(texts)) ? texts[number] : 0)
#define WORLD (Word)world
/* An export gives the number of its error. The first is NULL. */
#define DO(export, ...) (world ? errors[RT_##export(WORLD, __VA_ARGS__)] : "the world is NULL")
#define WITH(buffer, call) (!world || (buffer) ? call : "the buffer is NULL")

#ifdef __x86_64__

typedef struct {
    uint32_t a, b, c, d;
} Registers;

static Registers cpuid(uint32_t leaf) {
    Registers r;
    __asm__("cpuid" : "=a"(r.a), "=b"(r.b), "=c"(r.c), "=d"(r.d) : "a"(leaf), "c"(0));
    return r;
}

static int has(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

/* The best version of the kernels that can run here, or -1. `platforms.py` lists them. */
static int processor_version(void) {
    const uint32_t basic = cpuid(1).c;
    if (!has(basic, 0x00982201)) return -1; /* SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT */
    if (!has(basic, 0x38401000) || cpuid(0).a < 7) return 0; /* FMA, MOVBE, OSXSAVE, AVX, F16C */
    uint32_t saved, unused; /* the registers that the system keeps when it switches threads */
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    const Registers more = cpuid(7);
    const int counts_zeros = has(cpuid(0x80000001).c, 0x20);
    if (!has(saved, 0x06) || !has(more.b, 0x128) || !counts_zeros) return 0; /* BMI, AVX2 */
    /* AVX-512 F, DQ, CD, BW and VL, then VBMI. */
    return has(saved, 0xe6) && has(more.b, 0xd0030000) && has(more.c, 0x2) ? 2 : 1;
}

#else

static int processor_version(void) { return 0; }

#endif

NAME_error NAME_create(NAME_world **world, int width, int height, uint64_t seed) {
    if (!world) return "the place for the world is NULL";
    *world = 0;
    const int version = processor_version();
    if (version < 0) return "this processor is too old: it lacks SSE4.2";
    return errors[RT_create((Word)segment, (Word)kernels[version], width, height, seed, WORLD)];
}

NAME_world *NAME_new(int width, int height, uint64_t seed) {
    NAME_world *world;
    if (!NAME_create(&world, width, height, seed) && !NAME_reset(world, 0)) return world;
    NAME_free(world);
    return 0;
}

void NAME_free(NAME_world *world) {
    if (world) RT_free(WORLD);
}

NAME_error NAME_reset(NAME_world *world, int scene) {
    return DO(reset, scene < COUNT(scenes) ? scene : -1);
}

NAME_error NAME_clear(NAME_world *world) {
    return DO(reset, COUNT(scenes)); /* one more scene follows the named ones, and has no lines */
}

NAME_error NAME_generate(NAME_world *world, int scene, int x, int y, int width, int height) {
    return DO(generate, scene < COUNT(scenes) ? scene : -1, x, y, width, height);
}

NAME_error NAME_step(NAME_world *world, int64_t generations) {
    return NAME_step_box(world, generations, 0, 0, NAME_width(world), NAME_height(world));
}

NAME_error NAME_step_box(NAME_world *world, int64_t generations, int x, int y, int width,
                         int height) {
    return DO(step, generations, x, y, width, height);
}

int NAME_resting(const NAME_world *world) { return world ? RT_resting(WORLD) : 0; }
int NAME_width(const NAME_world *world) { return world ? RT_width(WORLD) : 0; }
int NAME_height(const NAME_world *world) { return world ? RT_height(WORLD) : 0; }
int64_t NAME_generation(const NAME_world *world) { return world ? RT_generation(WORLD) : 0; }
uint64_t NAME_seed(const NAME_world *world) { return world ? RT_seed(WORLD) : 0; }

NAME_error NAME_set_generation(NAME_world *world, int64_t generation) {
    return DO(set_clock, generation, RT_seed(WORLD));
}

NAME_error NAME_set_seed(NAME_world *world, uint64_t seed) {
    return DO(set_clock, RT_generation(WORLD), seed);
}

NAME_error NAME_rgba(NAME_world *world, uint8_t *pixels) {
    return NAME_read_rgba(world, 0, 0, NAME_width(world), NAME_height(world), pixels);
}

NAME_error NAME_read_rgba(NAME_world *world, int x, int y, int width, int height, uint8_t *pixels) {
    return WITH(pixels, DO(draw_box, x, y, width, height, (Word)pixels, 4, 255));
}

int NAME_cell(const NAME_world *world, int x, int y) {
    uint8_t state;
    return NAME_read_cells(world, x, y, 1, 1, &state) ? -1 : state;
}

NAME_error NAME_cells(const NAME_world *world, uint8_t *states) {
    return NAME_read_cells(world, 0, 0, NAME_width(world), NAME_height(world), states);
}

NAME_error NAME_read_cells(const NAME_world *world, int x, int y, int width, int height,
                           uint8_t *states) {
    return WITH(states, DO(read_cells, x, y, width, height, (Word)states));
}

NAME_error NAME_read_mask(const NAME_world *world, const uint8_t *set, int x, int y, int width,
                          int height, uint8_t *mask) {
    return WITH(mask, DO(read_mask, (Word)set, x, y, width, height, (Word)mask));
}

NAME_error NAME_read_counts(const NAME_world *world, int x, int y, int width, int height,
                            int64_t *counts) {
    return WITH(counts, DO(read_counts, x, y, width, height, (Word)counts));
}

NAME_error NAME_pieces(const NAME_world *world, const uint8_t *set, int x, int y, int width,
                       int height, int32_t *labels, int32_t *count) {
    return WITH(labels && count,
                DO(label_pieces, (Word)set, x, y, width, height, (Word)labels, (Word)count));
}

NAME_error NAME_place(NAME_world *world, int x, int y, int width, int height, const uint8_t *sprite,
                      const uint8_t *displace) {
    return WITH(sprite, DO(place, x, y, width, height, (Word)sprite, (Word)displace));
}

NAME_error NAME_write_cells(NAME_world *world, int x, int y, int width, int height,
                            const uint8_t *states) {
    return WITH(states, DO(write_cells, x, y, width, height, (Word)states));
}

NAME_error NAME_paint(NAME_world *world, int x, int y, int radius, int state) {
    return NAME_paint_line(world, x, y, x, y, radius, state);
}

NAME_error NAME_paint_line(NAME_world *world, int x, int y, int to_x, int to_y, int radius,
                           int state) {
    return NAME_paint_with(world, x, y, to_x, to_y, radius, state, 0, 0, 0);
}

NAME_error NAME_paint_with(NAME_world *world, int x, int y, int to_x, int to_y, int radius,
                           int state, const uint8_t *only, const NAME_value *values, int count) {
    const Word squared = radius < 0 ? -1 : (Word)radius * radius;
    return WITH(values || count <= 0,
                DO(paint_line, x, y, to_x, to_y, squared, state, (Word)only, (Word)values, count));
}

NAME_error NAME_flood(NAME_world *world, int x, int y, int state) { return DO(flood, x, y, state); }

NAME_error NAME_read_quantity(const NAME_world *world, int quantity, int x, int y, int width,
                              int height, double *values) {
    return WITH(values, DO(read_quantity, quantity, x, y, width, height, (Word)values));
}

NAME_error NAME_write_quantity(NAME_world *world, int quantity, int x, int y, int width, int height,
                               const double *values) {
    return WITH(values, DO(write_quantity, quantity, x, y, width, height, (Word)values));
}

NAME_error NAME_measures(NAME_world *world, double *values) {
    return WITH(values, DO(measures, (Word)values));
}

int NAME_events(NAME_world *world, NAME_event *list, int room) {
    return world ? RT_read_events(WORLD, (Word)list, list ? room : 0) : 0;
}

NAME_error NAME_event_counts(const NAME_world *world, int64_t *counts) {
    return WITH(counts, DO(count_events, (Word)counts));
}

const uint8_t *NAME_class(int n) { return IS_BELOW(n, COUNT(classes)) ? members[n] : 0; }

double NAME_property(const NAME_world *world, int property, int state) {
    if (!world || !IS_BELOW(property, COUNT(properties)) || !IS_BELOW(state, COUNT(states)))
        return __builtin_nan("");
    return ((const double *)RT_properties(WORLD))[property * COUNT(states) + state];
}

double NAME_param(const NAME_world *world, int param) {
    if (!world || !IS_BELOW(param, COUNT(params))) return __builtin_nan("");
    return ((const double *)RT_params(WORLD))[param];
}

NAME_error NAME_set_param(NAME_world *world, int param, double value) {
    if (world && !IS_BELOW(param, COUNT(params))) return "there is no such param";
    return DO(set_params, param, 1, (Word)&value);
}

NAME_error NAME_set_params(NAME_world *world, const double *values) {
    return WITH(values, DO(set_params, 0, COUNT(params), (Word)values));
}

const char *NAME_state_name(int n) { return NAMED(states, n); }
const char *NAME_scene_name(int n) { return NAMED(scenes, n); }
const char *NAME_quantity_name(int n) { return NAMED(quantities, n); }
const char *NAME_param_name(int n) { return NAMED(params, n); }
const char *NAME_measure_name(int n) { return NAMED(measures, n); }
const char *NAME_event_name(int n) { return NAMED(events, n); }
const char *NAME_class_name(int n) { return NAMED(classes, n); }
const char *NAME_property_name(int n) { return NAMED(properties, n); }

#include "saves.c"
#include "threads.c"
