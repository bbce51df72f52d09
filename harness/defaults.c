/* What a port may leave out. Its own definition wins when the program is linked. */
#include "harness/export.h"
#include "ports/port.h"

#define WEAK __attribute__((weak))

WEAK struct tp_switch port_watch(tp_ticks until, tp_ticks gap) {
    struct tp_switch last = {.resumed = port_now()};
    do {
        last.left = last.resumed;
        last.resumed = port_now();
    } while (last.resumed - last.left <= gap && last.resumed < until);
    return last;
}

WEAK void port_report(void) {}

WEAK uint32_t port_capabilities(void) {
    return 0;
}

/* These run only if the port claims their capability. Doing nothing would close a channel. */

WEAK void *port_code(size_t bytes) {
    (void)bytes;
    tp_fail("the port claims TP_CAN_EXECUTE, but has no port_code");
}

WEAK void port_code_ready(void *code, size_t bytes) {
    (void)code, (void)bytes;
    tp_fail("the port claims TP_CAN_EXECUTE, but has no port_code_ready");
}

WEAK void port_syscall(enum tp_syscall call) {
    (void)call;
    tp_fail("the port claims TP_CAN_SYSCALL, but has no port_syscall");
}

WEAK void port_arm_timer(tp_ticks when) {
    (void)when;
    tp_fail("the port claims TP_CAN_INTERRUPT, but has no port_arm_timer");
}

WEAK void port_yield(void) {
    tp_fail("the port claims TP_CAN_YIELD, but has no port_yield");
}

/* A program that tpbench builds and starts itself cannot be stale, or mishear its job. */

WEAK void tp_check_export(void) {}

WEAK void tp_conformance(void) {
    tp_fail("this program was not built from `tpbench port export`");
}
