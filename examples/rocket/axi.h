// An AXI4 subordinate of 64 bits. It is always ready, and answers in order after a fixed time, so
// it keeps no state that could pass from one domain to the other.
#pragma once

#include <cstdint>
#include <deque>

class Axi {
  public:
    struct Burst {
        uint64_t id, address, beats_left, step_bytes, due;
    };
    struct Beat {
        uint64_t word;
        uint8_t lanes;
    };
    // What the core drives, just before a rising edge.
    struct Request {
        bool reads, writes, gives_data, takes_data, takes_response;
        Burst read, write;
        Beat data;
    };
    struct Response {
        bool has_data, is_last, has_response;
        uint64_t word, read_id, write_id;
    };

    Response response{};

    explicit Axi(uint64_t latency_cycles) : latency(latency_cycles) {}

    template <class Words> void tick(const Request &request, Words &memory) {
        if (response.has_data && request.takes_data && advance(reads.front()))
            reads.pop_front();
        if (response.has_response && request.takes_response)
            written.pop_front();
        if (request.reads)
            reads.push_back(delayed(request.read));
        if (request.writes)
            writes.push_back(request.write);
        if (request.gives_data)
            beats.push_back(request.data);
        for (; !writes.empty() && !beats.empty(); beats.pop_front()) {
            memory.write(writes.front().address & ~7ull, beats.front().word, beats.front().lanes);
            if (advance(writes.front())) {
                written.push_back(delayed(writes.front()));
                writes.pop_front();
            }
        }
        now++;
        response = {};
        if (!reads.empty() && reads.front().due <= now) {
            response.has_data = true;
            response.word = memory.read(reads.front().address & ~7ull);
            response.read_id = reads.front().id;
            response.is_last = reads.front().beats_left == 1;
        }
        if (!written.empty() && written.front().due <= now) {
            response.has_response = true;
            response.write_id = written.front().id;
        }
    }

  private:
    uint64_t latency, now = 0;
    std::deque<Burst> reads, writes, written;
    std::deque<Beat> beats;

    Burst delayed(Burst burst) const {
        burst.due = now + latency;
        return burst;
    }

    // Whether that was its last beat.
    static bool advance(Burst &burst) {
        burst.address += burst.step_bytes;
        return --burst.beats_left == 0;
    }
};
