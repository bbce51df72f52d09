/*
 * Ends a job. The next one gets a whole boot, so that it inherits nothing that a first job would
 * not also find.
 */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/cpu.h"

/* A clone and its tables must be in memory, because the core runs on them with its L1-D off. */
static void write_back(void) {
    clean_and_invalidate_l1d();
    clean_and_invalidate_l2();
}

void end_job(void) {
    if (settings.concurrent && !shared.job_ended) {
        shared.job_ended = true;
        wake_core(!this_core());
    }
    /* Under the lock: while the L2 cleans its ways, it refuses a write to any other register. */
    if (this_core())
        write_back();
    unlock();
    if (this_core())
        park_second_core();
    if (settings.concurrent)
        stop_second_core();
    stop_timers();
    write_back();
    _start();
}
