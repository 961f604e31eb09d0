/* Zip files of NumPy's arrays, in memory. It writes them unpacked, and reads them either way. */

enum { ENTRY = 0x04034b50, LISTING = 0x02014b50, END = 0x06054b50 };
enum { STORED = 0, DEFLATED = 8, ENTRY_SIZE = 30, LISTING_SIZE = 46, END_SIZE = 22 };

typedef struct {
    const uint8_t *at, *end;
} Span;

static Word number_at(const uint8_t *place, int bytes) {
    uint64_t number = 0;
    while (bytes--) number = number << 8 | place[bytes];
    return number;
}

static uint32_t checksum(Span span) {
    uint32_t table[256], crc = ~0u;
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320;
    }
    while (span.at < span.end) crc = table[(crc ^ *span.at++) & 255] ^ crc >> 8;
    return ~crc;
}

/* Whether the span starts with the text. If so, it moves past that. */
static int skip(Span *span, const char *text) {
    const uint8_t *at = span->at;
    while (*text && at < span->end && *at == (uint8_t)*text) at++, text++;
    if (!*text) span->at = at;
    return !*text;
}

static int equals(Span span, const char *text) { return skip(&span, text) && span.at == span.end; }

/* Writing. With no `bytes`, it only counts them. */

typedef struct {
    uint8_t *bytes;
    Word size, entry; /* so far, and where the last entry starts */
    int entries, names; /* how many, and the bytes of their names */
} Writer;

static void put(Writer *writer, uint64_t number, int bytes) {
    for (; bytes--; number >>= 8, writer->size++)
        if (writer->bytes) writer->bytes[writer->size] = number;
}

static void put_text(Writer *writer, const char *text) {
    while (*text) put(writer, *text++, 1);
}

static void put_digits(Writer *writer, uint64_t number) {
    if (number >= 10) put_digits(writer, number / 10);
    put(writer, '0' + number % 10, 1);
}

static void put_at(Writer *writer, Word place, uint64_t number, int bytes) {
    put(&(Writer){writer->bytes, place}, number, bytes);
}

/* `type` is NumPy's, and `length` is that of a text, or else 0. The values come next. */
static void begin_array(Writer *writer, const char *name, const char *type, Word length,
                        int dimensions, const Word *shape) {
    writer->entry = writer->size, writer->entries++;
    put(writer, ENTRY, 4), put(writer, 20, 2), put(writer, 0x800, 2); /* the name is in UTF-8 */
    put(writer, STORED, 4), put(writer, 33, 2), put(writer, 0, 16);   /* 33 is 1 January 1980 */
    put_text(writer, name), put_text(writer, ".npy");
    const Word start = writer->size;
    writer->names += start - writer->entry - ENTRY_SIZE;
    put_at(writer, writer->entry + 26, start - writer->entry - ENTRY_SIZE, 2);
    put_text(writer, "\x93NUMPY\1"), put(writer, 0, 3);
    put_text(writer, "{'descr': '<"), put_text(writer, type);
    if (length) put_digits(writer, length);
    put_text(writer, "', 'fortran_order': False, 'shape': (");
    for (int n = 0; n < dimensions; n++) put_digits(writer, shape[n]), put_text(writer, ",");
    put_text(writer, "), }");
    while ((writer->size + 1 - start) % 64) put_text(writer, " ");
    put_text(writer, "\n");
    put_at(writer, start + 8, writer->size - start - 10, 2);
}

static void end_array(Writer *writer) {
    if (!writer->bytes) return;
    const uint8_t *entry = writer->bytes + writer->entry;
    const Span content = {entry + ENTRY_SIZE + number_at(entry + 26, 2), writer->bytes + writer->size};
    put_at(writer, writer->entry + 14, checksum(content), 4);
    put_at(writer, writer->entry + 18, (content.end - content.at) * 0x100000001, 8);
}

/* The directory repeats what each entry says of itself. */
static void end_zip(Writer *writer) {
    const Word start = writer->size;
    if (!writer->bytes) writer->size += writer->entries * LISTING_SIZE + writer->names;
    for (Word at = 0; writer->bytes && at < start;) {
        const uint8_t *entry = writer->bytes + at;
        const Word name = number_at(entry + 26, 2);
        put(writer, LISTING, 4), put(writer, 20, 2);
        for (int n = 4; n < ENTRY_SIZE; n++) put(writer, entry[n], 1);
        put(writer, 0, 10), put(writer, at, 4);
        for (int n = 0; n < name; n++) put(writer, entry[ENTRY_SIZE + n], 1);
        at += ENTRY_SIZE + name + number_at(entry + 18, 4);
    }
    const Word length = writer->size - start;
    put(writer, END, 8), put(writer, writer->entries * 0x10001, 4);
    put(writer, length, 4), put(writer, start, 4), put(writer, 0, 2);
}

