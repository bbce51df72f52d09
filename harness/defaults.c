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

WEAK const void *port_blank_pages(size_t bytes) {
    return port_memory(bytes, TP_SMALL_PAGES);
}

WEAK void port_forget_code(void) {}

WEAK void *port_table_page(enum tp_table_memory kind) {
    (void)kind;
    return NULL;
}

/* Doing nothing would close the channel wherever the shared cache is not inclusive. */
WEAK void port_drop_page(const void *page) {
    (void)page;
    tp_skip("this port has no port_drop_page, so a table would never leave its core's caches");
}

WEAK void port_drop_page_alone(const void *page) {
    port_drop_page(page);
}

WEAK void port_visit_sender(bool is_there) {
    (void)is_there;
}

WEAK uint64_t port_own_llc_bytes(void) {
    return 0;
}

WEAK uint64_t port_memory_lost(bool as_large_pages) {
    (void)as_large_pages;
    tp_skip("this target does not tell how much memory its defences take");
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

WEAK void port_read_kept_data(size_t offset, size_t bytes) {
    (void)offset, (void)bytes;
    tp_fail("the port claims TP_CAN_KEEP_DATA, but has no port_read_kept_data");
}

static _Noreturn void no_pager(void) {
    tp_fail("the port claims TP_CAN_BE_PAGER, but lacks one of its five functions");
}

WEAK void port_offer_pages(enum tp_page_view view) {
    (void)view;
    no_pager();
}

WEAK volatile uint8_t *port_offered_page(uint32_t page) {
    (void)page;
    no_pager();
}

WEAK volatile uint8_t *port_reallocate(size_t pages) {
    (void)pages;
    no_pager();
}

WEAK void port_pager_reset(enum tp_page_view view) {
    (void)view;
    no_pager();
}

WEAK uint64_t port_pager_read(enum tp_page_view view) {
    (void)view;
    no_pager();
}

/* A program that tpbench builds and starts itself cannot be stale, or mishear its job. */

WEAK void tp_check_export(void) {}

WEAK void tp_conformance(void) {
    tp_fail("this program was not built from `tpbench port export`");
}
