/* What the files of the reference kernel's port share. */
#ifndef TP_REF_H
#define TP_REF_H

#include "kernels/sabre/abi.h"
#include "ports/sabre/sabre.h"

extern const struct boot_info *ref_info;

struct ref_answer {
    enum status status;
    uint32_t first, second;
};

static inline struct ref_answer ref_call(enum call call, uint32_t a, uint32_t b, uint32_t c) {
    register uint32_t r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;
    register uint32_t r7 __asm__("r7") = call;
    __asm__ volatile("svc #0" : "+r"(r0), "+r"(r1), "+r"(r2) : "r"(r7) : "memory");
    return (struct ref_answer){(enum status)r0, r1, r2};
}

#endif
