//! The benchmarks, as the host knows them. `workloads/workloads.def` lists their workloads.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::spread::Spread;
use crate::Error;

pub(crate) const JITTER: &str = "jitter";
pub(crate) const SPLASH: &str = "splash";
/// What the built-in programs are called, so that nobody takes them for the real suite.
pub(crate) const BUILT_IN_SUITE: &str = "Splash-2-style";

#[derive(Debug, Serialize)]
pub struct Benchmark {
    pub name: &'static str,
    pub about: &'static str,
    /// Those that a target file gets if it names none.
    pub variants: &'static [&'static str],
    #[serde(skip)]
    unit: &'static str,
    /// In one run: usually, and at the paper's size.
    #[serde(skip)]
    pub(crate) timings: [u64; 2],
    #[serde(skip)]
    sweep: Option<Sweep>,
}

/// Variants that are a number and a suffix.
#[derive(Debug)]
struct Sweep {
    suffix: &'static str,
    range: RangeInclusive<u64>,
    setting: Option<Setting>,
}

/// How the kernel learns a variant's number.
#[derive(Debug)]
struct Setting {
    key: &'static str,
    /// The key that turns the defence on. A scenario without it, such as the baseline, stays as it is.
    defence: &'static str,
}

/// In KiB.
const SIZES: Option<Sweep> = Some(Sweep {
    suffix: "k",
    range: 1..=1 << 20,
    setting: None,
});

/// What a workload's timings are, as `enum tp_kind` in `workloads/workload.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Time,
    /// Of two times, so it may be negative.
    Difference,
    /// When the probe's domain left. The sender's log says when that one arrived.
    Switch,
    /// No time at all, and it may be zero.
    Count,
    /// Times, of which only the spread matters.
    Spread(Spread),
}

pub static BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "ipc",
        about: "a message between two address spaces, one way",
        variants: &["original"],
        unit: "ns",
        timings: [32, 320],
        sweep: None,
    },
    Benchmark {
        name: "switch",
        about: "an unpadded switch to an idle domain, from one that has filled a cache",
        variants: &["idle", "l1d", "l1i", "l2"],
        unit: "us",
        timings: [32, 320],
        sweep: None,
    },
    Benchmark {
        name: "flush",
        about: "the worst direct and indirect cost of the L1 flush and the full flush",
        variants: &["l1-direct", "l1-indirect", "full-direct", "full-indirect"],
        unit: "us",
        timings: [7, 31],
        sweep: None,
    },
    Benchmark {
        name: "clone",
        about: "cloning and destroying a kernel, beside starting a process",
        variants: &["clone", "destroy"],
        unit: "us",
        timings: [16, 160],
        sweep: None,
    },
    Benchmark {
        name: "syscall",
        about: "system calls and process creation, as lmbench has them",
        variants: &[
            "null",
            "read",
            "write",
            "stat",
            "fstat",
            "open-close",
            "fork-exit",
            "fork-exec",
            "fork-sh",
        ],
        unit: "us",
        timings: [16, 160],
        sweep: None,
    },
    Benchmark {
        name: SPLASH,
        about: "six Splash-2-style programs, or your own, with fewer colours and under time sharing",
        variants: &["fft", "lu", "radix", "ocean", "barnes", "raytrace"],
        unit: "ms",
        timings: [1, 1],
        sweep: None,
    },
    Benchmark {
        name: "requests",
        about: "a server that answers a request for a file of some size",
        variants: &["1k", "10k", "100k"],
        unit: "us",
        timings: [5, 51],
        sweep: SIZES,
    },
    Benchmark {
        name: "cipher",
        about: "table-driven AES over 50,000 bytes, with its tables in each kind of memory",
        variants: &["ordinary", "stealth", "uncached"],
        unit: "us",
        timings: [3, 101],
        sweep: None,
    },
    Benchmark {
        name: "working-set",
        about: "one read of an array of some size, in a quasi-linear pattern",
        variants: &["64k", "256k", "512k", "768k", "1024k", "2048k", "4096k"],
        unit: "ns",
        timings: [3, 31],
        sweep: SIZES,
    },
    Benchmark {
        name: "stealth-pages",
        about: "time-shared work in a domain that holds some stealth pages",
        variants: &["1", "2", "4", "8"],
        unit: "ms",
        timings: [3, 31],
        sweep: Some(Sweep {
            suffix: "",
            range: 1..=16,
            setting: Some(Setting {
                key: "stealth_pages",
                defence: "stealth",
            }),
        }),
    },
    Benchmark {
        name: "domains",
        about: "work that needs the L2, in one of some number of domains",
        variants: &["2", "3", "4", "5", "6", "7"],
        unit: "ms",
        timings: [3, 31],
        sweep: Some(Sweep {
            suffix: "",
            range: 2..=64,
            setting: Some(Setting {
                key: "domains",
                defence: "colour",
            }),
        }),
    },
    Benchmark {
        name: "random-access",
        about: "one write to an array of some size, in a random order",
        variants: &["256k", "512k", "1024k", "2048k", "4096k"],
        unit: "ns",
        timings: [3, 31],
        sweep: SIZES,
    },
    Benchmark {
        name: "ways",
        about: "work that needs the L2, with some of its ways",
        variants: &["2", "4", "6", "8", "10", "12", "14"],
        unit: "ms",
        timings: [3, 31],
        sweep: Some(Sweep {
            suffix: "",
            range: 1..=64,
            setting: Some(Setting {
                key: "shielded_ways",
                defence: "shielded_ways",
            }),
        }),
    },
    Benchmark {
        name: "memory",
        about: "the share of memory that a defence takes: in all, and from large pages",
        variants: &["frames", "large-pages"],
        unit: "%",
        timings: [1, 1],
        sweep: None,
    },
    Benchmark {
        name: "k-lru",
        about: "how many other lines of its set a line is sure to outlive",
        variants: &["l1d", "l2"],
        unit: "lines",
        timings: [5, 31],
        sweep: None,
    },
    Benchmark {
        name: JITTER,
        about: "how far a domain's start and its processing time vary, beside one that trashes",
        variants: &[
            "dispatch-deviation",
            "dispatch-worst",
            "processing-deviation",
            "processing-worst",
        ],
        unit: "ns",
        timings: [500, 10_000],
        sweep: None,
    },
    Benchmark {
        name: "pipeline",
        about: "one image through a pipeline with a domain for each stage",
        variants: &["without-uart", "with-uart"],
        unit: "us",
        timings: [5, 5],
        sweep: None,
    },
];

