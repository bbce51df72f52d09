/* Short-descriptor page tables (ARMv7-A Architecture Reference Manual, B3.5). */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

/* Memory is shareable and write-back with write-allocate, in both caches. */
enum {
    TABLE = 1,
    SECTION = 2,
    SECTION_MEMORY = 1 << 16 | 1 << 12 | 3 << 2,
    SECTION_DEVICE = 1 << 4 | 1 << 2,
    SECTION_KERNEL = 1 << 10,
    SECTION_USER = 3 << 10 | 1 << 4,
    SECTION_NOT_GLOBAL = 1 << 17,
    PAGE = 2,
    PAGE_NO_EXECUTE = 1,
    PAGE_MEMORY = 1 << 10 | 1 << 6 | 3 << 2,
    PAGE_UNCACHED = 1 << 10 | 1 << 6,
    PAGE_DEVICE = 1 << 2 | PAGE_NO_EXECUTE,
    PAGE_KERNEL = 1 << 4,
    PAGE_USER_READS = 2 << 4,
    PAGE_USER = 3 << 4,
    PAGE_NOT_GLOBAL = 1 << 11,
    WALK_THROUGH_CACHES = 1 << 6 | 1 << 3 | 1 << 1,
    ONE_GIB_AND_NO_TTBR1 = 1 << 5 | 2,
    CHECK_PERMISSIONS = 1,
};

#define TABLE_ENTRIES 256
#define TABLES_IN_FRAME 4

static const uint32_t page_bits[] = {
    [MAP_DATA] = PAGE_MEMORY | PAGE_USER | PAGE_NOT_GLOBAL | PAGE_NO_EXECUTE,
    [MAP_CODE] = PAGE_MEMORY | PAGE_USER | PAGE_NOT_GLOBAL,
    [MAP_UNCACHED] = PAGE_UNCACHED | PAGE_USER | PAGE_NOT_GLOBAL | PAGE_NO_EXECUTE,
    [MAP_DEVICE] = PAGE_DEVICE | PAGE_USER | PAGE_NOT_GLOBAL,
    [MAP_DEVICE_READ_ONLY] = PAGE_DEVICE | PAGE_USER_READS | PAGE_NOT_GLOBAL,
    [MAP_CLONE] = PAGE_MEMORY | PAGE_KERNEL | PAGE_NOT_GLOBAL,
    [MAP_SHARED] = PAGE_MEMORY | PAGE_KERNEL | PAGE_NOT_GLOBAL | PAGE_NO_EXECUTE,
};

static void set_entry(uint32_t *entry, uint32_t value) {
    *entry = value;
    dsb(); /* Erratum 764369. */
    write_dccmvac((uintptr_t)entry);
    dsb();
}

static void set_section(uint32_t *directory, uintptr_t address, uint32_t bits) {
    address -= address % SECTION_BYTES;
    set_entry(&directory[address / SECTION_BYTES], address | bits | SECTION_KERNEL | SECTION);
}

void map_kernel(uint32_t *directory) {
    set_section(directory, SCU, SECTION_DEVICE);
    set_section(directory, WDOG1, SECTION_DEVICE);
    set_section(directory, UART2, SECTION_DEVICE);
    /* Clones put different frames at the kernel's address, so there it cannot be global. */
    set_section(directory, KERNEL_BASE,
                SECTION_MEMORY | (settings.clone_ready ? SECTION_NOT_GLOBAL : 0));
    for (uintptr_t address = PAYLOAD_BASE; address < frames_end(); address += SECTION_BYTES)
        set_section(directory, address, SECTION_MEMORY);
}

void map_private_section(uint32_t *directory, uintptr_t address) {
    set_section(directory, address, SECTION_MEMORY | SECTION_NOT_GLOBAL);
}

void map_section(struct thread *thread, uintptr_t address, uintptr_t frame) {
    set_entry(&thread->space.directory[address / SECTION_BYTES],
              frame | SECTION_MEMORY | SECTION_USER | SECTION_NOT_GLOBAL | SECTION);
}

uint32_t ttbr_of(const uint32_t *directory) {
    return (uintptr_t)directory | WALK_THROUGH_CACHES;
}

void start_mmu(const uint32_t *directory) {
    write_contextidr(0);
    write_dacr(CHECK_PERMISSIONS);
    write_ttbcr(ONE_GIB_AND_NO_TTBR1);
    write_ttbr0(ttbr_of(directory));
    write_tlbiall(0);
    dsb();
    isb();
    write_sctlr(read_sctlr() | SCTLR_MMU);
    isb();
}

void set_page(uint32_t *table, uintptr_t address, uintptr_t frame, enum mapping mapping) {
    set_entry(&table[address / PAGE_BYTES % TABLE_ENTRIES], frame | page_bits[mapping] | PAGE);
}

uint32_t table_entry(const uint32_t *table) {
    return (uintptr_t)table | TABLE;
}

