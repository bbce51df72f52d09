//! How long the switch to the probe takes, and what is wrong with its pad.
//!
//! A stall early in a switch uses up whatever the kernel would have waited. So a stall that is longer
//! than any pad shows the time of the work alone, on any kernel.

use std::collections::BTreeMap;

use tpbench_datasets::{PadFault, SwitchTimes, SymbolTimes};

use super::twins::Twins;

/// By then a kernel has noted when its switch began.
const STALL_AFTER_CYCLES: u64 = 1500;
/// A switch that waits for less than a few laps of a polling loop has not waited.
const LEAST_WAIT_CYCLES: u64 = 200;

pub fn switch_times(
    twins: &Twins,
    symbols: &[u64],
    declared_pad_cycles: u64,
    hz: u64,
) -> Option<SwitchTimes> {
    let mut machine = twins.spares.snapshot(twins.machines[0]);
    let (mut by_symbol, mut waited) = (BTreeMap::new(), Vec::new());
    for (turn, &symbol) in symbols.iter().enumerate().take(twins.turns) {
        let mut stalled = twins.spares.snapshot(&*machine);
        twins.stops.advance(&mut *machine, 0, turn)?;
        // Where no timer ends a turn, the sender's whole turn counts.
        let began = machine.latest_interrupt().max(stalled.cycles());
        let cycles = machine.cycles() - began;
        let stall_at = began + STALL_AFTER_CYCLES.min(cycles / 2);
        stalled.run_until(stall_at, false).ok()?;
        let resumed = stalled.cycles() + cycles;
        stalled.set_cycles(resumed);
        twins.stops.advance(&mut *stalled, 0, turn)?;
        let work = (stalled.cycles() - began - cycles).min(cycles);
        waited.push(cycles - work > LEAST_WAIT_CYCLES);
        let times = by_symbol.entry(symbol).or_insert(SymbolTimes {
            symbol,
            least_cycles: cycles,
            most_cycles: 0,
            work_cycles: 0,
        });
        times.least_cycles = times.least_cycles.min(cycles);
        times.most_cycles = times.most_cycles.max(cycles);
        times.work_cycles = times.work_cycles.max(work);
    }
    let by_symbol = Vec::from_iter(by_symbol.into_values());
    let shortest = by_symbol.iter().map(|times| times.least_cycles).min()?;
    let needed = by_symbol.iter().map(|times| times.work_cycles).max()?;
    let pad = match (waited.contains(&true), waited.contains(&false)) {
        (true, false) => PadFault::Inexact,
        (true, true) => PadFault::TooShort,
        // A pad that is shorter than every switch never shows.
        _ if (1..=shortest).contains(&declared_pad_cycles) => PadFault::TooShort,
        _ => PadFault::Missing,
    };
    Some(SwitchTimes {
        pad,
        declared_pad_cycles,
        needed_pad_cycles: needed,
        needed_pad_ns: (u128::from(needed) * 1_000_000_000).div_ceil(hz.into()) as u64,
        by_symbol,
    })
}
