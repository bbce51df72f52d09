/* The frames that a process holds. smaps counts them, where statm may lag by a batch for each core.
 */
#include "ports/linux/pager.h"

#include <sys/mman.h>

/* As malloc() makes a large block. It would keep a small one's frames, whatever came next. */
volatile uint8_t *port_reallocate(size_t pages) {
    static void *block;
    static size_t bytes;
    if (block)
        munmap(block, bytes);
    bytes = pages * (size_t)getpagesize();
    block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        tp_skip(linux_because("cannot map the sender's pages; allow it more memory"));
    return block;
}

static uint64_t count_frames(const struct linux_offer *offer) {
    return linux_read_smaps("Anonymous:", offer, NULL) * 1024 / (uint64_t)getpagesize();
}

const struct linux_view linux_page_frames = {.read = count_frames};
