/* Turns a resource that the machine lacks into a skipped job. */
#include "harness/channel.h"

size_t tp_known(uint64_t size, const char *reason) {
    if (!size)
        tp_skip(reason);
    return (size_t)size;
}

static uint8_t *granted(void *memory) {
    if (!memory)
        tp_skip("there is not enough memory for the job's buffers");
    return memory;
}

uint8_t *tp_memory(size_t bytes, enum tp_backing backing) {
    return granted(port_memory(bytes, backing));
}

uint8_t *tp_code(size_t bytes) {
    return granted(port_code(bytes));
}

void tp_require(uint32_t needs) {
    uint32_t missing = needs & ~port_capabilities();
    if (missing & TP_CAN_EXECUTE)
        tp_skip("this target cannot run generated code");
    if (missing & TP_CAN_SYSCALL)
        tp_skip("this target has no system calls");
    if (missing & TP_CAN_INTERRUPT)
        tp_skip("this target gives a domain no timer interrupt");
    if (missing & TP_CAN_YIELD)
        tp_skip("a domain cannot enter this target's switch path by itself");
    if (missing & TP_CAN_PAGE)
        tp_skip("this target has no TLB");
    if (missing & TP_CAN_KEEP_DATA)
        tp_skip("this target's kernel keeps no data that a domain can ask it to read");
    if (missing & TP_CAN_BE_PAGER)
        tp_skip("on this target, one domain cannot manage the other's pages");
}
