/*
 * The accessed bits, from smaps, and the dirty bits, from pagemap. Those are the soft-dirty bits,
 * or in a kernel without them the marks of userfaultfd's write protection, which a write clears.
 */
#include "harness/job.h"
#include "ports/linux/pager.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define SOFT_DIRTY (1ull << 55)
#define UNWRITTEN (1ull << 57)

/* What clear_refs takes. */
#define CLEAR_ACCESSED "2"
#define CLEAR_SOFT_DIRTY "4"

/* From linux/userfaultfd.h of Linux 6.7, so that older headers will do. */
#define FEATURE_WP_ASYNC (1 << 15)
#define REGISTER_MODE_WP 2
#define PROTECT 1
struct protection {
    struct uffdio_range range;
    uint64_t mode;
};
#define WRITEPROTECT _IOWR(UFFDIO, 6, struct protection)

static int clear_refs, pagemap;
static enum { NO_DIRTY_BITS, BY_SOFT_DIRTY, BY_PROTECTION } dirty_bits;

static void offer_pages(struct linux_offer *offer) {
    offer->start = mmap(NULL, LINUX_OFFER_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (uint32_t page = 0; page < TP_PAGED_PAGES; page++) {
        if (offer->start == MAP_FAILED ||
            mprotect(linux_offered_page(offer, page), 1, PROT_READ | PROT_WRITE))
            tp_skip(linux_because("cannot map the sender's pages; allow it more memory"));
        /* smaps does not count the zero page. */
        *(volatile uint8_t *)linux_offered_page(offer, page) = 1;
    }
    offer->faults = linux_watch_faults(offer, FEATURE_WP_ASYNC, REGISTER_MODE_WP);
}

static uint64_t entry_of(const struct linux_offer *offer, uint32_t page) {
    uint64_t entry;
    uintptr_t number = (uintptr_t)linux_offered_page(offer, page) / (size_t)getpagesize();
    if (pread(pagemap, &entry, sizeof entry, (off_t)(number * sizeof entry)) != sizeof entry)
        linux_lack_view("cannot read /proc/PID/pagemap; run it in a sandbox that allows that");
    return entry;
}

static bool protect(const struct linux_offer *offer) {
    struct protection all = {{(uintptr_t)offer->start, LINUX_OFFER_BYTES}, PROTECT};
    return !ioctl(offer->faults, WRITEPROTECT, &all);
}

static void find_dirty_bits(const struct linux_offer *offer) {
    clear_refs = linux_open_observed("clear_refs", O_WRONLY);
    pagemap = linux_open_observed("pagemap", O_RDONLY);
    /* Every page has been written, so a kernel that keeps the bit shows it. */
    if (entry_of(offer, 0) & SOFT_DIRTY)
        dirty_bits = BY_SOFT_DIRTY;
    else if (offer->faults >= 0 && protect(offer) && entry_of(offer, 0) & UNWRITTEN)
        dirty_bits = BY_PROTECTION;
    /* Half the view can show a leak. Without this control it cannot give `closed`. */
    else if (tp_job.role == TP_PLANTED)
        tp_skip("this kernel shows no dirty bits, so the probe saw only the accessed bits; it "
                "needs CONFIG_MEM_SOFT_DIRTY, or the userfaultfd of Linux 6.7");
}

static void clear(const struct linux_offer *offer) {
    /* The second also flushes the TLB, whose entries would let an access leave its bit clear. */
    if (write(clear_refs, CLEAR_ACCESSED, 1) != 1 || write(clear_refs, CLEAR_SOFT_DIRTY, 1) != 1)
        linux_lack_view(linux_because("cannot write /proc/PID/clear_refs; check the sandbox"));
    if (dirty_bits == BY_PROTECTION && !protect(offer))
        linux_lack_view(linux_because("cannot write-protect the pages; check the sandbox"));
}

static bool is_dirty(const struct linux_offer *offer, uint32_t page) {
    if (dirty_bits == BY_SOFT_DIRTY)
        return entry_of(offer, page) & SOFT_DIRTY;
    return dirty_bits == BY_PROTECTION && !(entry_of(offer, page) & UNWRITTEN);
}

static uint64_t read_bits(const struct linux_offer *offer) {
    uint64_t referenced_kib[TP_PAGED_PAGES], bits = 0;
    linux_read_smaps("Referenced:", offer, referenced_kib);
    for (uint32_t page = 0; page < TP_PAGED_PAGES; page++) {
        bits |= (uint64_t)(referenced_kib[page] > 0) << page;
        bits |= (uint64_t)is_dirty(offer, page) << (TP_PAGED_PAGES + page);
    }
    return bits;
}

const struct linux_view linux_page_bits = {
    .offer = offer_pages, .accept = find_dirty_bits, .reset = clear, .read = read_bits};
