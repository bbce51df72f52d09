/* What the overhead benchmarks time on the partitioning kernel. */
#include "kernels/riscv/board.h"
#include "ports/zone/domain/domain.h"
#include "workloads/image.h"

#define LAST_STAGE (TP_IMAGE_STAGES - 1)

static uint64_t messages;

static void need_cooperation(void) {
    if (!tp_job.alone)
        tp_skip("zones answer each other at once only with `alone = 1`");
}

static void by_buffer(void) {
    zone_call(CALL_WRITE_BUFFER, TO_SENDER, ++messages, 0);
    zone_yield();
    if (zone_call(CALL_READ_BUFFER, TO_PROBE, 0, 0).first != messages)
        tp_fail("the other zone did not answer");
}

static void serve_buffer(void) {
    for (;; zone_yield())
        zone_call(CALL_WRITE_BUFFER, TO_PROBE, zone_call(CALL_READ_BUFFER, TO_SENDER, 0, 0).first,
                  0);
}

static void by_queue(void) {
    zone_call(CALL_SEND, TO_SENDER, ++messages, 0);
    zone_yield();
    if (zone_call(CALL_RECEIVE, TO_PROBE, 0, 0).first != messages)
        tp_fail("the other zone did not answer");
}

static void serve_queue(void) {
    for (;; zone_yield()) {
        struct zone_answer message = zone_call(CALL_RECEIVE, TO_SENDER, 0, 0);
        if (message.status == STATUS_OK)
            zone_call(CALL_SEND, TO_PROBE, message.first, 0);
    }
}

static bool bare, prints;

static void prepare_pipeline(void) {
    need_cooperation();
    bare = tp_param("bare", 0);
    prints = tp_param_is("operation", "pipeline-with-uart");
}

static struct handover *handover(uint32_t stage) {
    return (struct handover *)((uint8_t *)zone_info->out + stage * HANDOVER_BYTES);
}

/* With `bare`, this zone does every stage in the same buffers, and never enters the kernel. */
static void pipeline(void) {
    tp_image_stage(0, NULL, zone_info->out->bytes);
    zone_info->out->images++;
    if (!bare) {
        zone_yield();
        return;
    }
    for (uint32_t stage = 1; stage <= LAST_STAGE; stage++) {
        tp_image_stage(stage, handover(stage - 1)->bytes, handover(stage)->bytes);
        handover(stage)->images++;
    }
    for (size_t at = 0; prints && at < tp_image_bytes(LAST_STAGE); at++)
        put_character((char)zone_info->in->bytes[at]);
}

static void check_image(void) {
    if (zone_info->in->images != zone_info->out->images || !tp_image_is_right(zone_info->in->bytes))
        tp_fail("the pipeline's image came out wrong");
}

const struct tp_operation *port_operations(void) {
    static const struct tp_operation operations[] = {
        {.name = "buffer",
         .run = by_buffer,
         .brief = true,
         .prepare = need_cooperation,
         .serve = serve_buffer},
        {.name = "queue",
         .run = by_queue,
         .brief = true,
         .prepare = need_cooperation,
         .serve = serve_queue},
        {.name = "pipeline-without-uart",
         .run = pipeline,
         .prepare = prepare_pipeline,
         .after = check_image},
        {.name = "pipeline-with-uart",
         .run = pipeline,
         .prepare = prepare_pipeline,
         .after = check_image},
        {0},
    };
    return operations;
}
