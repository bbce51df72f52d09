/* A domain as a zone of the partitioning kernel: its start, clock, memory and system calls. */
#include "ports/zone/domain/domain.h"

#define PAGE_BYTES 4096u

struct zone_info *zone_info;

_Noreturn void _start(struct zone_info *info) {
    zone_info = info;
    tp_load_job(info->job, info->role == ZONE_PROBE ? TP_PROBE : TP_SENDER);
    zone_start_turns();
    tp_main();
}

/* The core is in order, so nothing need be fenced. */
tp_ticks port_now(void) {
    tp_ticks cycles;
    __asm__ volatile("rdcycle %0" : "=r"(cycles)::"memory");
    return cycles;
}

const char *port_counter_name(void) {
    return "mcycle";
}

/* No register describes the caches, so the job does. */
void port_geometry(struct tp_geometry *geometry) {
    geometry->page_bytes = PAGE_BYTES;
}

uint32_t port_core(void) {
    return 0;
}

void port_write(const char *line, size_t length) {
    zone_call(CALL_PRINT, (uintptr_t)line, length, 0);
}

void port_exit(bool success) {
    (void)success;
    for (;;)
        zone_call(CALL_EXIT, 0, 0, 0);
}

uint32_t port_capabilities(void) {
    return TP_CAN_EXECUTE | TP_CAN_SYSCALL | TP_CAN_YIELD;
}

static void *take(uint8_t **next, const uint8_t *end, size_t bytes) {
    uint8_t *start = *next + (-(uintptr_t)*next & (PAGE_BYTES - 1));
    if (start > end || bytes > (size_t)(end - start))
        return NULL;
    *next = start + bytes;
    return __builtin_memset(start, 0, bytes);
}

/* What a probe or a sender uses always lies where its zone does. */
void *port_memory(size_t bytes, enum tp_backing backing) {
    /* A survey needs more than the scratchpad to tell that a board has caches at all. */
    if (bytes > MOST_LOG_BYTES && (backing == TP_SMALL_PAGES || tp_job.role == TP_SURVEY))
        return take(&zone_info->spare, zone_info->spare_end, bytes);
    void *memory = take(&zone_info->heap, zone_info->heap_end, bytes);
    /* A planted control has the sender's buffers too. */
    if (!memory && tp_job.role == TP_PLANTED)
        return take(&zone_info->spare, zone_info->spare_end, bytes);
    return memory;
}

/* With no MMU the domains' addresses differ, but not in the bits that index a predictor. */
void *port_code(size_t bytes) {
    return port_memory(bytes, TP_CONTIGUOUS);
}

void port_code_ready(void *code, size_t bytes) {
    (void)code, (void)bytes;
    zone_sync_code();
}

void port_forget_code(void) {
    zone_sync_code();
}

void port_syscall(enum tp_syscall call) {
    static const enum call nearest[] = {
        [TP_SIGNAL] = CALL_WRITE_BUFFER, [TP_SET_PRIORITY] = CALL_SEND, [TP_POLL] = CALL_RECEIVE};
    zone_call(nearest[call], PROBES_OWN + tp_job.domain, 0, 0);
}

void port_yield(void) {
    zone_call(CALL_SWITCH_TO_SELF, 0, 0, 0);
}
