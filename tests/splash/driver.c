/* Puts one Splash-2-style program through its paces: driver NAME CACHE_BYTES. */
#include "workloads/splash/program.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BUFFERS 4
#define DAMAGED_PLACES 23

/* Each program keeps its answer in the first buffers that it asks for. */
static const struct subject {
    const char *name;
    const struct tp_program *program;
    size_t answer_buffers;
    bool real;
} subjects[] = {
    {"fft", &tp_program_fft, 1, true},       {"lu", &tp_program_lu, 1, true},
    {"radix", &tp_program_radix, 1, false},  {"ocean", &tp_program_ocean, 2, true},
    {"barnes", &tp_program_barnes, 1, true}, {"raytrace", &tp_program_raytrace, 1, false},
};

static struct buffer {
    void *base;
    size_t bytes;
} buffers[MAX_BUFFERS];
static size_t buffer_count, total_bytes;

static void require(bool holds, const char *complaint) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", complaint);
    exit(1);
}

uint8_t *tp_memory(size_t bytes, enum tp_backing backing) {
    require(backing == TP_CONTIGUOUS, "it asks for memory that is not contiguous");
    require(buffer_count < MAX_BUFFERS, "it asks for memory too often");
    void *base = calloc(bytes, 1);
    require(base, "the host is out of memory");
    buffers[buffer_count++] = (struct buffer){base, bytes};
    total_bytes += bytes;
    return base;
}

static void damage_real(const struct tp_program *program, double *value) {
    double right = *value;
    *value += 0.001 * (1 + fabs(right));
    require(!program->check(), "the check passes a wrong number");
    *value = NAN;
    require(!program->check(), "the check passes a NaN");
    *value = right;
}

static void damage_word(const struct tp_program *program, uint32_t *word) {
    *word ^= 1;
    require(!program->check(), "the check passes a flipped bit");
    *word ^= 1;
    /* Out of order, but the same words. */
    uint32_t *other = word == buffers[0].base ? word + 1 : word - 1, held = *word;
    *word = *other;
    *other = held;
    require(*word == held || !program->check(), "the check passes two words that are swapped");
    *other = *word;
    *word = held;
}

static void damage(const struct subject *subject, struct buffer answer) {
    size_t last = answer.bytes / (subject->real ? sizeof(double) : sizeof(uint32_t)) - 1;
    for (size_t place = 0; place <= DAMAGED_PLACES; place++) {
        size_t index = last * place / DAMAGED_PLACES;
        if (subject->real)
            damage_real(subject->program, (double *)answer.base + index);
        else
            damage_word(subject->program, (uint32_t *)answer.base + index);
    }
}

static void exercise(const struct subject *subject, size_t cache_bytes) {
    const struct tp_program *program = subject->program;
    program->setup(cache_bytes);
    require(total_bytes <= 4 * cache_bytes, "it takes more than four times the cache");
    require(2 * total_bytes >= cache_bytes / 4 * program->cache_quarters,
            "it takes less than half of the working set that it declares");
    void *first_answer = malloc(buffers[0].bytes);
    require(first_answer, "the host is out of memory");
    for (unsigned round = 0; round < 3; round++) {
        program->reset();
        require(!program->check(), "the check passes without a run");
        program->run();
        require(program->check(), "the check fails after a run");
        if (round == 0)
            memcpy(first_answer, buffers[0].base, buffers[0].bytes);
        require(!memcmp(first_answer, buffers[0].base, buffers[0].bytes), "two runs differ");
    }
    free(first_answer);
    for (size_t i = 0; i < subject->answer_buffers; i++)
        damage(subject, buffers[i]);
    require(program->check(), "the check fails once the damage is undone");
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < sizeof subjects / sizeof *subjects; i++)
        if (!strcmp(argv[1], subjects[i].name)) {
            exercise(&subjects[i], strtoul(argv[2], NULL, 10));
            return 0;
        }
    require(false, "usage: driver NAME CACHE_BYTES");
}
