/* Saved worlds, in the .npz format of rulec's manual. */

#include "zip.c"

double strtod(const char *, char **);

enum { MOST_NOTES = 1 << 24 }; /* characters */
enum { NO_BREAK_SPACE = 0xa0 };

/* The digits times a power of ten. With no decimal point, no locale has a say. */
static double decimal(Span digits, Word power) {
    char text[256] = {0};
    Writer writer = {(uint8_t *)text};
    for (; digits.at < digits.end && writer.size < 220; digits.at++) put(&writer, *digits.at, 1);
    put_text(&writer, power < 0 ? "e-" : "e"), put_digits(&writer, power < 0 ? -power : power);
    return strtod(text, 0);
}

static double scaled(Word number, int power) {
    uint8_t digits[20];
    Writer writer = {digits};
    put_digits(&writer, number);
    return decimal((Span){digits, digits + writer.size}, power);
}

/* With the fewest digits that give it back. */
static void put_real(Writer *writer, double value) {
    if (value < 0) put_text(writer, "-"), value = -value;
    for (int power = 38;; power--) {
        Word low = 0, high = 1e18;
        while (low < high) {
            const Word middle = low + (high - low) / 2;
            if (scaled(middle, power) < value) low = middle + 1;
            else high = middle;
        }
        if (scaled(low, power) != value) continue;
        put_digits(writer, low), put_text(writer, power < 0 ? "e-" : "e");
        put_digits(writer, power < 0 ? -power : power);
        return;
    }
}

static void put_notes(Writer *writer, const NAME_world *world) {
    put_text(writer, notes), put_text(writer, "\nsize "), put_digits(writer, NAME_width(world));
    put_text(writer, "x"), put_digits(writer, NAME_height(world));
    put_text(writer, "\nseed "), put_digits(writer, NAME_seed(world));
    for (int n = 0; n < COUNT(params); n++) {
        if (!settable[n] || NAME_param(world, n) == written[n]) continue;
        put_text(writer, "\nparam "), put_text(writer, params[n]), put_text(writer, "=");
        put_real(writer, NAME_param(world, n));
    }
}

/* From UTF-8 to NumPy's four bytes a character. */
static void put_string(Writer *writer, const char *name, Span text) {
    Word length = 0;
    for (const uint8_t *at = text.at; at < text.end; at++) length += *at >> 6 != 2;
    begin_array(writer, name, "U", length, 0, 0);
    while (text.at < text.end) {
        uint32_t letter = *text.at++;
        if (letter >> 7) letter &= 0x7f >> __builtin_clz(~letter << 24);
        while (text.at < text.end && *text.at >> 6 == 2) letter = letter << 6 | (*text.at++ & 63);
        put(writer, letter, 4);
    }
    end_array(writer);
}

static int least(Word one, Word other) { return one < other ? one : other; }

/* `places` are those of the squares. If there are none, the world is saved whole. */
static void put_world(Writer *writer, NAME_world *world, Span text, const int32_t *places, Word count) {
    const int width = NAME_width(world), height = NAME_height(world);
    const Word shape[] = {places ? count : 1, places ? SIDE : height, places ? SIDE : width};
    uint8_t digits[20];
    Writer generation = {digits};
    begin_array(writer, "version", "i4", 0, 0, 0), put(writer, VERSION, 4), end_array(writer);
    put_digits(&generation, NAME_generation(world));
    put_string(writer, "generation", (Span){digits, digits + generation.size});
    put_string(writer, "notes", text);
    if (places) {
        begin_array(writer, "corners", "i8", 0, 2, (Word[]){count, 2});
        for (Word n = 0; n < 2 * count; n++) put(writer, (Word)SIDE * places[n], 8);
        end_array(writer);
    }
    for (int plane = 0; labels[plane]; plane++) {
        const Word pitch = shape[2] * (types[plane][1] - '0');
        begin_array(writer, labels[plane], types[plane], 0, places ? 3 : 2, shape + !places);
        for (Word n = 0; n < shape[0]; n++, writer->size += shape[1] * pitch) {
            if (!writer->bytes) continue;
            const int x = places ? SIDE * places[2 * n] : 0, y = places ? SIDE * places[2 * n + 1] : 0;
            __builtin_memset(writer->bytes + writer->size, 0, shape[1] * pitch);
            RT_read_stored(WORLD, plane - 1, x, y, least(shape[2], width - x), least(shape[1], height - y),
                           (Word)(writer->bytes + writer->size), pitch);
        }
        end_array(writer);
    }
    end_zip(writer);
}

