//! The test of independence: the largest standardised plug-in MI over the levels.

use crate::levels::Levels;
use crate::likelihood;
use crate::moments::Moments;
use crate::options::{MOST_SHUFFLES, shuffles_to_reach};
use crate::shuffle::Scheme;
use crate::statistics::Statistics;
use crate::table::{Layout, Table};

/// Once this many shuffles are as extreme as the data, no number of further ones could reject.
const ENOUGH_EXTREMES: usize = 10;
/// The parts of alpha that the shuffles, the quick test and the other views spend.
const SHUFFLE_SHARE: f64 = 0.9;
const QUICK_SHARE: f64 = 0.05;
pub(crate) const VIEW_SHARE: f64 = 0.05;
/// Without this, a level that hardly ever varies would give its rare changes huge scores.
const VARIANCE_FLOOR: f64 = 0.05;
/// The nominal time that shuffles may take beyond `ALWAYS_AFFORDABLE`.
const BUDGET_NS: usize = 2_000_000_000;
const ALWAYS_AFFORDABLE: usize = 2000;
const FEWEST_SHUFFLES: usize = 32;

pub(crate) struct Significance {
    pub p_value: f64,
    pub shuffles: usize,
    /// The data are extreme, but too few shuffles were affordable to tell if they reach alpha.
    pub undecided: bool,
}

pub(crate) struct Test<'a> {
    pub layout: &'a Layout,
    pub levels: &'a Levels,
    pub table: &'a Table,
    pub scheme: &'a Scheme<'a>,
    /// The quick test for inputs that are not exchangeable one by one.
    pub held_out_p_value: &'a (dyn Fn() -> f64 + Sync),
    pub alpha: f64,
    pub seed: u64,
}

impl Test<'_> {
    /// `first` are the scheme's shuffles from number 0 on, which are already drawn.
    pub fn run(
        &self,
        measured: &[Statistics],
        first: &[Vec<Statistics>],
        fixed: Option<u64>,
    ) -> Significance {
        if let Some(shuffles) = fixed.map(|shuffles| shuffles as usize) {
            let mut pool = Pool::new(measured, &first[..shuffles.min(first.len())]);
            self.grow(&mut pool, shuffles);
            return Significance {
                p_value: pool.p_value(pool.extremes()),
                shuffles,
                undecided: false,
            };
        }
        let (least, affordable) = self.least_and_affordable();
        // The held-out test has little power at a small alpha, so stretches are shuffled far enough.
        let reachable = least <= MOST_SHUFFLES && (least <= affordable || !self.has_ratio());
        let planned = if reachable {
            (ENOUGH_EXTREMES * least)
                .min(affordable)
                .clamp(least, MOST_SHUFFLES)
        } else {
            ALWAYS_AFFORDABLE
        };
        let mut pool = Pool::new(measured, first);
        let (p_value, extremes) = self.decide(&mut pool, planned);
        // Had the true p been below alpha, this many extremes would have been a surprise.
        let clearly_above = extremes >= 3 && pool.p_value(extremes) > 10.0 * self.alpha;
        Significance {
            p_value,
            shuffles: pool.shuffles(),
            undecided: !reachable && p_value > self.alpha && !clearly_above,
        }
    }

    fn least_and_affordable(&self) -> (usize, usize) {
        let least = shuffles_to_reach(self.alpha * SHUFFLE_SHARE).saturating_add(1);
        let cost_ns = self.levels.nominal_cost_ns() + self.scheme.nominal_cost_ns();
        let affordable = (BUDGET_NS / cost_ns).clamp(ALWAYS_AFFORDABLE, MOST_SHUFFLES);
        (usize::try_from(least).unwrap_or(usize::MAX), affordable)
    }

    /// The likelihood ratio takes samples to be exchangeable one by one.
    fn has_ratio(&self) -> bool {
        self.scheme.run_count().is_none()
    }

    /// The p-value, and the number of shuffles that were as extreme as the data.
    ///
    /// Shuffles reject only at a count that the margins fix in advance, which keeps the test exact.
    fn decide(&self, pool: &mut Pool, planned: usize) -> (f64, usize) {
        self.grow(pool, FEWEST_SHUFFLES.min(planned));
        let mut extremes = pool.extremes();
        let quick_p = match extremes < ENOUGH_EXTREMES {
            true => (self.quick_p_value() / QUICK_SHARE).clamp(1e-300, 1.0),
            false => 1.0,
        };
        while quick_p > self.alpha && extremes < ENOUGH_EXTREMES && pool.shuffles() < planned {
            let shuffles = planned.min(2 * pool.shuffles());
            self.grow(pool, shuffles);
            extremes = pool.extremes();
        }
        (
            quick_p.min(pool.p_value(extremes) / SHUFFLE_SHARE),
            extremes,
        )
    }

    /// Settles a clear leak without further shuffles.
    fn quick_p_value(&self) -> f64 {
        if !self.has_ratio() {
            return (self.held_out_p_value)();
        }
        let enough = -libm::log(self.alpha * QUICK_SHARE);
        libm::exp(-likelihood::ln_ratio(
            self.layout,
            self.levels,
            self.table,
            enough,
        ))
    }

    fn grow(&self, pool: &mut Pool, shuffles: usize) {
        const BATCH: usize = 1 << 14;
        while pool.shuffles() < shuffles {
            let numbers = pool.shuffles()..shuffles.min(pool.shuffles() + BATCH);
            let fold = |table: &Table| self.levels.fold(table);
            for shuffle in self.scheme.measure(self.layout, self.seed, numbers, fold) {
                pool.add(&shuffle);
            }
        }
    }
}

/// The plug-in statistic at each level, of the data first and then of each shuffle.
struct Pool {
    levels: usize,
    plug_ins: Vec<f64>,
}

impl Pool {
    fn new(measured: &[Statistics], shuffles: &[Vec<Statistics>]) -> Self {
        let mut pool = Self {
            levels: measured.len(),
            plug_ins: Vec::new(),
        };
        pool.add(measured);
        shuffles.iter().for_each(|shuffle| pool.add(shuffle));
        pool
    }

    fn add(&mut self, table: &[Statistics]) {
        self.plug_ins
            .extend(table.iter().map(|level| level.plug_in));
    }

    fn shuffles(&self) -> usize {
        self.plug_ins.len() / self.levels - 1
    }

    fn p_value(&self, extremes: usize) -> f64 {
        (1 + extremes) as f64 / (1 + self.shuffles()) as f64
    }

    /// How many shuffles score at least as high as the data.
    fn extremes(&self) -> usize {
        // Equal tables can differ by rounding, and a tie must count against a leak.
        const TIE: f64 = 1e-5;
        let tables = self.plug_ins.chunks_exact(self.levels);
        let scales: Vec<(f64, f64)> = (0..self.levels)
            .map(|level| Moments::of(tables.clone().map(|table| table[level])))
            .map(|moments| (moments.mean, (moments.variance + VARIANCE_FLOOR).sqrt()))
            .collect();
        let score = |table: &[f64]| {
            let scores = table
                .iter()
                .zip(&scales)
                .map(|(value, (mean, sd))| (value - mean) / sd);
            scores.fold(f64::MIN, f64::max)
        };
        let bar = score(&self.plug_ins[..self.levels]) - TIE;
        tables.skip(1).filter(|table| score(table) >= bar).count()
    }
}
