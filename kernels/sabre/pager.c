/*
 * With `pager`, domain 0 manages memory as an operating system does, and sees what one sees. It
 * runs only in its own slices, so the kernel mends each fault for it and keeps the news. The
 * Cortex-A9 sets no accessed or dirty bit: as in Linux, a fault does.
 */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

#define PAGER 0

/* The pager can neither change nor read this domain's page tables (section 5.1 of Dong et al.). */
static bool hides_tables(const struct domain *domain) {
    return settings.hide_tables && is_protected(domain);
}

/* An allocation is mapped at once, so using it shows nothing (section 5.2). */
static bool maps_eagerly(const struct domain *domain) {
    return settings.map_eagerly && is_protected(domain);
}

static bool batches_frames(const struct domain *domain) {
    return settings.batch_frames && is_protected(domain);
}

void *ask_for_frame(struct domain *domain) {
    void *frame = take_dirty_frame(&domain->pool);
    domain->paging.frames_asked += frame != NULL;
    return frame;
}

void give_frame_back(struct domain *domain, void *frame) {
    domain->paging.frames_returned++;
    return_frame(&domain->pool, frame);
}

bool map_new_page(struct thread *thread, uintptr_t address, enum mapping mapping) {
    struct domain *domain = thread->domain;
    void *frame = batches_frames(domain) ? take_spare_frame(domain) : ask_for_frame(domain);
    if (!frame)
        return false;
    __builtin_memset(frame, 0, PAGE_BYTES);
    return map_page(thread, address, (uintptr_t)frame, mapping);
}

/* A child has copies of these pages, which no pager follows. */
static bool is_paged(const struct thread *thread) {
    return settings.pager && thread == &thread->domain->program;
}

bool call_offer(struct thread *thread) {
    struct paging *paging = &thread->domain->paging;
    if (!is_paged(thread) || paging->offered)
        return answer(thread, STATUS_INVALID);
    for (uint32_t page = 0; page < OFFERED_PAGES; page++)
        if (!map_new_page(thread, USER_OFFERED + page * PAGE_BYTES, MAP_DATA))
            return answer(thread, STATUS_NO_MEMORY);
    paging->offered = true;
    return answer(thread, STATUS_OK);
}

static void free_allocation(struct thread *thread) {
    struct domain *domain = thread->domain;
    for (; domain->paging.allocated_pages; domain->paging.allocated_pages--) {
        uintptr_t address = USER_ALLOCATED + (domain->paging.allocated_pages - 1) * PAGE_BYTES;
        void *frame = user_frame(thread, address);
        if (!frame)
            continue;
        unmap_page(thread, address);
        (batches_frames(domain) ? keep_spare_frame : give_frame_back)(domain, frame);
    }
}

bool call_reallocate(struct thread *thread) {
    uint32_t pages = thread->r[0];
    if (!is_paged(thread) || pages > MOST_ALLOCATED_PAGES)
        return answer(thread, STATUS_INVALID);
    free_allocation(thread);
    thread->domain->paging.allocated_pages = pages;
    for (uint32_t page = 0; maps_eagerly(thread->domain) && page < pages; page++)
        if (!map_new_page(thread, USER_ALLOCATED + page * PAGE_BYTES, MAP_DATA))
            return answer(thread, STATUS_NO_MEMORY);
    return answer(thread, STATUS_OK);
}

bool handle_pager_fault(struct thread *thread, uintptr_t address, bool write) {
    struct paging *paging = &thread->domain->paging;
    if (!is_paged(thread))
        return false;
    if ((address - USER_ALLOCATED) / PAGE_BYTES < paging->allocated_pages)
        return !user_frame(thread, address) && map_new_page(thread, address, MAP_DATA);
    uint32_t page = (address - USER_OFFERED) / PAGE_BYTES, bit = 1u << page % OFFERED_PAGES;
    if (!paging->offered || page >= OFFERED_PAGES || paging->dirty & bit)
        return false;
    paging->accessed |= bit;
    paging->dirty |= write ? bit : 0;
    set_access(thread, address, write ? ACCESS_ALL : ACCESS_READ);
    return true;
}

static struct domain *client_of(const struct thread *thread) {
    bool may = settings.pager && thread->domain->index == PAGER && thread->r[0] < DOMAINS;
    return may ? shared.domains[thread->r[0]] : NULL;
}

bool call_revoke(struct thread *thread) {
    struct domain *client = client_of(thread);
    if (!client)
        return answer(thread, STATUS_INVALID);
    client->paging.frames_asked = client->paging.frames_returned = 0;
    if (hides_tables(client))
        return answer(thread, STATUS_DENIED);
    client->paging.accessed = client->paging.dirty = 0;
    for (uint32_t page = 0; client->paging.offered && page < OFFERED_PAGES; page++)
        set_access(&client->program, USER_OFFERED + page * PAGE_BYTES, ACCESS_NONE);
    return answer(thread, STATUS_OK);
}

/* No defence hides the requests for frames, since it is the pager that must meet them. */
bool call_observe(struct thread *thread) {
    struct domain *client = client_of(thread);
    if (!client)
        return answer(thread, STATUS_INVALID);
    bool frames = thread->r[1];
    if (!frames && hides_tables(client))
        return answer(thread, STATUS_DENIED);
    thread->r[1] = frames ? client->paging.frames_asked : client->paging.accessed;
    thread->r[2] = frames ? client->paging.frames_returned : client->paging.dirty;
    return answer(thread, STATUS_OK);
}
