//! Draws pairs at random, changes them a little, and lists their simpler forms.
//!
//! It knows how much memory there is and how long a line is, and nothing of any channel.

use tpbench_datasets::{Params, distinct};
use tpbench_machine::timing::Rng;

use super::steps::{Action, MOST_STEPS, PAGE_BYTES, Step, Steps};

/// So much work fits in a slice even if every access goes to memory.
const MOST_WORK: u64 = 24_000;
/// All but a few steps are this short, and so quick to try.
const USUAL_COUNT: u64 = 1024;
const MOST_DATA_BYTES: u64 = 4 << 20;
/// Room for the longest branch of any architecture.
const BRANCH_BYTES: u64 = 16;
const MOST_WAIT_TICKS: u64 = 1 << 18;

#[derive(Clone, Copy)]
pub struct Generator {
    line_bytes: u64,
    pub data_bytes: u64,
    pub code_bytes: u64,
    /// Whether a sender knows when the probe's turn will begin.
    has_slices: bool,
    has_fpu: bool,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.below(choices.len() as u64) as usize]
}

fn one_in(rng: &mut Rng, count: u64) -> bool {
    rng.below(count) == 0
}

/// From 1 to `most`, with every order of magnitude as likely, and often beside a power of two.
fn amount(rng: &mut Rng, most: u64) -> u64 {
    let power = 1 << rng.below(u64::from(most.max(1).ilog2()) + 1);
    let near = match rng.below(4) {
        0 => power,
        1 => power + 1,
        _ => power + rng.below(power),
    };
    near.min(most.max(1))
}

impl Generator {
    pub fn new(geometry: &Params, has_slices: bool, has_fpu: bool) -> Self {
        let size = |key: &str, usual: u64| {
            geometry
                .get(key)
                .copied()
                .filter(|&n| n > 0)
                .unwrap_or(usual)
        };
        let (l1d, l1i) = (size("l1d_bytes", 32 << 10), size("l1i_bytes", 32 << 10));
        // A board with no MMU has little memory.
        let (data_bytes, code_bytes) = match size("tlb_entries", 0) {
            0 => (l1d + l1d / 4, l1i + l1i / 2),
            _ => (
                (2 * size("l2_bytes", 1 << 20)).min(MOST_DATA_BYTES),
                8 * l1i,
            ),
        };
        Self {
            line_bytes: size("line_bytes", 64),
            data_bytes: data_bytes.next_multiple_of(PAGE_BYTES),
            code_bytes: code_bytes.next_multiple_of(PAGE_BYTES),
            has_slices,
            has_fpu,
        }
    }

    /// With repeats for those that are drawn more often.
    fn actions(&self, domain: usize) -> Vec<Action> {
        use Action::*;
        let mut actions = vec![Read, Read, Read, Read, Write, Write, Jump, Jump, Jump];
        actions.extend([
            BranchTaken,
            BranchNotTaken,
            Call,
            Return,
            UseFpu,
            SystemCall,
        ]);
        actions.retain(|&action| self.has_fpu || action != UseFpu);
        match domain {
            0 => actions.extend([Wait, TimeAway]),
            _ => actions.extend(self.has_slices.then_some(SetTimer)),
        }
        actions
    }

    pub fn all_actions(&self) -> Vec<Action> {
        distinct([self.actions(0), self.actions(1)].concat())
    }

    fn step(&self, rng: &mut Rng, domain: usize) -> Step {
        let mut step = Step::of(pick(rng, &self.actions(domain)));
        let line = self.line_bytes;
        match step.action {
            Action::Call | Action::Return => step.count = amount(rng, 64),
            Action::SystemCall => (step.count, step.offset) = (amount(rng, 4), rng.below(3)),
            Action::SetTimer | Action::Wait => step.offset = amount(rng, 8) * MOST_WAIT_TICKS / 8,
            Action::UseFpu | Action::TimeAway => {}
            action => {
                let room = if action.is_data() {
                    self.data_bytes
                } else {
                    self.code_bytes
                };
                let least = if action.is_data() { line } else { BRANCH_BYTES };
                let any = least << rng.below(u64::from((room / 4 / least).max(1).ilog2()) + 1);
                // A page and a line take a new TLB entry and a new set each time.
                step.stride = pick(
                    rng,
                    &[least, line, PAGE_BYTES, PAGE_BYTES + line, any, any + line],
                );
                step.offset = u64::from(one_in(rng, 3)) * 8 * amount(rng, 2 * PAGE_BYTES / 8);
                let most = if one_in(rng, 8) {
                    MOST_WORK
                } else {
                    USUAL_COUNT
                };
                let most = most
                    .min(room.saturating_sub(step.offset + room / 16 + PAGE_BYTES) / step.stride);
                step.count = if one_in(rng, 3) {
                    most - rng.below(most / 2 + 1)
                } else {
                    amount(rng, most)
                };
                (step.repeats, step.backwards) = (pick(rng, &[0, 0, 1, 2]), one_in(rng, 3));
            }
        }
        step.primes = domain == 0 && step.action < Action::Wait && one_in(rng, 3);
        step
    }

