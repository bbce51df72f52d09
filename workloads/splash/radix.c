/* Splash-2-style radix: sorts integers by one digit at a time, the least significant first. */
#include "workloads/splash/maths.h"
#include "workloads/splash/program.h"

/* The histogram is the first working set. Every pass sweeps the second, which is all the keys. */
#define CACHE_QUARTERS 12
#define DIGIT_BITS 10
#define RADIX (1u << DIGIT_BITS)

static size_t count;
static uint32_t *keys, *spare, *histogram;
static uint64_t input_hash;

/* One to one, so that a sum of these changes with any one key, but not with their order. */
static uint64_t hash(uint32_t key) {
    uint32_t mixed = key * 0x85ebca6bu;
    mixed ^= mixed >> 15;
    return (uint64_t)mixed * mixed;
}

static void reset(void) {
    uint32_t state = TP_SPLASH_SEED;
    for (uint32_t *key = keys, *end = keys + count; key < end; key++)
        *key = tp_next_bits(&state);
}

static void setup(size_t cache_bytes) {
    count = cache_bytes / 4 * CACHE_QUARTERS / (2 * sizeof *keys);
    keys = (uint32_t *)tp_memory(count * sizeof *keys, TP_CONTIGUOUS);
    spare = (uint32_t *)tp_memory((count + RADIX) * sizeof *keys, TP_CONTIGUOUS);
    histogram = spare + count;
    reset();
    input_hash = 0;
    for (size_t i = 0; i < count; i++)
        input_hash += hash(keys[i]);
}

static void sort_by_digit(uint32_t *to, const uint32_t *from, unsigned shift) {
    const uint32_t *end = from + count;
    for (size_t digit = 0; digit < RADIX; digit++)
        histogram[digit] = 0;
    for (const uint32_t *key = from; key < end; key++)
        histogram[*key >> shift & (RADIX - 1)]++;
    /* Each count becomes the place of the first key with that digit. */
    for (uint32_t digit = 0, place = 0; digit < RADIX; digit++) {
        uint32_t with_digit = histogram[digit];
        histogram[digit] = place;
        place += with_digit;
    }
    for (; from < end; from++) {
        uint32_t key = *from;
        to[histogram[key >> shift & (RADIX - 1)]++] = key;
    }
}

static void run(void) {
    for (unsigned shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        sort_by_digit(spare, keys, shift);
        sort_by_digit(keys, spare, shift + DIGIT_BITS);
    }
}

static bool check(void) {
    uint64_t output_hash = 0;
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        if (keys[i] < last)
            return false;
        last = keys[i];
        output_hash += hash(last);
    }
    return output_hash == input_hash;
}

const struct tp_program tp_program_radix = {
    .setup = setup, .reset = reset, .run = run, .check = check, .cache_quarters = CACHE_QUARTERS};
