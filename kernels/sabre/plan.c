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

static uint32_t number(const char *key) {
    return (uint32_t)tp_number_in(job, '\0', key, 0);
}

static void read_hooked_defences(void) {
    /* A benchmark's program is in domain 0, and a channel's secret in domain 1. */
    settings.subject = settings.large_first == (number("bystander") != 0);
    settings.dkmm = number("dkmm");
    settings.dkmm_flush = number("dkmm_flush");
    settings.switch_flush = number("switch_flush");
    uint32_t pages = number("stealth_pages");
    settings.stealth_pages = !number("stealth") ? 0 : pages ? pages : 1;
    if (settings.stealth_pages > MOST_STEALTH_PAGES)
        panic("too many stealth pages; they and the most are", pages, MOST_STEALTH_PAGES);
    settings.alerts = !settings.stealth_pages || !number("alerts") ? ALERTS_NONE
                      : number("trust_lru")                        ? ALERTS_TOUCH
                                                                   : ALERTS_EVICT;
    settings.most_open_pages = number("open_pages");
    settings.hide_tables = number("hide_tables");
    settings.map_eagerly = number("map_eagerly");
    settings.batch_frames = number("batch_frames");
    settings.shielded_ways = number("shielded_ways");
    settings.seed = number("tag");
    settings.hooked = settings.dkmm || settings.switch_flush || settings.stealth_pages ||
                      settings.batch_frames || settings.shielded_ways;
}

void read_job(void) {
    take_job();
    settings.colour = number("colour");
    settings.clone = number("clone");
    settings.full_flush = number("full_flush");
    settings.flush = number("flush") || settings.full_flush;
    settings.prefetch = number("prefetch");
    settings.partition_irqs = number("partition_irqs");
    settings.pad_ticks = number("pad_ticks");
    settings.concurrent = number("sender_core");
    settings.alone = number("alone") && !settings.concurrent;
    settings.clone_ready = number("clone_ready") || settings.clone;
    settings.one_partition = number("one_partition");
    settings.large_first = number("large_first");
    uint32_t percent = number("colour_percent");
    settings.colour_percent = percent && percent <= 100 ? percent : 100 / DOMAINS;
    settings.colour_shares = number("domains");
    settings.pager = number("pager");
    read_hooked_defences();
    /* The timer counts every second cycle. */
    settings.slice_ticks = number("slice_ticks") & ~1u;
    if (!settings.slice_ticks)
        panic("the image has no plan with slice_ticks", 0, 0);
}
