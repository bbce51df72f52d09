//! What a search is asked to do.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tpbench_datasets::{AddedChannel, Choices, Error, Plan, Sources, TargetFile};

use crate::kernels::backend::Backend;

pub struct SearchRequest<'a> {
    pub file: &'a TargetFile,
    /// With one scenario.
    pub choices: &'a Choices,
    pub sources: &'a Sources,
    pub time: Option<Duration>,
    pub tries: Option<u64>,
    pub out: &'a Path,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// Builds a plan's target, with the plan as that had to be changed for this machine.
pub type Open<'a> = &'a dyn Fn(Plan) -> Result<(Plan, Backend), Error>;

impl SearchRequest<'_> {
    pub(super) fn unwritable(&self, error: std::io::Error) -> Error {
        let message = format!("cannot write in {}: {error}", self.out.display());
        Error::usage(message, "give --out a new or empty folder")
    }

    pub(super) fn make_folder(&self) -> Result<(), Error> {
        let listed = fs::create_dir_all(self.out).and_then(|()| fs::read_dir(self.out));
        match listed.map_err(|error| self.unwritable(error))?.next() {
            Some(_) => Err(self.unwritable(std::io::Error::other("it is not empty"))),
            None => Ok(()),
        }
    }

    pub(super) fn plan_with(&self, added: &AddedChannel, choices: Choices) -> Result<Plan, Error> {
        let file = TargetFile::parse(&choices.target, &self.file.with_channel(added, false))?;
        let channels = vec![added.name.to_owned()];
        Plan::new(
            file,
            &Choices {
                channels,
                ..choices
            },
        )
    }
}
