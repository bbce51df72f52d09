/*
 * Uses one entry more than fits, in each set of the groups that the symbol's bits choose. That
 * moves a round-robin pointer on by one, turns a pseudo-LRU tree, or draws once from a generator.
 */
#include "harness/groups.h"

static struct tp_groups groups;

static void send(uint32_t symbol) {
    tp_groups_send(&groups, symbol);
}

#define SENDER(name, capabilities)                                                                 \
    static void setup_##name(void) {                                                               \
        struct tp_layout layout = tp_layout_of_##name();                                           \
        groups = tp_groups_link_sender(layout, layout.rows + layout.extra_rows);                   \
    }                                                                                              \
    const struct tp_sender tp_sender_##name##_replacement = {                                      \
        .needs = capabilities, .setup = setup_##name, .send = send};
TP_EACH_LAYOUT(SENDER)
