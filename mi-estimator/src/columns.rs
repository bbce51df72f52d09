//! Finds the distinct outputs, and which of them each sample has.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::Samples;
use crate::memo::Memo;
use crate::random::Random;
use crate::table::Column;

/// Beyond this many distinct outputs, neighbours share a column, which bounds time and memory.
pub(crate) const MOST_COLUMNS: usize = 1 << 19;

/// The columns in any order and, for each sample, the index of its own. `None` if too many.
pub(crate) fn exact(samples: &Samples) -> Option<(Vec<Column>, Vec<u32>)> {
    let mut known = HashMap::<u64, u32>::default();
    let (mut columns, mut memo) = (Vec::<Column>::new(), Memo::new());
    let mut ids = Vec::with_capacity(samples.len());
    for index in 0..samples.len() {
        // Adding zero turns -0.0 into 0.0.
        let value = samples.output(index) + 0.0;
        let id = memo.get(value, || {
            *known.entry(value.to_bits()).or_insert_with(|| {
                columns.push(Column::empty(value));
                columns.len() as u32 - 1
            })
        });
        if id as usize == MOST_COLUMNS {
            return None;
        }
        columns[id as usize].total += 1;
        ids.push(id);
    }
    Some((columns, ids))
}

/// The same for quantile bins, each with the mean of its outputs as its value.
///
/// The cuts depend on the outputs alone, so the test stays exact.
pub(crate) fn merged(samples: &Samples) -> (Vec<Column>, Vec<u32>) {
    const PROBES_PER_BIN: usize = 8;
    // Enough that tables keep counts for them, and so stay small.
    const SAMPLES_PER_CELL: usize = 40;
    let bins = (samples.len() / (SAMPLES_PER_CELL * samples.input_count())).clamp(1 << 8, 1 << 14);
    let mut random = Random::new(0, 0);
    let mut probes: Vec<f64> = (0..bins * PROBES_PER_BIN)
        .map(|_| samples.output(random.below(samples.len())) + 0.0)
        .collect();
    probes.sort_unstable_by(f64::total_cmp);
    let mut cuts: Vec<f64> = probes.into_iter().step_by(PROBES_PER_BIN).collect();
    cuts.dedup();
    // Every bin holds the output at which it starts. The first takes all lower ones too.
    let bin_of = |index| {
        let output = samples.output(index);
        cuts[1..].partition_point(|&cut| cut <= output) as u32
    };
    let ids: Vec<u32> = (0..samples.len()).into_par_iter().map(bin_of).collect();

    let mut columns = vec![Column::empty(0.0); cuts.len()];
    ids.iter().for_each(|&id| columns[id as usize].total += 1);
    for (index, &id) in ids.iter().enumerate() {
        let column = &mut columns[id as usize];
        column.value += samples.output(index) / f64::from(column.total);
    }
    // Rounding must not reorder the bins.
    for (id, column) in columns.iter_mut().enumerate() {
        let low = if id == 0 { f64::MIN } else { cuts[id] };
        let high = cuts.get(id + 1).map_or(f64::MAX, |cut| cut.next_down());
        column.value = column.value.max(low).min(high);
    }
    (columns, ids)
}
