/* What the files of a domain's port share. */
#ifndef TP_ZONE_DOMAIN_H
#define TP_ZONE_DOMAIN_H

#include "harness/job.h"
#include "ports/zone/zone.h"

extern struct zone_info *zone_info;

/* turns.c: once the job is loaded. */
void zone_start_turns(void);

#endif
