/*
 * Page-table alerts (section 4.4 of the paper). Programs get the frames of the cores' colours too,
 * but only as many of one colour are open as leave a way for each stealth page. Using another
 * faults, and the one that has been open longest is closed.
 */
#include "kernels/sabre/defences/stealth.h"

#define MOST_WAYS 16

struct open_page {
    const struct thread *thread;
    uintptr_t address;
};

__attribute__((section(".shared"))) static struct {
    struct open_page pages[MOST_WAYS];
    uint32_t next;
} open_pages[CORES];

void start_alerts(void) {
    __builtin_memset(open_pages, 0, sizeof open_pages);
}

/* CORES or more for a frame of any other colour. */
static uint32_t core_of(uintptr_t frame) {
    return colour_of(frame) - stealth_colour(0);
}

bool next_frame_is_guarded(const struct thread *thread) {
    const struct pool *pool = &thread->domain->pool;
    return settings.alerts && thread == &thread->domain->program && pool->next < pool->end &&
           core_of(pool->next) < CORES;
}

/*
 * ALERTS_EVICT frees the closed page's ways, which any policy fills first. ALERTS_TOUCH is the
 * paper's short cut: it makes the stealth lines the newest, and trusts the policy to be LRU.
 */
static void open_page(const struct thread *thread, uintptr_t address, uint32_t core) {
    struct open_page *oldest = &open_pages[core].pages[open_pages[core].next++];
    if (open_pages[core].next == settings.l2.ways - stealth_pages_on(core) ||
        open_pages[core].next == settings.most_open_pages)
        open_pages[core].next = 0;
    if (oldest->thread) {
        set_access(oldest->thread, oldest->address, ACCESS_NONE);
        if (settings.alerts == ALERTS_EVICT)
            evict_frame(user_frame(oldest->thread, oldest->address));
    }
    if (settings.alerts == ALERTS_TOUCH)
        refresh_stealth(core);
    *oldest = (struct open_page){thread, address};
    set_access(thread, address, ACCESS_ALL);
}

/* Even the kernel's zeroing waits until the page is open. */
bool map_guarded(struct thread *thread, uintptr_t address) {
    uintptr_t frame = thread->domain->pool.next;
    thread->domain->pool.next += PAGE_BYTES;
    if (!map_page(thread, address, frame, MAP_DATA))
        return false;
    open_page(thread, address, core_of(frame));
    __builtin_memset((void *)frame, 0, PAGE_BYTES);
    return true;
}

bool take_alert(struct thread *thread, uintptr_t address) {
    if (!settings.alerts || address < USER_HEAP || !is_closed(thread, address))
        return false;
    open_page(thread, address, core_of((uintptr_t)user_frame(thread, address)));
    return true;
}
