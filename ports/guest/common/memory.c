/* The memory after the image, handed out in order. */
#include "ports/guest/common/inside.h"

#define PAGE_BYTES 4096
/* A hypervisor's large page, within which guest and host addresses agree. */
#define LARGE_BYTES ((size_t)2 << 20)

/* guest.ld */
extern uint8_t guest_end[];

void **guest_other_stack(void) {
    return (void **)(uintptr_t)tp_param("other_stack_address", 0);
}

void *port_memory(size_t bytes, enum tp_backing backing) {
    static uintptr_t next = (uintptr_t)guest_end;
    uintptr_t step = backing == TP_CONTIGUOUS ? LARGE_BYTES : PAGE_BYTES;
    uintptr_t start = (next + step - 1) & -step, end = tp_param("memory_end_address", 0);
    if (start > end || bytes > end - start)
        return NULL;
    next = start + bytes;
    /* This also makes the hypervisor back each page with one of the guest's own. */
    return __builtin_memset((void *)start, 0, bytes);
}

void *port_code(size_t bytes) {
    return port_memory(bytes, TP_CONTIGUOUS);
}

void port_code_ready(void *code, size_t bytes) {
    guest_sync_code(code, bytes);
}
