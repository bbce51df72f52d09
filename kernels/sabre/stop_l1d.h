/* For assembly: how the kernel and the seL4 loader take the L1-D over from a boot loader. */
/* clang-format off */

/*
 * Leaves it off and empty, and the new SCTLR in `scratch` if caches.S keeps that register. Uses r4
 * and lr. A boot loader may leave dirty lines. After a reset the lines are rubbish, and must not be
 * cleaned.
 */
.macro stop_l1d scratch
    mrc p15, 0, r4, c1, c0, 0   /* SCTLR */
    bic \scratch, r4, #1 << 2
    mcr p15, 0, \scratch, c1, c0, 0
    isb
    tst r4, #1 << 2
    blne clean_and_invalidate_l1d
    bl invalidate_l1d
.endm
