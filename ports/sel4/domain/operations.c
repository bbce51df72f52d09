/* What the overhead benchmarks time on seL4. */
#include "ports/port.h"
#include "ports/sel4/protocol.h"

/* With no words, and past the IPC buffer, as the kernel's own benchmarks have it. */
static void message(void) {
    seL4_CallWithMRs(SLOT_OTHER_DOMAIN, seL4_MessageInfo_new(0, 0, 0, 0), NULL, NULL, NULL, NULL);
}

static void serve(void) {
    seL4_Recv(SLOT_OTHER_DOMAIN, NULL);
    for (;;)
        seL4_ReplyRecvWithMRs(SLOT_OTHER_DOMAIN, seL4_MessageInfo_new(0, 0, 0, 0), NULL, NULL, NULL,
                              NULL, NULL);
}

static void signal_own(void) {
    port_syscall(TP_SIGNAL);
}

static void poll_own(void) {
    port_syscall(TP_POLL);
}

/* The kernel's headers declare these calls only in a benchmarking build. */
#ifdef CONFIG_ENABLE_BENCHMARKS
#define WHERE_BENCHMARKING(function) .run = function

static void null(void) {
    seL4_BenchmarkNullSyscall();
}

static void flush_l1(void) {
    seL4_BenchmarkFlushL1Caches(seL4_ARM_CacheID);
}

static void flush_full(void) {
    seL4_BenchmarkFlushCaches();
}
#else
#define WHERE_BENCHMARKING(function)                                                               \
    .absent = "it needs a kernel built with KernelBenchmarks=generic"
#endif

const struct tp_operation *port_operations(void) {
    static const struct tp_operation operations[] = {
        {.name = "message", .run = message, .brief = true, .serve = serve},
        {.name = "signal", .run = signal_own, .brief = true},
        {.name = "poll", .run = poll_own, .brief = true},
        {.name = "null", WHERE_BENCHMARKING(null), .brief = true},
        {.name = "flush-l1", WHERE_BENCHMARKING(flush_l1)},
        {.name = "flush-full", WHERE_BENCHMARKING(flush_full)},
        {0},
    };
    return operations;
}
