/* Times one of the Splash-2-style programs, and checks every answer that it gives. */
#include "workloads/splash/program.h"
#include "workloads/workload.h"

static const struct {
    const char *name;
    const struct tp_program *program;
} programs[] = {
    {"fft", &tp_program_fft},       {"lu", &tp_program_lu},
    {"radix", &tp_program_radix},   {"ocean", &tp_program_ocean},
    {"barnes", &tp_program_barnes}, {"raytrace", &tp_program_raytrace},
};

static const struct tp_program *program;

static void setup(void) {
    for (size_t at = 0; at < sizeof programs / sizeof *programs; at++)
        if (tp_param_is("variant", programs[at].name))
            program = programs[at].program;
    if (!program)
        tp_fail("the job has no program of that name");
    /* The L2 is the cache that colouring divides. */
    uint64_t cache_bytes = tp_param("working_bytes", 0) * 4 / program->cache_quarters;
    program->setup(tp_known(cache_bytes ? cache_bytes : tp_job.geometry.l2.bytes,
                            "the machine does not tell its L2 size"));
}

static tp_ticks time(void) {
    program->reset();
    tp_ticks start = tp_start_work();
    program->run();
    tp_ticks ticks = tp_work_ticks(start);
    if (!program->check())
        tp_fail("the program's answer is wrong");
    return ticks;
}

const struct tp_workload tp_workload_splash = {.setup = setup, .time = time};