NAME_error NAME_save(NAME_world *world, uint8_t *bytes, int64_t *size) {
    if (!world || !size) return world ? "the place for the size is NULL" : "the world is NULL";
    const Word count = RT_list_squares(WORLD, 0), room = *size;
    Writer text = {0}, file = {0};
    put_notes(&text, world);
    int32_t *places = calloc(8 * (count + 1) + text.size, 1);
    if (!places) return errors[NO_MEMORY];
    text = (Writer){(uint8_t *)places + 8 * (count + 1)};
    put_notes(&text, world), RT_list_squares(WORLD, (Word)places);
    const Span span = {text.bytes, text.bytes + text.size};
    put_world(&file, world, span, count < 0 ? 0 : places, count);
    NAME_error error = file.size > MOST_BYTES ? TOO_LARGE : 0;
    if (!error && bytes && room < file.size) error = "the buffer is too small for the saved world";
    if (!error && bytes) put_world(&(Writer){bytes}, world, span, count < 0 ? 0 : places, count);
    if (!error) *size = file.size;
    free(places);
    return error;
}

/* Loading. */

typedef struct {
    Span zip;
    NAME_world *world;
    int width, height;
    int states[256], state_count; /* for each of the file's, the number that it has here, or -1 */
    Array corners;
} Loading;

/* It becomes UTF-8 where it lies, with one space between words and one break between lines. */
static NAME_error read_string(Span zip, const char *name, Array *array) {
    const NAME_error error = read_array(zip, name, MOST_NOTES, array);
    if (error || array->kind != 'U') return error ? error : DAMAGED;
    Writer writer = {array->memory};
    for (Word n = 0, gap = 0; n < array->count; n++) {
        const uint32_t letter = number_at(array->values.at + 4 * n, 4);
        if (letter <= ' ' || letter == NO_BREAK_SPACE) {
            gap = gap == '\n' || letter == '\n' ? '\n' : ' ';
            continue;
        }
        if (gap && writer.size) put(&writer, gap, 1);
        gap = 0;
        int more = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
        put(&writer, (more ? 0xff80 >> more : 0) | letter >> 6 * more, 1);
        while (more--) put(&writer, 0x80 | (letter >> 6 * more & 63), 1);
    }
    array->values = (Span){array->memory, array->memory + writer.size};
    return 0;
}

/* All that comes before the next `end`. The span moves past both. */
static Span split(Span *span, int end) {
    Span part = {span->at, span->at};
    while (part.end < span->end && *part.end != end) part.end++;
    span->at = part.end + (part.end < span->end);
    return part;
}

static int whole_in(Span digits, uint64_t most, uint64_t *number) {
    *number = 0;
    for (const uint8_t *at = digits.at; at < digits.end; at++) {
        const unsigned digit = *at - '0';
        if (digit > 9 || *number > (most - digit) / 10) return 0;
        *number = 10 * *number + digit;
    }
    return digits.at < digits.end;
}

/* As `-D` spells it. It is NaN if the text is no such thing. */
static double real_in(Span text) {
    const double sign = skip(&text, "-") ? -1 : 1;
    const int is_percentage = text.at < text.end && text.end[-1] == '%';
    uint8_t digits[200];
    uint64_t exponent = 0;
    Word count = 0, power = -2 * is_percentage, point = -1;
    text.end -= is_percentage;
    for (Span number = split(&text, 'e'); number.at < number.end; number.at++) {
        if (*number.at == '.' && point < 0) point = count;
        else if (*number.at < '0' || *number.at > '9' || count == sizeof digits) return __builtin_nan("");
        else digits[count++] = *number.at;
    }
    const int way = skip(&text, "-") ? -1 : (skip(&text, "+"), 1);
    if (!count || (text.at < text.end && !whole_in(text, 999, &exponent))) return __builtin_nan("");
    power += way * (Word)exponent - (point < 0 ? 0 : count - point);
    return sign * decimal((Span){digits, digits + count}, power);
}

static int number_of(const char *const *names, Span name) {
    for (int n = 0; names[n]; n++)
        if (equals(name, names[n])) return n;
    return -1;
}

/* Makes an empty world, with the size, the seed and the params of the notes. */
static NAME_error follow_notes(Loading *loading, Span text) {
    uint64_t width = 0, height = 0, seed = 0;
    int has_seed = 0;
    double values[COUNT(params) + 1];
    __builtin_memcpy(values, written, sizeof values);
    if (!skip(&text, "format ")) return DAMAGED;
    if (!equals(split(&text, '\n'), "1")) return "a newer rulec saved this world";
    while (text.at < text.end) {
        Span line = split(&text, '\n');
        if (equals(line, "edges infinite")) return "the saved world is infinite";
        if (skip(&line, "seed ")) {
            has_seed = whole_in(line, UINT64_MAX, &seed);
        } else if (skip(&line, "size ")) {
            if (!whole_in(split(&line, 'x'), INT32_MAX, &width) || !whole_in(line, INT32_MAX, &height)) return DAMAGED;
        } else if (skip(&line, "states ")) {
            while (line.at < line.end && loading->state_count < 256)
                loading->states[loading->state_count++] = number_of(states, split(&line, ' '));
        } else if (skip(&line, "param ")) {
            const int param = number_of(params, split(&line, '='));
            if (param < 0) return "the saved world has a param that these rules lack";
            values[param] = real_in(line);
            if (values[param] != values[param]) return DAMAGED;
        }
    }
    if (!width || !has_seed || !loading->state_count) return DAMAGED;
    NAME_error error = NAME_create(&loading->world, loading->width = width, loading->height = height, seed);
    for (int n = 0; n < COUNT(params) && !error; n++)
        if (values[n] != values[n]) values[n] = NAME_param(loading->world, n);
    if (!error) error = NAME_set_params(loading->world, values);
    return error ? error : NAME_clear(loading->world);
}

