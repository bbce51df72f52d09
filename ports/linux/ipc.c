/* A round trip to another process on the same core, by pipes or by a futex. */
#include "ports/linux/linux.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int requests[2], replies[2];

enum turn { CLIENT, SERVER };
static _Atomic int *turn;

void linux_start_pipe_server(void) {
    if (pipe(requests) || pipe(replies))
        tp_fail(linux_because("cannot make a pipe"));
    if (linux_fork()) {
        close(replies[1]);
        return;
    }
    int word;
    while (read(requests[0], &word, sizeof word) > 0 && write(replies[1], &word, sizeof word) > 0)
        ;
    _exit(1);
}

void linux_call_by_pipe(void) {
    int word = 0;
    if (write(requests[1], &word, sizeof word) <= 0 || read(replies[0], &word, sizeof word) <= 0)
        tp_fail("the process at the other end of the pipe has gone");
}

static void await(enum turn own) {
    while (*turn != (int)own)
        syscall(SYS_futex, turn, FUTEX_WAIT, !own, NULL, NULL, 0);
}

static void hand_to(enum turn other) {
    *turn = other;
    if (syscall(SYS_futex, turn, FUTEX_WAKE, 1, NULL, NULL, 0) < 0)
        tp_fail(linux_because("cannot wake a futex"));
}

void linux_start_futex_server(void) {
    turn = mmap(NULL, sizeof *turn, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (turn == MAP_FAILED)
        tp_fail(linux_because("cannot map a futex"));
    if (linux_fork())
        return;
    for (;;) {
        await(SERVER);
        hand_to(CLIENT);
    }
}

void linux_call_by_futex(void) {
    hand_to(SERVER);
    await(CLIENT);
}
