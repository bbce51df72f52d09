/* Runs one of the user's programs as an operation, and checks how it ended. */
#include "ports/linux/linux.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The order of linux_program_arguments. The input is a path, or the text itself. */
enum { DIRECTORY, INPUT_KIND, INPUT, EXPECT, COMMAND };

/* The output is held in memory, so a program that prints for ever must be stopped somewhere. */
#define OUTPUT_BYTES (256 << 20)
#define SHOWN_BYTES 100

static int input, output, status;

static int memory_file(void) {
    int file = memfd_create("tpbench", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        tp_fail(linux_because("cannot make a file in memory"));
    return file;
}

void linux_prepare_program(void) {
    char **given = linux_program_arguments;
    for (int at = 0; at <= COMMAND; at++)
        if (!given[at])
            tp_fail("the job names no program");
    if (chdir(given[DIRECTORY]))
        tp_fail(linux_because("cannot enter the program's directory"));
    /* Where it is ignored, the kernel discards the program's exit status. */
    signal(SIGCHLD, SIG_DFL);
}

void linux_before_program(void) {
    const char *given = linux_program_arguments[INPUT];
    if (!strcmp(linux_program_arguments[INPUT_KIND], "file")) {
        input = open(given, O_RDONLY | O_CLOEXEC);
    } else {
        input = memory_file();
        if (pwrite(input, given, strlen(given), 0) != (ssize_t)strlen(given))
            input = -1;
    }
    if (input < 0)
        tp_fail(linux_because("cannot open the program's input"));
    output = memory_file();
    if (ftruncate(output, OUTPUT_BYTES) || fcntl(output, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK))
        tp_fail(linux_because("cannot make room for the program's output"));
}

static _Noreturn void become_program(pid_t probe) {
    char **command = linux_program_arguments + COMMAND;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    if (getppid() == probe && dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(output, STDERR_FILENO) >= 0)
        execv(command[0], command);
    dprintf(output, "%s\n", linux_because("cannot start it"));
    _exit(127);
}

void linux_run_program(void) {
    pid_t probe = getpid(), child = fork();
    if (!child)
        become_program(probe);
    if (child < 0 || waitpid(child, &status, 0) != child)
        tp_fail(linux_because("cannot run the program"));
}

static _Noreturn void fail_quoting(const char *what, const char *text, size_t end) {
    while (end && (unsigned char)text[end - 1] <= ' ')
        end--;
    const char *line = memrchr(text, '\n', end);
    line = line ? line + 1 : text;
    int length = (int)(text + end - line);
    char reason[SHOWN_BYTES + 100];
    snprintf(reason, sizeof reason, "%s%s%.*s", what, length ? "; its last line: " : "",
             length < SHOWN_BYTES ? length : SHOWN_BYTES, line);
    tp_fail(reason);
}

void linux_after_program(void) {
    const char *expect = linux_program_arguments[EXPECT];
    size_t length = (size_t)lseek(output, 0, SEEK_CUR);
    if (length >= OUTPUT_BYTES)
        tp_fail("the program printed more than 256 MiB");
    char *text = mmap(NULL, OUTPUT_BYTES, PROT_READ, MAP_SHARED, output, 0);
    if (text == MAP_FAILED)
        tp_fail(linux_because("cannot read the program's output"));
    if (status) {
        char what[64];
        if (WIFSIGNALED(status))
            snprintf(what, sizeof what, "the program was ended by signal %d", WTERMSIG(status));
        else
            snprintf(what, sizeof what, "the program exited with status %d", WEXITSTATUS(status));
        fail_quoting(what, text, length);
    }
    if (!memmem(text, length, expect, strlen(expect)))
        fail_quoting("the program's output lacks the `expect` text", text, length);
    munmap(text, OUTPUT_BYTES);
    close(output);
    close(input);
}
