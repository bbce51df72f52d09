/* Pages come in the order of their frames, so a buffer covers the domain's colours evenly. */
#include "harness/job.h"
#include "ports/ref/ref.h"

/* Code has a range of its own, so that it has the same addresses in both domains. */
#define DATA_BASE (USER_HEAP + 0x1000000u)

#define LARGE_PAGE_BYTES 0x100000u
/* The kernel makes page tables for so much at once, and a large page cannot lie among them. */
#define TABLES_SPAN_BYTES 0x400000u

static uintptr_t next_data = DATA_BASE;

static void *map(uintptr_t *next, uintptr_t end, size_t bytes, enum page_kind kind) {
    uintptr_t start = *next;
    uintptr_t step = kind == PAGE_KIND_LARGE ? LARGE_PAGE_BYTES : tp_job.geometry.page_bytes;
    if (bytes > end - start)
        return NULL;
    for (; *next < start + bytes; *next += step)
        if (ref_call(CALL_MAP, *next, kind, 0).status != STATUS_OK)
            return NULL;
    return (void *)start;
}

void *port_memory(size_t bytes, enum tp_backing backing) {
    if (backing == TP_SMALL_PAGES || !tp_param("large_pages", 0))
        return map(&next_data, USER_END, bytes, PAGE_KIND_DATA);
    next_data = (next_data + TABLES_SPAN_BYTES - 1) & -TABLES_SPAN_BYTES;
    void *memory = map(&next_data, USER_END, bytes, PAGE_KIND_LARGE);
    next_data = (next_data + TABLES_SPAN_BYTES - 1) & -TABLES_SPAN_BYTES;
    return memory;
}

void *port_code(size_t bytes) {
    static uintptr_t next = USER_HEAP;
    return map(&next, DATA_BASE, bytes, PAGE_KIND_CODE);
}

void port_code_ready(void *code, size_t bytes) {
    (void)code;
    (void)bytes;
    ref_call(CALL_SYNC_CODE, 0, 0, 0);
}

void *port_table_page(enum tp_table_memory kind) {
    if (kind == TP_UNCACHED)
        return map(&next_data, USER_END, 1, PAGE_KIND_UNCACHED);
    /* Code is never put under an alert. */
    if (kind == TP_UNDEFENDED)
        return map(&next_data, USER_END, 1, PAGE_KIND_CODE);
    struct ref_answer answer = ref_call(CALL_STEALTH_ALLOCATE, 0, 0, 0);
    return answer.status == STATUS_OK ? (void *)answer.first : NULL;
}

void port_drop_page(const void *page) {
    (void)page;
    ref_call(CALL_EMPTY_L1D, 0, 0, 0);
}

void port_drop_page_alone(const void *page) {
    if (ref_call(CALL_DROP_PAGE, (uintptr_t)page, 0, 0).status != STATUS_OK)
        tp_skip("the kernel drops only small pages from the L1-D");
}

uint64_t port_own_llc_bytes(void) {
    return ref_info->own_l2_bytes;
}

uint64_t port_memory_lost(bool as_large_pages) {
    struct ref_answer answer = ref_call(CALL_MEMORY_LOST, as_large_pages, 0, 0);
    if (answer.status != STATUS_OK)
        tp_skip("the kernel counts its frames only with `alone = 1`");
    return answer.first;
}
