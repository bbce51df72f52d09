/*
 * Leaves the return stack alone, empties it, or fills it. Where the domains run the same program at
 * the same addresses, it fills it with the address that the probe returns to.
 */
#include "harness/channel.h"
#include "harness/returns.h"

static void send(uint32_t symbol) {
    arch_unpaired_calls(symbol == 2 ? TP_RETURNS : 0, symbol == 1 ? TP_RETURNS : 0);
}

const struct tp_sender tp_sender_return_stack = {.send = send};
