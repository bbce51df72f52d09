// Runs an ELF image on the Rocket core, and prints its UART. The core has the timer.
#include "Vrocket.h"
#include "axi.h"
#include "memory.h"

constexpr uint64_t LATENCY_CYCLES = 12;
constexpr int RESET_CYCLES = 32;

#define BURST(channel)                                                                             \
    Axi::Burst {                                                                                   \
        core.channel##_bits_id, core.channel##_bits_addr, core.channel##_bits_len + 1u,            \
            1u << core.channel##_bits_size, 0                                                      \
    }

#define REQUEST(port)                                                                              \
    Axi::Request {                                                                                 \
        !!core.port##_ar_valid, !!core.port##_aw_valid, !!core.port##_w_valid,                     \
            !!core.port##_r_ready, !!core.port##_b_ready, BURST(port##_ar), BURST(port##_aw), {    \
            core.port##_w_bits_data, core.port##_w_bits_strb                                       \
        }                                                                                          \
    }

#define RESPOND(port, response)                                                                    \
    core.port##_ar_ready = core.port##_aw_ready = core.port##_w_ready = true;                      \
    core.port##_r_valid = response.has_data;                                                       \
    core.port##_r_bits_id = response.read_id;                                                      \
    core.port##_r_bits_data = response.word;                                                       \
    core.port##_r_bits_last = response.is_last;                                                    \
    core.port##_b_valid = response.has_response;                                                   \
    core.port##_b_bits_id = response.write_id

int main(int count, char **arguments) {
    if (count != 2)
        fail("give the path of one image");
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Memory memory(arguments[1]);
    Axi cached(LATENCY_CYCLES), uncached(LATENCY_CYCLES);
    Vrocket core;
    auto set_clock = [&](bool level) {
        core.clock = level;
        core.eval();
    };
    // The debug module stays in reset, and needs a clock only to get there.
    core.reset = core.debug_reset = core.debug_clockeddmi_dmiReset = true;
    for (int edge = 0; edge < 2 * RESET_CYCLES; edge++)
        set_clock(core.debug_clock = core.debug_clockeddmi_dmiClock = edge % 2);
    core.reset = false;
    for (;;) {
        RESPOND(mem_axi4_0, cached.response);
        RESPOND(mmio_axi4_0, uncached.response);
        set_clock(false);
        cached.tick(REQUEST(mem_axi4_0), memory);
        uncached.tick(REQUEST(mmio_axi4_0), memory);
        set_clock(true);
    }
}
