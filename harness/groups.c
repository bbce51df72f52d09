#include "harness/groups.h"

#include "harness/code.h"
#include "harness/random.h"

/* The order is the same in every job, so that a control walks what the measurement walked. */
#define ORDER_SEED 1

static struct tp_layout of_sets(struct tp_cache cache, enum tp_entry entry) {
    struct tp_grid grid = tp_grid_of_sets(cache);
    size_t width = tp_known(grid.columns / TP_GROUPS, "this cache has fewer than eight sets");
    return (struct tp_layout){entry, grid.rows, 1, grid.row_bytes, width, grid.column_bytes};
}

struct tp_layout tp_layout_of_l1d(void) {
    return of_sets(tp_job.geometry.l1d, TP_DATA_LINE);
}

struct tp_layout tp_layout_of_l1i(void) {
    return of_sets(tp_job.geometry.l1i, TP_CODE_LINE);
}

size_t tp_own_l2_bytes(void) {
    size_t bytes = tp_known(tp_job.geometry.l2.bytes, "the machine does not tell its L2 size");
    size_t own = (size_t)port_own_llc_bytes();
    return own && bytes == tp_job.geometry.llc.bytes ? own : bytes;
}

struct tp_layout tp_layout_of_l2(void) {
    struct tp_grid grid = tp_grid_of_cache(tp_own_l2_bytes(), TP_GROUPS);
    size_t ways = tp_job.geometry.l2.ways ? (size_t)tp_job.geometry.l2.ways : 2;
    size_t way_rows = (grid.rows + ways - 1) / ways;
    return (struct tp_layout){TP_DATA_LINE,   grid.rows, way_rows,
                              grid.row_bytes, 1,         grid.column_bytes};
}

/* Half as many entries again displace one way of two, or more of more. */
static struct tp_layout interleaved(enum tp_entry entry, size_t entries, size_t step_bytes) {
    size_t rows = (entries + TP_GROUPS - 1) / TP_GROUPS;
    return (struct tp_layout){entry, rows, (rows + 1) / 2, TP_GROUPS * step_bytes, 1, step_bytes};
}

struct tp_layout tp_layout_of_tlb(void) {
    size_t entries = tp_known(tp_job.geometry.tlb_entries, "the size of the TLB is unknown");
    return interleaved(TP_DATA_PAGE, entries, (size_t)tp_job.geometry.page_bytes);
}

struct tp_layout tp_layout_of_btb(void) {
    size_t entries = tp_known(tp_job.geometry.btb_entries, "the size of the BTB is unknown");
    return interleaved(TP_JUMP, entries, arch_branch_bytes);
}

static size_t offset_of(const struct tp_layout *layout, size_t group, size_t number) {
    size_t row = number / layout->width, column = group * layout->width + number % layout->width;
    size_t offset = row * layout->row_bytes + column * layout->step_bytes;
    /* The pages' lines spread over the cache sets, but for the ends, where stacks and tables lie.
     */
    size_t skew = (row * TP_GROUPS + group) / 2 * (size_t)tp_job.geometry.line_bytes;
    size_t half = layout->step_bytes / 2;
    return offset + (layout->entry == TP_DATA_PAGE ? half / 2 + skew % half : 0);
}

/* A jump's place need not be aligned for a pointer. */
static uint8_t *next_of(const uint8_t *entry) {
    uint8_t *next;
    __builtin_memcpy(&next, entry, sizeof next);
    return next;
}

static void set_next(uint8_t *entry, uint8_t *next) {
    __builtin_memcpy(entry, &next, sizeof next);
}

/* Links a group's entries in a ring of pointers, as tp_ring_link() does. */
static uint8_t *link_ring(const struct tp_layout *layout, uint8_t *base, size_t group,
                          size_t count) {
    uint8_t *first = base + offset_of(layout, group, 0);
    set_next(first, first);
    for (uint32_t number = 1; number < count; number++) {
        uint8_t *entry = base + offset_of(layout, group, number);
        uint8_t *before =
            base + offset_of(layout, group, tp_random(ORDER_SEED + group, number, number));
        set_next(entry, next_of(before));
        set_next(before, entry);
    }
    return first;
}

/* Writes a jump over each pointer of a ring, and a return over the last. */
static void write_jumps(uint8_t *first, enum tp_entry kind) {
    uint8_t *entry = first;
    for (uint8_t *next; (next = next_of(entry)) != first; entry = next)
        (kind == TP_JUMP ? arch_emit_buffered_jump : arch_emit_jump)(entry, next);
    arch_emit_return(entry);
}

static bool holds_code(struct tp_layout layout) {
    return layout.entry == TP_CODE_LINE || layout.entry == TP_JUMP;
}

struct tp_groups tp_groups_link(struct tp_layout layout, size_t rows) {
    bool is_code = holds_code(layout);
    /* A return takes no entry of a BTB. */
    rows =
        tp_known(rows, "this resource is too small for eight groups") + (layout.entry == TP_JUMP);
    size_t bytes = rows * layout.row_bytes;
    enum tp_backing backing = layout.entry == TP_DATA_PAGE ? TP_SMALL_PAGES : TP_CONTIGUOUS;
    uint8_t *base = is_code ? tp_code(bytes) : tp_memory(bytes, backing);
    struct tp_groups groups = {.is_code = is_code, .entries = rows * layout.width};
    for (size_t group = 0; group < TP_GROUPS; group++) {
        groups.first[group] = link_ring(&layout, base, group, groups.entries);
        if (is_code)
            write_jumps(groups.first[group], layout.entry);
    }
    if (is_code)
        port_code_ready(base, bytes);
    for (size_t group = 0; !is_code && group + 1 < TP_GROUPS; group++)
        *(void **)arch_chase(groups.first[group], groups.entries - 1) = groups.first[group + 1];
    return groups;
}

struct tp_groups tp_groups_link_sender(struct tp_layout layout, size_t rows) {
    /* No probe has more, in two buffers that each end on a page. */
    if (holds_code(layout))
        tp_avoid_probe_code(2 * (layout.rows * layout.row_bytes + tp_job.geometry.page_bytes));
    return tp_groups_link(layout, rows);
}

static inline void use(const struct tp_groups *groups, size_t group) {
    if (groups->is_code)
        arch_call(groups->first[group], false);
    else
        arch_chase(groups->first[group], groups->entries);
}

/* Loads form one chain, so that no access to this domain's stack or data comes between them. */
void tp_groups_use(const struct tp_groups *groups) {
    if (!groups->is_code)
        arch_chase(groups->first[0], TP_GROUPS * groups->entries);
    for (size_t group = 0; groups->is_code && group < TP_GROUPS; group++)
        use(groups, group);
}

void tp_groups_send(const struct tp_groups *groups, uint32_t symbol) {
    /* With fewer bits than groups, each bit has several. */
    for (uint32_t group = 0, bit = 1; group < TP_GROUPS; group++) {
        if (symbol & bit)
            use(groups, group);
        bit = 2 * bit < tp_job.symbols ? 2 * bit : 1;
    }
}

void tp_groups_time(const struct tp_groups *groups, tp_ticks *outputs) {
    /* Nothing is stored in the log between two groups, where it could displace a line. */
    tp_ticks times[TP_GROUPS + 1];
    times[0] = port_now();
    for (size_t group = 0; group < TP_GROUPS; group++) {
        use(groups, group);
        times[group + 1] = port_now();
    }
    for (size_t group = 0; group < TP_GROUPS; group++)
        outputs[group] = times[group + 1] - times[group];
}
