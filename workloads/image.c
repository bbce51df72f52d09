#include "workloads/image.h"

#define SIDE 64
#define SMALL_SIDE (SIDE / 2)
#define ASCII_BYTES ((SMALL_SIDE + 1) * SMALL_SIDE)

/* FNV-1a of the text. tests/jitter.rs derives the text by itself. */
#define ASCII_HASH 0xb9ec66a0u

/* A disc and a square on a gradient, so that there are edges of every direction and strength. */
static void read_image(uint8_t *rgb) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            bool in_disc = (x - 24) * (x - 24) + (y - 24) * (y - 24) < 16 * 16;
            bool in_square = x >= 34 && x < 56 && y >= 34 && y < 56;
            *rgb++ = (uint8_t)(in_square ? 255 : 2 * x);
            *rgb++ = (uint8_t)(in_disc ? 255 : y);
            *rgb++ = (uint8_t)(x + y);
        }
}

/* The weights of ITU-R BT.601, in 256ths. */
static void greyscale(const uint8_t *rgb, uint8_t *grey) {
    for (int pixel = 0; pixel < SIDE * SIDE; pixel++, rgb += 3)
        grey[pixel] = (uint8_t)((77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8);
}

static void resize(const uint8_t *large, uint8_t *small) {
    for (int y = 0; y < SIDE; y += 2)
        for (int x = 0; x < SIDE; x += 2) {
            const uint8_t *at = large + y * SIDE + x;
            *small++ = (uint8_t)((at[0] + at[1] + at[SIDE] + at[SIDE + 1]) >> 2);
        }
}

static int magnitude(int value) {
    return value < 0 ? -value : value;
}

/* Beyond the border, the nearest pixel repeats. */
static void sobel(const uint8_t *grey, uint8_t *edges) {
    for (int y = 0; y < SMALL_SIDE; y++) {
        const uint8_t *row = grey + y * SMALL_SIDE;
        const uint8_t *above = y ? row - SMALL_SIDE : row;
        const uint8_t *below = y < SMALL_SIDE - 1 ? row + SMALL_SIDE : row;
        for (int x = 0; x < SMALL_SIDE; x++) {
            int left = x - (x > 0), right = x + (x < SMALL_SIDE - 1);
            int across = above[right] + 2 * row[right] + below[right] -
                         (above[left] + 2 * row[left] + below[left]);
            int down = below[left] + 2 * below[x] + below[right] -
                       (above[left] + 2 * above[x] + above[right]);
            int strength = (magnitude(across) + magnitude(down)) >> 1;
            *edges++ = (uint8_t)(strength > 255 ? 255 : strength);
        }
    }
}

static void to_ascii(const uint8_t *edges, uint8_t *text) {
    for (int y = 0; y < SMALL_SIDE; y++) {
        for (int x = 0; x < SMALL_SIDE; x++)
            *text++ = (uint8_t) " .:-=+*#"[*edges++ >> 5];
        *text++ = '\n';
    }
}

size_t tp_image_bytes(uint32_t stage) {
    static const uint16_t bytes[TP_IMAGE_STAGES] = {3 * SIDE * SIDE, SIDE * SIDE,
                                                    SMALL_SIDE * SMALL_SIDE,
                                                    SMALL_SIDE * SMALL_SIDE, ASCII_BYTES};
    return stage < TP_IMAGE_STAGES ? bytes[stage] : 0;
}

/* No table of pointers, so that the code runs wherever it is copied to. */
void tp_image_stage(uint32_t stage, const uint8_t *in, uint8_t *out) {
    if (stage == 0)
        read_image(out);
    else if (stage == 1)
        greyscale(in, out);
    else if (stage == 2)
        resize(in, out);
    else if (stage == 3)
        sobel(in, out);
    else if (stage == 4)
        to_ascii(in, out);
}

bool tp_image_is_right(const uint8_t *ascii) {
    uint32_t hash = 0x811c9dc5u;
    for (int at = 0; at < ASCII_BYTES; at++)
        hash = (hash ^ ascii[at]) * 0x01000193u;
    return hash == ASCII_HASH;
}
