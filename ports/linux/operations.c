/* What the overhead benchmarks time on Linux. The system calls are those of lmbench. */
#include "ports/linux/linux.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL "/bin/sh"
#define NULL_DEVICE "/dev/null"

static int null_file, zero_file;
static struct stat status;
static char byte;
static char **self, command[128];

static long must(long result) {
    if (result < 0)
        tp_fail(linux_because("the kernel refused a call that was being timed"));
    return result;
}

static void open_files(void) {
    null_file = (int)must(open(NULL_DEVICE, O_WRONLY));
    zero_file = (int)must(open("/dev/zero", O_RDONLY));
}

static void null(void) {
    syscall(SYS_getppid);
}

static void read_byte(void) {
    must(read(zero_file, &byte, 1));
}

static void write_byte(void) {
    must(write(null_file, &byte, 1));
}

static void stat_path(void) {
    must(stat(NULL_DEVICE, &status));
}

static void stat_descriptor(void) {
    must(fstat(null_file, &status));
}

static void open_close(void) {
    must(close((int)must(open(NULL_DEVICE, O_RDONLY))));
}

/* With no arguments, the child exits at once. */
static void fork_and(char *const arguments[]) {
    pid_t child = (pid_t)must(fork());
    if (!child && arguments)
        execve(arguments[0], arguments, (char *const[]){NULL});
    if (!child)
        exit(arguments != NULL);
    int outcome;
    must(waitpid(child, &outcome, 0));
    if (outcome)
        tp_fail("a child could not run this program again, or the shell");
}

static void find_self(void) {
    if (!(self = linux_self_command(LINUX_ONLY_EXIT)))
        tp_fail(linux_because("cannot open /proc/self/exe"));
    snprintf(command, sizeof command, "%s %s %s", self[0], self[1], self[2] ? self[2] : "");
}

static void find_shell(void) {
    if (access(SHELL, X_OK))
        tp_skip("there is no " SHELL);
    find_self();
}

static void fork_exit(void) {
    fork_and(NULL);
}

static void fork_exec(void) {
    fork_and(self);
}

static void fork_sh(void) {
    fork_and((char *const[]){SHELL, "-c", command, NULL});
}

const struct tp_operation *port_operations(void) {
    static const struct tp_operation operations[] = {
        {.name = "pipe",
         .run = linux_call_by_pipe,
         .brief = true,
         .prepare = linux_start_pipe_server},
        {.name = "futex",
         .run = linux_call_by_futex,
         .brief = true,
         .prepare = linux_start_futex_server},
        {.name = "null", .run = null, .brief = true},
        {.name = "read", .run = read_byte, .brief = true, .prepare = open_files},
        {.name = "write", .run = write_byte, .brief = true, .prepare = open_files},
        {.name = "stat", .run = stat_path, .brief = true},
        {.name = "fstat", .run = stat_descriptor, .brief = true, .prepare = open_files},
        {.name = "open-close", .run = open_close, .brief = true},
        {.name = "fork-exit", .run = fork_exit},
        {.name = "fork-exec", .run = fork_exec, .prepare = find_self},
        {.name = "fork-sh", .run = fork_sh, .prepare = find_shell},
        {.name = "program",
         .run = linux_run_program,
         .prepare = linux_prepare_program,
         .before = linux_before_program,
         .after = linux_after_program},
        {0},
    };
    return operations;
}
