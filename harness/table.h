/* A table of one page, with a record for each symbol. */
#ifndef TP_TABLE_H
#define TP_TABLE_H

#include "harness/channel.h"

#define TP_TABLE_BYTES 4096

static inline size_t tp_record_bytes(void) {
    return TP_TABLE_BYTES / tp_job.symbols;
}

#endif
