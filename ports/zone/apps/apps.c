/* The paper's other zones: its three sources of noise, and the stages of its image pipeline. */
#include "arch/arch.h"
#include "kernels/riscv/board.h"
#include "ports/zone/zone.h"
#include "workloads/image.h"
#include "workloads/trasher.h"

#define LAST_STAGE (TP_IMAGE_STAGES - 1)

union message {
    uint64_t words[2];
    uint8_t bytes[16];
};

static _Noreturn void process_images(const struct zone_info *info) {
    for (;;) {
        uint8_t *in = NULL, *out = info->heap;
        for (uint32_t stage = 0; stage <= LAST_STAGE; out += tp_image_bytes(stage++)) {
            tp_image_stage(stage, in, out);
            in = out;
        }
        for (union message message; in + sizeof message <= out; in += sizeof message) {
            __builtin_memcpy(&message, in, sizeof message);
            while (zone_call(CALL_SEND, TO_UART, message.words[0], message.words[1]).status)
                ;
        }
    }
}

static _Noreturn void drive_uart(void) {
    for (;;) {
        struct zone_answer answer = zone_call(CALL_RECEIVE, TO_UART, 0, 0);
        union message message = {.words = {answer.first, answer.second}};
        for (size_t at = 0; answer.status == STATUS_OK && at < sizeof message; at++)
            put_character((char)message.bytes[at]);
    }
}

static _Noreturn void trash(const struct zone_info *info) {
    uint8_t *code = info->heap + info->l1d_bytes;
    arch_emit_return(arch_emit_nops(code, code + info->l1i_bytes - sizeof(uint32_t)));
    zone_sync_code();
    struct tp_trasher trasher = {.data = info->heap,
                                 .data_bytes = info->l1d_bytes,
                                 .line_bytes = info->line_bytes,
                                 .code = code,
                                 .code_bytes = info->l1i_bytes};
    for (;;)
        tp_trash(&trasher);
}

/* A stage, or with no `out` the printer, works whenever the one before has a new image. */
static _Noreturn void follow(const struct zone_info *info) {
    for (uint64_t done = 0;; zone_yield()) {
        if (done == info->in->images)
            continue;
        done++;
        if (info->out) {
            tp_image_stage(info->stage, info->in->bytes, info->out->bytes);
            info->out->images++;
        }
        for (size_t at = 0; !info->out && at < tp_image_bytes(LAST_STAGE); at++)
            put_character((char)info->in->bytes[at]);
    }
}

_Noreturn void _start(const struct zone_info *info) {
    if (info->role == ZONE_IMAGE_PROCESSOR)
        process_images(info);
    if (info->role == ZONE_UART_DRIVER)
        drive_uart();
    if (info->role == ZONE_TRASHER)
        trash(info);
    follow(info);
}
