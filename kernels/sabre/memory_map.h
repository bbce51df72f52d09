/*
 * Every address space covers 1 GiB, so that its first-level table is one page and has one colour.
 *
 *   0x40000000 +-------------------------------+
 *              | pages that the program maps   |  user
 *   0x31000000 +-------------------------------+
 *              | boot_info, timers, stack      |  user; also stealth pages, and those of the pager
 *   0x30f00000 +-------------------------------+
 *              | the program                   |  user; each domain has its own copy
 *   0x30000000 +-------------------------------+
 *              | domain 1's frames             |  kernel; at their physical addresses
 *   0x20000000 +-------------------------------+
 *              | domain 0's frames             |
 *              | the plan, the program's ELF   |
 *   0x10100000 +-------------------------------+
 *              | the boot kernel's table       |  used only while booting
 *              | shared data                   |  the same frames in every kernel
 *              | text, data, stacks            |  the domain's own frames in a clone
 *   0x10000000 +-------------------------------+
 *              | devices                       |  kernel; at their physical addresses
 *            0 +-------------------------------+
 */
#ifndef KERNEL_MEMORY_MAP_H
#define KERNEL_MEMORY_MAP_H

#define PAGE_BYTES 0x1000
#define SECTION_BYTES 0x100000
#define STACK_BYTES 0x800
#define CORES 2

#define KERNEL_BASE 0x10000000
#define PAYLOAD_BASE 0x10100000
#define FRAMES_MIDDLE 0x20000000
/* Where domain 1's frames begin with `large_first`. */
#define FRAMES_LATE 0x2e000000
/* With `dkmm`, the last section is no pool's, and only the dedicated space maps it. */
#define DEDICATED_BASE 0x2ff00000
#define USER_BASE 0x30000000
#define USER_INFO 0x30f00000
#define USER_TIMER 0x30f01000
#define USER_COUNTER 0x30f02000
#define USER_STACK 0x30ff0000

/* The i.MX6Q's devices. */
#define SCU 0x00a00000
#define GIC_CPU 0x00a00100
#define GLOBAL_TIMER 0x00a00200
#define PRIVATE_TIMER 0x00a00600
#define GIC_DISTRIBUTOR 0x00a01000
#define PL310 0x00a02000
#define WDOG1 0x020bc000
#define CCM 0x020c4000
#define EPIT1 0x020d0000
#define EPIT2 0x020d4000
#define SRC 0x020d8000
#define UART2 0x021e8000
#define IPU1_DMA 0x02608000

#endif
