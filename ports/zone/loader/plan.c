/* Goes through the plan's lines. One that starts with '@' is printed, and any other is a job. */
#include "kernels/riscv/board.h"
#include "ports/zone/loader/loader.h"

/* start.S */
extern const char plan[];

/* All that one job leaves to the next, since a restart clears the rest. */
static const char *unread = plan;

void take_job(char job[JOB_BYTES]) {
    while (*unread == '@') {
        while (*unread && *unread != '\n')
            put_character(*unread++);
        put_character('\n');
        unread += *unread != '\0';
    }
    if (!*unread)
        power_off();
    /* The host has checked that it fits. */
    while (*unread && *unread != '\n')
        *job++ = *unread++;
    unread += *unread != '\0';
    *job = '\0';
}
