#include "ports/linux/linux.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_SIZE "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"
/* The huge page of 4 KiB pages. On Arm, larger pages also have a contiguous run of this size. */
#define USUAL_HUGE_BYTES ((size_t)2 << 20)
/* Each buffer takes a whole one. With 64 KiB pages, a huge page has 512 MiB. */
#define MOST_HUGE_BYTES ((size_t)32 << 20)

/* Far from where Linux puts anything, so both domains get it. It is only a hint. */
#define CODE_ADDRESS ((uintptr_t)1 << 29)

static size_t huge_bytes(void) {
    static size_t bytes;
    if (bytes)
        return bytes;
    FILE *file = fopen(HUGE_SIZE, "r");
    if (!file || fscanf(file, "%zu", &bytes) != 1 || !bytes || bytes > MOST_HUGE_BYTES)
        bytes = USUAL_HUGE_BYTES;
    if (file)
        fclose(file);
    return bytes;
}

static size_t round_up(size_t bytes) {
    return (bytes + huge_bytes() - 1) & ~(huge_bytes() - 1);
}

static uint8_t *map(uintptr_t hint, size_t bytes, int access, enum tp_backing backing) {
    uint8_t *mapping = mmap((void *)hint, round_up(bytes) + huge_bytes(), access,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    uint8_t *memory = (uint8_t *)round_up((uintptr_t)mapping);
    /* Without huge pages a buffer covers the cache less evenly, which the controls show. */
    madvise(memory, round_up(bytes), backing == TP_CONTIGUOUS ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return memory;
}

/* Unwritten pages all map the kernel's zero page, which the domains would share. */
static void *map_resident(uintptr_t hint, size_t bytes, enum tp_backing backing) {
    volatile uint8_t *memory = map(hint, bytes, PROT_READ | PROT_WRITE, backing);
    for (size_t at = 0, page = (size_t)getpagesize(); memory && at < bytes; at += page)
        memory[at] = 0;
    return (void *)memory;
}

void *port_memory(size_t bytes, enum tp_backing backing) {
    return bytes <= tp_param("memory_bytes", SIZE_MAX) ? map_resident(0, bytes, backing) : NULL;
}

/* They take only their page tables, however large a page is. */
const void *port_blank_pages(size_t bytes) {
    return map(0, bytes, PROT_READ, TP_SMALL_PAGES);
}

void *port_code(size_t bytes) {
    static uintptr_t next = CODE_ADDRESS;
    void *code = map_resident(next, bytes, TP_CONTIGUOUS);
    next += round_up(bytes) + huge_bytes();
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
