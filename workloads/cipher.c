/* Table-driven AES-128 with its tables in one page of some kind (Table 5 of STEALTHMEM). */
#include "workloads/workload.h"

#define BUFFER_BYTES 50000
#define BLOCK_BYTES 16
#define ROUNDS 10

/* What a byte in each row of the state adds to its column. Row 0 is a word's top byte. */
static uint32_t (*table)[256];
static uint32_t round_keys[4 * (ROUNDS + 1)];
static uint8_t *buffer;

/* In AES's field, as is the next. */
static uint8_t doubled(uint8_t a) {
    return (uint8_t)(a << 1 ^ (a & 0x80 ? 0x1b : 0));
}

static uint8_t product(uint8_t a, uint8_t b) {
    uint8_t sum = 0;
    for (; b; b >>= 1, a = doubled(a))
        sum ^= b & 1 ? a : 0;
    return sum;
}

/* The inverse, which is the 254th power, and then the affine map (section 5.1.1 of FIPS 197). */
static uint8_t substitute(uint8_t a) {
    uint8_t inverse = 1;
    for (int bit = 1; bit < 8; bit++) {
        a = product(a, a);
        inverse = product(inverse, a);
    }
    unsigned spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    return (uint8_t)(spread ^ spread >> 8 ^ 0x63);
}

static void fill_tables(void) {
    for (unsigned byte = 0; byte < 256; byte++) {
        uint32_t once = substitute((uint8_t)byte), twice = doubled((uint8_t)once);
        uint32_t column = twice << 24 | once << 16 | once << 8 | (twice ^ once);
        for (int row = 0; row < 4; row++, column = column >> 8 | column << 24)
            table[row][byte] = column;
    }
}

/* A column from one row of each of four. */
static inline uint32_t mixed(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return table[0][a >> 24] ^ table[1][b >> 16 & 255] ^ table[2][c >> 8 & 255] ^ table[3][d & 255];
}

/* Each table holds the plain substitute in some byte, so the last round needs no fifth. */
static inline uint32_t unmixed(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return (table[2][a >> 24] & 0xff000000) | (table[3][b >> 16 & 255] & 0xff0000) |
           (table[0][c >> 8 & 255] & 0xff00) | (table[1][d & 255] & 0xff);
}

static inline uint32_t load(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline void store(uint8_t *at, uint32_t word) {
    for (int byte = 0; byte < 4; byte++)
        at[byte] = (uint8_t)(word >> (24 - 8 * byte));
}

static void expand(const uint8_t *key) {
    uint8_t constant = 1;
    for (int at = 0; at < 4; at++)
        round_keys[at] = load(key + 4 * at);
    for (int at = 4; at < 4 * (ROUNDS + 1); at++) {
        uint32_t word = round_keys[at - 1];
        if (at % 4 == 0) {
            word = word << 8 | word >> 24;
            word = unmixed(word, word, word, word) ^ (uint32_t)constant << 24;
            constant = doubled(constant);
        }
        round_keys[at] = round_keys[at - 4] ^ word;
    }
}

static void encrypt_block(uint8_t *block) {
    const uint32_t *key = round_keys;
    uint32_t a = load(block) ^ key[0], b = load(block + 4) ^ key[1];
    uint32_t c = load(block + 8) ^ key[2], d = load(block + 12) ^ key[3];
    for (key += 4; key < round_keys + 4 * ROUNDS; key += 4) {
        uint32_t first = mixed(a, b, c, d), second = mixed(b, c, d, a), third = mixed(c, d, a, b);
        d = mixed(d, a, b, c) ^ key[3];
        a = first ^ key[0], b = second ^ key[1], c = third ^ key[2];
    }
    store(block, unmixed(a, b, c, d) ^ key[0]);
    store(block + 4, unmixed(b, c, d, a) ^ key[1]);
    store(block + 8, unmixed(c, d, a, b) ^ key[2]);
    store(block + 12, unmixed(d, a, b, c) ^ key[3]);
}

static void *table_page(void) {
    if (tp_param_is("variant", "ordinary"))
        return tp_memory(4 * sizeof *table, TP_SMALL_PAGES);
    bool is_stealth = tp_param_is("variant", "stealth");
    void *page = port_table_page(is_stealth ? TP_STEALTH : TP_UNCACHED);
    if (!page)
        tp_skip(is_stealth ? "this scenario has no stealth pages"
                           : "this target has no uncached pages");
    return page;
}

static void setup(void) {
    uint8_t key[BLOCK_BYTES];
    for (int at = 0; at < BLOCK_BYTES; at++)
        key[at] = (uint8_t)at;
    table = table_page();
    buffer = tp_memory(BUFFER_BYTES, TP_CONTIGUOUS);
    fill_tables();
    expand(key);
}

/* The key and the first block are those of appendix C.1 of FIPS 197. */
static tp_ticks time(void) {
    static const uint32_t expected[] = {0x69c4e0d8, 0x6a7b0430, 0xd8cdb780, 0x70b4c55a};
    for (uint32_t at = 0; at < BUFFER_BYTES; at++)
        buffer[at] = (uint8_t)(at * 0x11 + (at >> 8));
    tp_ticks start = tp_start_work();
    for (size_t at = 0; at < BUFFER_BYTES; at += BLOCK_BYTES)
        encrypt_block(buffer + at);
    tp_ticks ticks = tp_work_ticks(start);
    for (int word = 0; word < 4; word++)
        if (load(buffer + 4 * word) != expected[word])
            tp_fail("the cipher's answer is not that of FIPS 197");
    return ticks;
}

const struct tp_workload tp_workload_cipher = {.setup = setup, .time = time};
