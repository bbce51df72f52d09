#include "workloads/trasher.h"

#include "harness/random.h"

/* The offset of a random line among so many bytes. */
static size_t draw_line(struct tp_trasher *trasher, size_t bytes) {
    return tp_random(0, trasher->state++, (uint32_t)bytes) & ~(trasher->line_bytes - 1);
}

void tp_trash(struct tp_trasher *trasher) {
    volatile uint8_t *data = trasher->data;
    size_t bytes = trasher->data_bytes, line_bytes = trasher->line_bytes;
    size_t at = draw_line(trasher, bytes);
    size_t last = draw_line(trasher, bytes);
    /* A write-through cache fills a line only for the read, and a write-back one must clean it. */
    for (size_t done = 0; done <= last; done += line_bytes) {
        data[at] = (uint8_t)(data[at] + 1);
        at = at + line_bytes < bytes ? at + line_bytes : 0;
    }
    if (trasher->code)
        ((void (*)(void))((uintptr_t)trasher->code + draw_line(trasher, trasher->code_bytes)))();
}
