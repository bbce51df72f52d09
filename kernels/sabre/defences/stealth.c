/*
 * Each domain has its own stealth pages, in the colour of its core (section 4.5 of the paper). No
 * pool holds that colour, so nothing else falls in their sets of the L2.
 */
#include "kernels/sabre/defences/stealth.h"

/* kernel.ld */
extern const char shared_end[];

static void load(const void *frame) {
    for (uint32_t at = 0; at < PAGE_BYTES; at += settings.l1d.line_bytes)
        (void)((const volatile uint8_t *)frame)[at];
}

static void load_pages(const struct domain *domain) {
    for (uint32_t page = 0; page < settings.stealth_pages; page++)
        load(domain->stealth[page]);
}

uint32_t stealth_pages_on(uint32_t core) {
    uint32_t pages = 0;
    for (uint32_t index = 0; index < DOMAINS; index++)
        pages += shared.domains[index]->core == core ? settings.stealth_pages : 0;
    return pages;
}

void start_stealth(void) {
    uint32_t kernel_pages = ((uintptr_t)shared_end - KERNEL_BASE) / PAGE_BYTES;
    if (all_colours() < kernel_pages + CORES)
        panic("the kernel would share a stealth colour; the L2's colours and the least are",
              all_colours(), kernel_pages + CORES);
    if (stealth_pages_on(0) + (settings.alerts != ALERTS_NONE) > settings.l2.ways)
        panic("the L2 has too few ways; a core's stealth pages and the ways are",
              stealth_pages_on(0), settings.l2.ways);
    for (uint32_t index = 0; index < DOMAINS; index++) {
        struct domain *domain = shared.domains[index];
        for (uint32_t page = 0; page < settings.stealth_pages; page++)
            domain->stealth[page] = take_last_frame(&domain->pool, stealth_colour(domain->core));
    }
    start_alerts();
}

/* Reading the others' is the paper's saving of them. It also refills what left the L1 meanwhile. */
void reload_stealth(const struct domain *domain) {
    for (uint32_t index = 0; index < DOMAINS; index++)
        if (shared.domains[index] != domain && shared.domains[index]->core == domain->core)
            load_pages(shared.domains[index]);
    load_pages(domain);
}

void refresh_stealth(uint32_t core) {
    for (uint32_t index = 0; index < DOMAINS; index++) {
        const struct domain *domain = shared.domains[index];
        for (uint32_t page = 0; domain->core == core && page < settings.stealth_pages; page++) {
            drop_frame(domain->stealth[page]);
            load(domain->stealth[page]);
        }
    }
}

/* A child's copy of a stealth page is an ordinary one. */
bool call_stealth_allocate(struct thread *thread) {
    if (thread != &thread->domain->program)
        return answer(thread, STATUS_INVALID);
    for (uint32_t page = 0; page < settings.stealth_pages; page++) {
        uintptr_t address = USER_STEALTH + page * PAGE_BYTES;
        if (user_frame(thread, address))
            continue;
        void *frame = __builtin_memset(thread->domain->stealth[page], 0, PAGE_BYTES);
        thread->r[1] = address;
        bool mapped = map_page(thread, address, (uintptr_t)frame, MAP_DATA);
        return answer(thread, mapped ? STATUS_OK : STATUS_NO_MEMORY);
    }
    return answer(thread, STATUS_NO_MEMORY);
}

bool call_stealth_free(struct thread *thread) {
    uintptr_t address = thread->r[0];
    if (thread != &thread->domain->program || address % PAGE_BYTES ||
        (address - USER_STEALTH) / PAGE_BYTES >= settings.stealth_pages ||
        !user_frame(thread, address))
        return answer(thread, STATUS_INVALID);
    unmap_page(thread, address);
    return answer(thread, STATUS_OK);
}
