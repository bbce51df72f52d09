/*
 * For assembly, on every instruction set. Exported files include it by a relative path, since a
 * user's build may give its assembler no -I.
 */
/* clang-format off */

/* Begins a global function, at a multiple of `align_bytes`. */
.macro function name, align_bytes=1
    .globl \name
    .type \name, %function
    .balign \align_bytes
\name:
.endm
