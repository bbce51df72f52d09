/* Times a program of the user's, which the runner has linked with ports/newlib into a payload. */
#include "harness/job.h"
#include "ports/newlib/payload.h"
#include "workloads/workload.h"

#define STACK_BYTES (1 << 20)
/* Below the stack, and zero unless that has overflowed. */
#define GUARD_BYTES (64 << 10)

/* Only the Sabre ports have one. */
__attribute__((weak)) extern const uint8_t tp_payload[], tp_payload_end[];

static struct tp_payload_header header;
static struct tp_lent lent;
static const uint32_t *guard;
static size_t heap_used;

/* Gives the payload, from this offset on, the contents with which a run begins. */
static void restore_from(size_t offset) {
    size_t held = (size_t)(tp_payload_end - tp_payload);
    __builtin_memcpy(header.start + offset, tp_payload + offset, held - offset);
    __builtin_memset(header.start + held, 0, (size_t)(header.end - header.start) - held);
}

static void setup(void) {
    if ((size_t)(tp_payload_end - tp_payload) < sizeof header)
        tp_skip("this image holds no program");
    __builtin_memcpy(&header, tp_payload, sizeof header);
    uint8_t *code = port_code((size_t)(header.end - header.start));
    if (!code)
        tp_skip("the domain has too little memory for the program's code, data and inputs");
    if (code != header.start)
        tp_fail("the program was linked for another address than the port gave");
    /* Mapping is slow, so none of it is left to the run. */
    uint8_t *memory = port_memory(GUARD_BYTES + STACK_BYTES + header.heap_bytes, TP_CONTIGUOUS);
    if (!memory)
        tp_skip("the domain has too little memory for the program's stack and `heap_mib`");
    guard = (const uint32_t *)memory;
    lent.stack_top = lent.heap = memory + GUARD_BYTES + STACK_BYTES;
    lent.now = port_long_now;
    lent.timer_hz = tp_job.geometry.timer_hz;
    restore_from(0);
    port_code_ready(code, (size_t)(header.data - header.start));
}

static tp_ticks time_program(void) {
    /* Programs rely on fresh memory being zero, as it is on Linux. */
    __builtin_memset(lent.heap, 0, heap_used);
    restore_from((size_t)(header.data - header.start));
    tp_ticks started = tp_start_work();
    heap_used = header.run(&lent);
    tp_ticks ticks = tp_work_ticks(started);
    for (size_t word = 0; word < GUARD_BYTES / sizeof *guard; word++)
        if (guard[word])
            tp_fail("the program overflowed its stack of 1 MiB");
    const char *fault = header.fault();
    if (fault)
        tp_fail(fault);
    return ticks;
}

const struct tp_workload tp_workload_hosted = {.setup = setup, .time = time_program};
