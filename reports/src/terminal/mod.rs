//! Tables for a terminal or a pipe. Each string ends in a line feed.

mod estimate;
mod layout;
mod run;
mod tables;

pub use estimate::estimate_table;
pub use layout::table;
pub use run::run_table;
