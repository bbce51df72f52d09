/* The geometry: from the job, from sysfs, and from the processor where a container hides that. */
#include "arch/arch.h"
#include "harness/job.h"
#include "ports/linux/linux.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The first word of one of a cache's files, or "" where there is none. */
static const char *cache_file(int index, const char *name) {
    static char word[32];
    char path[128];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%u/cache/index%d/%s", port_core(),
             index, name);
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%31s", word) != 1)
        word[0] = '\0';
    if (file)
        fclose(file);
    return word;
}

static uint64_t cache_number(int index, const char *name) {
    char *unit;
    uint64_t number = strtoull(cache_file(index, name), &unit, 10);
    return *unit == 'K' ? number << 10 : *unit == 'M' ? number << 20 : number;
}

static void read_sysfs(struct tp_geometry *geometry) {
    for (int index = 0; cache_number(index, "level"); index++) {
        uint64_t level = cache_number(index, "level");
        struct tp_cache cache = {cache_number(index, "size"),
                                 cache_number(index, "ways_of_associativity")};
        if (level == 1 && cache_file(index, "type")[0] == 'I') {
            geometry->l1i = cache;
        } else if (level == 1) {
            geometry->l1d = cache;
            geometry->line_bytes = cache_number(index, "coherency_line_size");
        } else {
            geometry->llc = cache;
        }
        if (level == 2)
            geometry->l2 = cache;
    }
}

static struct tp_geometry found;

static void ask_processor(void) {
    arch_geometry(&found);
}

static void offer(uint64_t *known, uint64_t size) {
    if (!*known)
        *known = size;
}

static void offer_cache(struct tp_cache *known, struct tp_cache cache) {
    offer(&known->bytes, cache.bytes);
    offer(&known->ways, cache.ways);
}

void port_geometry(struct tp_geometry *geometry) {
    /* Every other job is given what the survey found. */
    if (tp_job.role != TP_SURVEY)
        return;
    geometry->page_bytes = (uint64_t)getpagesize();
    geometry->timer_hz = linux_counter_hz();
    /* An emulator would pass on the sizes of its host. */
    if (!linux_is_emulated())
        read_sysfs(&found);
    linux_survives(ask_processor);
    offer(&geometry->line_bytes, found.line_bytes);
    offer(&geometry->tlb_entries, found.tlb_entries);
    offer_cache(&geometry->l1d, found.l1d);
    offer_cache(&geometry->l1i, found.l1i);
    offer_cache(&geometry->l2, found.l2);
    offer_cache(&geometry->llc, found.llc);
}
