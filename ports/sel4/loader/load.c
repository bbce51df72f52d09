/* Copies seL4 and the root task into place, maps the kernel's window, and enters it. */
#include "kernels/sabre/cache_shapes.h"
#include "kernels/sabre/stop_display.h"
#include "ports/sel4/part.h"

#define SECTIONS 4096

/* Sections for privileged use (ARMv7-A Architecture Reference Manual, B3.5.1). */
enum {
    STRONGLY_ORDERED = 1 << 10 | 1 << 4 | 2,
    WRITE_BACK = 1 << 12 | 1 << 10 | 3 << 2 | 2,
};

extern const struct part kernel_part, root_part;

typedef void kernel_entry(uint32_t root_start, uint32_t root_end, uint32_t physical_less_virtual,
                          uint32_t root_entry, uint32_t device_tree, uint32_t device_tree_bytes);

static uint32_t directory[SECTIONS] __attribute__((aligned(sizeof(uint32_t[SECTIONS]))));

static void copy(const struct part *part, uintptr_t physical) {
    __builtin_memset((void *)physical, 0, part->memory_bytes);
    __builtin_memcpy((void *)physical, part->bytes, part->file_bytes);
}

static struct cache cache_of(struct cache_shape shape) {
    return (struct cache){shape.bytes, shape.ways};
}

static void describe(struct caches *caches) {
    caches->l1i = cache_of(read_l1_shape(L1_INSTRUCTION));
    struct cache_shape l1d = read_l1_shape(L1_DATA);
    caches->l1d = cache_of(l1d);
    caches->line_bytes = l1d.line_bytes;
    caches->l2 = cache_of(read_l2_shape());
}

/* Everything at its own address, and above that the kernel's window onto RAM. */
static void start_mmu(void) {
    for (uint32_t section = 0; section < SECTIONS; section++) {
        uint32_t address = section * SECTION_BYTES;
        if (address >= kernel_part.address)
            address += kernel_part.physical - kernel_part.address;
        directory[section] =
            address | (address < kernel_part.physical ? STRONGLY_ORDERED : WRITE_BACK);
    }
    write_contextidr(0);
    write_dacr(1);
    write_ttbcr(0);
    write_ttbr0((uintptr_t)directory);
    write_tlbiall(0);
    write_iciallu(0);
    write_bpiall(0);
    dsb();
    isb();
    write_sctlr(read_sctlr() | SCTLR_MMU | SCTLR_DATA_CACHE | SCTLR_INSTRUCTION_CACHE);
    isb();
}

void load(void) {
    uint32_t root = kernel_part.physical + kernel_part.memory_bytes;
    stop_display();
    copy(&kernel_part, kernel_part.physical);
    copy(&root_part, root);
    describe((struct caches *)root);
    start_mmu();
    ((kernel_entry *)kernel_part.entry)(root, root + root_part.memory_bytes,
                                        root - root_part.address, root_part.entry, 0, 0);
}
