//! How far each input moves each column of a vector.

use mi_estimator::Samples;
use tpbench_datasets::median;

use super::inputs::Inputs;

/// Left out at each end of a cell. A median would miss any shift below a coarse timer's step.
const TRIMMED_SHARE: f64 = 0.1;
/// Fewer samples cannot tell a shift from an outlier.
const LEAST_SAMPLES: usize = 5;
/// About the chance that noise alone colours any cell of a map.
const STRAY_RISK: f64 = 0.02;

/// The outputs of one column for one input.
struct Cell {
    /// Their trimmed mean.
    typical: f64,
    /// Their winsorised standard deviation, scaled to give the error of that mean.
    spread: f64,
    count: f64,
}

impl Cell {
    fn of(outputs: &mut [f64]) -> Option<Self> {
        if outputs.len() < LEAST_SAMPLES {
            return None;
        }
        let count = outputs.len() as f64;
        let cut = (count * TRIMMED_SHARE).ceil() as usize;
        let end = outputs.len() - cut;
        let high = *outputs.select_nth_unstable_by(end - 1, f64::total_cmp).1;
        let low = *outputs[..end].select_nth_unstable_by(cut, f64::total_cmp).1;
        let kept = &outputs[cut..end];
        // Summed from `low`, equal outputs give that very value, however many there are.
        let typical = low + kept.iter().map(|output| output - low).sum::<f64>() / kept.len() as f64;
        let square = |output: &f64| (output.clamp(low, high) - typical).powi(2);
        let deviation = (outputs.iter().map(square).sum::<f64>() / (count - 1.0)).sqrt();
        Some(Self {
            typical,
            spread: deviation * count / kept.len() as f64,
            count,
        })
    }
}

/// By column and then by the input's place: the typical output, less the median of those of all
/// inputs. It is 0 where noise could account for it.
pub(super) fn shifts(samples: &Samples, inputs: &Inputs) -> Vec<Vec<f64>> {
    let places: Vec<_> = (samples.iter().map(|(input, _)| inputs.place_of[&input])).collect();
    let mut outputs = vec![Vec::new(); inputs.totals.len()];
    let errors = (2.0 * ((outputs.len() * samples.width()) as f64 / STRAY_RISK).ln()).sqrt();
    let of_column = |column| {
        outputs.iter_mut().for_each(Vec::clear);
        for (&place, (_, output)) in places.iter().zip(samples.column(column)) {
            outputs[place].push(output);
        }
        let cells: Vec<_> = outputs.iter_mut().map(|own| Cell::of(own)).collect();
        let middle =
            |of: fn(&Cell) -> f64| median(&cells.iter().flatten().map(of).collect::<Vec<_>>());
        let (usual, spread) = (middle(|cell| cell.typical), middle(|cell| cell.spread));
        let usual_error = middle(|cell| cell.spread / cell.count.sqrt());
        let clear = |cell: &Cell| {
            let error = (cell.spread.max(spread) / cell.count.sqrt()).max(usual_error);
            Some(cell.typical - usual).filter(|shift| shift.abs() > errors * error)
        };
        let shift = |cell: &Option<Cell>| cell.as_ref().and_then(clear).filter(|s| s.is_finite());
        cells
            .iter()
            .map(|cell| shift(cell).unwrap_or(0.0))
            .collect()
    };
    (0..samples.width()).map(of_column).collect()
}
