//! Takes the picture of cache sets over time that `harness/trace.c` prints.

use mi_estimator::Samples;
use tpbench_datasets::{Cell, Error, Role, Trace};

use super::bench::Bench;
use super::sampler::Sampler;
use crate::records::record::Slot;

/// Whether nothing was lost, and each of the probe's turns followed the sender's of that number.
fn is_whole(probe: &[Slot], sender: &[Slot], sets: usize, turns: usize) -> bool {
    let times = || {
        let rows = sender.iter().zip(probe.chunks(sets));
        rows.flat_map(|(sent, row)| [sent.start, sent.end, row[0].start])
    };
    sets > 0
        && sender.len() == turns
        && probe.len() == turns.saturating_mul(sets)
        && times().is_sorted()
}

/// `None` where the target gives no whole picture. No verdict rests on it.
pub fn trace(bench: &Bench, cell: &Cell, stem: &str) -> Result<Option<Trace>, Error> {
    let job = bench.plan.job(cell, Role::Trace)?;
    let Ok(mut sampler) = Sampler::start(bench.backend, &job)? else {
        return Ok(None);
    };
    let slots = sampler.draw_slots();
    let drawn = sampler.finish();
    bench.directory.append_console(&drawn.printed)?;
    let [probe, sender] = slots?;
    let fact = |key: &str| drawn.report.facts.get(key).map_or(0, |&value| value as u32);
    let sets = fact("sets");
    if !is_whole(&probe, &sender, sets as usize, job.samples as usize) {
        return Ok(None);
    }
    let mut samples = Samples::new();
    for (set, slot) in (0..sets).cycle().zip(&probe) {
        samples.push(set, slot.value as f64)?;
    }
    let stored = bench
        .directory
        .write_samples(&format!("{stem}.trace"), &samples)?;
    Ok(Some(Trace {
        samples_file: stored.file,
        samples_sha256: stored.sha256,
        sets,
        sender_set: fact("sender_set"),
        symbols: sender
            .iter()
            .map(|slot| if slot.value == 0 { '0' } else { '1' })
            .collect(),
    }))
}
