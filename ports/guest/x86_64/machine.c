/* The page tables, traps, consoles and counters of a PC. */
#include "arch/arch.h"
#include "ports/guest/uart/uart.h"

#include <cpuid.h>

#define PAGE_BYTES 4096u
#define LARGE_PAGE_BYTES 0x200000u
#define ENTRIES 512u
#define MAPPED_BYTES (1ull << 32)
#define PRESENT_WRITABLE 0x03u
#define UNCACHED 0x18u
#define LARGE 0x80u
#define IO_PORTS 0x10000u

extern char LOAD_ADDRESS[], guest_vectors[];
/* Where PVH said that the ACPI tables start, or 0. */
extern uintptr_t guest_rsdp;
extern uint64_t guest_directory[];

/* start.S calls these. */
void guest_map_memory(void);
void guest_take_traps(void);

static void flush_tlb(void) {
    uint64_t root;
    __asm__ volatile("mov %%cr3, %0; mov %0, %%cr3" : "=r"(root) : : "memory");
}

/* Splits the gigabyte that follows the load address into small pages. */
void guest_map_memory(void) {
    static _Alignas(PAGE_BYTES) uint64_t tables[ENTRIES + 1][ENTRIES];
    uint64_t first = (uintptr_t)LOAD_ADDRESS / LARGE_PAGE_BYTES;
    for (uint64_t table = 0; table <= ENTRIES; table++) {
        for (uint64_t page = 0; page < ENTRIES; page++)
            tables[table][page] =
                ((first + table) * ENTRIES + page) * PAGE_BYTES | PRESENT_WRITABLE;
        ((volatile uint64_t *)guest_directory)[first + table] =
            (uintptr_t)tables[table] | PRESENT_WRITABLE;
    }
    flush_tlb();
}

void guest_map_job(void) {}

uint32_t guest_paging(void) {
    return TP_CAN_PAGE;
}

bool guest_map_device(uintptr_t address) {
    if (address >= MAPPED_BYTES)
        return false;
    uint64_t *entry = &guest_directory[address / LARGE_PAGE_BYTES];
    /* After a warm start these tables are empty and unused, and the MTRRs alone decide. */
    if (address >= IO_PORTS && *entry & LARGE) {
        *entry |= UNCACHED;
        flush_tlb();
    }
    return true;
}

/* CPUID serialises, which is all that x86 asks. */
void guest_sync_code(void *code, size_t bytes) {
    (void)code, (void)bytes;
    unsigned leaf = 0;
    __asm__ volatile("cpuid" : "+a"(leaf) : : "rbx", "rcx", "rdx", "memory");
}

void guest_take_traps(void) {
    enum { EXCEPTIONS = 32, VECTOR_BYTES = 16, CODE_SELECTOR = 8, INTERRUPT_GATE = 0x8e00 };
    static struct {
        uint16_t low, selector, kind, middle;
        uint64_t high;
    } gates[EXCEPTIONS];
    for (size_t vector = 0; vector < EXCEPTIONS; vector++) {
        uintptr_t entry = (uintptr_t)guest_vectors + vector * VECTOR_BYTES;
        gates[vector].low = (uint16_t)entry;
        gates[vector].selector = CODE_SELECTOR;
        gates[vector].kind = INTERRUPT_GATE;
        gates[vector].middle = (uint16_t)(entry >> 16);
    }
    struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } pointer = {sizeof gates - 1, gates};
    __asm__ volatile("lidt %0" : : "m"(pointer) : "memory");
}

/* ---- Consoles ---- */

uint8_t guest_read_byte(uintptr_t address) {
    if (address >= IO_PORTS)
        return *(volatile uint8_t *)address;
    uint8_t value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "d"((uint16_t)address));
    return value;
}

void guest_write_byte(uintptr_t address, uint8_t value) {
    if (address >= IO_PORTS)
        *(volatile uint8_t *)address = value;
    else
        __asm__ volatile("outb %0, %1" : : "a"(value), "d"((uint16_t)address));
}

/* A PVH guest of Xen has no UART, but what it writes to this port goes to Xen's console. */
static void put_debug(char character) {
    guest_write_byte(0xe9, (uint8_t)character);
}

static const struct uart debug_port = {"debugcon", NULL, put_debug, NULL};

const struct uart *const guest_uarts[] = {&uart_16550, &uart_16550_32, &uart_pl011, &debug_port,
                                          NULL};
const uintptr_t guest_usual_uart_address = 0x3f8;

/* ---- Counters. Each fence keeps the reading in order with the work on that side. ---- */

static tp_ticks read_rdtscp(void) {
    uint32_t low, high;
    __asm__ volatile("rdtscp; lfence" : "=a"(low), "=d"(high) : : "rcx", "memory");
    return (uint64_t)high << 32 | low;
}

