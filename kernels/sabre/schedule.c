/* Priorities within a domain, and a fixed schedule between domains. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

void lock(void) {
    while (settings.concurrent && __atomic_exchange_n(&shared.lock, 1, __ATOMIC_ACQUIRE))
        __asm__ volatile("yield");
}

void unlock(void) {
    if (settings.concurrent)
        __atomic_store_n(&shared.lock, 0, __ATOMIC_RELEASE);
}

void make_ready(struct thread *thread) {
    struct domain *domain = thread->domain;
    if (thread == &domain->idle)
        return;
    struct thread **queue = &shared.ready[domain->index][thread->priority];
    thread->next = *queue;
    *queue = thread;
    shared.ready_bits[domain->index] |= 1u << thread->priority;
    if (domain->core != this_core())
        wake_core(domain->core);
}

static struct thread *choose(struct domain *domain) {
    uint32_t *bits = &shared.ready_bits[domain->index];
    struct thread *thread = &domain->idle;
    if (*bits) {
        int priority = 31 - __builtin_clz(*bits);
        struct thread **queue = &shared.ready[domain->index][priority];
        thread = *queue;
        *queue = thread->next;
        if (!*queue)
            *bits &= ~(1u << priority);
    }
    return shared.cores[this_core()].thread = thread;
}

static _Noreturn void enter(struct thread *thread, void (*then)(struct thread *thread)) {
    offer_fpu(thread);
    unlock();
    enter_space(thread, then, ttbr_of(thread->space.directory), thread->space.asid);
}

static struct domain *after(const struct domain *domain) {
    return shared.domains[(domain->index + 1) % DOMAINS];
}

void schedule(struct domain *domain) {
    bool hands_over = settings.alone && !shared.ready_bits[domain->index];
    struct thread *last = shared.cores[this_core()].thread;
    struct thread *thread = choose(hands_over ? after(domain) : domain);
    /* A hook may change the address space, but not the owner of the FPU. */
    bool moves = thread->space.asid != read_contextidr();
    run_hooks(thread == last ? ON_RETURN : ON_THREAD_SWITCH, thread);
    if (moves)
        enter(thread, return_to);
    unlock();
    return_to(thread);
}

/* Steps 7 to 12 of section 4.3 of the paper, on the new domain's kernel. */
static _Noreturn void finish_switch(struct thread *thread) {
    run_hooks(ON_DOMAIN_ENTRY, thread);
    pad(shared.cores[this_core()].switch_began);
    return_to(thread);
}

void switch_domain(struct thread *from, struct domain *to, uint32_t began) {
    shared.cores[this_core()].switch_began = began;
    run_hooks(ON_DOMAIN_EXIT, from);
    struct thread *thread = choose(to);
    run_hooks(ON_THREAD_SWITCH, thread);
    enter(thread, finish_switch);
}

void tick(struct thread *thread) {
    struct core *core = &shared.cores[this_core()];
    /* Ticks are missed while a line is printed. */
    for (uint32_t now = clock_now(); now - core->deadline >= settings.slice_ticks;)
        core->deadline += settings.slice_ticks;
    make_ready(thread);
    switch_domain(thread, after(thread->domain), core->deadline);
}

static _Noreturn void begin(struct thread *thread) {
    /* ASID 0 still maps the boot kernel, and from now on serves only between two spaces. */
    write_tlbiall(0);
    dsb();
    isb();
    run_hooks(ON_THREAD_SWITCH, thread);
    if (!settings.concurrent && !settings.alone) {
        shared.cores[0].deadline = clock_now();
        start_ticks(settings.slice_ticks);
    }
    return_to(thread);
}

void start_schedule(void) {
    lock();
    enter(choose(shared.domains[this_core()]), begin);
}
