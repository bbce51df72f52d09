/* What the files of the reference kernel's timed operations share. */
#ifndef TP_REF_OPERATIONS_H
#define TP_REF_OPERATIONS_H

#include "ports/ref/ref.h"

static inline uint32_t must(enum call call, uintptr_t a, uintptr_t b, uintptr_t c) {
    struct ref_answer answer = ref_call(call, a, b, c);
    if (answer.status != STATUS_OK)
        tp_fail("the kernel refused a call that was being timed");
    return answer.first;
}

/* The server's part of the `request` operation, and the client's. */
void ref_prepare_server(void);
void ref_answer_request(void);
void ref_make_requests(void);

#endif
