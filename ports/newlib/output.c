/* Keeps the end of what the program prints, and whether the expected text has been in it. */
#define _GNU_SOURCE
#include "ports/newlib/hooks.h"

#include <string.h>

#define BUFFER_BYTES (64 << 10)
/* The longest `expect`, which may straddle the end of the buffer. */
#define CARRIED_BYTES 256

static struct stream {
    char buffer[BUFFER_BYTES + 1];
    size_t length;
} output, errors;
static bool seen;

static void search(const struct stream *stream) {
    const struct input *expected = hook_input(EXPECTED, NULL);
    seen = seen || !expected->length ||
           memmem(stream->buffer, stream->length, expected->bytes, expected->length);
}

bool hook_printed_expected(void) {
    search(&output);
    search(&errors);
    return seen;
}

void hook_print(bool is_error, const char *bytes, size_t count) {
    struct stream *stream = is_error ? &errors : &output;
    while (count) {
        if (stream->length == BUFFER_BYTES) {
            search(stream);
            memcpy(stream->buffer, stream->buffer + BUFFER_BYTES - CARRIED_BYTES, CARRIED_BYTES);
            stream->length = CARRIED_BYTES;
        }
        size_t room = BUFFER_BYTES - stream->length, part = count < room ? count : room;
        memcpy(stream->buffer + stream->length, bytes, part);
        stream->length += part;
        bytes += part;
        count -= part;
    }
}

/* Standard error is the likelier to hold the cause. */
const char *hook_last_line(void) {
    struct stream *stream = errors.length ? &errors : &output;
    size_t end = stream->length;
    while (end && (unsigned char)stream->buffer[end - 1] <= ' ')
        end--;
    stream->buffer[end] = 0;
    const char *newline = memrchr(stream->buffer, '\n', end);
    return newline ? newline + 1 : stream->buffer;
}
