/*
 * Accounts for what else ran on the domains' cores during a batch. It reads only the domains' own
 * accounts and the machine's total of switches, and only between batches, so no probe sees it.
 */
#include "ports/linux/linux.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define NS_PER_SECOND 1e9

struct reading {
    double now_seconds;
    /* Processor time of the probe and the sender, and how long the sender waited for its core. */
    double probe_seconds, sender_seconds, sender_waiting_seconds;
    /* How often either domain gave its core up, and how often it was taken from them. */
    uint64_t sleeps, preemptions;
    /* Of all cores. Zero where the kernel does not tell. */
    uint64_t all_switches;
};

static struct reading before;
static bool watching, switches_unknown;
static double other_ticks;
static uint64_t other_switches;

/* The number after `key` at the start of a line, or 0. */
static uint64_t number_in(const char *path, const char *key) {
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    unsigned long long number = 0;
    char line[128];
    while (fgets(line, sizeof line, file))
        if (!strncmp(line, key, strlen(key)) && sscanf(line + strlen(key), "%llu", &number) == 1)
            break;
    fclose(file);
    return number;
}

static double waiting_seconds(int process) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/schedstat", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    unsigned long long ns;
    bool known = fscanf(file, "%*u %llu", &ns) == 1;
    fclose(file);
    return known ? (double)ns / NS_PER_SECOND : 0;
}

static void read_switches(struct reading *reading) {
    char status[64];
    snprintf(status, sizeof status, "/proc/%d/status", linux_sender());
    struct rusage own;
    getrusage(RUSAGE_SELF, &own);
    reading->sleeps = (uint64_t)own.ru_nvcsw + number_in(status, "voluntary_ctxt_switches:");
    reading->preemptions =
        (uint64_t)own.ru_nivcsw + number_in(status, "nonvoluntary_ctxt_switches:");
    reading->all_switches = number_in("/proc/stat", "ctxt");
}

static void read_times(struct reading *reading) {
    reading->sender_waiting_seconds = waiting_seconds(linux_sender());
    reading->sender_seconds = linux_seconds_of(linux_sender());
    reading->probe_seconds = linux_seconds_of(0);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    reading->now_seconds = (double)now.tv_sec + (double)now.tv_nsec / NS_PER_SECOND;
}

static bool share_a_core(void) {
    return tp_param("probe_core", 0) == tp_param("sender_core", 0);
}

/* A domain that has a core to itself and does not poll leaves that core idle between its turns. */
static bool cores_stay_busy(void) {
    return share_a_core() || tp_param("poll", 0);
}

void linux_begin_watch(void) {
    read_switches(&before);
    read_times(&before);
    watching = true;
}

void linux_end_watch(void) {
    if (!watching)
        return;
    watching = false;
    struct reading after;
    read_times(&after);
    read_switches(&after);

    double own_seconds = after.probe_seconds - before.probe_seconds;
    if (share_a_core())
        own_seconds += after.sender_seconds - before.sender_seconds;
    else
        own_seconds -= after.sender_waiting_seconds - before.sender_waiting_seconds;
    double seconds = after.now_seconds - before.now_seconds - own_seconds;
    other_ticks += seconds > 0 ? seconds * (double)tp_param("timer_hz", 0) : 0;

    uint64_t sleeps = after.sleeps - before.sleeps;
    uint64_t preemptions = after.preemptions - before.preemptions;
    if (!share_a_core() && cores_stay_busy()) {
        other_switches += preemptions;
        return;
    }
    /* An idle core switches back once for each sleep, unless the wake-up comes first. */
    uint64_t all = after.all_switches - before.all_switches, own = sleeps + preemptions;
    switches_unknown |= all < own;
    own += cores_stay_busy() ? 0 : sleeps;
    other_switches += all > own ? all - own : 0;
}

void linux_report_neighbours(void) {
    if (cores_stay_busy())
        tp_fact("other_ticks", (uint64_t)other_ticks);
    if (!switches_unknown)
        tp_fact("other_switches", other_switches);
}
