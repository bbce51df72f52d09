#ifndef TP_YARDSTICK_H
#define TP_YARDSTICK_H

#include "ports/port.h"

/* The time of some fixed work in which the kernel has no part, or 0 unless the job asks for it. */
tp_ticks tp_yardstick(void);

#endif
