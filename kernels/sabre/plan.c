/*
 * Reads the plan: lines, ended by a NUL. One that starts with '@' is printed. Any other is a job,
 * whose words of the form key=number, separated by spaces, hold the kernel's switches.
 */
#include "harness/keys.h"
#include "kernels/sabre/board/board.h"

/* payload.S */
extern const char plan[];

struct settings settings;

__attribute__((section(".payload"))) char job[JOB_BYTES];
/* All that one job leaves to the next. */
__attribute__((section(".boot"))) static const char *unread = plan;

static bool in_line(void) {
    return *unread && *unread != '\n';
}

static void print_line(void) {
    while (in_line())
        put_character(*unread++);
    put_character('\n');
}

static void take_job(void) {
    while (!in_line() || *unread == '@') {
        if (!*unread)
            power_off();
        if (*unread == '@')
            print_line();
        else
            unread++;
    }
    size_t length = 0;
    for (; in_line(); length++) {
        if (length == JOB_BYTES - 1)
            panic("a job is too long; its offset in the plan and the most bytes are",
                  (uint32_t)(unread - plan) - length, length);
        job[length] = *unread++;
    }
    job[length] = '\0';
}

uint32_t job_number(const char *key) {
    return (uint32_t)tp_number_in(job, '\0', key, 0);
}

void read_job(void) {
    take_job();
    settings.colour = job_number("colour");
    settings.clone = job_number("clone");
    settings.full_flush = job_number("full_flush");
    settings.pad_ticks = job_number("pad_ticks");
    settings.concurrent = job_number("sender_core");
    settings.alone = job_number("alone") && !settings.concurrent;
    settings.clone_ready = job_number("clone_ready") || settings.clone;
    settings.one_partition = job_number("one_partition");
    settings.large_first = job_number("large_first");
    uint32_t percent = job_number("colour_percent");
    settings.colour_percent = percent && percent <= 100 ? percent : 100 / DOMAINS;
    settings.colour_shares = job_number("domains");
    settings.pager = job_number("pager");
    settings.dkmm = job_number("dkmm");
    settings.dkmm_flush = job_number("dkmm_flush");
    uint32_t pages = job_number("stealth_pages");
    settings.stealth_pages = !job_number("stealth") ? 0 : pages ? pages : 1;
    if (settings.stealth_pages > MOST_STEALTH_PAGES)
        panic("too many stealth pages; they and the most are", pages, MOST_STEALTH_PAGES);
    settings.alerts = !settings.stealth_pages || !job_number("alerts") ? ALERTS_NONE
                      : job_number("trust_lru")                        ? ALERTS_TOUCH
                                                                       : ALERTS_EVICT;
    settings.most_open_pages = job_number("open_pages");
    settings.batch_frames = job_number("batch_frames");
    settings.shielded_ways = job_number("shielded_ways");
    settings.hide_tables = job_number("hide_tables");
    settings.map_eagerly = job_number("map_eagerly");
    /* A benchmark's program is in domain 0, and a channel's secret in domain 1. */
    settings.protected_domain = settings.large_first == (job_number("bystander") != 0);
    /* The timer counts every second cycle. */
    settings.slice_ticks = job_number("slice_ticks") & ~1u;
    if (!settings.slice_ticks)
        panic("the image has no plan with slice_ticks", 0, 0);
}
