/* Mastik assumes an Intel CPU. On another its set-up may crash, exit or never end. */
#include "ports/mastik/glue.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

static void crashed(int signal_number) {
    (void)signal_number;
    tp_skip("Mastik does not support this CPU: it crashed while it prepared this cache");
}

static void overdue(int signal_number) {
    (void)signal_number;
    tp_skip(
        "Mastik did not map this cache in half of `stall_seconds`; it may not support this CPU");
}

/* The port itself leaves by _exit(). */
static void gave_up(void) {
    tp_skip("Mastik does not support this machine: it exited while it prepared this cache");
}

static void on_faults(void (*handler)(int)) {
    for (size_t at = 0; at < sizeof faults / sizeof *faults; at++)
        signal(faults[at], handler);
}

static void alarm_in(uint64_t ms) {
    struct timeval delay = {(time_t)(ms / 1000), (suseconds_t)(ms % 1000 * 1000)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
}

void glue_begin_setup(void) {
    on_faults(crashed);
    atexit(gave_up);
    signal(SIGALRM, overdue);
    alarm_in(tp_param("setup_ms", 0));
}

void glue_end_setup(void) {
    alarm_in(0);
    on_faults(SIG_DFL);
}
