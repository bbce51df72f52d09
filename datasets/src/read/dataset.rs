//! What the readers make of a file.

use std::collections::BTreeMap;

use mi_estimator::Samples;

use super::options::Format;

/// The text of each symbol that is not its own number.
pub type Labels = BTreeMap<u32, String>;

/// What a file holds.
#[derive(Debug, Default)]
pub struct Dataset {
    pub format: Format,
    /// The blocks of a log or the groups of a table's rows. There is at least one.
    pub blocks: Vec<Block>,
    /// The heading of the output column.
    pub output_name: Option<String>,
    /// What was left out or assumed. The user should see each.
    pub notes: Vec<String>,
    /// The notes that could change the answer, each with the option that settles it.
    /// While there is one, no block may be called closed.
    pub doubts: Vec<String>,
}

/// The samples of one channel.
#[derive(Debug)]
pub struct Block {
    /// Its name in a log, or the value that its rows share.
    pub name: Option<String>,
    pub samples: Samples,
    pub labels: Labels,
}
