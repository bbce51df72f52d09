/*
 * A cache, TLB or BTB as eight groups of sets. Each bit of a symbol chooses some of the groups, and
 * a probe gives a time for each.
 */
#ifndef TP_GROUPS_H
#define TP_GROUPS_H

#include "harness/channel.h"

#define TP_GROUPS 8

enum tp_entry { TP_DATA_LINE, TP_DATA_PAGE, TP_CODE_LINE, TP_JUMP };

/* A row has one entry in each set that is used. A group has `width` neighbours in each row. */
struct tp_layout {
    enum tp_entry entry;
    /* So many rows fill the sets, and so many more displace about one way of each. */
    size_t rows, extra_rows;
    size_t row_bytes, width, step_bytes;
};

/* All the sets of an L1, and of a larger cache those that eight offsets within a page reach. */
struct tp_layout tp_layout_of_l1d(void), tp_layout_of_l1i(void), tp_layout_of_l2(void);

/* As much of the L2 as this domain can fill. */
size_t tp_own_l2_bytes(void);

/* No machine tells their ways. Every eighth set is in one group. */
struct tp_layout tp_layout_of_tlb(void), tp_layout_of_btb(void);

/* Calls a macro with each channel that has a layout, and the capabilities that it needs. */
#define TP_EACH_LAYOUT(macro)                                                                      \
    macro(l1d, 0) macro(l1i, TP_CAN_EXECUTE) macro(l2, 0) macro(tlb, TP_CAN_PAGE)                  \
        macro(btb, TP_CAN_EXECUTE)

/* For each group, a chain of loads or of jumps through its entries, in a random order. */
struct tp_groups {
    bool is_code;
    size_t entries;
    void *first[TP_GROUPS];
};

/* Gives `rows` rows of that layout their memory. */
struct tp_groups tp_groups_link(struct tp_layout layout, size_t rows);

/* The same for a sender, whose code keeps clear of the probe's addresses. */
struct tp_groups tp_groups_link_sender(struct tp_layout layout, size_t rows);

/* Uses every entry of every group, or of those that a symbol's bits choose. */
void tp_groups_use(const struct tp_groups *groups);
void tp_groups_send(const struct tp_groups *groups, uint32_t symbol);

void tp_groups_time(const struct tp_groups *groups, tp_ticks *outputs);

#endif
