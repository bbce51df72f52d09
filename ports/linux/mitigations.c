/* The defences that a process may ask for (Documentation/admin-guide/hw-vuln in Linux). */
#include "ports/linux/linux.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#define SPECTRE_V2 "/sys/devices/system/cpu/vulnerabilities/spectre_v2"

/* The values of linux/prctl.h, since the headers may be older than the kernel. */
enum {
    GET_SPECULATION = 52,
    SET_SPECULATION = 53,
    INDIRECT_BRANCH = 1,
    L1D_FLUSH = 2,
    ENABLE = 1 << 1,
    DISABLE = 1 << 2,
    FORCE_DISABLE = 1 << 3,
    SCHED_CORE = 62,
    CREATE_COOKIE = 1,
};

/* A kernel may accept a request and ignore it, so only the state that it then reports counts. */
static bool request(unsigned long feature, unsigned long setting, int wanted) {
    prctl(SET_SPECULATION, feature, setting, 0ul, 0ul);
    int state = prctl(GET_SPECULATION, feature, 0ul, 0ul, 0ul);
    return state > 0 && state & wanted;
}

/* The same request turns on STIBP, and is reported as granted where the CPU has only that. */
static bool has_barrier(void) {
    char line[512] = "";
    FILE *file = fopen(SPECTRE_V2, "r");
    bool known = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    return known && (strstr(line, "IBPB: conditional") || strstr(line, "IBPB: always-on"));
}

static void refused_on_smt(int signal_number) {
    (void)signal_number;
    tp_skip("the kernel flushes the L1-D only on a core whose other threads are offline");
}

void linux_apply_mitigations(void) {
    if (tp_param("ibpb", 0) &&
        !(request(INDIRECT_BRANCH, DISABLE, DISABLE | FORCE_DISABLE) && has_barrier()))
        tp_skip("the kernel offers no indirect-branch barrier; it needs a CPU with the flag ibpb, "
                "spectre_v2_user=prctl at boot, and /sys");
    if (tp_param("l1d_flush", 0)) {
        signal(SIGBUS, refused_on_smt);
        if (!request(L1D_FLUSH, ENABLE, ENABLE))
            tp_skip("the kernel offers no L1-D flush; it needs l1d_flush=on at boot, and a CPU "
                    "with the flag flush_l1d");
    }
    if (tp_param("core_sched", 0) && prctl(SCHED_CORE, (unsigned long)CREATE_COOKIE, 0ul, 0ul, 0ul))
        tp_skip(linux_because("the kernel offers no core scheduling; it needs CONFIG_SCHED_CORE"));
}
