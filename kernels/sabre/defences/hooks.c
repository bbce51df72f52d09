/* Lists the hooks of the job's defences, so that no path tests each defence in turn. */
#include "kernels/sabre/defences/defences.h"

hook *active_hooks[HOOK_POINTS][MOST_HOOKS + 1];

static void add_hooks(hook *const *hooks, bool on, size_t *counts) {
    for (size_t point = 0; on && point < HOOK_POINTS; point++) {
        if (hooks[point] && counts[point] == MOST_HOOKS)
            panic("too many hooks; their point and MOST_HOOKS are", point, MOST_HOOKS);
        if (hooks[point])
            active_hooks[point][counts[point]++] = hooks[point];
    }
}

void choose_hooks(void) {
    size_t counts[HOOK_POINTS] = {0};
    __builtin_memset(active_hooks, 0, sizeof active_hooks);
#define DEFENCE(hooks, on)                                                                         \
    extern hook *const hooks[HOOK_POINTS];                                                         \
    add_hooks(hooks, on, counts);
#include "kernels/sabre/defences/defences.def"
}
