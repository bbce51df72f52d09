/*
 * The init of the initramfs. It mounts what the jobs need, silences the kernel, and becomes the
 * probe program's agent, which runs jobs as the host sends them over the console.
 * It needs no driver but the console's.
 */
#include "ports/linux/linux.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <termios.h>
#include <unistd.h>

#define PROGRAM "/probe"

/* From syslog(2). A panic raises the level again, so its message still shows. */
enum { SET_CONSOLE_LEVEL = 8, ONLY_EMERGENCIES = 1 };

static _Noreturn void fail(const char *what) {
    dprintf(STDOUT_FILENO, "\n@init failed cannot %s (%s)\n", what, strerror(errno));
    tcdrain(STDOUT_FILENO);
    _exit(1);
}

static void quieten_kernel(void) {
    /* A kernel without printk refuses this, and is quiet already. */
    klogctl(SET_CONSOLE_LEVEL, NULL, ONLY_EMERGENCIES);
    int override = open("/sys/module/printk/parameters/ignore_loglevel", O_WRONLY | O_CLOEXEC);
    if (override >= 0 && (write(override, "N", 1) != 1 || close(override)))
        fail("switch ignore_loglevel off");
}

static void prepare(void) {
    if (mount("proc", "/proc", "proc", 0, NULL))
        fail("mount /proc, which needs CONFIG_PROC_FS");
    if (mount("sysfs", "/sys", "sysfs", 0, NULL))
        fail("mount /sys, which needs CONFIG_SYSFS");
    /* Without it, the initramfs has the few devices that the jobs open. */
    mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
    quieten_kernel();
}

/* The kernel hands init the words of its command line that it did not claim. */
static void tell_unclaimed(char **words) {
    while (*words)
        dprintf(STDOUT_FILENO, "\n@init unclaimed %s\n", *words++);
}

int main(int count, char **arguments) {
    if (getpid() != 1) {
        fputs("this program is the init of tpbench's virtual machines\n", stderr);
        return 2;
    }
    prepare();
    tell_unclaimed(arguments + (count > 0));
    tell_unclaimed(environ);
    execve(PROGRAM, (char *const[]){PROGRAM, LINUX_AGENT, NULL}, (char *const[]){NULL});
    fail("run the probe program");
}
