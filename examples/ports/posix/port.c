/* The least port: two processes on one core of a Linux host, which pass a token through pipes. */
#define _GNU_SOURCE
#include "ports/port.h"

#include <sched.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static enum tp_domain self;
static int incoming, outgoing;
static tp_ticks slice_ticks, slice_start;

tp_ticks port_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (tp_ticks)now.tv_sec * 1000000000 + (tp_ticks)now.tv_nsec;
}

const char *port_counter_name(void) {
    return "monotonic";
}

void port_geometry(struct tp_geometry *geometry) {
    geometry->timer_hz = 1000000000;
    geometry->page_bytes = (uint64_t)getpagesize();
}

void *port_memory(size_t bytes, enum tp_backing backing) {
    (void)backing;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* The token is the time at which the next slice starts. */
static void take_token(void) {
    if (read(incoming, &slice_start, sizeof slice_start) != sizeof slice_start)
        port_exit(true);
}

static void pass_token(tp_ticks now) {
    if (write(outgoing, &now, sizeof now) != sizeof now)
        port_exit(false);
    take_token();
}

struct tp_switch port_end_turn(void) {
    tp_ticks left;
    do
        left = port_now();
    while (left - slice_start < slice_ticks);
    pass_token(left);
    return (struct tp_switch){left, port_now()};
}

bool port_rendezvous(void) {
    pass_token(port_now());
    return true;
}

uint32_t port_core(void) {
    return (uint32_t)sched_getcpu();
}

void port_write(const char *line, size_t length) {
    if (write(STDOUT_FILENO, line, length) < 0)
        port_exit(false);
}

void port_exit(bool success) {
    _exit(!success);
}

int main(int count, char **arguments) {
    const char *job = count > 1 ? arguments[1] : "";
    int pipes[2][2];
    if (pipe(pipes[TP_PROBE]) || pipe(pipes[TP_SENDER]))
        return 1;
    self = fork() ? TP_PROBE : TP_SENDER;
    incoming = pipes[self][0];
    outgoing = pipes[!self][1];
    close(pipes[self][1]);
    tp_load_job(job, self);
    slice_ticks = tp_param("slice_ticks", 0);

    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(tp_param(self == TP_PROBE ? "probe_core" : "sender_core", 0), &core);
    if (sched_setaffinity(0, sizeof core, &core))
        tp_fail("cannot pin the domain; check `probe_core` in the target file");
    if (self == TP_SENDER)
        take_token();
    tp_main();
}
