/* Keeps the end of what the program prints, and whether the expected text has been in it. */
#define _GNU_SOURCE
#include "ports/newlib/hooks.h"

#include <string.h>

#define BUFFER_BYTES (64 << 10)
/* The longest `expect`, which may straddle the end of the buffer. */
#define CARRIED_BYTES 256

static char buffer[BUFFER_BYTES + 1];
static size_t length;
static bool seen;

bool hook_printed_expected(void) {
    const struct input *expected = hook_input(EXPECTED, NULL);
    seen = seen || !expected->length || memmem(buffer, length, expected->bytes, expected->length);
    return seen;
}

void hook_print(const char *bytes, size_t count) {
    while (count) {
        if (length == BUFFER_BYTES) {
            hook_printed_expected();
            memcpy(buffer, buffer + length - CARRIED_BYTES, CARRIED_BYTES);
            length = CARRIED_BYTES;
        }
        size_t part = count < BUFFER_BYTES - length ? count : BUFFER_BYTES - length;
        memcpy(buffer + length, bytes, part);
        length += part;
        bytes += part;
        count -= part;
    }
}

const char *hook_last_line(void) {
    while (length && (unsigned char)buffer[length - 1] <= ' ')
        length--;
    buffer[length] = 0;
    const char *newline = memrchr(buffer, '\n', length);
    return newline ? newline + 1 : buffer;
}
