/* Builds a domain: its memory, its kernel, its copy of the program and its interrupt. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

#define FIRST_PRIORITY 16

static const struct {
    uintptr_t registers;
    uint32_t irq;
} timers[DOMAINS] = {{EPIT2, 89}, {EPIT1, 88}};

static void must(bool had_memory) {
    if (!had_memory)
        panic("a domain has too little memory to start", 0, 0);
}

struct domain *create_domain(uint32_t index) {
    struct pool pool = pool_of(index);
    struct domain *domain = take_frame(&pool);
    uint32_t *directory = take_frame(&pool);
    must(domain && directory);
    domain->index = index;
    domain->core = settings.concurrent ? index : 0;
    domain->pool = pool;
    domain->timer = timers[index].registers;
    domain->irq = timers[index].irq;
    route_irq(domain->irq, domain->core);

    struct space space = {directory, index + 1};
    domain->program = (struct thread){.domain = domain, .priority = FIRST_PRIORITY, .space = space};
    domain->idle = (struct thread){
        .pc = (uintptr_t)(settings.cycle_counter_counts ? idle_spinning : idle_sleeping),
        .cpsr = SYSTEM_MODE,
        .domain = domain,
        .space = space};
    map_kernel(directory);
    if (settings.clone && settings.one_partition && index)
        use_kernel(domain, shared.domains[0]->kernel);
    else if (settings.clone)
        must(clone_kernel(domain));
    must(load_program(&domain->program, 0));
    make_ready(&domain->program);
    return domain;
}
