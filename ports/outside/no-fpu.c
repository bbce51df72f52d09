/* Stands in for the channel and the programs that need a floating-point unit. */
#include "harness/channel.h"
#include "workloads/splash/program.h"

static void skip(void) {
    tp_skip("it needs an FPU, and this build has none");
}

static void skip_program(size_t cache_bytes) {
    (void)cache_bytes;
    skip();
}

const struct tp_probe tp_probe_fpu = {.setup = skip};
const struct tp_sender tp_sender_fpu = {.setup = skip};

#define ABSENT(name) const struct tp_program name = {.setup = skip_program, .cache_quarters = 1}

ABSENT(tp_program_fft);
ABSENT(tp_program_lu);
ABSENT(tp_program_ocean);
ABSENT(tp_program_barnes);
ABSENT(tp_program_raytrace);
