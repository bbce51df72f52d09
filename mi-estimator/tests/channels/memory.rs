//! Synthetic channels with memory or with several outputs, and inputs in several orders.

use mi_estimator::Samples;
use mi_estimator::ndarray::Array2;
use rand_distr::{Distribution, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Independent,
    /// Every input once, in a fresh order each time.
    Blocks,
    /// A Markov chain that stays put seven times in ten, and otherwise moves to a neighbour.
    Sticky,
    /// A Markov chain that moves on to the next input nine times in ten.
    Onward,
    /// A column for each class, read row by row.
    Columns,
}

/// What a channel's output may depend on.
pub struct Turn<'a> {
    /// The inputs up to and including this sample's.
    inputs: &'a [u32],
    /// The sum of all those inputs.
    moved: u32,
    /// A level that wanders by about 70, in steps of about 3.
    drift: f64,
    /// Noise that all of a sample's columns share.
    common: f64,
    column: u32,
    random: &'a mut Xoshiro256PlusPlus,
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub name: &'static str,
    pub inputs: u32,
    pub width: usize,
    /// The bits a sample that a receiver gets who knows the channel.
    pub received_bits: f64,
    output: fn(&mut Turn) -> f64,
}

fn normal(random: &mut Xoshiro256PlusPlus) -> f64 {
    StandardNormal.sample(random)
}

impl Turn<'_> {
    fn input(&self, ago: usize) -> u32 {
        let at = self.inputs.len().checked_sub(ago + 1);
        at.map_or(0, |at| self.inputs[at])
    }

    fn noise(&mut self, sigma: f64) -> f64 {
        (sigma * normal(self.random)).round()
    }

    /// Steps of 10 under a noise of 2.
    fn step(&mut self, state: u32) -> f64 {
        f64::from(1000 + 10 * state) + self.noise(2.0)
    }

    /// One of 64 sets, of which every eighth belongs to a state.
    fn set(&mut self, state: u32, slower: f64) -> f64 {
        200.0 + self.common + self.noise(4.0) + slower * f64::from(self.column == 8 * state)
    }
}

const fn scalar(
    name: &'static str,
    inputs: u32,
    bits: f64,
    output: fn(&mut Turn) -> f64,
) -> Memory {
    vector(name, inputs, 1, bits, output)
}

const fn vector(
    name: &'static str,
    inputs: u32,
    width: usize,
    received_bits: f64,
    output: fn(&mut Turn) -> f64,
) -> Memory {
    Memory {
        name,
        inputs,
        width,
        received_bits,
        output,
    }
}

/// The figures are those of a receiver that rounds each output to its step, over 400,000 samples.
pub const LEAKS: [Memory; 8] = [
    scalar("pointer", 8, 2.774, |t| t.step(t.moved % 8)),
    scalar("late-3", 8, 2.891, |t| t.step(t.input(3))),
    scalar("late-12", 8, 2.891, |t| t.step(t.input(12))),
    scalar("changed", 8, 0.541, |t| {
        t.step(5 * u32::from(t.input(0) != t.input(1)))
    }),
    scalar("phase", 2, 0.884, |t| {
        t.step(t.input(0) ^ (t.inputs.len() as u32 / 1000 % 2))
    }),
    scalar("drift", 2, 0.129, |t| {
        f64::from(3000 + 3 * t.input(0)) + t.drift + t.noise(1.0)
    }),
    vector("which-set", 8, 64, 3.0, |t| t.set(t.input(0), 30.0)),
    vector("which-set-faint", 8, 64, 0.066, |t| t.set(t.input(0), 2.0)),
];