/* A few of its values at a time, as a row of a box. */
static NAME_error write_row(Loading *loading, int plane, const Array *array, Word first, int x, int y, int count) {
    double values[SIDE];
    uint8_t cells[SIDE];
    for (int n = 0; n < count; n++) {
        values[n] = value_in(array, first + n);
        if (plane) continue;
        if (!IS_BELOW(values[n], loading->state_count)) return DAMAGED;
        const int state = loading->states[(int)values[n]];
        if (state < 0 && values[n]) return "the saved world holds a state that these rules lack";
        cells[n] = state < 0 ? 0 : state;
    }
    return plane ? NAME_write_quantity(loading->world, plane - 1, x, y, count, 1, values)
                 : NAME_write_cells(loading->world, x, y, count, 1, cells);
}

static NAME_error read_plane(Loading *loading, int plane) {
    const int is_whole = !loading->corners.memory;
    const Word boxes = is_whole ? 1 : loading->corners.count / 2;
    const Word across = is_whole ? loading->width : SIDE, down = is_whole ? loading->height : SIDE;
    Array array;
    NAME_error error = read_array(loading->zip, labels[plane], boxes * across * down, &array);
    if (!error && !array.memory) return plane ? 0 : DAMAGED;
    const int is_wrong_kind = array.kind == 'U' || (array.kind == 'f' && !plane);
    if (!error && (array.count != boxes * across * down || array.row != across || is_wrong_kind)) error = MISSHAPEN;
    for (Word box = 0; box < boxes && !error; box++) {
        const double x = is_whole ? 0 : value_in(&loading->corners, 2 * box);
        const double y = is_whole ? 0 : value_in(&loading->corners, 2 * box + 1);
        if (!IS_BELOW(x, loading->width) || !IS_BELOW(y, loading->height)) error = DAMAGED;
        for (Word row = 0; !error && row < least(down, loading->height - y); row++) {
            const Word end = least(across, loading->width - x), first = (box * down + row) * across;
            for (Word column = 0; column < end && !error; column += SIDE)
                error = write_row(loading, plane, &array, first + column, x + column, y + row, least(SIDE, end - column));
        }
    }
    free(array.memory);
    return error;
}

static NAME_error read_world(Loading *loading) {
    Array array;
    Span directory = directory_of(loading->zip), name;
    uint64_t generation = 0;
    Word unpacked = 0;
    if (loading->zip.end - loading->zip.at > MOST_BYTES) return TOO_LARGE;
    if (is_mislisted(loading->zip)) return DAMAGED;
    for (const uint8_t *listing; (listing = next_listing(&directory, &name));) {
        if ((unpacked += number_at(listing + 24, 4)) > MOST_BYTES) return TOO_LARGE;
        if (name.end - name.at > 4) name.end -= 4; /* ".npy" */
        if (number_of(labels, name) < 0 && skip(&name, "field.")) return "the saved world has a field or a layer that these rules lack";
    }
    NAME_error error = read_array(loading->zip, "version", 1, &array);
    const double version = !error && array.count == 1 ? value_in(&array, 0) : 0;
    free(array.memory);
    if (error || !version) return error ? error : "this is not a whole .npz file that rulec saved";
    if (version != VERSION) return "a newer rulec saved this world";
    if (!(error = read_string(loading->zip, "notes", &array))) error = follow_notes(loading, array.values);
    free(array.memory);
    if (error) return error;
    error = read_string(loading->zip, "generation", &array);
    if (!error && !whole_in(array.values, INT64_MAX, &generation)) error = errors[BAD_GENERATION];
    free(array.memory);
    if (!error) error = NAME_set_generation(loading->world, generation);
    const Word most = (loading->width / SIDE + 1) * (Word)(loading->height / SIDE + 1);
    if (!error) error = read_array(loading->zip, "corners", 2 * most, &loading->corners);
    if (!error && loading->corners.memory && loading->corners.row != 2) error = MISSHAPEN;
    for (int plane = 0; labels[plane] && !error; plane++) error = read_plane(loading, plane);
    return error;
}

NAME_error NAME_load(NAME_world **world, const uint8_t *bytes, int64_t size) {
    if (!world) return "the place for the world is NULL";
    *world = 0;
    if (!bytes || size < 0) return bytes ? "a size is never negative" : "the buffer is NULL";
    Loading loading = {{bytes, bytes + size}};
    const NAME_error error = read_world(&loading);
    free(loading.corners.memory);
    if (error) NAME_free(loading.world);
    else *world = loading.world;
    return error;
}
