/* Uses the page that the symbol names, or allocates as many pages as it says. */
#include "harness/channel.h"

static size_t pages_per_step;

static void setup_fault(void) {
    port_offer_pages(TP_PAGE_FAULTS);
}

static void send_fault(uint32_t symbol) {
    (void)*port_offered_page(symbol % TP_PAGED_PAGES);
}

static void setup_bits(void) {
    port_offer_pages(TP_PAGE_BITS);
}

/* The accessed bits give all of the symbol but its lowest bit, which takes the dirty bits. */
static void send_bits(uint32_t symbol) {
    volatile uint8_t *page = port_offered_page(symbol / 2 % TP_PAGED_PAGES);
    (void)*page;
    if (symbol % 2)
        *page = 1;
}

static void setup_alloc(void) {
    pages_per_step = (size_t)tp_param("alloc_pages", 1);
    port_offer_pages(TP_PAGE_FRAMES);
}

/* Both the size and the use depend on the symbol, so mapping it all at once does not hide it. */
static void send_alloc(uint32_t symbol) {
    size_t pages = (symbol + 1) * pages_per_step;
    volatile uint8_t *memory = port_reallocate(pages);
    for (size_t page = 0; page < pages; page++)
        memory[page * (size_t)tp_job.geometry.page_bytes] = 1;
}

const struct tp_sender tp_sender_page_fault = {.setup = setup_fault, .send = send_fault};
const struct tp_sender tp_sender_page_bits = {.setup = setup_bits, .send = send_bits};
const struct tp_sender tp_sender_page_alloc = {.setup = setup_alloc, .send = send_alloc};
