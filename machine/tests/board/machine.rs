use tpbench_machine::timing::Rng;
use tpbench_machine::{Config, Error, Machine, Model, Status};

use crate::guest::{self, BASE, SPIN, TICKS, UNMASK_IRQS, WFI, elf, ticker};
use crate::sabre;

const NOISE: [&str; 2] = ["noise.enabled=true", "noise.stray_per_second=20000"];

fn boot(code: &[u32]) -> Machine {
    Machine::boot(&Config::sabre(), &elf(code), 1).unwrap()
}

/// Runs in calls of up to `step` cycles. Returns the console, the cycles and the instructions.
fn finish(overrides: &[&str], image: &[u8], seed: u64, step: u64) -> (Vec<u8>, u64, u64) {
    let mut machine = Machine::boot(&sabre(overrides), image, seed).unwrap();
    let mut cuts = Rng::new(step, "cuts", 0);
    while machine.run(cuts.below(step)).unwrap() == Status::Running {
        assert!(machine.cycles() < 1 << 30, "hung at {:#x}", machine.pc());
    }
    (
        machine.take_console(),
        machine.cycles(),
        machine.instructions(),
    )
}

#[test]
fn a_guest_prints_and_powers_off() {
    let code = [
        guest::set(0, b'A'.into()),
        guest::print(),
        guest::power_off(),
    ]
    .concat();
    let mut machine = boot(&code);
    machine.run_to_end(100_000).unwrap();
    assert_eq!(
        [machine.take_console(), machine.take_console()],
        [&b"A"[..], b""]
    );
    assert_eq!(machine.run(1000), Ok(Status::PoweredOff));
    assert_eq!(machine.instructions(), code.len() as u64);
}

#[test]
fn a_machine_can_move_to_another_thread() {
    let mut machine = boot(&guest::power_off());
    assert_eq!(
        std::thread::spawn(move || machine.run_to_end(100_000))
            .join()
            .unwrap(),
        Ok(())
    );
}

#[test]
fn cutting_a_run_into_calls_changes_nothing() {
    for second_core in [false, true] {
        for overrides in [&[][..], &[NOISE[0], NOISE[1], "bus.contention=true"]] {
            let run = |step| finish(overrides, &ticker(second_core), 1, step);
            let whole = run(1 << 29);
            assert_eq!(whole.0.len(), 2 * TICKS);
            for step in [9, 1000, 50_000] {
                assert_eq!(run(step), whole, "{second_core} {overrides:?} {step}");
            }
        }
    }
}

#[test]
fn a_second_core_runs_once_started() {
    let counts = |second_core| {
        let console = finish(&[], &ticker(second_core), 1, 1 << 20).0;
        console
            .into_iter()
            .skip(1)
            .step_by(2)
            .any(|count| count != 0)
    };
    assert_eq!([counts(false), counts(true)], [false, true]);
}

#[test]
fn noise_follows_the_seed() {
    let run = |overrides, seed| finish(overrides, &ticker(false), seed, 1 << 20);
    assert_eq!(run(&[], 1), run(&[], 2));
    assert_eq!(run(&NOISE, 1), run(&NOISE, 1));
    assert_ne!(run(&NOISE, 1), run(&NOISE, 2));
}

#[test]
fn stray_interrupts_wait_while_irqs_are_masked() {
    let stolen = |before: &[u32], after: &[u32]| {
        let image = elf(&[before, &guest::delay(50_000), after, &guest::power_off()].concat());
        let noisy = [NOISE[0], NOISE[1], "noise.refresh_cycles=0"];
        let quiet = finish(&[], &image, 1, 1 << 20).1;
        (finish(&noisy, &image, 1, 1 << 20).1 - quiet, quiet)
    };
    assert_eq!(stolen(&[], &[]).0, 0);
    assert!(
        (500..=1500).contains(&stolen(&[], &[UNMASK_IRQS]).0),
        "all that waited come as one"
    );
    let (cycles, quiet) = stolen(&[UNMASK_IRQS], &[]);
    let share = cycles as f64 / quiet as f64;
    assert!(
        (0.015..0.035).contains(&share),
        "1,000 cycles in 40,000, not {share}"
    );
}

#[test]
fn a_hung_guest_meets_the_limit() {
    for (code, pc) in [(&[SPIN][..], BASE), (&[WFI, SPIN], BASE + 4)] {
        let limit = 1_000_000;
        assert_eq!(
            boot(code).run_to_end(limit),
            Err(Error::CycleLimit { limit, pc })
        );
    }
}

#[test]
fn an_unknown_address_or_register_stops_the_run() {
    for address in [0x0300_0000, 0x021e_8ff0, 0x5000_0000] {
        let mut machine = boot(&[guest::load(address), guest::power_off()].concat());
        let fault = Err(Error::Unmapped {
            pc: BASE + 8,
            address,
            access: "read",
        });
        assert_eq!(
            [machine.run(100_000), machine.run(100_000)],
            [fault.clone(), fault]
        );
    }
}

#[test]
fn a_bad_image_is_refused_with_its_fault() {
    let refusal = |image: &[u8]| {
        Machine::boot(&Config::sabre(), image, 1)
            .err()
            .unwrap()
            .to_string()
    };
    let good = elf(&[SPIN]);
    for (offset, value, fault) in [
        (0, 0, "not a 32-bit"),
        (4, 0x0001_0102, "not a 32-bit"),
        (16, 62 << 16 | 2, "Arm"),
        (16, 40 << 16 | 1, "not an executable"),
        (24, BASE + 4, "entry"),
        (28, u32::MAX, "damaged"),
        (56, u32::MAX, "damaged"),
        (64, 0x8000, "not in RAM"),
        (72, u32::MAX, "not in RAM"),
        (72, 2, "damaged"),
    ] {
        let mut image = good.clone();
        image[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        assert!(
            refusal(&image).contains(fault),
            "{offset}: {}",
            refusal(&image)
        );
    }
    for length in 0..good.len() {
        assert!(refusal(&good[..length]).contains("image"));
    }
}

#[test]
fn a_virtual_entry_is_translated() {
    let mut image = elf(&[SPIN, SPIN]);
    image[24..28].copy_from_slice(&0xe000_0004u32.to_le_bytes());
    image[60..64].copy_from_slice(&0xe000_0000u32.to_le_bytes());
    assert_eq!(
        Machine::boot(&Config::sabre(), &image, 1).unwrap().pc(),
        BASE + 4
    );
}