/* Unpacking, as RFC 1951 has it. */

typedef struct {
    Span input;
    int used, failed; /* the bits of the next byte that have been read */
} Bits;

typedef struct {
    uint16_t counts[16], symbols[288]; /* of each length, and in the order of their codes */
} Code;

static int take(Bits *bits, int count) {
    int number = 0;
    for (int n = 0; n < count; n++) {
        if (bits->input.at == bits->input.end) return bits->failed = 1, 0;
        number |= (*bits->input.at >> bits->used & 1) << n;
        bits->input.at += ++bits->used / 8, bits->used %= 8;
    }
    return number;
}

static void make_code(Code *code, const uint8_t *lengths, int count) {
    for (int length = 1, found = 0; length < 16; length++) {
        code->counts[length] = 0;
        for (int symbol = 0; symbol < count; symbol++)
            if (lengths[symbol] == length) code->counts[length]++, code->symbols[found++] = symbol;
    }
}

static int take_symbol(Bits *bits, const Code *code) {
    for (int length = 1, rank = 0, shorter = 0; length < 16; length++) {
        rank = 2 * rank + take(bits, 1);
        if (rank < code->counts[length]) return code->symbols[shorter + rank];
        rank -= code->counts[length], shorter += code->counts[length];
    }
    return bits->failed = 1, 0;
}

static void take_codes(Bits *bits, int is_fixed, Code *literals, Code *distances) {
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[288 + 32 + 138] = {0}; /* the last repeat may run over */
    const int first = is_fixed ? 288 : 257 + take(bits, 5), second = is_fixed ? 30 : 1 + take(bits, 5);
    if (is_fixed) {
        for (int n = 0; n < first + second; n++)
            lengths[n] = n >= first ? 5 : n < 144 || n >= 280 ? 8 : n < 256 ? 9 : 7;
    } else {
        for (int n = 0, count = 4 + take(bits, 4); n < count; n++) lengths[order[n]] = take(bits, 3);
        make_code(literals, lengths, 19);
        for (int n = 0; n < first + second;) {
            const int symbol = take_symbol(bits, literals);
            const int length = symbol < 16 ? symbol : symbol == 16 && n ? lengths[n - 1] : 0;
            int times = symbol < 16 ? 1 : symbol < 18 ? 3 + take(bits, symbol - 14) : 11 + take(bits, 7);
            while (times--) lengths[n++] = length;
        }
    }
    make_code(literals, lengths, first), make_code(distances, lengths + first, second);
}

/* Symbols come in groups of `1 << shift`, and each group has one more extra bit than the last. */
static int take_size(Bits *bits, int symbol, int shift) {
    const int extra = (symbol >> shift) - 1, group = 1 << shift;
    return extra <= 0 ? symbol : ((group + symbol % group) << extra) + take(bits, extra);
}

/* Whether the input unpacks to just so many bytes. */
static int inflate(Span input, uint8_t *out, Word size) {
    Bits bits = {input};
    Word done = 0;
    for (int is_last = 0; !is_last;) {
        is_last = take(&bits, 1);
        const int kind = take(&bits, 2);
        if (kind == 3 || bits.failed) return 0;
        if (!kind) {
            take(&bits, -bits.used & 7);
            int count = take(&bits, 16);
            if (count > size - done || count + take(&bits, 16) != 0xffff) return 0;
            while (count--) out[done++] = take(&bits, 8);
            continue;
        }
        Code literals, distances;
        take_codes(&bits, kind == 1, &literals, &distances);
        for (int symbol; (symbol = take_symbol(&bits, &literals)) != 256;) {
            int count = symbol < 256 ? 1 : symbol == 285 ? 258 : 3 + take_size(&bits, symbol - 257, 2);
            const int back = symbol < 256 ? 0 : 1 + take_size(&bits, take_symbol(&bits, &distances), 1);
            if (bits.failed || count > size - done || back > done) return 0;
            for (; count--; done++) out[done] = back ? out[done - back] : symbol;
        }
    }
    return !bits.failed && done == size;
}

/* Reading. */

static const char DAMAGED[] = "the saved world is damaged or cut short";
static const char MISSHAPEN[] = "an array of the saved world has a shape, a type or an order that rulec does not write";

typedef struct {
    uint8_t *memory; /* to free; NULL if the zip has no such array */
    Span values;
    int kind, width; /* NumPy's letter for the type, and the bytes of a value */
    Word count, row; /* the values in all, and the last side of their shape */
} Array;

/* Where the directory of a zip lists its entries. It is empty if this is no zip. */
static Span directory_of(Span zip) {
    Word end = zip.end - zip.at - END_SIZE;
    while (end >= 0 && number_at(zip.at + end, 4) != END) end--; /* a comment or padding may follow */
    if (end < 0) return (Span){0};
    const Word length = number_at(zip.at + end + 12, 4), start = number_at(zip.at + end + 16, 4);
    return start + length == end ? (Span){zip.at + start, zip.at + end} : (Span){0};
}

