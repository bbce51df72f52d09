//! Plots of costs. Each is a whole SVG document, sized for a phone, that scales up from there.

mod bars;
mod canvas;
mod leakage;
mod standing;
pub(crate) mod trend;

pub use bars::slowdown_bars;
pub use leakage::leakage_against_cost;
