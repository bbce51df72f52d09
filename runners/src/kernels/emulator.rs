//! A target that claims `hardware` and proves to be an emulator is `untimed`.

use tpbench_datasets::{Target, Timing};

use crate::records::log::Log;

/// What gave an emulator away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emulator {
    NoCaches,
    Translation,
    UserMode,
    MadeUpCpu,
    /// The guests run on this machine, which is one.
    Host,
}

impl Emulator {
    /// What `harness/emulator.c` printed in a survey.
    pub fn in_survey(log: &Log) -> Option<Self> {
        log.words.get("emulator").map(|word| match &**word {
            "translation" => Self::Translation,
            _ => Self::NoCaches,
        })
    }

    /// Says why in the target's first note.
    pub fn demote(self, target: &mut Target) {
        if target.timing == Timing::Untimed {
            return;
        }
        let sign = match self {
            Self::NoCaches => "The survey found no caches: every load takes the same time",
            Self::Translation => "The survey found that code is translated before it first runs",
            Self::UserMode => "The probes run under an emulator of user mode",
            Self::MadeUpCpu => "The CPU is one that only an emulator has",
            Self::Host => "The host is itself an emulator",
        };
        target.timing = Timing::Untimed;
        let note = format!("{sign}. So the timing is not the hardware's, and this run is untimed.");
        target.notes.insert(0, note);
    }
}
