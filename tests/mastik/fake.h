/* Our own stand-in for Mastik: only the names that ports/mastik uses. */
#ifndef TP_FAKE_MASTIK_H
#define TP_FAKE_MASTIK_H

#include <stdint.h>

enum { L1_SETS = 64, L1I_SETS = 64, L3_SETS_PER_PAGE = 64, L3_SETS_PER_SLICE = 2048 };

struct lxinfo {
    int associativity, sets, bufsize;
};

struct l2info {
    int associativity, sets;
};

struct l3info {
    int associativity, setsperslice, slices;
};

typedef struct fake {
    struct lxinfo lxinfo;
    int watched;
} * lxpp_t, *l1pp_t, *l1ipp_t, *l2pp_t, *l3pp_t;
typedef void *mm_t;

mm_t mm_prepare(struct lxinfo *first, struct lxinfo *second, struct lxinfo *last);
l1pp_t l1_prepare(mm_t allocator);
l1ipp_t l1i_prepare(void);
l2pp_t l2_prepare(struct l2info *shape, mm_t allocator);
l3pp_t l3_prepare(struct l3info *shape, mm_t allocator);
void l1_monitorall(l1pp_t cache);
int l3_getSets(l3pp_t cache);

#define FAKE_LEVEL(level)                                                                          \
    void level##_monitor(lxpp_t cache, int set);                                                   \
    void level##_unmonitorall(lxpp_t cache);                                                       \
    void level##_randomise(lxpp_t cache);                                                          \
    int level##_getmonitoredset(lxpp_t cache, int *sets, int room);                                \
    void level##_probe(lxpp_t cache, uint16_t *times);                                             \
    void level##_bprobe(lxpp_t cache, uint16_t *times);
FAKE_LEVEL(l1)
FAKE_LEVEL(l1i)
FAKE_LEVEL(l2)
FAKE_LEVEL(l3)
#undef FAKE_LEVEL

#endif
