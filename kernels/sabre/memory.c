/* The calls that give a program memory, and tell how much of it the defences have taken. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

#define MILLION 1000000u

static bool map_uncached(struct thread *thread, uintptr_t address) {
    void *frame = take_frame(&thread->domain->pool);
    if (frame)
        evict_frame(frame);
    return frame && map_page(thread, address, (uintptr_t)frame, MAP_UNCACHED);
}

static bool map_large(struct thread *thread, uintptr_t address) {
    void *section = take_section(&thread->domain->pool);
    if (section)
        map_section(thread, address, (uintptr_t)section);
    return section;
}

static bool map_kind(struct thread *thread, uintptr_t address, enum page_kind kind) {
    if (kind == PAGE_KIND_LARGE)
        return map_large(thread, address);
    /* First, so that the table does not come between two frames of a buffer. */
    if (!have_table(thread, address))
        return false;
    if (kind == PAGE_KIND_UNCACHED)
        return map_uncached(thread, address);
    if (kind == PAGE_KIND_DATA && next_frame_is_guarded(thread))
        return map_guarded(thread, address);
    return map_new_page(thread, address, kind == PAGE_KIND_CODE ? MAP_CODE : MAP_DATA);
}

bool call_map(struct thread *thread) {
    uintptr_t address = thread->r[0];
    uint32_t kind = thread->r[1];
    bool large = kind == PAGE_KIND_LARGE, unusual = large || kind == PAGE_KIND_UNCACHED;
    if (address < USER_HEAP || address >= USER_END || kind >= PAGE_KINDS ||
        !is_unmapped(thread, address, large) || (unusual && thread != &thread->domain->program))
        return answer(thread, STATUS_INVALID);
    thread->domain->cannot_fork |= unusual;
    return answer(thread, map_kind(thread, address, kind) ? STATUS_OK : STATUS_NO_MEMORY);
}

/* Whether the allocator would give this frame to some domain, or this section to this one. */
static bool is_usable(const struct pool *own, uintptr_t address, bool large) {
    if (address >= frames_end())
        return false;
    if (large)
        return holds_sections(own);
    for (uint32_t index = 0; index < DOMAINS; index++)
        if (holds_frame(&shared.domains[index]->pool, address))
            return true;
    return settings.alerts != ALERTS_NONE;
}

bool call_memory_lost(struct thread *thread) {
    if (!settings.alone)
        return answer(thread, STATUS_INVALID);
    uint32_t all = 0, lost = 0;
    for (uintptr_t frame = (uintptr_t)first_frame; frame < USER_BASE; frame += PAGE_BYTES, all++)
        lost += !is_usable(&thread->domain->pool, frame, thread->r[0]);
    thread->r[1] = (uint32_t)((uint64_t)lost * MILLION / all);
    return answer(thread, STATUS_OK);
}

bool call_drop_page(struct thread *thread) {
    void *frame = user_frame(thread, thread->r[0]);
    if (frame)
        drop_frame(frame);
    return answer(thread, frame ? STATUS_OK : STATUS_INVALID);
}

void drop_frame(const void *frame) {
    dsb();
    for (uint32_t at = 0; at < PAGE_BYTES; at += settings.l1d.line_bytes)
        write_dccimvac((uintptr_t)frame + at);
    dsb();
}

void evict_frame(const void *frame) {
    drop_frame(frame);
    clean_and_invalidate_l2_frame((uintptr_t)frame);
}
