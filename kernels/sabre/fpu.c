/*
 * Switches the FPU's registers lazily. They stay with the last domain that used them, and the unit
 * is disabled for the other, whose first floating-point instruction traps and takes them over. So
 * whether that instruction is slow tells whether the other domain used the unit.
 */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/kernel.h"

#define FPEXC_ENABLED (1u << 30)
#define CPACR_FPU_FOR_ALL (0xf << 20)
#define CPSR_THUMB (1 << 5)

/* fpu_registers.S */
uint32_t read_fpexc(void);
void write_fpexc(uint32_t value);
void save_fpu(struct fpu_state *state);
void load_fpu(const struct fpu_state *state);

static struct thread **owner(void) {
    return &shared.cores[this_core()].fpu_owner;
}

void start_fpu(void) {
    write_cpacr(CPACR_FPU_FOR_ALL);
    isb();
    write_fpexc(0);
}

void offer_fpu(const struct thread *thread) {
    write_fpexc(*owner() == thread ? FPEXC_ENABLED : 0);
}

void release_fpu(void) {
    if (*owner()) {
        write_fpexc(FPEXC_ENABLED);
        save_fpu(&(*owner())->fpu);
    }
    *owner() = NULL;
    write_fpexc(0);
}

/* It touches only what belongs to this core, and so needs no lock. */
_Noreturn void on_undefined(struct thread *thread) {
    /* If the unit was not to blame, the instruction traps a second time. */
    if (read_fpexc() & FPEXC_ENABLED)
        on_fault(thread->pc, UNDEFINED_MODE, thread->cpsr);
    release_fpu();
    *owner() = thread;
    write_fpexc(FPEXC_ENABLED);
    load_fpu(&thread->fpu);
    thread->pc -= thread->cpsr & CPSR_THUMB ? 2 : 4;
    return_to(thread);
}
