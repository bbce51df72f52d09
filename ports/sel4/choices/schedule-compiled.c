/* Up to seL4 14 the schedule is compiled in. It must give domains 0 and 1 equal turns. */
#include "ports/sel4/root/root.h"

void alternate_domains(seL4_Word kernel_ticks, uint32_t domains) {
    (void)kernel_ticks, (void)domains;
}
