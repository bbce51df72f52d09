//! The benchmarks, as the host knows them. `workloads/workloads.def` lists their workloads.

use serde::Serialize;

use crate::Error;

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
}

pub static BENCHMARKS: &[Benchmark] = &[
    Benchmark {
        name: "ipc",
        about: "a message between two address spaces, one way",
        variants: &["original"],
        unit: "ns",
        timings: [32, 320],
    },
    Benchmark {
        name: "switch",
        about: "an unpadded switch to an idle domain, from one that has filled a cache",
        variants: &["idle", "l1d", "l1i", "l2"],
        unit: "us",
        timings: [32, 320],
    },
    Benchmark {
        name: "flush",
        about: "the worst direct and indirect cost of the L1 flush and the full flush",
        variants: &["l1-direct", "l1-indirect", "full-direct", "full-indirect"],
        unit: "us",
        timings: [7, 31],
    },
    Benchmark {
        name: "clone",
        about: "cloning and destroying a kernel, beside starting a process",
        variants: &["clone", "destroy"],
        unit: "us",
        timings: [16, 160],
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
    },
    Benchmark {
        name: SPLASH,
        about: "six Splash-2-style programs, or your own, with fewer colours and under time sharing",
        variants: &["fft", "lu", "radix", "ocean", "barnes", "raytrace"],
        unit: "ms",
        timings: [1, 1],
    },
];

/// The paper's four cases of IPC differ only in how the job sets the kernel up.
const MESSAGES: [&str; 4] = ["original", "colour-ready", "intra-colour", "inter-colour"];

impl Benchmark {
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let found = BENCHMARKS.iter().find(|benchmark| benchmark.name == name);
        found.ok_or_else(|| Error::unknown("benchmark", name, BENCHMARKS.iter().map(|b| b.name)))
    }

    /// The paper counts IPC in cycles, which only some counters do.
    pub(crate) fn unit(&self, timer: &str) -> &'static str {
        match (self.name, timer) {
            ("ipc", "pmccntr") => "cycles",
            _ => self.unit,
        }
    }

    /// Whether its workload knows this variant. The others time any operation that a port has.
    pub(crate) fn has(&self, variant: &str) -> bool {
        matches!(self.name, "ipc" | "clone" | "syscall") || self.variants.contains(&variant)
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
            (name, _) => (name, "none"),
        };
        (workload.to_owned(), operation.to_owned())
    }
}
