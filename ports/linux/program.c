/* Runs one of the user's programs as an operation, and checks how it ended. */
#include "ports/linux/linux.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The order of linux_program_arguments. The input is a path, or the text itself. */
enum { DIRECTORY, INPUT_KIND, INPUT, EXPECT, COMMAND };

/* The output is held in memory, so a program that prints for ever must be stopped somewhere. */
#define OUTPUT_BYTES (256 << 20)
#define SHOWN_BYTES 100

static struct stream {
    int file;
    char *text;
    size_t length;
} output, errors;
static int input, status;

/* /proc, in a probe that runs a program. */
static int processes = -1;

static int memory_file(void) {
    int file = memfd_create("tpbench", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        tp_fail(linux_because("cannot make a file in memory"));
    return file;
}

static void open_stream(struct stream *stream) {
    stream->file = memory_file();
    if (ftruncate(stream->file, OUTPUT_BYTES) ||
        fcntl(stream->file, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK))
        tp_fail(linux_because("cannot make room for the program's output"));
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
    /* What the program leaves behind then becomes our child, even in a session of its own. */
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) ||
        (processes = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        tp_fail(linux_because("cannot watch over the program's processes"));
}

/* Whether this entry of /proc was a child of ours. Only a parent can wait for a process. */
static bool end_if_child(const char *name) {
    pid_t process = 0;
    for (; *name >= '0' && *name <= '9'; name++)
        process = 10 * process + (*name - '0');
    if (!process || process == linux_sender())
        return false;
    pid_t ended = waitpid(process, NULL, WNOHANG);
    if (!ended && !kill(process, SIGKILL))
        ended = waitpid(process, NULL, 0);
    return ended > 0;
}

/* Each child that ends hands us its own, so it takes passes until one finds none. */
void linux_end_programs(void) {
    /* As getdents64(2) gives it. A signal handler may not call readdir. */
    struct entry {
        uint64_t inode, offset;
        unsigned short bytes;
        unsigned char type;
        char name[];
    };
    _Alignas(struct entry) char entries[4096];
    for (bool found = processes >= 0; found;) {
        found = false;
        lseek(processes, 0, SEEK_SET);
        for (long bytes; (bytes = syscall(SYS_getdents64, processes, entries, sizeof entries)) > 0;)
            for (long at = 0; at < bytes;) {
                const struct entry *entry = (const void *)(entries + at);
                found |= end_if_child(entry->name);
                at += entry->bytes;
            }
    }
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
    open_stream(&output);
    open_stream(&errors);
}

static _Noreturn void become_program(pid_t probe) {
    char **command = linux_program_arguments + COMMAND;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    if (getppid() == probe && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(output.file, STDOUT_FILENO) >= 0 && dup2(errors.file, STDERR_FILENO) >= 0)
        execv(command[0], command);
    dprintf(errors.file, "%s\n", linux_because("cannot start it"));
    _exit(127);
}

void linux_run_program(void) {
    pid_t probe = getpid(), child = fork();
    if (!child)
        become_program(probe);
    if (child < 0 || waitpid(child, &status, 0) != child)
        tp_fail(linux_because("cannot run the program"));
}

static void collect(struct stream *stream) {
    stream->length = (size_t)lseek(stream->file, 0, SEEK_CUR);
    if (stream->length >= OUTPUT_BYTES)
        tp_fail("the program printed more than 256 MiB");
    stream->text = mmap(NULL, OUTPUT_BYTES, PROT_READ, MAP_SHARED, stream->file, 0);
    if (stream->text == MAP_FAILED)
        tp_fail(linux_because("cannot read the program's output"));
    close(stream->file);
}

static bool holds_expected(const struct stream *stream) {
    const char *expect = linux_program_arguments[EXPECT];
    return memmem(stream->text, stream->length, expect, strlen(expect));
}

/* Standard error is the likelier to hold the cause. */
static _Noreturn void fail_quoting(const char *what) {
    const struct stream *stream = errors.length ? &errors : &output;
    const char *text = stream->text;
    size_t end = stream->length;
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
    linux_end_programs();
    collect(&output);
    collect(&errors);
    if (status) {
        char what[64];
        if (WIFSIGNALED(status))
            snprintf(what, sizeof what, "the program was ended by signal %d", WTERMSIG(status));
        else
            snprintf(what, sizeof what, "the program exited with status %d", WEXITSTATUS(status));
        fail_quoting(what);
    }
    if (!holds_expected(&output) && !holds_expected(&errors))
        fail_quoting("the program's output lacks the `expect` text");
    munmap(output.text, OUTPUT_BYTES);
    munmap(errors.text, OUTPUT_BYTES);
    close(input);
}
