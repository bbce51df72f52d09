/* Overfills the groups of sets that the symbol's bits choose. */
#include "harness/groups.h"

static struct tp_groups groups;
static unsigned passes;

static void send(uint32_t symbol) {
    for (unsigned pass = 0; pass < passes; pass++)
        tp_groups_send(&groups, symbol);
}

#define SENDER(name, capabilities)                                                                 \
    static void setup_##name(void) {                                                               \
        struct tp_layout layout = tp_layout_of_##name();                                           \
        groups = tp_groups_link_sender(layout, layout.rows + layout.rows / 2);                     \
        passes = (unsigned)tp_param("prime_passes", 1);                                            \
    }                                                                                              \
    const struct tp_sender tp_sender_##name##_sets = {                                             \
        .needs = capabilities, .setup = setup_##name, .send = send};
TP_EACH_LAYOUT(SENDER)
