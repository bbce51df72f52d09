//! Measures many views on some of the samples.

use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::catalogue::{REACH, View};
use super::counts::Counter;
use super::information::{Margins, Weights};
use super::learner::Decoder;
use super::ranks::{Ranks, Spans};
use super::signal::{Filter, Source};
use crate::Samples;
use crate::bounds::{Level, Scale};
use crate::order::{self, Order};

/// The upper bound covers every level with at most this many cells, and each view's coarsest.
/// More would keep quiet channels from closing within a run's samples.
pub(super) const COVERED_CELLS: usize = 256;
/// A view with more cells, or with several earlier inputs, is covered only once its cells are filled.
const MOST_CELLS_AT_ANY_SIZE: usize = 8192;
const SAMPLES_PER_CELL: f64 = 16.0;
/// Finer levels are searched up to this many cells, and fewer where there is a view for each column.
const MOST_CELLS: usize = 1 << 16;
const MOST_CELLS_OF_COLUMN: usize = 1 << 13;
/// A level stands out from this many deviations on, which few of some thousand levels reach by luck.
pub(super) const DEVIATIONS: f64 = 4.5;
const DEVIATIONS_ABOVE_FLOOR: f64 = 3.0;
/// A first look takes this many samples over the nats of the leak that is already known.
const FIRST_LOOK_NATS: f64 = 3000.0;
const FIRST_LOOK_SPAN: usize = 128;

/// One level of one view.
#[derive(Clone, Copy)]
pub(super) struct Reading<'v> {
    pub view: &'v View,
    /// Its number, from the coarsest.
    pub depth: usize,
    pub is_covered: bool,
    pub level: Level,
    pub scale: Scale,
}

/// A leak that is already known, and that no reading below it could change.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub nats: f64,
    /// The deviate of the upper bounds.
    pub z: f64,
}

pub(super) struct Survey<'a> {
    pub samples: &'a Samples,
    pub weights: Weights,
    pub decoder: Option<Decoder>,
    /// The inputs moved far in time, unless they are independent.
    displaced: Option<Vec<u16>>,
    /// The ranks of the outputs themselves, which most views share.
    of_outputs: OnceLock<Vec<Ranks>>,
}

impl Reading<'_> {
    pub fn stands_out(&self) -> bool {
        self.level.score() > DEVIATIONS
    }

    pub fn lower(&self) -> f64 {
        self.scale.lower(&self.level, DEVIATIONS)
    }

    /// Whether the upper bound has to cover it. The bounds of fine levels are wide, and would
    /// drown that of a known leak which they merely show again.
    pub fn counts(&self, floor_nats: f64) -> bool {
        self.is_covered || self.exceeds(floor_nats, DEVIATIONS_ABOVE_FLOOR)
    }

    fn exceeds(&self, floor_nats: f64, deviations: f64) -> bool {
        let least = self.level.cautious_estimate() - deviations * self.scale.deviation(&self.level);
        self.stands_out() && (floor_nats == 0.0 || least > floor_nats)
    }
}

impl<'a> Survey<'a> {
    pub fn new(
        samples: &'a Samples,
        weights: Weights,
        decoder: Option<Decoder>,
        order: Order,
    ) -> Self {
        Self {
            samples,
            weights,
            decoder,
            displaced: matches!(order, Order::Dependent | Order::Runs(_))
                .then(|| order::displaced(samples)),
            of_outputs: OnceLock::new(),
        }
    }

