/* Finds this program's own file, and any emulator that runs it. */
#include "ports/linux/linux.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SELF "/proc/self/exe"
#define PATH_BYTES 48

/* An emulator answers for SELF with its guest's program, but leaves this path to the kernel. */
static const char *true_self(void) {
    static char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/self/task/%d/exe", (int)getpid());
    return path;
}

bool linux_is_emulated(void) {
    char claimed[PATH_MAX] = "", real[PATH_MAX] = "";
    return readlink(SELF, claimed, sizeof claimed - 1) > 0 &&
           readlink(true_self(), real, sizeof real - 1) > 0 && strcmp(claimed, real);
}

/* By a descriptor, since the file may have no name, or one that a shell would split. */
static char *hold(const char *file, char path[PATH_BYTES]) {
    int descriptor = open(file, O_RDONLY);
    snprintf(path, PATH_BYTES, "/proc/self/fd/%d", descriptor);
    return descriptor < 0 ? NULL : path;
}

char **linux_self_command(char *argument) {
    static char emulator[PATH_BYTES], program[PATH_BYTES], *words[4];
    bool emulated = linux_is_emulated();
    words[0] = emulated ? hold(true_self(), emulator) : NULL;
    words[1] = hold(SELF, program);
    words[2] = argument;
    char **command = emulated ? words : words + 1;
    return command[0] && words[1] ? command : NULL;
}
