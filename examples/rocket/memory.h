// The bench's RAM, UART and finisher, as 64-bit words.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <vector>

// target.toml gives tpbench the same addresses.
constexpr uint64_t RAM = 0x80000000, RAM_BYTES = 16 << 20;
constexpr uint64_t UART = 0x10001000, FINISHER = 0x10002000;
// Rocket's boot ROM jumps here.
constexpr uint64_t BOOT = 0x10000000;

[[noreturn]] inline void fail(const char *why) {
    std::fprintf(stderr, "bench: %s\n", why);
    std::exit(1);
}

class Memory {
    std::vector<uint64_t> ram = std::vector<uint64_t>(RAM_BYTES / 8);

  public:
    explicit Memory(const char *image) {
        std::ifstream file(image, std::ios::binary);
        std::vector<char> elf(std::istreambuf_iterator<char>(file), {});
        auto copy = [&](void *to, uint64_t offset, uint64_t bytes) {
            if (offset > elf.size() || bytes > elf.size() - offset)
                fail("the image is missing, or is no whole ELF file");
            std::memcpy(to, elf.data() + offset, bytes);
        };
        Elf64_Ehdr header;
        copy(&header, 0, sizeof header);
        for (unsigned index = 0; index < header.e_phnum; index++) {
            Elf64_Phdr segment;
            copy(&segment, header.e_phoff + index * sizeof segment, sizeof segment);
            if (segment.p_type != PT_LOAD)
                continue;
            uint64_t offset = segment.p_paddr - RAM;
            if (offset > RAM_BYTES || segment.p_filesz > RAM_BYTES - offset)
                fail("the image does not lie in RAM; check `ram` in the target file");
            copy(reinterpret_cast<char *>(ram.data()) + offset, segment.p_offset, segment.p_filesz);
        }
    }

    uint64_t read(uint64_t address) const {
        constexpr uint64_t JUMP_TO_RAM = 0x00028067'70000297; // auipc t0, 0x70000; jr t0
        constexpr uint64_t TRANSMITTER_IS_EMPTY = 0x60ull << 8 * 5;
        if (address - RAM < RAM_BYTES)
            return ram[(address - RAM) / 8];
        return address == BOOT ? JUMP_TO_RAM : address == UART ? TRANSMITTER_IS_EMPTY : 0;
    }

    // `lanes` has a bit for each byte that is written.
    void write(uint64_t address, uint64_t word, uint8_t lanes) {
        if (address - RAM < RAM_BYTES) {
            uint64_t mask = 0, &old = ram[(address - RAM) / 8];
            for (int lane = 0; lane < 8; lane++)
                mask |= (lanes >> lane & 1) * 0xffull << 8 * lane;
            old = (old & ~mask) | (word & mask);
        } else if (address == UART && lanes & 1) {
            std::putchar(word & 0xff);
        } else if (address == FINISHER) {
            std::exit(0);
        }
    }
};
