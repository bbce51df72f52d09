/* The on-core flush (section 4.3 of the paper). Its time grows with the L1-D's dirty lines. */
#include "kernels/sabre/cpu.h"
#include "kernels/sabre/defences/defences.h"

void flush_core(void) {
    clean_and_invalidate_l1d();
    write_iciallu(0);
    write_tlbiall(0);
    write_bpiall(0);
    dsb();
    isb();
}
