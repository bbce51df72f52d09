/* How slowly the core served a workload, by fixed work in which the kernel has no part. */
#ifndef TP_YARDSTICK_H
#define TP_YARDSTICK_H

#include "ports/port.h"

/* How long fixed work took: some that fills the core, and some that follows its clock alone. */
struct tp_speed {
    tp_ticks yardstick, clock;
};

/* Neither does anything unless the job asks for a yardstick. */
void tp_yardstick_begin(void);

/* The sums from before and after. The yardstick is 0 if the job did not keep the core. */
struct tp_speed tp_yardstick_end(void);

#endif
