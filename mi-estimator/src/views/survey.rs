//! Measures many views on some of the samples.

use std::ops::Range;

use rayon::prelude::*;

use super::catalogue::View;
use super::counts::Counter;
use super::information::{Margins, Weights};
use super::learner::Decoder;
use super::signal::Source;
use crate::Samples;
use crate::bounds::{Level, Scale};

/// The upper bound covers every level with at most this many cells, and each view's coarsest.
/// More would keep quiet channels from closing within a run's samples.
pub(super) const COVERED_CELLS: usize = 256;
/// Finer levels are searched up to this many cells, and fewer where there is a view for each column.
const MOST_CELLS: usize = 1 << 16;
const MOST_CELLS_OF_COLUMN: usize = 1 << 13;
/// A level stands out from this many deviations on, which few of some thousand levels reach by luck.
pub(super) const DEVIATIONS: f64 = 4.5;
/// A first look takes this many samples over the nats of the leak that is already known.
const FIRST_LOOK_NATS: f64 = 8000.0;
const FIRST_LOOK_SPAN: usize = 256;

pub(super) type Spans = [Range<usize>];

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
        self.is_covered || self.stands_out() && self.level.cautious_estimate() > floor_nats
    }
}

impl Survey<'_> {
    /// Every level of every view, in the order of the views.
    pub fn read<'v>(&self, views: &'v [View], spans: &Spans) -> Vec<Reading<'v>> {
        self.each(views, |view, counter| self.levels(view, counter, spans))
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
                false => reading.counts(floor.nats + scale.deviation(level)),
            }
        };
        self.each(views, |view, counter| {
            match self.levels(view, counter, &first).iter().any(may_exceed) {
                true => self.levels(view, counter, all),
                false => Vec::new(),
            }
        })
    }

    /// Ranks each signal once for all its views.
    pub fn each<'v, T: Send>(
        &self,
        views: &'v [View],
        measure: impl Fn(&'v View, &Counter) -> Vec<T> + Sync,
    ) -> Vec<T> {
        let of_signal = |views: &'v [View]| -> Vec<T> {
            let ranks = views[0].signal.ranks(self.samples, self.decoder.as_ref());
            let of_view = |view| measure(view, &Counter::new(self.samples, view, &ranks));
            views.par_iter().flat_map_iter(of_view).collect()
        };
        let signals = views.par_chunk_by(|a, b| a.signal == b.signal);
        signals.flat_map_iter(of_signal).collect()
    }

    pub fn levels<'v>(&self, view: &'v View, counter: &Counter, spans: &Spans) -> Vec<Reading<'v>> {
        let samples: usize = spans.iter().map(Range::len).sum();
        let most_cells = match view.signal.source {
            Source::Column(_) => MOST_CELLS_OF_COLUMN,
            _ => MOST_CELLS,
        };
        let finest = counter.finest_level((2 * samples).clamp(COVERED_CELLS, most_cells));
        let covered = counter.finest_level(COVERED_CELLS);
        let mut table = counter.table(finest, spans);
        let margins = Margins::new(&self.weights, &counter.totals(&table));
        let reading = |depth| {
            if depth < finest {
                table = counter.coarser(depth, &table);
            }
            Reading {
                view,
                depth,
                is_covered: depth <= covered,
                level: margins.level(&table),
                scale: margins.scale,
            }
        };
        (0..=finest).rev().map(reading).collect()
    }
}
