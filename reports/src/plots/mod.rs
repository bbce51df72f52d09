//! Plots of costs. Each is a whole SVG document, sized for a phone, that scales up from there.

mod bars;
mod canvas;
mod defences;
mod leakage;
mod lines;
mod pads;
mod standing;
pub(crate) mod trend;

pub use bars::slowdown_bars;
pub(crate) use defences::total_against_cost;
pub use leakage::leakage_against_cost;
pub use lines::sweep_lines;

/// The plot that suits a table, if any does.
pub(crate) fn of_table(table: &crate::overheads::CostTable) -> Option<String> {
    if table.benchmark == tpbench_datasets::JITTER {
        return pads::spread_against_pad(table).or_else(|| bars::spread_bars(table));
    }
    slowdown_bars(table).or_else(|| sweep_lines(table))
}
