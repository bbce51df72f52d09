/* The facts by which the host judges a pad, for a port whose kernel times its switches. */
#ifndef TP_SWITCH_FACTS_H
#define TP_SWITCH_FACTS_H

#include "ports/port.h"

static inline void report_switches(uint64_t counted, uint64_t longest_ticks, uint64_t overruns) {
    tp_fact("counted_switches", counted);
    tp_fact("longest_switch_ticks", longest_ticks);
    tp_fact("pad_overruns", overruns);
    tp_fact("pad_ticks", tp_param("pad_ticks", 0));
}

#endif