/// The paper's four cases of IPC differ only in how the job sets the kernel up.
const MESSAGES: [&str; 4] = ["original", "colour-ready", "intra-colour", "inter-colour"];

impl Benchmark {
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let found = BENCHMARKS.iter().find(|benchmark| benchmark.name == name);
        found.ok_or_else(|| Error::unknown("benchmark", name, BENCHMARKS.iter().map(|b| b.name)))
    }

    /// The papers count some costs in cycles, which only some counters do.
    pub(crate) fn unit(&self, timer: &str) -> &'static str {
        match (self.name, timer) {
            ("ipc", "pmccntr")
            | ("ipc" | "switch", "mcycle")
            | (JITTER | "pipeline", "pmccntr" | "rdcycle" | "mcycle") => "cycles",
            _ => self.unit,
        }
    }

    /// Whether its workload knows this variant. The others time any operation that a port has.
    pub(crate) fn has(&self, variant: &str) -> bool {
        matches!(self.name, "ipc" | "clone" | "syscall")
            || self.variants.contains(&variant)
            || self.number(variant).is_some()
    }

    fn number(&self, variant: &str) -> Option<u64> {
        let sweep = self.sweep.as_ref()?;
        let digits = variant.strip_suffix(sweep.suffix)?;
        let number: u64 = digits.parse().ok()?;
        (sweep.range.contains(&number) && number.to_string() == digits).then_some(number)
    }

    /// The job's key and value that set the defence in these parameters to this variant, if any.
    pub(crate) fn setting(
        &self,
        variant: &str,
        params: &BTreeMap<String, u64>,
    ) -> Option<(String, u64)> {
        let Setting { key, defence } = self.sweep.as_ref()?.setting.as_ref()?;
        params.get(*defence).filter(|&&value| value > 0)?;
        Some(((*key).to_owned(), self.number(variant)?))
    }

    pub(crate) fn kind(&self, variant: &str) -> Kind {
        match (self.name, variant) {
            ("switch", _) => Kind::Switch,
            ("flush", "l1-indirect" | "full-indirect") => Kind::Difference,
            ("memory" | "k-lru", _) => Kind::Count,
            (JITTER, _) if variant.ends_with("-worst") => Kind::Spread(Spread::Worst),
            (JITTER, _) => Kind::Spread(Spread::Deviation),
            _ => Kind::Time,
        }
    }

    /// The workload that times a variant, and the port's operation that it uses.
    pub(crate) fn workload(&self, variant: &str) -> (String, String) {
        let (workload, operation) = match (self.name, variant.split_once('-')) {
            ("ipc", _) if MESSAGES.contains(&variant) => ("round-trip", "message"),
            ("ipc", _) => ("round-trip", variant),
            ("flush", Some((level, cost))) => {
                return (format!("flush-{cost}"), format!("flush-{level}"));
            }
            ("clone" | "syscall", _) => ("operation", variant),
            (JITTER, Some((timed, _))) => (timed, "none"),
            ("pipeline", _) => return ("operation".to_owned(), format!("pipeline-{variant}")),
            ("requests", _) => ("exchange", "request"),
            ("domains" | "ways", _) => ("lookups", "none"),
            (name, _) => (name, "none"),
        };
        (workload.to_owned(), operation.to_owned())
    }
}
