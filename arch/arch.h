/* The timed sections and the instruction encodings. Each architecture has them in its own folder.
 */
#ifndef TP_ARCH_H
#define TP_ARCH_H

#include "ports/port.h"

/* Follows `count` pointers, each load waiting for the one before. Returns the last. */
void *arch_chase(void *start, size_t count);

/* Runs generated code, whose conditional branches are all taken or all not. */
void arch_call(const void *code, bool taken);

/*
 * As arch_call(), but the condition is known late and long work follows. A core that guesses the
 * branch overlaps the two waits, so a wrong guess costs far more than refilling the pipeline.
 */
void arch_call_late(const void *code, bool taken);

/*
 * Makes `calls` calls that never return, and then `returns` returns to just after that call, with
 * no call of their own. A return stack predicts as many of those as it still holds.
 */
void arch_unpaired_calls(size_t calls, size_t returns);

/* Loops `count` times on one conditional branch, at a steady pace and without touching memory. */
void arch_delay(size_t count);

/* A few floating-point instructions, which change only registers that a call may change. */
void arch_use_fpu(void);

/* The distance between the branches of a run, at which they fill a predictor's entries evenly. */
extern const size_t arch_branch_bytes;

/* Each writes at `at`, and returns the address after what it wrote. */
uint8_t *arch_emit_jump(uint8_t *at, const uint8_t *to);
/* A jump of arch_branch_bytes at most, of a kind whose target the BTB supplies. */
uint8_t *arch_emit_buffered_jump(uint8_t *at, const uint8_t *to);
uint8_t *arch_emit_conditional(uint8_t *at, const uint8_t *to);
uint8_t *arch_emit_return(uint8_t *at);
uint8_t *arch_emit_nops(uint8_t *at, const uint8_t *end);

/* For ports that leave the counter and the geometry to the processor's own registers. */
tp_ticks arch_counter(void);
extern const char arch_counter_name[];
void arch_geometry(struct tp_geometry *geometry);

static inline void set_if_unknown(struct tp_cache *known, struct tp_cache found) {
    if (!known->bytes)
        *known = found;
}

/* On AArch64 and RISC-V: this core's own cycle counter, which may trap or stand still. */
tp_ticks arch_cycles(void);

#endif
