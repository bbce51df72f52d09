/* The probe's domain as a pager, and the pages that it watches. */
#include "harness/job.h"
#include "ports/ref/ref.h"

_Static_assert(OFFERED_PAGES == TP_PAGED_PAGES, "the kernel and the harness must agree");

static uint32_t observed(void) {
    return tp_job.role == TP_PLANTED ? TP_PROBE : TP_SENDER;
}

void port_offer_pages(enum tp_page_view view) {
    if (view != TP_PAGE_FRAMES && ref_call(CALL_OFFER, 0, 0, 0).status != STATUS_OK)
        tp_fail("the kernel would not map the pages for the pager");
}

volatile uint8_t *port_offered_page(uint32_t page) {
    return (volatile uint8_t *)(USER_OFFERED + page * (uintptr_t)tp_job.geometry.page_bytes);
}

volatile uint8_t *port_reallocate(size_t pages) {
    if (ref_call(CALL_REALLOCATE, pages, 0, 0).status != STATUS_OK)
        tp_fail("the kernel would not allocate so many pages; lower `alloc_pages`");
    return (volatile uint8_t *)USER_ALLOCATED;
}

/* A denial is the defence at work. Any other refusal would look the same, and must not. */
static struct ref_answer ask(enum call call, bool frames) {
    struct ref_answer answer = ref_call(call, observed(), frames, 0);
    if (answer.status == STATUS_DENIED)
        return (struct ref_answer){0};
    if (answer.status != STATUS_OK)
        tp_fail("the kernel does not take this domain for a pager");
    return answer;
}

void port_pager_reset(enum tp_page_view view) {
    (void)view;
    ask(CALL_REVOKE, false);
}

uint64_t port_pager_read(enum tp_page_view view) {
    struct ref_answer seen = ask(CALL_OBSERVE, view == TP_PAGE_FRAMES);
    if (view == TP_PAGE_FRAMES)
        return (uint64_t)seen.first * (MOST_ALLOCATED_PAGES + 1) + seen.second;
    return seen.first | (view == TP_PAGE_BITS ? seen.second << TP_PAGED_PAGES : 0);
}
