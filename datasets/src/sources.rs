//! The C sources and built-in target files, which the `tpbench` binary carries.

use std::collections::BTreeMap;
use std::path::Path;

use crate::catalogue::benchmarks::workload_c_rows;
use crate::{CHANNELS, Channel};

/// Text files by their path in the project, such as `probes/l1d.c`.
#[derive(Clone, Debug, Default)]
pub struct Sources(BTreeMap<String, String>);

/// Adds the two tables that the C has of the catalogue.
impl<P: Into<String>, T: Into<String>> FromIterator<(P, T)> for Sources {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        let owned = |(path, text): (P, T)| (path.into(), text.into());
        Self(files.into_iter().map(owned).collect())
            .with("workloads/workloads.def", &workload_c_rows())
            .with_channels(CHANNELS.iter())
    }
}

impl Sources {
    /// Adds a file, or replaces the one at that path.
    pub fn with(mut self, path: &str, text: &str) -> Self {
        self.0.insert(path.to_owned(), text.to_owned());
        self
    }

    pub(crate) fn with_channels<'a>(self, channels: impl Iterator<Item = &'a Channel>) -> Self {
        let rows: String = channels.map(Channel::c_rows).collect();
        self.with("harness/channels.def", &rows)
    }

    /// The path and text of each file in a folder or below it.
    pub fn under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let files = self.0.iter().map(|(path, text)| (&**path, &**text));
        files.filter(move |(path, _)| Path::new(path).starts_with(folder))
    }
}
