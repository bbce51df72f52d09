//! The channels, as the host knows them. `harness/channels.def` lists their probes and senders.
//! A target file may add others, so look a name up with `TargetFile::channel` where there is one.

use serde::Serialize;

use crate::Error;

#[derive(Debug, Serialize)]
pub struct Channel {
    pub name: &'static str,
    pub about: &'static str,
    /// How many different inputs the sender has.
    pub symbols: u32,
    /// Whether the sender needs a core of its own.
    pub across_cores: bool,
    /// Whether its turns must have a fixed length.
    pub needs_slice: bool,
}

const fn channel(name: &'static str, about: &'static str) -> Channel {
    Channel {
        name,
        about,
        symbols: 8,
        across_cores: false,
        needs_slice: false,
    }
}

const fn sliced(name: &'static str, about: &'static str) -> Channel {
    Channel {
        needs_slice: true,
        ..channel(name, about)
    }
}

pub static CHANNELS: &[Channel] = &[
    channel("l1d", "the L1 data cache"),
    channel("l1i", "the L1 instruction cache"),
    channel("l2", "the L2 cache"),
    Channel {
        across_cores: true,
        ..channel("llc", "the last-level cache, from another core")
    },
    channel("tlb", "the translation lookaside buffer"),
    channel("btb", "the branch target buffer"),
    channel("bhb", "the history of conditional branches"),
    Channel {
        symbols: 2,
        ..channel("fpu", "whose registers the floating-point unit holds")
    },
    Channel {
        symbols: 4,
        ..channel("kernel", "the cache footprint of different system calls")
    },
    sliced(
        "flush-online",
        "how much of its slice the switch leaves to the probe",
    ),
    sliced("flush-offline", "how long the switch keeps the probe away"),
    sliced(
        "interrupt",
        "a timer of the sender that fires in the probe's slice",
    ),
    channel(
        "kernel-data",
        "the trace of protected kernel data in the L1, as an analogue of Foreshadow",
    ),
    channel("table-lookup", "which part of a table the sender read"),
    Channel {
        symbols: 4,
        across_cores: true,
        ..channel("table-lookup-cross", "the same, from another core")
    },
    channel("page-fault", "which page faulted, as its pager sees it"),
    channel(
        "page-bits",
        "the accessed and dirty bits of the sender's pages",
    ),
    channel(
        "page-alloc",
        "how many frames the sender asks its pager for",
    ),
];

/// The channels of single defences, which a run measures only if something asks for them.
const OPTIONAL: [&str; 6] = [
    "kernel-data",
    "table-lookup",
    "table-lookup-cross",
    "page-fault",
    "page-bits",
    "page-alloc",
];

impl Channel {
    pub(crate) fn is_optional(&self) -> bool {
        OPTIONAL.contains(&self.name)
    }

    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let found = CHANNELS.iter().find(|channel| channel.name == name);
        found.ok_or_else(|| Error::unknown("channel", name, CHANNELS.iter().map(|c| c.name)))
    }
}
