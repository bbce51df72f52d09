/*
 * The page tables, consoles and counters of AArch64. A core may read ahead in anything that is
 * mapped as memory, so only what the job names is.
 */
#include "arch/aarch64/registers.h"
#include "arch/arch.h"
#include "harness/job.h"
#include "ports/guest/uart/uart.h"

#define PAGE_BYTES 4096u
#define ENTRIES 512u
#define ADDRESS_BITS 48
#define ADDRESS_MASK ((1ull << ADDRESS_BITS) - PAGE_BYTES)
/* Enough for 1 GiB, another image and a console, wherever they lie. */
#define TABLES (ENTRIES + 24)

#define TABLE 0x3ull
/* Valid and accessed. Memory is inner shareable, and a device has attribute 1 and holds no code. */
#define MEMORY_PAGE 0x703ull
#define DEVICE_PAGE (0x407ull | 3ull << 53)
/* Attribute 0 is write-back memory, and 1 is Device-nGnRnE. */
#define MAIR 0x00ffull
/* Cached, shareable walks of TTBR0 in pages of 4 KiB, and none of TTBR1. */
#define TCR (0x80803500ull | (64 - ADDRESS_BITS))
#define SCTLR_MMU_AND_CACHES 0x30d01805ull

/* guest.ld and start.S */
extern char guest_start[], guest_end[];
void guest_evict_image(void);
void guest_start_mmu(void);

/* Volatile, so that no access is widened and misaligned while the MMU is off. */
typedef volatile uint64_t entry;

static entry *new_table(void) {
    static _Alignas(PAGE_BYTES) entry tables[TABLES][ENTRIES];
    static size_t used;
    if (used == TABLES)
        tp_fail("a guest can map at most 1 GiB; lower `memory_mib`");
    return tables[used++];
}

/* After a warm start, this adds to the other image's tables. */
static void map(uintptr_t start, uintptr_t end, uint64_t kind) {
    entry *root = (entry *)(READ("ttbr0_el1") & ADDRESS_MASK);
    for (uintptr_t page = start & ADDRESS_MASK; page < end; page += PAGE_BYTES) {
        entry *table = root;
        for (int shift = 39; shift > 12; shift -= 9) {
            entry *next = &table[page >> shift & (ENTRIES - 1)];
            if (!*next)
                *next = (uintptr_t)new_table() | TABLE;
            table = (entry *)(*next & ADDRESS_MASK);
        }
        entry *last = &table[page / PAGE_BYTES % ENTRIES];
        if (!*last)
            *last = page | kind;
    }
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

void guest_start_mmu(void) {
    const uint64_t widest = 5, size = READ("id_aa64mmfr0_el1") & 15;
    WRITE("mair_el1", MAIR);
    WRITE("tcr_el1", TCR | (size < widest ? size : widest) << 32);
    WRITE("ttbr0_el1", new_table());
    map((uintptr_t)guest_start, (uintptr_t)guest_end, MEMORY_PAGE);
    guest_evict_image();
    __asm__ volatile("tlbi vmalle1; ic iallu; dsb nsh; isb" : : : "memory");
    WRITE("sctlr_el1", SCTLR_MMU_AND_CACHES);
}

void guest_map_job(void) {
    uintptr_t start = (uintptr_t)guest_start, end = (uintptr_t)guest_end;
    map(end, start + tp_param("memory_bytes", 0), MEMORY_PAGE);
    if (tp_param_is("sync", "call")) {
        /* The sender is this program at another address, and maps the rest of its memory itself. */
        uintptr_t here = (uintptr_t)guest_warm_start;
        uintptr_t distance = tp_param("sender_entry_address", here) - here;
        map(start + distance, end + distance, MEMORY_PAGE);
    }
}

bool guest_map_device(uintptr_t address) {
    if (address >> ADDRESS_BITS)
        return false;
    map(address, address + 1, DEVICE_PAGE);
    return true;
}

uint32_t guest_paging(void) {
    return TP_CAN_PAGE;
}

void guest_sync_code(void *code, size_t bytes) {
    uintptr_t line_bytes = 4u << (READ("ctr_el0") >> 16 & 15), start = (uintptr_t)code;
    for (uintptr_t at = start & -line_bytes; at < start + bytes; at += line_bytes)
        __asm__ volatile("dc cvau, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb ish; ic iallu; dsb ish; isb" : : : "memory");
}

/* ---- Consoles ---- */

const struct uart *const guest_uarts[] = {&uart_pl011, &uart_16550, &uart_16550_32, NULL};
/* That of QEMU's `virt` machine. */
const uintptr_t guest_usual_uart_address = 0x9000000;

/* ---- Counters ---- */

/* DSB waits for earlier loads, and each ISB holds the reading in its place. */
static tp_ticks read_physical(void) {
    tp_ticks ticks;
    __asm__ volatile("dsb nsh; isb; mrs %0, cntpct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
}

static uint64_t counter_hz(void) {
    return (uint32_t)READ("cntfrq_el0");
}

const struct guest_counter guest_counters[] = {
    {"cntvct", arch_counter, counter_hz},
    {"cntpct", read_physical, counter_hz},
    {NULL, NULL, NULL},
};
