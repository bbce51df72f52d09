/* A program's data abort: a page-table alert, a page that its pager watches, or its own fault. */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

#define FAULT_WAS_WRITE (1u << 11)
#define FAULT_STATUS 0x40fu
#define PAGE_NOT_MAPPED 0x7
#define PAGE_NOT_PERMITTED 0xf
#define ABORT_LINK_OFFSET 8

static bool handle_fault(struct thread *thread, uintptr_t address, bool write) {
    return handle_alert(thread, address) || handle_pager_fault(thread, address, write);
}

uint8_t *fault_in(struct thread *thread, uintptr_t address, bool write) {
    if (settings.alerts || settings.pager)
        handle_fault(thread, address, write);
    return user_frame(thread, address);
}

_Noreturn void on_data_abort(struct thread *thread) {
    uintptr_t address = read_dfar();
    uint32_t status = read_dfsr() & FAULT_STATUS;
    bool write = read_dfsr() & FAULT_WAS_WRITE;
    lock();
    bool handled = (status == PAGE_NOT_MAPPED || status == PAGE_NOT_PERMITTED) &&
                   handle_fault(thread, address, write);
    unlock();
    if (!handled)
        on_fault(thread->pc + ABORT_LINK_OFFSET, ABORT_MODE, thread->cpsr);
    return_to(thread);
}
