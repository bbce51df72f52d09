/*
 * Randomised frame requests (section 5.2 of Dong et al.). Frames come from the pager, and go back
 * to it, in batches of a random size. A stock of spare ones meets the program's own needs.
 */
#include "kernels/sabre/defences/defences.h"

#define LEAST_BATCH 16
#define BATCH_SPREAD 32
#define MOST_SPARE 64

__attribute__((section(".shared"))) static struct {
    /* Each holds the address of the next. */
    void **first;
    uint32_t count, random;
} spare;

static void start(struct thread *thread) {
    (void)thread;
    spare.first = NULL;
    spare.count = 0;
    spare.random = job_number("tag") | 1;
}

/* Marsaglia's xorshift. Runs must repeat, so it is seeded; a real monitor needs a secret source. */
static uint32_t batch_size(void) {
    spare.random ^= spare.random << 13;
    spare.random ^= spare.random >> 17;
    spare.random ^= spare.random << 5;
    return LEAST_BATCH + spare.random % BATCH_SPREAD;
}

static void push(void **frame) {
    *frame = spare.first;
    spare.first = frame;
    spare.count++;
}

static void *pop(void) {
    void **frame = spare.first;
    if (frame) {
        spare.first = *frame;
        spare.count--;
    }
    return frame;
}

/* They are stocked in reverse, so that a buffer still covers the colours in order. */
static void ask_for_batch(struct domain *domain) {
    void *frames[LEAST_BATCH + BATCH_SPREAD];
    uint32_t count = 0;
    for (uint32_t size = batch_size(); count < size && (frames[count] = ask_for_frame(domain));)
        count++;
    while (count)
        push(frames[--count]);
}

void *take_spare_frame(struct domain *domain) {
    if (!spare.first)
        ask_for_batch(domain);
    return pop();
}

void keep_spare_frame(struct domain *domain, void *frame) {
    push(frame);
    for (uint32_t left = spare.count > MOST_SPARE ? batch_size() : 0; left; left--)
        give_frame_back(domain, pop());
}

hook *const batches_hooks[HOOK_POINTS] = {[ON_START] = start};