/* Gives the next listing and its name, or NULL. */
static const uint8_t *next_listing(Span *directory, Span *name) {
    const uint8_t *at = directory->at;
    if (directory->end - at < LISTING_SIZE || number_at(at, 4) != LISTING) return 0;
    const Word length = number_at(at + 28, 2);
    const Word size = LISTING_SIZE + length + number_at(at + 30, 2) + number_at(at + 32, 2);
    if (size > directory->end - at) return 0;
    *name = (Span){at + LISTING_SIZE, at + LISTING_SIZE + length}, directory->at += size;
    return at;
}

/* Whether the directory has lost an entry, or misspells its name. No checksum covers that. */
static int is_mislisted(Span zip) {
    Span directory = directory_of(zip), name;
    Word left = directory.at ? number_at(directory.end + 10, 2) : 0;
    for (const uint8_t *listing; (listing = next_listing(&directory, &name)); left--) {
        const Word entry = number_at(listing + 42, 4), length = name.end - name.at;
        if (entry + ENTRY_SIZE + length > zip.end - zip.at || number_at(zip.at + entry + 26, 2) != length) return 1;
        for (Word n = 0; n < length; n++)
            if (name.at[n] != zip.at[entry + ENTRY_SIZE + n]) return 1;
    }
    return left != 0;
}

static int read_header(Array *array) {
    Span *span = &array->values;
    if (!skip(span, "\x93NUMPY\1") || span->end - span->at < 3) return 0;
    Span header = {span->at + 3, span->at + 3};
    if (number_at(span->at + 1, 2) > span->end - header.at) return 0;
    span->at = header.end += number_at(span->at + 1, 2);
    if (!skip(&header, "{'descr': '") || !(skip(&header, "<") || skip(&header, "|"))) return 0;
    if (header.end - header.at < 2) return 0;
    array->kind = *header.at++, array->width = array->kind == 'U' ? 4 : *header.at - '0';
    while (header.at < header.end && *header.at != '\'') header.at++;
    const int width = array->width, is_whole = array->kind == 'i' || array->kind == 'u';
    if (!(width == 4 || width == 8 || (is_whole && (width == 1 || width == 2)))) return 0;
    array->count = (span->end - span->at) / width;
    if (!skip(&header, "', 'fortran_order': False, 'shape': (")) return 0;
    for (int is_new = 1; header.at < header.end && *header.at != ')'; header.at++) {
        const unsigned digit = *header.at - '0';
        if (digit <= 9) array->row = (is_new ? 0 : 10 * (uint64_t)array->row) + digit;
        is_new = digit > 9;
    }
    return is_whole || array->kind == 'f' || array->kind == 'U';
}

/* Nothing of more than `most` values is unpacked. */
static const char *read_array(Span zip, const char *wanted, Word most, Array *array) {
    Span directory = directory_of(zip), name;
    const uint8_t *listing;
    *array = (Array){0};
    while ((listing = next_listing(&directory, &name)) && !(skip(&name, wanted) && equals(name, ".npy"))) {}
    if (!listing) return directory.at == directory.end ? 0 : DAMAGED;
    const Word method = number_at(listing + 10, 2), packed = number_at(listing + 20, 4);
    const Word size = number_at(listing + 24, 4), entry = number_at(listing + 42, 4), room = zip.end - zip.at;
    if (entry + ENTRY_SIZE > room || size > 8 * most + (1 << 14)) return DAMAGED;
    const Word start = entry + ENTRY_SIZE + number_at(zip.at + entry + 26, 2) + number_at(zip.at + entry + 28, 2);
    if (start + packed > room || (method == STORED ? packed != size : method != DEFLATED)) return DAMAGED;
    if (!(array->memory = calloc(size + 1, 1))) return errors[NO_MEMORY];
    array->values = (Span){array->memory, array->memory + size};
    if (method == STORED) __builtin_memcpy(array->memory, zip.at + start, size);
    else if (!inflate((Span){zip.at + start, zip.at + start + packed}, array->memory, size)) return DAMAGED;
    if (checksum(array->values) != number_at(listing + 16, 4)) return DAMAGED;
    return read_header(array) ? 0 : MISSHAPEN;
}

static double value_in(const Array *array, Word index) {
    const int width = array->width, unused = 64 - 8 * width;
    const union {
        uint64_t whole;
        float single;
        double real;
    } bits = {number_at(array->values.at + index * width, width)};
    if (array->kind == 'f') return width == 4 ? bits.single : bits.real;
    return array->kind == 'i' ? (double)((Word)(bits.whole << unused) >> unused) : (double)bits.whole;
}
