#ifndef TP_OVERHEAD_H
#define TP_OVERHEAD_H

/* Runs this domain's part of a job with role=workload, and ends the domain. */
_Noreturn void tp_overhead(void);

#endif
