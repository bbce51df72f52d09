//! Who may use the floating-point unit: the traps on which a kernel's lazy switching rests.

use crate::board::assembler::{Alu, Assembler, Cond, LR, Operand::*, PC};
use crate::board::emulator;
use crate::board::image::{self, FREE, Image};
use tpbench_machine::{Config, Machine, Model};

const VECTORS: u32 = FREE;
const CODE: u32 = FREE + 0x100;
const CPACR: (u32, u32, u32) = (1, 0, 2);

const PROBES: [u32; 6] = [
    0xeef0_0a10, // vmrs r0, fpsid
    0xeef7_0a10, // vmrs r0, mvfr0
    0xeef8_0a10, // vmrs r0, fpexc
    0xeef1_0a10, // vmrs r0, fpscr
    0xee30_0b00, // vadd.f64 d0, d0, d0
    0xed9f_0b00, // vldr d0, [pc]
];

/// CPACR's access field, FPEXC.EN, whether in user mode, and a bit for each probe that traps.
const CASES: [(u32, u32, bool, u32); 8] = [
    (0b00, 1, false, 0b111111),
    (0b00, 1, true, 0b111111),
    (0b01, 1, false, 0b000000),
    (0b01, 1, true, 0b111111),
    (0b11, 0, false, 0b000111),
    (0b11, 0, true, 0b111111),
    (0b11, 1, false, 0b000000),
    (0b11, 1, true, 0b111000),
];

fn build() -> Vec<u8> {
    let mut image = Image::new(0);
    // Open the first section, which holds the code, to user mode.
    image.place(image::BASE + 4 * (CODE >> 20), &[image::BASE | 0x1c0e]);

    // An undefined instruction is noted in r4 and skipped. `svc` stays in SVC mode.
    let mut v = Assembler::at(VECTORS);
    v.b(Cond::Always, v.here());
    v.b(Cond::Always, VECTORS + 12);
    v.mov(PC, Reg(LR));
    v.alu(Alu::Orr, 4, 4, Imm(1));
    v.alus(Alu::Mov, PC, 0, Reg(LR));
    image.place(VECTORS, &v.words);

    let mut a = Assembler::at(CODE);
    image::enable_everything(&mut a);
    a.constant(0, VECTORS);
    a.mcr(0, (12, 0, 0));
    let allow = |a: &mut Assembler, access: u32| {
        a.constant(0, (access << 20) | (access << 22));
        a.mcr(0, CPACR);
        a.dsb_isb();
    };
    for (access, enabled, user, _) in CASES {
        allow(&mut a, 0b11);
        a.constant(0, enabled << 30);
        a.word(0xeee8_0a10); // vmsr fpexc, r0
        allow(&mut a, access);
        a.mov(4, Imm(0));
        if user {
            a.word(0xf102_0010); // cps #user
        }
        for probe in PROBES {
            a.mov(4, Lsl(4, 1));
            a.word(probe);
        }
        a.word(0xef00_0000); // svc
        a.mov(0, Reg(4));
        image::send_word(&mut a);
    }
    image::power_off(&mut a);
    image.place(CODE, &a.words);
    image.elf(CODE)
}

#[test]
fn cpacr_and_fpexc_trap_as_on_qemu() {
    let (elf, expected) = (build(), CASES.map(|(.., traps)| traps));
    let qemu = emulator::run(&elf).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(image::received_words(&qemu.console), expected, "on QEMU");
    let mut machine = Machine::boot(&Config::sabre(), &elf, 0).unwrap();
    machine.run_to_end(1_000_000).unwrap();
    assert_eq!(
        image::received_words(&machine.take_console()),
        expected,
        "on the model"
    );
}
