//! Runs a job's twins until a batch differs, and finds where the probe's turns begin in it.

use tpbench_datasets::{Error, Job, tag_of};
use tpbench_machine::Inspect;
use tpbench_machine::inspect::{Mapping, Space};

use super::twins::{Outputs, Spares, Stops, Twins};
use crate::kernels::backend::{Backend, Booted};
use crate::kernels::firmware::SPARE_TURNS;
use crate::records::log::Log;
use crate::records::record::Slot;
use crate::transports::model::SET_UP_SECONDS;

/// As in `harness/turns.h`, and one more in which the probe primes.
const TURNS_BEFORE_A_BATCH: usize = 5;

/// One twin's batch.
#[derive(Default)]
struct Batch {
    /// The probe's and the sender's, each with the cycle at which it began.
    slots: [Vec<Slot>; 2],
    outputs: Outputs,
    /// Each entry to another address space.
    switches: Vec<(u64, Space)>,
}

/// What it takes to read one batch of a job.
#[derive(Clone, Copy)]
struct Reader {
    tag: u32,
    /// Counts from 1.
    number: u64,
    step_cycles: u64,
    limit_cycles: u64,
}

impl Reader {
    fn read(&self, machine: &mut dyn Inspect) -> Option<Batch> {
        let (mut log, mut batch) = (Log::new(self.tag), Batch::default());
        let end = machine.cycles() + self.limit_cycles;
        while !log.has_batches(self.number) {
            let before = machine.cycles();
            let entered = machine.run_until(before + self.step_cycles, true).ok()?;
            batch
                .switches
                .extend(entered.map(|space| (machine.cycles(), space)));
            log.feed(&machine.take_console());
            if log.ending.is_some() || !(before + 1..end).contains(&machine.cycles()) {
                return None;
            }
        }
        batch.slots = log.take_slots(u64::MAX);
        for slots in &mut batch.slots {
            let last = slots.last()?.start;
            for slot in slots {
                slot.start = machine
                    .cycle_of(last)
                    .checked_sub(last.checked_sub(slot.start)?)?;
            }
        }
        let outputs = (batch.slots[0].iter()).map(|slot| log.take_outputs(slot.index, slot.value));
        batch.outputs = outputs.collect::<Option<_>>()?;
        Some(batch)
    }
}

impl Batch {
    /// The switch to the probe (0) or the sender (1) before its first slot.
    fn first_switch(&self, domain: usize) -> Option<(u64, Space)> {
        let start = self.slots[domain].first()?.start;
        self.switches
            .iter()
            .rfind(|switch| switch.0 <= start)
            .copied()
    }

    /// Takes the machine from before this batch to the stop before its sender first acts. Returns
    /// how many stops there are from there up to the first slot's.
    fn approach(&self, machine: &mut dyn Inspect) -> Option<usize> {
        let (first, probe) = self.first_switch(0)?;
        let earlier = (self.switches.iter()).filter(|&&(at, space)| space == probe && at < first);
        let (count, (cycle, _)) = (1..).zip(earlier.rev()).take(TURNS_BEFORE_A_BATCH).last()?;
        machine.run_until(*cycle, false).ok()?;
        Some(count)
    }
}

/// What `work` makes of the twins at the first batch in which their outputs differ, given their
/// model and the symbol of each turn. `None` if none does before the job's first look.
pub fn with_twins<T>(
    backend: &Backend,
    job: &Job,
    work: impl FnOnce(&Twins, &Booted, &[u64]) -> T,
) -> Result<Option<T>, Error> {
    let (Ok(first), Ok(second)) = (
        backend.boot_model(job)?,
        backend.boot_model(&job.twin(false))?,
    ) else {
        return Ok(None);
    };
    Ok(scout(job, [first, second], work))
}

fn scout<T>(
    job: &Job,
    mut booted: [Booted; 2],
    work: impl FnOnce(&Twins, &Booted, &[u64]) -> T,
) -> Option<T> {
    let (schedule, round, hz) = (
        booted[0].schedule,
        booted[0].round_ticks,
        booted[0].model.hz,
    );
    let set_up_cycles = SET_UP_SECONDS as u64 * hz;
    let mut reader = Reader {
        tag: tag_of(job.seed),
        number: 0,
        // A step must not pass from one batch's printing into the next one's turns.
        step_cycles: round / 8 + 1,
        limit_cycles: 2 * round * (job.batch + SPARE_TURNS) + 4 * set_up_cycles,
    };
    let spares = Spares::default();
    let (mut machines, batches) = loop {
        reader.number += 1;
        let before = (booted.each_ref()).map(|one| spares.snapshot(&*one.machine));
        let [first, second] = &mut booted;
        let read = |one: &mut Booted| reader.read(&mut *one.machine);
        let batches = [read(first)?, read(second)?];
        if batches[0].outputs != batches[1].outputs {
            break (before, batches);
        }
        if reader.number * job.batch >= job.first_look {
            return None;
        }
    };

    let mut mappings: [Vec<Mapping>; 2] = Default::default();
    let (stops, early_turns);
    if schedule.probe_core == schedule.sender_core {
        early_turns = batches[0].approach(&mut *machines[0])?;
        (batches[1].approach(&mut *machines[1]) == Some(early_turns)).then_some(())?;
        stops = Stops::Switches {
            probe: batches[0].first_switch(0)?.1,
            within: 4 * round + set_up_cycles,
        };
        let mut ahead = spares.snapshot(&*machines[0]);
        ahead.run_until(batches[0].first_switch(1)?.0, false).ok()?;
        mappings = [machines[0].mappings(0), ahead.mappings(0)];
    } else {
        let period = 2 * schedule.slice_ticks;
        // By then the sender has finished, and the probe is still waiting.
        let before = period * TURNS_BEFORE_A_BATCH as u64 + schedule.slice_ticks / 16;
        let origins = (batches.each_ref()).map(|one| one.slots[0][0].start.saturating_sub(before));
        for (machine, origin) in machines.iter_mut().zip(origins) {
            machine.run_until(origin, false).ok()?;
        }
        (stops, early_turns) = (Stops::Clock { origins, period }, TURNS_BEFORE_A_BATCH);
        for (mappings, core) in mappings
            .iter_mut()
            .zip([schedule.probe_core, schedule.sender_core])
        {
            *mappings = machines[0].mappings(core as usize);
        }
    }
    // Printing an earlier batch may have taken one of them more slices.
    let lead = machines[1].cycles() as i64 - machines[0].cycles() as i64;
    let sent = batches[0].slots[1].iter().map(|slot| slot.value);
    let warming_up = std::iter::repeat_n(sent.clone().next()?, early_turns - 1);
    let symbols = Vec::from_iter(warming_up.chain(sent));
    let twins = Twins {
        machines: [&*machines[0], &*machines[1]],
        turns: early_turns - 1 + batches[0].outputs.len(),
        outputs: batches.map(|batch| batch.outputs),
        stops,
        lead_cycles: lead * i64::from(lead.unsigned_abs() > schedule.slice_ticks / 2),
        mappings: &mappings,
        finish: &|machine| Some(reader.read(machine)?.outputs),
        spares: &spares,
    };
    Some(work(&twins, &booted[0], &symbols))
}
