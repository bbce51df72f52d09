//! Plots of costs. Each is a whole SVG document, sized for a phone, that scales up from there.

mod bars;
mod canvas;
mod leakage;
mod lines;
mod pads;
mod tradeoff;
pub(crate) mod trend;

pub use bars::slowdown_bars;
pub use leakage::leakage_against_cost;
pub(crate) use leakage::total_against_cost;

/// The plot that suits a table, if any does.
pub(crate) fn of_table(table: &crate::overheads::CostTable) -> Option<String> {
    match &*table.benchmark {
        tpbench_datasets::JITTER => {
            pads::spread_against_pad(table).or_else(|| bars::spread_bars(table))
        }
        _ => slowdown_bars(table).or_else(|| lines::sweep_lines(table)),
    }
}
