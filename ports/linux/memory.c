#include "ports/linux/linux.h"

#include <sys/mman.h>
#include <unistd.h>

/* A transparent huge page, where pages are 4 KiB. */
#define HUGE_BYTES ((size_t)2 << 20)

/* Far from where Linux puts anything, so both domains get it. It is only a hint. */
#define CODE_ADDRESS ((uintptr_t)1 << 29)

static size_t round_up(size_t bytes) {
    return (bytes + HUGE_BYTES - 1) & ~(HUGE_BYTES - 1);
}

static void *map(uintptr_t hint, size_t bytes, enum tp_backing backing) {
    uint8_t *mapping = mmap((void *)hint, round_up(bytes) + HUGE_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    volatile uint8_t *memory = (uint8_t *)round_up((uintptr_t)mapping);
    /* Without huge pages a buffer covers the cache less evenly, which the controls show. */
    madvise((void *)memory, round_up(bytes),
            backing == TP_CONTIGUOUS ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    /* Unwritten pages all map the kernel's zero page, which the domains would share. */
    for (size_t at = 0, page = (size_t)getpagesize(); at < bytes; at += page)
        memory[at] = 0;
    return (void *)memory;
}

void *port_memory(size_t bytes, enum tp_backing backing) {
    return bytes <= tp_param("memory_bytes", SIZE_MAX) ? map(0, bytes, backing) : NULL;
}

void *port_code(size_t bytes) {
    static uintptr_t next = CODE_ADDRESS;
    void *code = map(next, bytes, TP_CONTIGUOUS);
    next += round_up(bytes) + HUGE_BYTES;
    return code;
}

void port_code_ready(void *code, size_t bytes) {
    if (mprotect(code, round_up(bytes), PROT_READ | PROT_EXEC))
        tp_skip(linux_because("the kernel does not let this process run generated code"));
    __builtin___clear_cache((char *)code, (char *)code + bytes);
}

/*
 * A table that stays in the sender's own caches sends nothing, yet the planted control would see it
 * there, on the probe's core, and so pass a channel as closed. A flush of each line is no
 * substitute: it empties the shared cache too, and a victim cache does not take the line back.
 */
void port_drop_page(const void *page) {
    (void)page;
    tp_skip("Linux lets no process drop a page from its core's own caches alone; measure `llc`");
}
