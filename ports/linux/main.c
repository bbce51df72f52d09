/* Starts the two domains as pinned processes. The arguments are the job, and any program of the
 * user's. */
#include "ports/linux/linux.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* In the probe: the sender's process, and the one that answers its messages. */
static volatile pid_t sender, server;

char **linux_program_arguments;

const char *linux_because(const char *reason) {
    static char text[192];
    snprintf(text, sizeof text, "%s (%s)", reason, strerror(errno));
    return text;
}

void port_write(const char *line, size_t length) {
    /* Nothing prints during a batch, so the first line marks its end. */
    linux_end_watch();
    while (length) {
        ssize_t written = write(STDOUT_FILENO, line, length);
        if (written < 0)
            port_exit(false);
        line += written;
        length -= (size_t)written;
    }
}

/* Reaped here, since a container may have no init that would. */
static void end(pid_t child) {
    if (child > 0) {
        kill(child, SIGKILL);
        waitpid(child, NULL, 0);
    }
}

void port_exit(bool success) {
    end(sender);
    end(server);
    linux_end_programs();
    _exit(!success);
}

static void stop(int signal_number) {
    (void)signal_number;
    port_exit(false);
}

void linux_pin(uint64_t core) {
    cpu_set_t *cores = CPU_ALLOC(core + 1);
    size_t bytes = CPU_ALLOC_SIZE(core + 1);
    if (!cores)
        tp_fail("out of memory");
    CPU_ZERO_S(bytes, cores);
    CPU_SET_S(core, bytes, cores);
    if (sched_setaffinity(0, bytes, cores))
        tp_fail(linux_because("cannot pin the process to its core"));
    CPU_FREE(cores);
}

uint32_t port_core(void) {
    return (uint32_t)sched_getcpu();
}

uint32_t port_capabilities(void) {
    return TP_CAN_EXECUTE | TP_CAN_SYSCALL | TP_CAN_INTERRUPT | TP_CAN_YIELD | TP_CAN_PAGE |
           TP_CAN_BE_PAGER;
}

int linux_sender(void) {
    return sender;
}

static void die_with(pid_t parent, int signal_number) {
    prctl(PR_SET_PDEATHSIG, signal_number);
    if (getppid() != parent)
        port_exit(false);
}

bool linux_fork(void) {
    pid_t probe = getpid();
    if ((server = fork()) < 0)
        tp_fail(linux_because("cannot start a second process"));
    if (!server) {
        sender = 0;
        die_with(probe, SIGKILL);
    }
    return server;
}

double linux_seconds_of(int process) {
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(process, &clock) || clock_gettime(clock, &time))
        return 0;
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

tp_ticks port_own_ticks(void) {
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    timeradd(&ended.ru_utime, &ended.ru_stime, &ended.ru_utime);
    double seconds = (double)ended.ru_utime.tv_sec + (double)ended.ru_utime.tv_usec / 1e6;
    seconds += linux_seconds_of(0) + linux_seconds_of(sender);
    seconds += server ? linux_seconds_of(server) : 0;
    return (tp_ticks)(seconds * (double)tp_param("timer_hz", 0));
}

int main(int count, char **arguments) {
    /* What the fork-exec benchmarks start. */
    if (count == 2 && !strcmp(arguments[1], LINUX_ONLY_EXIT))
        return 0;
    if (count == 2 && !strcmp(arguments[1], LINUX_AGENT))
        linux_agent();
    if (count == 2 && !strcmp(arguments[1], LINUX_DESCRIBE)) {
        linux_describe();
        return 0;
    }
    if (count < 2) {
        fputs("this program takes one job from tpbench\n", stderr);
        return 2;
    }
    linux_program_arguments = arguments + 2;
    signal(SIGTERM, stop);
    signal(SIGINT, stop);
    signal(SIGPIPE, SIG_IGN);
    die_with(getppid(), SIGTERM);
    tp_load_job(arguments[1], TP_PROBE);
    linux_pin(tp_param("probe_core", 0));
    linux_choose_counter();
    linux_prepare_pager();

    /* Every buffer is made after the fork, so the domains share none. */
    int to_sender[2], to_probe[2];
    pid_t probe = getpid();
    if (pipe(to_sender) || pipe(to_probe) || (sender = fork()) < 0)
        tp_fail(linux_because("cannot start the sender"));
    bool probing = sender != 0;
    if (!probing) {
        die_with(probe, SIGKILL);
        tp_load_job(arguments[1], TP_SENDER);
    }
    int *incoming = probing ? to_probe : to_sender, *outgoing = probing ? to_sender : to_probe;
    close(incoming[1]);
    close(outgoing[0]);
    prctl(PR_SET_NAME, probing ? "tpbench-probe" : "tpbench-sender");
    if (!probing)
        linux_pin(tp_param("sender_core", 0));
    linux_join_turns(probing ? TP_PROBE : TP_SENDER, incoming[0], outgoing[1]);
    linux_apply_mitigations();
    linux_open_objects();
    tp_main();
}
