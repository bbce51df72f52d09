#include "harness/records.h"

#include "harness/job.h"

/* A line takes no new entry past this length, so that it stays under 256 bytes. */
#define FULL 190
/* The most that a slot and the checksum add, and the least in which a first slot fits. */
#define LAST_BYTES 49
#define LEAST_FULL 64

static char line[256];
static size_t length, full;
static uint32_t sequence;

static void put(char character) {
    line[length++] = character;
}

static void put_text(const char *text) {
    for (; *text && length < full; text++)
        put(*text >= ' ' && *text < '~' ? *text : '?');
}

static void put_hex(uint64_t value, int least_digits) {
    int digits = least_digits;
    while (digits < 16 && value >> 4 * digits)
        digits++;
    while (digits--)
        put("0123456789abcdef"[value >> 4 * digits & 15]);
}

/* Five bits to a character, lowest first. The sixth bit says that more follow. */
static void put_packed(uint64_t value) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    for (; value > 31; value >>= 5)
        put(alphabet[32 | (value & 31)]);
    put(alphabet[value]);
}

/* Slots resemble each other, so most changes take a character or two. */
static void put_change(uint64_t *previous, uint64_t value) {
    uint64_t change = value - *previous;
    put_packed(change << 1 ^ (0 - (change >> 63)));
    *previous = value;
}

static uint32_t crc32(const char *bytes, size_t count) {
    static uint32_t table[256];
    if (!table[1])
        for (uint32_t byte = 0; byte < 256; byte++) {
            uint32_t crc = byte;
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
            table[byte] = crc;
        }
    uint32_t crc = ~0u;
    while (count--)
        crc = crc >> 8 ^ table[(crc ^ (uint8_t)*bytes++) & 255];
    return ~crc;
}

/* Some hypervisors break longer lines than the job's `record_bytes`. */
static size_t full_length(char kind) {
    uint32_t most = tp_job.record_bytes,
             last = kind == 'S' || kind == 'V' ? LAST_BYTES : sizeof "~12345678";
    if (!most || most > FULL + last)
        return FULL;
    return most < LEAST_FULL + last ? LEAST_FULL : most - last;
}

static void begin(char kind) {
    length = 0;
    full = full_length(kind);
    put_text("@tp1 ");
    put_hex(tp_job.tag, 8);
    put_text(tp_job.domain == TP_PROBE ? " p " : " s ");
    put_hex(sequence++, 1);
    put(' ');
    put(kind);
    put(' ');
}

static void finish(void) {
    uint32_t crc = crc32(line, length);
    put('~');
    put_hex(crc, 8);
    put('\n');
    port_write(line, length);
}

void tp_print_slots(const struct tp_slot *slots, uint32_t first_index, uint32_t count) {
    /* Each line starts from absolute values, so that losing one spoils no other. */
    for (uint32_t at = 0; at < count;) {
        uint32_t core = slots[at].core;
        uint64_t start = slots[at].start, period = 0, duration = 0, value = 0;
        begin('S');
        put_packed(first_index + at);
        put_packed(core);
        put_packed(start);
        for (; at < count && length < full && slots[at].core == core; at++) {
            put_change(&period, slots[at].start - start);
            put_change(&duration, slots[at].end - slots[at].start);
            put_change(&value, slots[at].value);
            start = slots[at].start;
        }
        finish();
    }
}

void tp_print_vectors(const tp_ticks *outputs, uint32_t width, uint32_t first_index,
                      uint32_t count) {
    for (size_t at = 0, end = (size_t)count * width; at < end;) {
        uint64_t value = 0;
        begin('V');
        put_packed(width);
        put_packed((uint64_t)first_index * width + at);
        for (; at < end && length < full; at++)
            put_change(&value, outputs[at]);
        finish();
    }
}

void tp_print_batch_end(uint32_t batch) {
    begin('B');
    put_hex(batch, 1);
    finish();
}

static void begin_pair(char kind, const char *key) {
    begin(kind);
    put_text(key);
    put('=');
}

void tp_fact(const char *key, uint64_t value) {
    begin_pair('F', key);
    put_hex(value, 1);
    finish();
}

void tp_print_word(const char *key, const char *word) {
    begin_pair('W', key);
    put_text(word);
    finish();
}

static void print_text(char kind, const char *text) {
    begin(kind);
    put_text(text);
    finish();
}

void tp_print_done(void) {
    print_text('Z', "");
}

void tp_skip(const char *reason) {
    print_text('X', reason);
    port_exit(true);
}

void tp_fail(const char *reason) {
    print_text('E', reason);
    port_exit(false);
}
