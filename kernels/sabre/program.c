/* Loads the one program into an address space, with its stack, its boot_info and its devices. */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

/* The parts of an ELF32 file that loading needs. */
struct elf {
    uint32_t unused[6], entry, segments_offset, more_unused[3];
    uint16_t segments;
};

struct segment {
    uint32_t type, offset, address, physical, file_bytes, memory_bytes, flags, alignment;
};

enum { LOADABLE = 1 };

extern const struct elf program_elf;

static uint8_t *page_at(struct thread *thread, uintptr_t address, enum mapping mapping) {
    uint8_t *frame = user_frame(thread, address);
    if (frame)
        return frame;
    frame = take_frame(&thread->domain->pool);
    return frame && map_page(thread, address, (uintptr_t)frame, mapping) ? frame : NULL;
}

/* Even the text is copied: a page that two domains shared would be a channel. */
static bool load_segment(struct thread *thread, const struct segment *segment) {
    const uint8_t *bytes = (const uint8_t *)&program_elf + segment->offset;
    for (uint32_t at = 0, room; at < segment->memory_bytes; at += room) {
        uint32_t offset = (segment->address + at) % PAGE_BYTES;
        uint32_t left = at < segment->file_bytes ? segment->file_bytes - at : 0;
        uint8_t *frame = page_at(thread, segment->address + at, MAP_CODE);
        if (!frame)
            return false;
        room = PAGE_BYTES - offset;
        __builtin_memcpy(frame + offset, bytes + at, left < room ? left : room);
    }
    return true;
}

static bool write_boot_info(struct thread *thread) {
    struct boot_info *info = (void *)page_at(thread, USER_INFO, MAP_DATA);
    if (!info)
        return false;
    info->domain = thread->domain->index;
    info->core = thread->domain->core;
    info->concurrent = settings.concurrent;
    info->l1d = settings.l1d;
    info->l1i = settings.l1i;
    info->l2 = settings.l2;
    uint32_t colours = settings.alerts ? all_colours() : thread->domain->pool.colours;
    info->own_l2_bytes = colours * ways_of(thread->domain) * PAGE_BYTES;
    for (size_t at = 0; job[at]; at++)
        info->job[at] = job[at];
    info->timer = (volatile uint32_t *)USER_TIMER;
    if (!settings.cycle_counter_counts)
        info->spare_counter = (volatile uint32_t *)(USER_COUNTER + GLOBAL_TIMER - SCU);
    return map_page(thread, USER_TIMER, thread->domain->timer, MAP_DEVICE) &&
           (!info->spare_counter || map_page(thread, USER_COUNTER, SCU, MAP_DEVICE_READ_ONLY));
}

bool load_program(struct thread *thread, uint32_t argument) {
    const struct segment *segment =
        (const void *)((const uint8_t *)&program_elf + program_elf.segments_offset);
    for (uint32_t left = program_elf.segments; left; left--, segment++)
        if (segment->type == LOADABLE && !load_segment(thread, segment))
            return false;
    for (uintptr_t page = USER_STACK; page < USER_HEAP; page += PAGE_BYTES)
        if (!page_at(thread, page, MAP_DATA))
            return false;
    thread->r[0] = USER_INFO;
    thread->r[1] = argument;
    thread->r[13] = USER_HEAP;
    thread->pc = program_elf.entry;
    thread->cpsr = USER_MODE;
    return write_boot_info(thread);
}