    /// Every level of every view, in the order of the views.
    pub fn read<'v>(&self, views: &'v [View], spans: &Spans) -> Vec<Reading<'v>> {
        let views: Vec<_> = views.iter().collect();
        self.each(&views, spans, |view, counter| {
            self.levels(view, counter, spans)
        })
    }

    /// As `read` on all samples, without the views that a first look puts below the floor.
    pub fn read_above<'v>(&self, views: &'v [View], floor: Floor) -> Vec<Reading<'v>> {
        let (len, needed) = (self.samples.len(), FIRST_LOOK_NATS / floor.nats);
        let all = &[Range { start: 0, end: len }];
        if needed > len as f64 / 4.0 {
            return self.read(views, all);
        }
        let step = (len as f64 / needed * FIRST_LOOK_SPAN as f64) as usize;
        let first = (0..len).step_by(step).map(|at| at..at + FIRST_LOOK_SPAN);
        let first: Vec<_> = first.collect();
        let may_exceed = |reading: &Reading| {
            let Reading { level, scale, .. } = reading;
            match reading.is_covered {
                true => scale.upper(level, floor.z) > floor.nats,
                false => reading.exceeds(floor.nats, 1.0),
            }
        };
        let kept = self.each(&Vec::from_iter(views), &first, |view, counter| {
            Vec::from_iter(
                self.levels(view, counter, &first)
                    .iter()
                    .any(may_exceed)
                    .then_some(view),
            )
        });
        self.each(&kept, all, |view, counter| self.levels(view, counter, all))
    }

    /// Ranks each signal once for all its views, which may count only samples in these spans.
    pub fn each<'v, T: Send>(
        &self,
        views: &[&'v View],
        spans: &Spans,
        measure: impl Fn(&'v View, &Counter) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let len = self.samples.len();
        let reached =
            |span: &Range<usize>| span.start.saturating_sub(REACH)..len.min(span.end + REACH);
        let (all, reached) = (
            [Range { start: 0, end: len }],
            Vec::from_iter(spans.iter().map(reached)),
        );
        let of_signal = |views: &[&'v View]| -> Vec<T> {
            let signal = views[0].signal;
            let rank = |spans| signal.ranks(self.samples, self.decoder.as_ref(), spans);
            let ranks = match (signal.source, signal.filter) {
                (Source::Sum, Filter::None) => self.of_outputs.get_or_init(|| rank(&all)),
                _ => &rank(&reached),
            };
            let of_view = |&view| measure(view, &Counter::new(self.samples, view, ranks));
            views.par_iter().flat_map_iter(of_view).collect()
        };
        let signals = views.par_chunk_by(|a, b| a.signal == b.signal);
        signals.flat_map_iter(of_signal).collect()
    }

    /// The same view of displaced inputs, where it could mistake their order for a leak.
    ///
    /// In shuffled blocks an input repeats only where a block starts. Outputs with a rhythm of their
    /// own tell when that is, and so tell of the input once the earlier ones are known.
    pub fn control<'c>(&'c self, view: &View, counter: &Counter<'c>) -> Option<Counter<'c>> {
        let rows = self.displaced.as_ref().filter(|_| view.has_context());
        rows.map(|rows| counter.of_rows(rows))
    }

    pub fn levels<'v>(&self, view: &'v View, counter: &Counter, spans: &Spans) -> Vec<Reading<'v>> {
        let mut readings = self.as_counted(view, counter, spans);
        let is_wanted = |_: &Counter| readings.iter().any(Reading::stands_out);
        if let Some(control) = self.control(view, counter).filter(is_wanted) {
            let controls = self.as_counted(view, &control, spans);
            for (reading, control) in readings.iter_mut().zip(controls) {
                if control.level.score() > 0.0 {
                    reading.level = reading.scale.difference(&reading.level, &control.level);
                }
            }
        }
        readings
    }

    fn as_counted<'v>(&self, view: &'v View, counter: &Counter, spans: &Spans) -> Vec<Reading<'v>> {
        let samples: usize = spans.iter().map(Range::len).sum();
        let most_cells = match view.signal.source {
            Source::Column(_) => MOST_CELLS_OF_COLUMN,
            _ => MOST_CELLS,
        };
        let filled_cells = (samples as f64 / (2.0 * self.weights.heaviest)) as usize;
        let finest = counter.finest_level(filled_cells.clamp(COVERED_CELLS, most_cells));
        let covered = counter.finest_level(COVERED_CELLS);
        let mut table = counter.table(finest, spans);
        let margins = Margins::new(&self.weights, &counter.totals(&table));
        let cells = counter.bins(0) * counter.keys();
        let is_filled =
            margins.scale.samples >= SAMPLES_PER_CELL * self.weights.heaviest * cells as f64;
        let is_bounded = match (view.stretch, view.earlier.len()) {
            (Some(_), _) => cells <= COVERED_CELLS,
            (None, 0) => true,
            (None, 1) => cells <= MOST_CELLS_AT_ANY_SIZE || is_filled,
            (None, _) => is_filled,
        };
        let reading = |depth| {
            if depth < finest {
                table = counter.coarser(depth, &table);
            }
            Reading {
                view,
                depth,
                is_covered: is_bounded && depth <= covered,
                level: margins.level(&table),
                scale: margins.scale,
            }
        };
        (0..=finest).rev().map(reading).collect()
    }
}
