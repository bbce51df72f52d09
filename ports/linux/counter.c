/* Chooses the finest counter that this kernel lets a process read, and reads it. */
#include "arch/arch.h"
#include "arch/counters.h"
#include "harness/job.h"
#include "ports/linux/linux.h"

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_SECOND 1000000000
#define CALIBRATION_SECONDS 0.02
#define NAP_NS 5000000
#define TRIES 16
/* How far a cycle counter's rate may differ between two trials, as the core changes speed. */
#define RATE_TOLERANCE 0.2
#define SCALE_BITS 28

/* The clock can stand in for a cycle counter, so it counts in the ticks that the job names. */
static uint64_t clock_hz, clock_scale;

static tp_ticks read_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * clock_hz + ((uint64_t)now.tv_nsec * clock_scale >> SCALE_BITS);
}

static const struct arch_counter clock_counter = {.name = "clock_gettime", .read = read_clock};
static const struct arch_counter *chosen;

/* NULL stands for arch_counter(), which then needs no indirect branch in a timed section. */
static tp_ticks (*read_other)(void);

/* Both domains map the last reading of a narrow counter, so that they count the same wraps. */
static _Atomic tp_ticks *latest;

static tp_ticks read_widened(void) {
    tp_ticks known = atomic_load_explicit(latest, memory_order_relaxed);
    known += (uint32_t)(chosen->read() - known);
    atomic_store_explicit(latest, known, memory_order_relaxed);
    return known;
}

tp_ticks port_now(void) {
    return __builtin_expect(!read_other, 1) ? arch_counter() : read_other();
}

const char *port_counter_name(void) {
    return chosen->name;
}

static void use(const struct arch_counter *counter) {
    chosen = counter;
    read_other = counter->read == arch_counter ? NULL : counter->read;
    if (!counter->narrow)
        return;
    latest = mmap(NULL, sizeof *latest, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (latest == MAP_FAILED)
        tp_fail(linux_because("cannot map a page for the counter"));
    read_other = read_widened;
}

static sigjmp_buf before_trap;

static void trapped(int signal_number) {
    siglongjmp(before_trap, signal_number);
}

bool linux_survives(void (*attempt)(void)) {
    /* x86 reports a forbidden rdtsc as SIGSEGV. */
    signal(SIGILL, trapped);
    signal(SIGSEGV, trapped);
    volatile bool survived = false;
    if (!sigsetjmp(before_trap, true)) {
        attempt();
        survived = true;
    }
    signal(SIGILL, SIG_DFL);
    signal(SIGSEGV, SIG_DFL);
    return survived;
}

struct instant {
    tp_ticks ticks;
    double seconds;
};

/* Both clocks at once: of several tries, the one that was least disturbed. */
static struct instant read_clocks(void) {
    struct instant instant = {0};
    tp_ticks narrowest = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        struct timespec now;
        tp_ticks before = port_now();
        clock_gettime(CLOCK_MONOTONIC_RAW, &now);
        tp_ticks width = port_now() - before;
        if (width < narrowest) {
            narrowest = width;
            instant = (struct instant){before, now.tv_sec + (double)now.tv_nsec / NS_PER_SECOND};
        }
    }
    return instant;
}

static double rate_since(struct instant start) {
    struct instant end = read_clocks();
    return (double)(int64_t)(end.ticks - start.ticks) / (end.seconds - start.seconds);
}

/* Never asleep, since a cycle counter stops with its core. */
static void spin(bool in_kernel) {
    double end = read_clocks().seconds + CALIBRATION_SECONDS;
    while (read_clocks().seconds < end)
        for (int try = 0; try < TRIES * TRIES; try++)
            if (in_kernel)
                syscall(SYS_getppid);
            else
                arch_delay(TRIES);
}

static double measure_hz(void) {
    struct instant start = read_clocks();
    spin(false);
    return rate_since(start);
}

uint64_t linux_counter_hz(void) {
    return chosen == &clock_counter ? clock_hz : (uint64_t)measure_hz();
}

/* A kernel may give each task a count of its own, or stop it in kernel mode. */
static bool runs_on_in_a_child(double hz) {
    struct instant start = read_clocks();
    pid_t child = fork();
    if (!child) {
        signal(SIGILL, _exit);
        bool follows = port_now() > start.ticks;
        spin(true);
        _exit(!follows);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child || status)
        return false;
    double ratio = rate_since(start) / hz;
    return ratio > 1 - RATE_TOLERANCE && ratio < 1 + RATE_TOLERANCE;
}

static bool sound;

static void examine(void) {
    /* A core that has slept may have forgotten that user mode is allowed. */
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    sound = measure_hz() > 0 && (!chosen->per_core || runs_on_in_a_child(measure_hz()));
}

static void read_once(void) {
    port_now();
}

void linux_choose_counter(void) {
    clock_hz = tp_param("timer_hz", NS_PER_SECOND);
    clock_scale = (clock_hz << SCALE_BITS) / NS_PER_SECOND;
    /* A name reads as the number 0, so this tells whether the job has the key. */
    bool any = tp_param("counter", 1);
    for (const struct arch_counter *counter = arch_counters; counter->name; counter++) {
        if (!any && !tp_param_is("counter", counter->name))
            continue;
        use(counter);
        if (tp_job.role == TP_SURVEY ? linux_survives(examine) && sound : linux_survives(read_once))
            return;
    }
    if (!any && !tp_param_is("counter", clock_counter.name))
        tp_fail("the chosen counter traps, stands still, or differs between processes");
    use(&clock_counter);
}
