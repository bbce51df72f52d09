/*
 * Mastik asks for reserved huge pages, which few machines have. Where there are none, this gives it
 * the transparent ones that our probes get.
 */
#include "ports/mastik/glue.h"

#include <stdio.h>
#include <sys/mman.h>

void *__real_mmap(void *hint, size_t bytes, int access, int flags, int file, off_t offset);

static bool asked, refused;

bool glue_has_huge_pages(void) {
    return asked && !refused;
}

static size_t transparent_bytes(void) {
    size_t kib = 0;
    char line[128];
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    while (file && fgets(line, sizeof line, file))
        sscanf(line, "AnonHugePages: %zu", &kib);
    if (file)
        fclose(file);
    return kib << 10;
}

void *__wrap_mmap(void *hint, size_t bytes, int access, int flags, int file, off_t offset) {
    static uint64_t total_bytes;
    if (!(flags & MAP_HUGETLB))
        return __real_mmap(hint, bytes, access, flags, file, offset);
    /* It asks for more for as long as it finds too few lines of a set. */
    total_bytes += bytes;
    if (total_bytes > tp_param("memory_bytes", UINT64_MAX))
        tp_skip("there is not enough memory for Mastik's buffers");
    asked = true;
    void *memory = __real_mmap(hint, bytes, access, flags, file, offset);
    if (memory != MAP_FAILED)
        return memory;
    size_t before = transparent_bytes();
    memory = tp_memory(bytes, TP_CONTIGUOUS);
    if (transparent_bytes() >= before + bytes)
        return memory;
    /* Told that small pages were huge, it would watch the wrong sets. */
    munmap(memory, bytes);
    refused = true;
    return MAP_FAILED;
}
