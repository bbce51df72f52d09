/* A domain of the reference kernel: its start, its console and its system calls. */
#include "ports/ref/ref.h"

#define PRIORITY 16

const struct boot_info *ref_info;

_Noreturn void ref_start(const struct boot_info *info, bool only_ends) {
    if (only_ends)
        ref_call(CALL_END, 0, 0, 0);
    ref_info = info;
    sabre_clocks = (struct sabre_clocks){info->spare_counter, info->timer, info->concurrent};
    tp_load_job(info->job, info->domain ? TP_SENDER : TP_PROBE);
    for (uint64_t left = tp_param("reclone", 0); left; left--)
        if (ref_call(CALL_RECLONE, 0, 0, 0).status || ref_call(CALL_DESTROY, 0, 0, 0).status)
            tp_fail("the kernel could not be cloned again");
    tp_main();
}

void port_write(const char *line, size_t length) {
    ref_call(CALL_WRITE, (uintptr_t)line, length, 0);
}

/* The records tell how the job went. One that went well ends after both domains have printed. */
void port_exit(bool success) {
    (void)success;
    for (;;)
        ref_call(CALL_EXIT, 0, 0, 0);
}

uint32_t port_core(void) {
    return ref_info->core;
}

uint32_t port_capabilities(void) {
    return TP_CAN_EXECUTE | TP_CAN_SYSCALL | TP_CAN_INTERRUPT | TP_CAN_YIELD | TP_CAN_PAGE |
           TP_CAN_KEEP_DATA | (tp_param("pager", 0) ? TP_CAN_BE_PAGER : 0);
}

static struct tp_cache cache_of(struct cache_shape shape) {
    return (struct tp_cache){shape.bytes, shape.ways};
}

void port_geometry(struct tp_geometry *geometry) {
    /* Every other job is given what the survey found. */
    if (geometry->page_bytes)
        return;
    geometry->page_bytes = 4096;
    geometry->timer_hz = sabre_measure_hz();
    geometry->line_bytes = ref_info->l1d.line_bytes;
    geometry->l1d = cache_of(ref_info->l1d);
    geometry->l1i = cache_of(ref_info->l1i);
    geometry->l2 = geometry->llc = cache_of(ref_info->l2);
}

void port_syscall(enum tp_syscall call) {
    if (call == TP_SIGNAL)
        ref_call(CALL_SIGNAL, NOTIFICATION_OWN, 0, 0);
    else if (call == TP_SET_PRIORITY)
        ref_call(CALL_SET_PRIORITY, PRIORITY, 0, 0);
    else
        ref_call(CALL_POLL, NOTIFICATION_OWN, 0, 0);
}

void port_read_kept_data(size_t offset, size_t bytes) {
    if (ref_call(CALL_READ_DATA, offset, bytes, 0).status != STATUS_OK)
        tp_fail("the kernel would not read its data for this domain");
}

void port_yield(void) {
    ref_call(CALL_YIELD, 0, 0, 0);
}

bool sabre_timer_fired(void) {
    return ref_call(CALL_POLL, NOTIFICATION_TIMER, 0, 0).first;
}

void sabre_unmask_timer(void) {
    ref_call(CALL_ACKNOWLEDGE, 0, 0, 0);
}
