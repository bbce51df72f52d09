/* A domain's one child process. Its memory is copied at once: there is no copy on write. */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

static void release(struct thread *child) {
    empty_space(child);
    return_frame(&child->domain->pool, child->space.directory);
    child->space.directory = NULL;
}

bool call_fork(struct thread *thread) {
    struct domain *domain = thread->domain;
    struct thread *child = &domain->child;
    /* Under a schedule, so long a call would outlast any pad. */
    if (child->space.directory || !settings.alone || domain->cannot_fork)
        return answer(thread, STATUS_INVALID);
    uint32_t *directory = take_frame(&domain->pool);
    if (!directory)
        return answer(thread, STATUS_NO_MEMORY);
    release_fpu();
    *child = *thread;
    child->caller = NULL;
    child->space = (struct space){directory, thread->space.asid + DOMAINS};
    if (!copy_space(child, thread)) {
        release(child);
        return answer(thread, STATUS_NO_MEMORY);
    }
    child->r[1] = true;
    thread->r[1] = false;
    answer(child, STATUS_OK);
    make_ready(child);
    return answer(thread, STATUS_OK);
}

/* In the parent's address space, since the child's is about to go. */
static _Noreturn void reap(struct thread *child) {
    struct domain *domain = child->domain;
    release_fpu();
    release(child);
    if (domain->joining)
        make_ready(&domain->program);
    domain->joining = false;
    schedule(domain);
}

bool call_end(struct thread *thread) {
    if (thread != &thread->domain->child)
        return answer(thread, STATUS_INVALID);
    run_hooks(ON_RETURN, &thread->domain->program);
    struct space parent = thread->domain->program.space;
    enter_space(thread, reap, ttbr_of(parent.directory), parent.asid);
}

bool call_exec(struct thread *thread) {
    if (thread != &thread->domain->child)
        return answer(thread, STATUS_INVALID);
    empty_space(thread);
    if (!load_program(thread, thread->r[0]))
        panic("a child has too little memory to start", 0, 0);
    sync_code();
    return true;
}

bool call_join(struct thread *thread) {
    struct domain *domain = thread->domain;
    if (thread != &domain->program)
        return answer(thread, STATUS_INVALID);
    answer(thread, STATUS_OK);
    domain->joining = domain->child.space.directory;
    return !domain->joining;
}
