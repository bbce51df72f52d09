/*
 * Prints the kernel's files about itself and the machine, so that a device needs no tools for it.
 * Each line of each file becomes `@tpd NAME TEXT~CRC`. The last is named `end`, and counts the
 * rest.
 */
#include "ports/linux/linux.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define CPUS "/sys/devices/system/cpu"
#define LINE_BYTES 4096

static const char *const files[] = {
    "/proc/cmdline",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/device-tree/model",
    "/proc/device-tree/hypervisor/compatible",
    "/sys/class/dmi/id/bios_vendor",
    "/sys/class/dmi/id/board_vendor",
    "/sys/class/dmi/id/product_name",
    "/sys/class/dmi/id/product_version",
    "/sys/class/dmi/id/sys_vendor",
    "/sys/devices/cpu_atom/cpus",
    "/sys/devices/cpu_lowpower/cpus",
    "/sys/devices/system/clocksource/clocksource0/available_clocksource",
    CPUS "/smt/control",
    "/sys/fs/cgroup/memory.max",
    "/sys/fs/cgroup/memory/memory.limit_in_bytes",
    "/sys/hypervisor/type",
    "/sys/kernel/mm/transparent_hugepage/enabled",
};

static const char *const files_of_a_core[] = {"topology/thread_siblings_list", "cpu_capacity",
                                              "cpufreq/scaling_governor"};

static unsigned lines;

uint32_t linux_checksum(const char *text, size_t length) {
    uint32_t crc = ~0u;
    while (length--) {
        crc ^= (uint8_t)*text++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    return ~crc;
}

static void print(const char *name, const char *text) {
    char line[LINE_BYTES + PATH_MAX];
    snprintf(line, sizeof line, "@tpd %s %.*s", name, LINE_BYTES, text);
    for (char *at = line; *at; at++)
        if (*at < ' ' || *at >= '~')
            *at = ' ';
    printf("%s~%08x\n", line, (unsigned)linux_checksum(line, strlen(line)));
    lines++;
}

static void print_number(const char *name, unsigned number) {
    char text[16];
    snprintf(text, sizeof text, "%u", number);
    print(name, text);
}

static bool print_file(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char *text = NULL;
    for (size_t room = 0; getline(&text, &room, file) > 0;)
        print(path, text);
    free(text);
    fclose(file);
    return true;
}

static void print_folder(const char *name) {
    DIR *folder = opendir(name);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", name, entry->d_name);
        print_file(path);
    }
    closedir(folder);
}

static void print_core(unsigned core) {
    char path[128];
    for (size_t at = 0; at < sizeof files_of_a_core / sizeof *files_of_a_core; at++) {
        snprintf(path, sizeof path, CPUS "/cpu%u/%s", core, files_of_a_core[at]);
        print_file(path);
    }
    unsigned index = 0;
    do
        snprintf(path, sizeof path, CPUS "/cpu%u/cache/index%u/shared_cpu_list", core, index++);
    while (print_file(path));
}

/* A process starts on the `allowed` cores. It may ask for any `usable` one, as isolcpus leaves. */
static void print_cores(void) {
    cpu_set_t allowed, usable;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return;
    memset(&usable, 0xff, sizeof usable);
    if (sched_setaffinity(0, sizeof usable, &usable) ||
        sched_getaffinity(0, sizeof usable, &usable))
        usable = allowed;
    sched_setaffinity(0, sizeof allowed, &allowed);
    for (unsigned core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &allowed))
            print_number("allowed", core);
        if (CPU_ISSET(core, &usable)) {
            print_number("usable", core);
            print_core(core);
        }
    }
}

void linux_describe(void) {
    struct utsname name;
    if (!uname(&name)) {
        print("release", name.release);
        print("version", name.version);
    }
    if (linux_is_emulated())
        print("emulated", "1");
    for (size_t at = 0; at < sizeof files / sizeof *files; at++)
        print_file(files[at]);
    print_folder(CPUS "/vulnerabilities");
    print_cores();
    print_number("end", lines);
    fflush(stdout);
}
