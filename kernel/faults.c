/* A program's data abort: a page-table alert, a page that its pager watches, or its own fault. */
#include "kernel/cpu.h"
#include "kernel/defences/stealth.h"

#define FAULT_WAS_WRITE (1u << 11)
#define ABORT_LINK_OFFSET 8

_Noreturn void on_data_abort(struct thread *thread) {
    uintptr_t address = read_dfar();
    bool write = read_dfsr() & FAULT_WAS_WRITE;
    lock();
    bool mended = take_alert(thread, address) || mend_paged_fault(thread, address, write);
    unlock();
    if (!mended)
        on_fault(thread->pc + ABORT_LINK_OFFSET, ABORT_MODE, thread->cpsr);
    return_to(thread);
}
