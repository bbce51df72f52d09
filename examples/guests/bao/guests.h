/*
 * Bao's configuration for the two guests of ../bao.toml, on its qemu-aarch64-virt platform.
 * The boot loader places their images, so that one build of Bao serves every job.
 */
#include <config.h>

#define LOAD_ADDRESS 0x40000000
#define MEMORY_BYTES (64 << 20)
#define MOST_IMAGE_BYTES (1 << 20)
#define UART 0x9000000

/* Both own the one UART, and print in turns. */
#define GUEST(core, image_address, colours)                                                        \
    {                                                                                              \
        .image = VM_IMAGE_LOADED(LOAD_ADDRESS, image_address, MOST_IMAGE_BYTES),                   \
        .entry = LOAD_ADDRESS, .cpu_affinity = 1 << (core), .colors = (colours),                   \
        .platform = {                                                                              \
            .cpu_num = 1,                                                                          \
            .region_num = 1,                                                                       \
            .regions = (struct vm_mem_region[]){{.base = LOAD_ADDRESS, .size = MEMORY_BYTES}},     \
            .dev_num = 1,                                                                          \
            .devs = (struct vm_dev_region[]){{.pa = UART, .va = UART, .size = 0x1000}},            \
            .arch.gic = {.gicd_addr = 0x8000000, .gicr_addr = 0x80a0000},                          \
        },                                                                                         \
    }

#define GUESTS(probe_colours, sender_colours)                                                      \
    {                                                                                              \
        .vmlist_size = 2, .vmlist = (struct vm_config[]) {                                         \
            GUEST(0, 0x60000000, probe_colours), GUEST(1, 0x61000000, sender_colours),             \
        }                                                                                          \
    }
