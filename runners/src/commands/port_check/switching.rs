//! The checks of the rendezvous, of turns and of slices.

use tpbench_datasets::median;

use super::basics::{SLOTS, TIMER_FAULTS};
use super::checker::{Checker, Fault, Judged, State, fault};
use crate::kernels::backend::Schedule;
use crate::kernels::outside::ticks;
use crate::measure::pairing::pair;
use crate::records::record::Slot;

/// A run tolerates as much.
const TOLERANCE: f64 = 0.1;

const MEET: &str = "port_rendezvous must return only once both domains have called it";
const ONE_TURN: &str = "port_end_turn must return after exactly one turn of the other domain, and \
    both must read the same counter";

impl Checker<'_> {
    pub fn rendezvous(&self) -> Judged {
        let mut early = false;
        let slice_us = self.file.slice_us.unwrap_or(0);
        let mut report = self.watch("rendezvous", slice_us, |log, _| {
            early |= log.fact("probe_left") > log.fact("sender_came")
                || log.fact("sender_left") > log.fact("probe_came");
        })?;
        if early {
            return fault("a domain left before the other had come", MEET);
        }
        report.flags(TIMER_FAULTS)?;
        report.flags(&[[
            "refused",
            "port_rendezvous returned false",
            "return true, unless the host has closed a paced console",
        ]])?;
        report.finished(MEET)?;
        let [probe, sender] = report.log.take_slots(u64::MAX);
        let meetings = || probe.iter().zip(&sender);
        // The console has shown that each came before the other left.
        let apart = |(p, s): (&Slot, &Slot)| {
            (p.start.saturating_sub(s.end)).max(s.start.saturating_sub(p.end))
        };
        if let Some(apart @ 1..) = meetings().map(apart).max() {
            return fault(
                format!("the domains' counters differ by at least {apart} ticks"),
                "port_now must read one counter in both, with no offset of a domain's own",
            );
        }
        if meetings().any(|(probe, sender)| sender.end < probe.end) {
            return fault(
                "the sender left before the probe",
                "port_rendezvous must return in the probe first, and in the sender at its next turn",
            );
        }
        let finding = "each domain waits for the other, and they see the counter alike";
        Ok((State::Ok, finding.to_owned()))
    }

    /// The median length of a turn of the probe and of the sender, and of a round, in ticks.
    fn alternate(&self, slice_us: u64) -> Result<[f64; 3], Fault> {
        let mut report = self.watch("turns", slice_us, |_, _| {})?;
        report.finished(ONE_TURN)?;
        report.flags(&[[
            "wrong_times",
            "port_end_turn returned times that lie outside the call, or out of order",
            "`left` is the last reading before the other domain ran, and `resumed` the first after",
        ]])?;
        let [probe, sender] = report.log.take_slots(u64::MAX);
        let core = self.port.commands.settings.probe_core;
        if let Some(slot) = (probe.iter().chain(&sender)).find(|slot| slot.core != u64::from(core))
        {
            return fault(
                format!("a domain ran on core {}, and not on {core}", slot.core),
                "pin the domains to the job's `probe_core` and `sender_core`, and let port_core tell",
            );
        }
        let schedule = Schedule {
            probe_core: core,
            sender_core: core,
            ..Schedule::default()
        };
        let pairs = pair(&probe, &sender, 1..SLOTS as u64 - 1, &schedule);
        let (turns, missed) = (SLOTS - 2, (SLOTS - 2).saturating_sub(pairs.len()));
        if missed as f64 > TOLERANCE * turns as f64 {
            let finding = format!("{missed} of {turns} turns did not strictly alternate");
            return fault(finding, ONE_TURN);
        }
        let rounds: Vec<_> = pairs.iter().map(|pair| pair.period_ticks as f64).collect();
        // From the other's leaving, since the switch may come out of a slice.
        let turn = |others: &[Slot], own: &[Slot]| {
            let length = |own: &Slot| {
                let before = others.iter().rfind(|other| other.end <= own.start)?;
                Some(own.end.saturating_sub(before.end) as f64)
            };
            median(&own.iter().filter_map(length).collect::<Vec<_>>())
        };
        Ok([
            turn(&sender, &probe),
            turn(&probe, &sender),
            median(&rounds),
        ])
    }

    pub fn turns(&self) -> Judged {
        self.alternate(self.file.slice_us.unwrap_or(0))?;
        Ok((State::Ok, "the domains strictly alternate".to_owned()))
    }

    pub fn slices(&self) -> Judged {
        let named = self.file.all_channels.iter();
        let named = named.filter_map(|channel| self.file.table_of(channel).slice_us);
        let Some(slice_us) = self.file.slice_us.or(named.max()) else {
            let finding =
                "the target file has no `slice_us`, so the channels that need one are skipped";
            return Ok((State::Limited, finding.to_owned()));
        };
        let preemptive = self.port.commands.settings.preemptive;
        let [probe, sender, round] = self.alternate(slice_us)?;
        let slice = ticks(slice_us, self.timer_hz) as f64;
        let wrong = |length: f64| {
            let length_us = length * 1e6 / self.timer_hz as f64;
            fault(
                format!("a turn lasted {length_us:.0} µs, in a slice of {slice_us} µs"),
                "a turn must last the job's `slice_ticks`, however early its work ends",
            )
        };
        if probe.min(sender) < (1.0 - TOLERANCE) * slice {
            return wrong(probe.min(sender));
        }
        // Only a schedule's slices are taken out of a benchmark's time.
        if preemptive && round / 2.0 > (1.0 + TOLERANCE) * slice {
            return wrong(round / 2.0);
        }
        let mut report = self.watch("long-turn", slice_us, |_, _| {})?;
        report.finished(MEET)?;
        let [probe, sender] = report.log.take_slots(u64::MAX);
        let preempted = probe.iter().zip(&sender).any(|(p, s)| s.start < p.end);
        match (preempted, preemptive) {
            (true, false) => fault(
                "the sender ran while the probe outstayed its slice",
                "set `preemptive = true` and `slice_us`, or `splash` counts the sender's slices too",
            ),
            (false, true) => fault(
                "the probe outstayed its slice, and the sender did not run",
                "leave out `preemptive = true`, or `splash` takes off slices that never were",
            ),
            _ => Ok((
                State::Ok,
                format!("a turn lasts its slice of {slice_us} µs"),
            )),
        }
    }
}
