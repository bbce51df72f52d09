/* The two files that the system-call benchmarks use, by name and by descriptor. */
#include "kernels/sabre/kernel.h"

#define PATH_BYTES 32

/* Writing to either has no effect. */
static const struct file {
    char path[PATH_BYTES];
    bool gives_zeros;
} files[] = {{"/dev/null", false}, {"/dev/zero", true}};

enum direction { FROM_USER, TO_USER };

static bool copy(struct thread *thread, enum direction direction, uintptr_t address, void *kernel,
                 size_t length) {
    uint8_t *frame = NULL;
    for (uint8_t *own = kernel; length; length--, address++, own++) {
        if (!frame || address % PAGE_BYTES == 0)
            frame = fault_in(thread, address, direction == TO_USER);
        if (!frame)
            return false;
        if (direction == TO_USER)
            frame[address % PAGE_BYTES] = *own;
        else
            *own = frame[address % PAGE_BYTES];
    }
    return true;
}

static const struct file *by_path(struct thread *thread) {
    char path[PATH_BYTES];
    size_t length = thread->r[1];
    if (length >= PATH_BYTES || !copy(thread, FROM_USER, thread->r[0], path, length))
        return NULL;
    for (const struct file *file = files; file < files + sizeof files / sizeof *files; file++) {
        size_t same = 0;
        while (same < length && path[same] == file->path[same])
            same++;
        if (same == length && !file->path[same])
            return file;
    }
    return NULL;
}

static const struct file *by_descriptor(const struct thread *thread) {
    return thread->r[0] < DESCRIPTORS ? thread->files[thread->r[0]] : NULL;
}

bool call_open(struct thread *thread) {
    const struct file *file = by_path(thread);
    if (!file)
        return answer(thread, STATUS_INVALID);
    for (uint32_t descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        if (!thread->files[descriptor]) {
            thread->files[descriptor] = file;
            thread->r[1] = descriptor;
            return answer(thread, STATUS_OK);
        }
    return answer(thread, STATUS_NO_MEMORY);
}

bool call_close(struct thread *thread) {
    if (!by_descriptor(thread))
        return answer(thread, STATUS_INVALID);
    thread->files[thread->r[0]] = NULL;
    return answer(thread, STATUS_OK);
}

/* At most a page at once, since no interrupt ends a call. */
bool call_read_file(struct thread *thread) {
    const struct file *file = by_descriptor(thread);
    if (!file)
        return answer(thread, STATUS_INVALID);
    uint32_t length = !file->gives_zeros          ? 0
                      : thread->r[2] < PAGE_BYTES ? thread->r[2]
                                                  : PAGE_BYTES;
    for (uint32_t left = length, address = thread->r[1], room; left;
         left -= room, address += room) {
        uint8_t *frame = fault_in(thread, address, true);
        if (!frame)
            return answer(thread, STATUS_INVALID);
        uint32_t offset = address % PAGE_BYTES;
        room = left < PAGE_BYTES - offset ? left : PAGE_BYTES - offset;
        __builtin_memset(frame + offset, 0, room);
    }
    thread->r[1] = length;
    return answer(thread, STATUS_OK);
}

bool call_write_file(struct thread *thread) {
    if (!by_descriptor(thread))
        return answer(thread, STATUS_INVALID);
    thread->r[1] = thread->r[2];
    return answer(thread, STATUS_OK);
}

static bool describe(struct thread *thread, const struct file *file) {
    if (!file)
        return answer(thread, STATUS_INVALID);
    struct file_status status = {.number = (uint32_t)(file - files)};
    bool copied = copy(thread, TO_USER, thread->r[2], &status, sizeof status);
    return answer(thread, copied ? STATUS_OK : STATUS_INVALID);
}

bool call_stat(struct thread *thread) {
    return describe(thread, by_path(thread));
}

bool call_fstat(struct thread *thread) {
    return describe(thread, by_descriptor(thread));
}
