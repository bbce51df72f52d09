/* Pads a switch to a fixed time after its deadline (section 4.3 of the paper), and times it. */
#include "kernels/sabre/board/board.h"
#include "kernels/sabre/defences/defences.h"

/*
 * Room for wait_exactly() to load itself from memory, and to poll until the predictor's history
 * no longer tells how long it polled.
 */
#define SETTLING_TICKS 2048

/* wait.S */
void wait_exactly(uint32_t until);

/* The figures are kept without a branch, whose trace in the predictor would outlast the pad. */
void pad(uint32_t began) {
    uint32_t counted = -shared.counting_switches, longest = shared.switches[SWITCH_LONGEST_TICKS];
    uint32_t needed = (clock_now() - began + (settings.pad_ticks ? SETTLING_TICKS : 0)) & counted;
    uint32_t longer = -(uint32_t)(needed > longest);
    /* Keeps the compiler from turning the mask back into a condition. */
    __asm__("" : "+r"(longer));
    shared.switches[SWITCH_LONGEST_TICKS] = (needed & longer) | (longest & ~longer);
    shared.switches[SWITCHES_COUNTED] -= counted;
    if (!settings.pad_ticks)
        return;
    shared.switches[SWITCHES_OVERRUN] += needed > settings.pad_ticks;
    if (settings.cycle_counter_counts)
        wait_exactly(began + settings.pad_ticks);
    else
        while (clock_now() - began < settings.pad_ticks)
            ;
}
