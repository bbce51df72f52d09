/* The time of day, which starts with the target's counter. */
#define _POSIX_TIMERS 1
#include "ports/newlib/hooks.h"

#include <sys/time.h>
#include <sys/times.h>
#include <time.h>

static struct timespec now(void) {
    tp_ticks ticks = hook_lent.now(), hz = hook_lent.timer_hz;
    return (struct timespec){(time_t)(ticks / hz), (long)(ticks % hz * 1000000000 / hz)};
}

WEAK int clock_gettime(clockid_t clock, struct timespec *time) {
    (void)clock;
    *time = now();
    return 0;
}

int _gettimeofday(struct timeval *time, void *zone) {
    (void)zone;
    struct timespec exact = now();
    if (time)
        *time = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

clock_t _times(struct tms *times) {
    clock_t spent = (clock_t)(hook_lent.now() * CLOCKS_PER_SEC / hook_lent.timer_hz);
    *times = (struct tms){.tms_utime = spent};
    return spent;
}
