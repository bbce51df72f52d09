/* The page tables, consoles and counters of RISC-V 64. The platform knows what is a device. */
#include "arch/arch.h"
#include "ports/guest/uart/uart.h"

#define PAGE_BYTES 4096ull
#define ENTRIES 512u
#define LARGE_PAGE_BYTES (PAGE_BYTES * ENTRIES)
#define GIGABYTE (LARGE_PAGE_BYTES * ENTRIES)
/* The lower half of Sv39. */
#define MAPPED_BYTES (GIGABYTE * ENTRIES / 2)
#define SV39 (8ull << 60)
#define TABLE 0x01u
/* Valid, readable, writable, executable, accessed and dirty. */
#define LEAF 0xcfu

/* guest.ld and start.S */
extern char guest_start[];
void guest_start_mmu(void);

static uint64_t entry(uintptr_t address, uint64_t kind) {
    return address / PAGE_BYTES << 10 | kind;
}

/* The gigabyte that follows the load address is in small pages. */
void guest_start_mmu(void) {
    static _Alignas(PAGE_BYTES) uint64_t root[ENTRIES], middle[2 * ENTRIES], last[ENTRIES][ENTRIES];
    uintptr_t start = (uintptr_t)guest_start & -LARGE_PAGE_BYTES, base = start & -GIGABYTE;
    for (uintptr_t at = 0; at < MAPPED_BYTES; at += GIGABYTE)
        root[at / GIGABYTE] = entry(at, LEAF);
    for (size_t half = 0; half < 2; half++)
        root[base / GIGABYTE + half] = entry((uintptr_t)&middle[half * ENTRIES], TABLE);
    for (size_t large = 0; large < 2 * ENTRIES; large++)
        middle[large] = entry(base + large * LARGE_PAGE_BYTES, LEAF);
    for (size_t large = 0; large < ENTRIES; large++) {
        middle[(start - base) / LARGE_PAGE_BYTES + large] = entry((uintptr_t)last[large], TABLE);
        for (size_t page = 0; page < ENTRIES; page++)
            last[large][page] = entry(start + large * LARGE_PAGE_BYTES + page * PAGE_BYTES, LEAF);
    }
    uint64_t satp = SV39 | (uintptr_t)root / PAGE_BYTES;
    __asm__ volatile("sfence.vma; csrw satp, %0; sfence.vma" : : "r"(satp) : "memory");
}

void guest_map_job(void) {}

bool guest_map_device(uintptr_t address) {
    return address < MAPPED_BYTES;
}

/* A hart without Sv39 ignores the write that asks for it. */
uint32_t guest_paging(void) {
    uint64_t satp;
    __asm__ volatile("csrr %0, satp" : "=r"(satp));
    return satp ? TP_CAN_PAGE : 0;
}

void guest_sync_code(void *code, size_t bytes) {
    (void)code, (void)bytes;
    __asm__ volatile("fence.i" : : : "memory");
}

/* ---- Consoles ---- */

enum sbi_call { SBI_PUTCHAR = 1, SBI_GETCHAR = 2 };

static long call_sbi(enum sbi_call call, long argument) {
    register long a0 __asm__("a0") = argument, a7 __asm__("a7") = call;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a7) : "a1", "memory");
    return a0;
}

static void put_sbi(char character) {
    call_sbi(SBI_PUTCHAR, (uint8_t)character);
}

static int get_sbi(void) {
    long character = call_sbi(SBI_GETCHAR, 0);
    return character < 0 ? -1 : (int)character;
}

static const struct uart sbi = {"sbi", NULL, put_sbi, get_sbi};

const struct uart *const guest_uarts[] = {&uart_16550, &uart_16550_32, &uart_pl011, &sbi, NULL};
/* That of QEMU's `virt` machine. */
const uintptr_t guest_usual_uart_address = 0x10000000;

/* ---- Counters ---- */

/* No register tells either rate. The time comes first, since cycles stop while a hart sleeps. */
const struct guest_counter guest_counters[] = {
    {"rdtime", arch_counter, NULL},
    {"rdcycle", arch_cycles, NULL},
    {NULL, NULL, NULL},
};