    /// Channels lie where two steps use the same things, so a step is often the kin of another.
    fn kin(&self, rng: &mut Rng, of: &[Step], domain: usize) -> Step {
        let mut step = if of.is_empty() || one_in(rng, 2) {
            return self.step(rng, domain);
        } else {
            pick(rng, of)
        };
        if one_in(rng, 2) && step.count > 0 {
            step.count = amount(rng, 2 * step.count);
        }
        step.primes &= domain == 0;
        step
    }

    pub fn pair(&self, rng: &mut Rng) -> Steps {
        loop {
            let (mut probe, mut sender) = (Vec::new(), Vec::new());
            for _ in 0..=rng.below(MOST_STEPS as u64) {
                probe.push(self.kin(rng, &probe, 0));
            }
            for _ in 0..=rng.below(2) {
                sender.push(self.kin(rng, &probe, 1));
            }
            let pair = Steps { probe, sender };
            if self.fits(&pair) {
                return pair;
            }
        }
    }

    pub fn changed(&self, rng: &mut Rng, parent: &Steps) -> Steps {
        loop {
            let mut pair = parent.clone();
            for _ in 0..=rng.below(2) {
                self.change(rng, &mut pair);
            }
            if self.fits(&pair) && pair != *parent {
                return pair;
            }
        }
    }

    fn change(&self, rng: &mut Rng, pair: &mut Steps) {
        let domain = rng.below(2) as usize;
        let fresh = self.kin(rng, &pair.probe, domain);
        let end = pair.end_mut(domain);
        let (at, length) = (rng.below(end.len() as u64) as usize, end.len());
        let step = &mut end[at];
        let has_places = step.stride > 0;
        match rng.below(12) {
            0 => end.insert(at + rng.below(2) as usize, fresh),
            1 if length > 1 => drop(end.remove(at)),
            2 => *step = fresh,
            3 if has_places => step.stride ^= self.line_bytes,
            4 if has_places => step.stride = pick(rng, &[step.stride * 2, step.stride / 32 * 16]),
            5 if has_places => step.offset = 8 * rng.below(PAGE_BYTES / 8),
            6 if has_places => (step.repeats, step.backwards) = (rng.below(3), one_in(rng, 2)),
            7 => step.primes ^= domain == 0 && step.action < Action::Wait,
            8 | 9 if step.count > 0 => {
                step.count = (step.count + rng.below(7)).saturating_sub(3).max(1)
            }
            _ if step.count > 0 => step.count = amount(rng, 2 * step.count + 1),
            _ => {}
        }
    }

    /// Each differs from it in one way, and the larger cuts come first.
    pub fn simpler(&self, pair: &Steps) -> Vec<Steps> {
        let cuts: [fn(&mut Step); 6] = [
            |step| step.primes = false,
            |step| step.repeats = step.repeats.saturating_sub(1),
            |step| step.backwards = false,
            |step| step.offset *= u64::from(step.stride == 0),
            |step| step.count = step.count.div_ceil(2),
            |step| step.count -= step.count / 8,
        ];
        let places =
            (0..2).flat_map(|domain| (0..pair.ends()[domain].len()).map(move |at| (domain, at)));
        let mut found = Vec::new();
        for (domain, at) in places.clone() {
            let mut shorter = pair.clone();
            shorter.end_mut(domain).remove(at);
            found.push(shorter);
        }
        for ((domain, at), cut) in places.flat_map(|place| cuts.map(|cut| (place, cut))) {
            let mut smaller = pair.clone();
            cut(&mut smaller.end_mut(domain)[at]);
            found.push(smaller);
        }
        found.retain(|other| other != pair && self.fits(other));
        found
    }

    /// The pair in two other places, where other lines and branches of the harness are in its way.
    pub fn elsewhere(&self, pair: &Steps) -> [Steps; 2] {
        let pages = u64::from(self.code_bytes > 16 * PAGE_BYTES) * PAGE_BYTES;
        [pages + 704, 3 * pages + 1344].map(|bytes| pair.moved(bytes))
    }

    fn fits(&self, pair: &Steps) -> bool {
        self.fits_in_place(pair) && self.fits_in_place(&self.elsewhere(pair)[1])
    }

    fn fits_in_place(&self, pair: &Steps) -> bool {
        (0..).zip(pair.ends()).all(|(domain, end)| {
            let actions = self.actions(domain);
            let is_sound = |step: &Step| {
                let least_stride = match step.action {
                    Action::Jump => BRANCH_BYTES,
                    action if action.is_code() => 2 * BRANCH_BYTES,
                    action => action.is_data().into(),
                };
                let has_room = !step.action.is_data() || step.bytes() <= self.data_bytes;
                let is_short = step.stride > 0 || step.count <= 64;
                actions.contains(&step.action)
                    && step.can_be_packed()
                    && step.stride >= least_stride
                    && has_room
                    && is_short
                    && (step.stride == 0 || step.count > 0)
            };
            let code = end.iter().filter(|step| step.action.is_code());
            (1..=MOST_STEPS).contains(&end.len())
                && end.iter().all(is_sound)
                && code.map(Step::bytes).sum::<u64>() <= self.code_bytes
                && end.iter().map(Step::work).sum::<u64>() <= MOST_WORK
        })
    }
}