/// Each of these gives the whole input away, or all but the noise of `step`.
pub const OTHER_LEAKS: [Memory; 12] = [
    scalar("pointer-of-37", 4, 2.0, |t| t.step(2 * (t.moved * 11 % 37))),
    scalar("late-pointer", 4, 2.0, |t| {
        t.step(2 * ((t.moved - t.input(0) - t.input(1)) % 4))
    }),
    scalar("xor-with-9-back", 8, 3.0, |t| {
        t.step(2 * (t.input(0) ^ t.input(9)))
    }),
    scalar("parity-of-5", 2, 1.0, |t| {
        t.step(2 * ((0..5).map(|ago| t.input(ago)).sum::<u32>() % 2))
    }),
    scalar("late-lowest-bit", 2, 1.0, |t| {
        2.0 * t.noise(100.0) + f64::from(t.input(7))
    }),
    scalar("late-under-drift", 2, 1.0, |t| {
        10.0 * t.drift + f64::from(400 * t.input(5))
    }),
    scalar("late-xor", 2, 1.0, |t| {
        t.step(2 * (t.input(1) ^ t.input(3)))
    }),
    scalar("sum-of-3", 9, 3.17, |t| {
        t.step(2 * ((t.input(0) + t.input(1) + t.input(2)) % 9))
    }),
    scalar("parity-of-100", 100, 1.0, |t| {
        t.step(2 * ((t.input(0) ^ t.input(1)) % 2))
    }),
    vector("pointer-to-set", 8, 64, 3.0, |t| t.set(t.moved % 8, 30.0)),
    vector("late-set", 2, 16, 1.0, |t| t.set(t.input(2), 200.0)),
    vector("xor-of-columns", 2, 16, 1.0, |t| {
        let hidden = u32::from(t.common > 0.0);
        let state = [(3, hidden), (11, hidden ^ t.input(0))]
            .into_iter()
            .find(|own| own.0 == t.column);
        let other = t.random.next_u32() % 2;
        t.step(2 * state.map_or(other, |own| own.1))
    }),
];

/// Half of the columns move one way and half the other, each by 1/96 of its noise.
pub const THIN: Memory = vector("thin", 2, 1024, 0.02, |t| {
    (1000.0 + 96.0 * normal(t.random) + f64::from(t.input(0) ^ (t.column % 2))).round()
});

pub const NULLS: [Memory; 3] = [
    scalar("null-drift", 2, 0.0, |t| 3000.0 + t.drift + t.noise(1.0)),
    scalar("null-pointer", 8, 0.0, |t| {
        t.step(t.inputs.len() as u32 * 3 % 8)
    }),
    vector("null-sets", 8, 64, 0.0, |t| t.set(0, 0.0)),
];

impl Memory {
    pub fn named(name: &str) -> Self {
        let mut all = LEAKS.into_iter().chain(OTHER_LEAKS).chain(NULLS);
        all.find(|channel| channel.name == name).unwrap_or(THIN)
    }

    pub fn sample(&self, count: usize, seed: u64) -> Samples {
        self.sample_in(Order::Independent, count, seed)
    }

    pub fn sample_in(&self, order: Order, count: usize, seed: u64) -> Samples {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let inputs = order.draw(self.inputs, count, random);
        let mut outputs = Array2::zeros((count, self.width));
        let (mut moved, mut drift) = (0, 0.0);
        for (at, mut row) in outputs.rows_mut().into_iter().enumerate() {
            moved += inputs[at];
            drift = 0.999 * drift + 3.0 * normal(random);
            let mut turn = Turn {
                inputs: &inputs[..=at],
                moved,
                drift: f64::round(drift),
                common: (20.0 * normal(random)).round(),
                column: 0,
                random,
            };
            for output in &mut row {
                *output = (self.output)(&mut turn);
                turn.column += 1;
            }
        }
        Samples::from_array(&inputs, &outputs).unwrap()
    }
}

impl Order {
    fn draw(self, symbols: u32, count: usize, random: &mut Xoshiro256PlusPlus) -> Vec<u32> {
        let mut below = |limit: u32| random.next_u32() % limit;
        let mut inputs = vec![0; count];
        for at in 0..count {
            let (last, place) = (inputs[at.saturating_sub(1)], at as u32 % symbols);
            inputs[at] = match self {
                Self::Independent => below(symbols),
                Self::Blocks | Self::Columns => place,
                Self::Sticky if below(10) < 7 => last,
                Self::Sticky => (last + [1, symbols - 1][below(2) as usize]) % symbols,
                Self::Onward if below(10) < 9 => (last + 1) % symbols,
                Self::Onward => below(symbols),
            };
            if self == Self::Blocks {
                inputs.swap(at, at - below(place + 1) as usize);
            }
        }
        inputs
    }
}