/* A narrow counter must be read at least once between two wraps. */
static tp_ticks widen(tp_ticks *wide, uint32_t reading, uint32_t mask) {
    return *wide += (reading - (uint32_t)*wide) & mask;
}

#define HPET ((volatile uint32_t *)0xfed00000)
enum { HPET_PERIOD_FS = 1, HPET_CONFIGURATION = 4, HPET_COUNTER = 60, HPET_ENABLE = 1 };

static uint64_t hpet_hz(void) {
    const uint32_t longest_period_fs = 100000000;
    uint32_t period_fs = HPET[HPET_PERIOD_FS];
    return period_fs && period_fs <= longest_period_fs ? 1000000000000000u / period_fs : 0;
}

static tp_ticks read_hpet(void) {
    static tp_ticks wide;
    static bool started;
    if (!started) {
        if (!hpet_hz())
            return 0;
        HPET[HPET_CONFIGURATION] |= HPET_ENABLE;
        started = true;
    }
    __asm__ volatile("lfence" : : : "memory");
    uint32_t reading = HPET[HPET_COUNTER];
    __asm__ volatile("lfence" : : : "memory");
    return widen(&wide, reading, UINT32_MAX);
}

static uint32_t word_at(uintptr_t address) {
    typedef uint32_t __attribute__((aligned(1), may_alias)) unaligned;
    return *(const unaligned *)address;
}

static uintptr_t find_rsdp(void) {
    const uint32_t rsd = 0x20445352, ptr = 0x20525450;
    for (uintptr_t at = 0xe0000; !guest_rsdp && at < 0x100000; at += 16)
        if (word_at(at) == rsd && word_at(at + 4) == ptr)
            return at;
    return guest_rsdp;
}

/* The I/O port that ACPI's FADT gives for the power management timer, or 0. */
static uint16_t find_pm_timer(void) {
    enum { RSDP_RSDT = 16, LENGTH = 4, HEADER_BYTES = 36, FADT_TIMER = 76, FACP = 0x50434146 };
    uintptr_t rsdp = find_rsdp(), rsdt = rsdp ? word_at(rsdp + RSDP_RSDT) : 0;
    for (uint32_t at = HEADER_BYTES; rsdt && at < word_at(rsdt + LENGTH); at += 4)
        if (word_at(word_at(rsdt + at)) == FACP)
            return (uint16_t)word_at(word_at(rsdt + at) + FADT_TIMER);
    return 0;
}

static uint64_t pm_timer_hz(void) {
    return 3579545;
}

static tp_ticks read_pm_timer(void) {
    static tp_ticks wide;
    static uint16_t port;
    static bool sought;
    if (!sought) {
        port = find_pm_timer();
        sought = true;
    }
    uint32_t reading = 0;
    if (port)
        __asm__ volatile("lfence; inl %1, %0; lfence" : "=a"(reading) : "d"(port) : "memory");
    return widen(&wide, reading, 0xffffff);
}

struct moment {
    tp_ticks tsc, reference;
};

/* The tightest of several tries, since the guest may lose the core in any one. */
static struct moment read_both(tp_ticks (*reference)(void)) {
    struct moment best = {0};
    tp_ticks tightest = UINT64_MAX;
    for (int try = 0; try < 32; try++) {
        tp_ticks before = arch_counter(), reading = reference(), width = arch_counter() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct moment){before + width / 2, reading};
        }
    }
    return best;
}

/* 0 if the reference stands still. */
static uint64_t time_tsc(tp_ticks (*reference)(void), uint64_t hz) {
    struct moment first = read_both(reference);
    for (uint32_t readings = 0, passed = 0; passed < hz / 50; readings++) {
        passed = (uint32_t)(reference() - first.reference);
        if (!passed && readings > 1000)
            return 0;
    }
    struct moment last = read_both(reference);
    return (last.tsc - first.tsc) * hz / (last.reference - first.reference);
}

static uint64_t tsc_hz(void) {
    unsigned denominator = 0, numerator = 0, crystal_hz = 0, unused;
    __get_cpuid(0x15, &denominator, &numerator, &crystal_hz, &unused);
    uint64_t hz = hpet_hz() ? time_tsc(read_hpet, hpet_hz()) : 0;
    if (!hz)
        hz = time_tsc(read_pm_timer, pm_timer_hz());
    /* Last, because a hypervisor may scale the counter and leave this leaf as it is. */
    return hz || !denominator ? hz : (uint64_t)crystal_hz * numerator / denominator;
}

const struct guest_counter guest_counters[] = {
    {"rdtscp", read_rdtscp, tsc_hz},
    {"rdtsc", arch_counter, tsc_hz},
    {"hpet", read_hpet, hpet_hz},
    {"acpi-pm", read_pm_timer, pm_timer_hz},
    {NULL, NULL, NULL},
};
