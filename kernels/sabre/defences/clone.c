/*
 * Kernel clone and destroy (sections 4.1 and 4.4 of the paper). A clone is a copy of the kernel's
 * text, data and stacks in a domain's own frames, and a table that maps it where the kernel always
 * is. Entering the domain's address space therefore enters its kernel.
 */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

extern const char image_end[], shared_end[];

/* One frame holds the table and, after it, the list of the clone's frames. */
struct clone {
    uint32_t table[256];
    void *frames[256];
};

static void destroy(struct pool *pool, struct clone *clone) {
    for (void **frame = clone->frames; *frame; frame++)
        return_frame(pool, *frame);
    return_frame(pool, clone);
}

/* Copies the kernel that is running, which may itself be a clone. */
static struct clone *copy(struct pool *pool) {
    struct clone *clone = take_frame(pool);
    if (!clone)
        return NULL;
    uintptr_t page = KERNEL_BASE;
    for (void **frame = clone->frames; page < (uintptr_t)image_end; page += PAGE_BYTES, frame++) {
        if (!(*frame = take_frame(pool))) {
            destroy(pool, clone);
            return NULL;
        }
        __builtin_memcpy(*frame, (const void *)page, PAGE_BYTES);
        set_page(clone->table, page, (uintptr_t)*frame, MAP_CLONE);
    }
    for (; page < (uintptr_t)shared_end; page += PAGE_BYTES)
        set_page(clone->table, page, page, MAP_SHARED);
    sync_code();
    return clone;
}

void use_kernel(struct domain *domain, struct clone *clone) {
    domain->kernel = clone;
    set_table(domain->program.space.directory, KERNEL_BASE, clone->table);
}

bool clone_kernel(struct domain *domain) {
    struct clone *clone = copy(&domain->pool);
    if (clone)
        use_kernel(domain, clone);
    return clone;
}

/* A domain runs on one core, so once this core has left the old clone, nothing uses it. */
void destroy_previous_kernel(struct domain *domain) {
    destroy(&domain->pool, domain->previous_kernel);
    domain->previous_kernel = NULL;
}

static _Noreturn void arrive(struct thread *thread) {
    thread->r[0] = STATUS_OK;
    unlock();
    return_to(thread);
}

void replace_kernel(struct thread *thread) {
    struct domain *domain = thread->domain;
    struct clone *clone = copy(&domain->pool);
    if (!clone)
        return;
    domain->previous_kernel = domain->kernel;
    domain->kernel = clone;
    enter_kernel(thread, arrive, &thread->space.directory[KERNEL_BASE / SECTION_BYTES],
                 table_entry(clone->table));
}