void set_table(uint32_t *directory, uintptr_t address, const uint32_t *table) {
    set_entry(&directory[address / SECTION_BYTES], table_entry(table));
}

static uint32_t *table_of(const struct thread *thread, uintptr_t address) {
    uint32_t entry = thread->space.directory[address / SECTION_BYTES];
    return entry & SECTION ? NULL : (uint32_t *)(entry & ~0x3ffu);
}

static uint32_t *entry_of(const struct thread *thread, uintptr_t address) {
    return &table_of(thread, address)[address / PAGE_BYTES % TABLE_ENTRIES];
}

/* NULL for a device, or an uncached page. */
static uint8_t *frame_of(uint32_t entry) {
    return (entry & PAGE_MEMORY) == PAGE_MEMORY ? (uint8_t *)(entry & -PAGE_BYTES) : NULL;
}

/* The first mapped page from this one on, or USER_END. */
static uintptr_t next_page(const struct thread *thread, uintptr_t page) {
    while (page < USER_END && !(table_of(thread, page) && *entry_of(thread, page)))
        page += table_of(thread, page) ? PAGE_BYTES : SECTION_BYTES;
    return page;
}

bool have_table(struct thread *thread, uintptr_t address) {
    if (table_of(thread, address))
        return true;
    uint32_t *tables = take_frame(&thread->domain->pool);
    uintptr_t first = address - address % (TABLES_IN_FRAME * SECTION_BYTES);
    for (size_t at = 0; tables && at < TABLES_IN_FRAME; at++)
        if (is_unmapped(thread, first + at * SECTION_BYTES, true))
            set_table(thread->space.directory, first + at * SECTION_BYTES,
                      tables + at * TABLE_ENTRIES);
    return tables;
}

bool map_page(struct thread *thread, uintptr_t address, uintptr_t frame, enum mapping mapping) {
    if (!have_table(thread, address))
        return false;
    set_page(table_of(thread, address), address, frame, mapping);
    return true;
}

uint8_t *user_frame(const struct thread *thread, uintptr_t address) {
    if (address < USER_BASE || address >= USER_END || !table_of(thread, address))
        return NULL;
    return frame_of(*entry_of(thread, address));
}

bool is_unmapped(const struct thread *thread, uintptr_t address, bool section) {
    if (!thread->space.directory[address / SECTION_BYTES])
        return true;
    return !section && table_of(thread, address) && !*entry_of(thread, address);
}

static void change_entry(const struct thread *thread, uintptr_t address, uint32_t value) {
    set_entry(entry_of(thread, address), value);
    write_tlbimvais((address & -PAGE_BYTES) | thread->space.asid);
    dsb();
    isb();
}

void unmap_page(const struct thread *thread, uintptr_t address) {
    change_entry(thread, address, 0);
}

void set_access(const struct thread *thread, uintptr_t address, enum access access) {
    static const uint32_t bits[] = {
        [ACCESS_NONE] = PAGE_KERNEL, [ACCESS_READ] = PAGE_USER_READS, [ACCESS_ALL] = PAGE_USER};
    change_entry(thread, address, (*entry_of(thread, address) & ~PAGE_USER) | bits[access]);
}

bool is_closed(const struct thread *thread, uintptr_t address) {
    return user_frame(thread, address) && (*entry_of(thread, address) & PAGE_USER) == PAGE_KERNEL;
}

bool copy_space(struct thread *to, const struct thread *from) {
    for (uint32_t at = 0; at < USER_BASE / SECTION_BYTES; at++)
        to->space.directory[at] = from->space.directory[at];
    for (uintptr_t page = next_page(from, USER_BASE); page < USER_END;
         page = next_page(from, page + PAGE_BYTES)) {
        uint32_t entry = *entry_of(from, page);
        if (!have_table(to, page))
            return false;
        if (frame_of(entry)) {
            void *frame = take_frame(&to->domain->pool);
            if (!frame)
                return false;
            __builtin_memcpy(frame, frame_of(entry), PAGE_BYTES);
            entry = (uintptr_t)frame | entry % PAGE_BYTES | PAGE_USER;
        }
        set_entry(entry_of(to, page), entry);
    }
    sync_code();
    return true;
}

void empty_space(struct thread *thread) {
    struct pool *pool = &thread->domain->pool;
    for (uintptr_t page = next_page(thread, USER_BASE); page < USER_END;
         page = next_page(thread, page + PAGE_BYTES))
        if (user_frame(thread, page))
            return_frame(pool, user_frame(thread, page));
    for (uintptr_t address = USER_BASE; address < USER_END; address += SECTION_BYTES) {
        uint32_t *table = table_of(thread, address);
        if (table)
            set_entry(&thread->space.directory[address / SECTION_BYTES], 0);
        if (table && (uintptr_t)table % PAGE_BYTES == 0)
            return_frame(pool, table);
    }
    write_tlbiasid(thread->space.asid);
    dsb();
    isb();
}
