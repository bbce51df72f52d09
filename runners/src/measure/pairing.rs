//! Pairs the two domains' logs by the clock, which is the evidence that they took turns.

use std::ops::Range;

use crate::kernels::backend::Schedule;
use crate::records::record::Slot;

/// A probe slot, and the one sender slot that came before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The probe slot's.
    pub index: u64,
    pub symbol: u64,
    pub output: u64,
    /// Since the start of the probe's previous slot.
    pub period_ticks: u64,
    /// The hand-offs to the sender, and back.
    pub gap_ticks: [u64; 2],
    /// The sender's slot and the probe's together.
    pub work_ticks: u64,
    pub late: bool,
}

/// The pairs of the probe slots numbered in `wanted`. Only times, cores and numbers decide; an
/// output never does.
pub fn pair(probe: &[Slot], sender: &[Slot], wanted: Range<u64>, schedule: &Schedule) -> Vec<Pair> {
    let pair_of = |previous: &Slot, this: &Slot| {
        let following = sender.partition_point(|slot| slot.start < this.start);
        let [before, sent, after] = sender.get(following.checked_sub(2)?..=following)? else {
            return None;
        };
        // A neighbour that was lost could hide a second turn.
        let nothing_lost = previous.index + 1 == this.index
            && before.index + 1 == sent.index
            && sent.index + 1 == after.index;
        let in_turn = [
            before.end,
            previous.start,
            previous.end,
            sent.start,
            sent.end,
            this.start,
            this.end,
            after.start,
        ]
        .is_sorted();
        let on_their_cores = [previous.core, this.core] == [u64::from(schedule.probe_core); 2]
            && sent.core == u64::from(schedule.sender_core);
        (nothing_lost && in_turn && on_their_cores).then(|| Pair {
            index: this.index,
            symbol: sent.value,
            output: this.value,
            period_ticks: this.start - previous.start,
            gap_ticks: [sent.start - previous.end, this.start - sent.end],
            work_ticks: (sent.end - sent.start) + (this.end - this.start),
            late: (sent.start - previous.end).max(this.start - sent.end) > schedule.late_ticks,
        })
    };
    let steps = probe
        .windows(2)
        .filter(|step| wanted.contains(&step[1].index));
    steps
        .filter_map(|step| pair_of(&step[0], &step[1]))
        .collect()
}

/// How many slots outlasted the slice.
pub fn overruns(slots: &[Slot], schedule: &Schedule) -> u64 {
    let overran =
        |slot: &&Slot| schedule.slice_ticks > 0 && slot.end - slot.start > schedule.slice_ticks;
    slots.iter().filter(overran).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEDULE: Schedule = Schedule {
        probe_core: 1,
        sender_core: 1,
        slice_ticks: 50,
        late_ticks: 45,
    };

    /// Ten slots of 10 ticks, 100 apart, whose value is their number.
    fn slots(offset: u64) -> Vec<Slot> {
        let slot = |index| Slot {
            index,
            core: 1,
            start: 100 * index + offset,
            end: 100 * index + offset + 10,
            value: index,
        };
        (0..10).map(slot).collect()
    }

    fn paired(probe: &[Slot], sender: &[Slot]) -> Vec<u64> {
        let pairs = pair(probe, sender, 1..9, &SCHEDULE);
        assert!(pairs.iter().all(|pair| pair.symbol == pair.output));
        pairs.iter().map(|pair| pair.output).collect()
    }

    #[test]
    fn alternating_slots_all_pair() {
        assert_eq!(paired(&slots(50), &slots(0)), [1, 2, 3, 4, 5, 6, 7, 8]);
    }

    #[test]
    fn lost_slots_never_shift_the_pairing() {
        for lost in 0..1 << 10 {
            let keep = |mut slots: Vec<Slot>| {
                slots.retain(|slot| lost >> slot.index & 1 == 0);
                slots
            };
            let there = |index: u64| lost >> index & 1 == 0;
            let expected: Vec<_> = (1..9)
                .filter(|&i| there(i - 1) && there(i) && there(i + 1))
                .collect();
            assert_eq!(paired(&slots(50), &keep(slots(0))), expected);
            let expected: Vec<_> = (1..9).filter(|&i| there(i - 1) && there(i)).collect();
            assert_eq!(paired(&keep(slots(50)), &slots(0)), expected);
        }
    }

    #[test]
    fn a_sender_slot_that_spans_the_probe_gives_no_sample() {
        let mut sender = slots(0);
        sender[4].end += 60;
        assert_eq!(paired(&slots(50), &sender), [1, 2, 3, 6, 7, 8]);
        assert_eq!(overruns(&sender, &SCHEDULE), 1);
    }

    #[test]
    fn a_double_turn_gives_no_sample() {
        let mut sender = slots(0);
        (sender[4].start, sender[4].end) = (480, 490);
        assert_eq!(paired(&slots(50), &sender), [1, 2, 3, 6, 7, 8]);
    }

    #[test]
    fn the_wrong_core_gives_no_sample() {
        let (mut probe, mut sender) = (slots(50), slots(0));
        sender[2].core = 0;
        probe[6].core = 0;
        assert_eq!(paired(&probe, &sender), [1, 3, 4, 5, 8]);
    }

    #[test]
    fn a_long_gap_is_late_but_kept() {
        let pairs = pair(&slots(70), &slots(0), 1..9, &SCHEDULE);
        assert_eq!(pairs.iter().filter(|pair| pair.late).count(), 8);
    }
}
