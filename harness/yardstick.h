/* How slowly the core served a workload, by fixed work in which the kernel has no part. */
#ifndef TP_YARDSTICK_H
#define TP_YARDSTICK_H

#include "ports/port.h"

/* Neither does anything unless the job asks for a yardstick. */
void tp_yardstick_begin(void);

/* The time of that work before and after, or 0 if the job did not have the core meanwhile. */
tp_ticks tp_yardstick_end(void);

#endif
