/* How the kernel and the seL4 loader take the display over from a boot loader. */
#ifndef KERNEL_STOP_DISPLAY_H
#define KERNEL_STOP_DISPLAY_H

#include "kernels/sabre/cpu.h"
#include "kernels/sabre/memory_map.h"

enum {
    CLOCK_GATES_3 = CCM + 0x74,
    IPU1_CLOCK = 3 << 0,
    /* Two words, with a bit for each channel. */
    IPU1_CHANNEL_ENABLES = IPU1_DMA + 0x04,
};

/*
 * U-Boot drives a display even if none is plugged in, and stops it for Linux but not for an ELF
 * file. Its reads of the frame buffer would compete with every miss. The MMU must be off.
 */
static inline void stop_display(void) {
    /* A device whose clock is off does not answer. */
    if (!(*device(CLOCK_GATES_3) & IPU1_CLOCK))
        return;
    device(IPU1_CHANNEL_ENABLES)[0] = 0;
    device(IPU1_CHANNEL_ENABLES)[1] = 0;
}

#endif
