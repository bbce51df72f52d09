/* A bare-metal guest: its start, its job and its console. */
#include "arch/arch.h"
#include "ports/guest/common/inside.h"

/* The host finds this mark in the image, and writes the job over it. */
char guest_job[2048] = "tpbench: no plan has been written here";

void guest_main(void) {
    /* The key that says which guest this is can be read only once the job is loaded. */
    tp_load_job(guest_job, TP_PROBE);
    if (tp_param("is_sender", 0))
        tp_load_job(guest_job, TP_SENDER);
    if (tp_job.domain == TP_SENDER && tp_job.alone)
        guest_halt();
    guest_start_console();
    guest_choose_counter();
    guest_start_turns();
    tp_main();
}

void port_write(const char *line, size_t length) {
    guest_await_console();
    while (length--)
        guest_put(*line++);
}

void port_exit(bool success) {
    (void)success;
    if (tp_param_is("sync", "console"))
        guest_tell_host('x');
    guest_halt();
}

/* A guest cannot tell where the hypervisor runs it. */
uint32_t port_core(void) {
    return 0;
}

uint32_t port_capabilities(void) {
    return TP_CAN_EXECUTE | guest_paging();
}

void port_geometry(struct tp_geometry *geometry) {
    /* Every other job is given what the survey found. */
    if (tp_job.role != TP_SURVEY)
        return;
    geometry->page_bytes = 4096;
    geometry->timer_hz = guest_counter_hz();
    arch_geometry(geometry);
}

void port_report(void) {}

/* No capability claims these. */
void port_syscall(enum tp_syscall call) {
    (void)call;
}

void port_arm_timer(tp_ticks when) {
    (void)when;
}

void port_yield(void) {}
