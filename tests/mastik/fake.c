/* It touches no cache. It reports how it was used, and fails in the way that FAKE_FAULT names. */
#include "fake.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void tp_fact(const char *key, uint64_t value);

static int is_fault(const char *name) {
    const char *fault = getenv("FAKE_FAULT");
    return fault && !strcmp(fault, name);
}

static lxpp_t prepare(int ways) {
    static struct fake only;
    if (is_fault("crash"))
        raise(SIGSEGV);
    if (is_fault("exit"))
        exit(2);
    while (is_fault("hang"))
        pause();
    only.lxinfo.associativity = ways;
    return &only;
}

mm_t mm_prepare(struct lxinfo *first, struct lxinfo *second, struct lxinfo *last) {
    (void)first, (void)second;
    void *memory;
    do
        memory = mmap(NULL, (size_t)last->bufsize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);
    while (is_fault("greed"));
    return memory;
}

l1pp_t l1_prepare(mm_t allocator) {
    (void)allocator;
    return prepare(1);
}

l1ipp_t l1i_prepare(void) {
    return prepare(8);
}

l2pp_t l2_prepare(struct l2info *shape, mm_t allocator) {
    (void)allocator;
    return prepare(shape->associativity);
}

l3pp_t l3_prepare(struct l3info *shape, mm_t allocator) {
    (void)allocator;
    lxpp_t cache = prepare(shape->associativity);
    cache->lxinfo.sets = is_fault("blind") ? 0 : shape->slices * shape->setsperslice;
    return cache;
}

void l1_monitorall(l1pp_t cache) {
    cache->watched = L1_SETS;
}

int l3_getSets(l3pp_t cache) {
    return cache->lxinfo.sets;
}

static void probe(lxpp_t cache, uint16_t *times) {
    static int told;
    if (!told) {
        tp_fact("fake_sets", (uint64_t)cache->watched);
        tp_fact("fake_ways", (uint64_t)cache->lxinfo.associativity);
    }
    told = 1;
    for (int set = 0; set < cache->watched; set++)
        times[set] = 1;
}

#define FAKE_LEVEL(level)                                                                          \
    void level##_monitor(lxpp_t cache, int set) {                                                  \
        cache->watched += set >= 0;                                                                \
    }                                                                                              \
    void level##_unmonitorall(lxpp_t cache) {                                                      \
        cache->watched = 0;                                                                        \
    }                                                                                              \
    void level##_randomise(lxpp_t cache) {                                                         \
        (void)cache;                                                                               \
    }                                                                                              \
    int level##_getmonitoredset(lxpp_t cache, int *sets, int room) {                               \
        (void)sets, (void)room;                                                                    \
        return cache->watched;                                                                     \
    }                                                                                              \
    void level##_probe(lxpp_t cache, uint16_t *times) {                                            \
        probe(cache, times);                                                                       \
    }                                                                                              \
    void level##_bprobe(lxpp_t cache, uint16_t *times) {                                           \
        probe(cache, times);                                                                       \
    }
FAKE_LEVEL(l1)
FAKE_LEVEL(l1i)
FAKE_LEVEL(l2)
FAKE_LEVEL(l3)
