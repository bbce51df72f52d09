//! What else used the domains' cores, by a port's report or by what the host's scheduler says of
//! processes that tpbench started, such as a guest's QEMU.

use std::fs;
use std::path::Path;

use tpbench_datasets::{Params, Timer};

/// What else used the domains' cores, where a kernel's accounts tell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OtherLoad {
    pub seconds: Option<f64>,
    /// How often something else was switched to.
    pub switches: Option<f64>,
}

impl OtherLoad {
    /// What a port has reported of its job so far.
    pub fn reported(facts: &Params, timer: &Timer) -> Self {
        Self {
            seconds: (facts.get("other_ticks")).map(|&ticks| ticks as f64 / timer.hz as f64),
            switches: facts.get("other_switches").map(|&count| count as f64),
        }
    }

    pub fn and(self, more: Self) -> Self {
        Self {
            seconds: (self.seconds.into_iter().chain(more.seconds)).reduce(|a, b| a + b),
            switches: (self.switches.into_iter().chain(more.switches)).reduce(|a, b| a + b),
        }
    }

    pub fn since(self, earlier: Self) -> Self {
        Self {
            seconds: (self.seconds).map(|now| now - earlier.seconds.unwrap_or(0.0)),
            switches: (self.switches).map(|now| now - earlier.switches.unwrap_or(0.0)),
        }
    }
}

/// As `Documentation/scheduler/sched-stats.rst` and proc_pid_status(5) give them.
#[derive(Clone, Copy, Debug, Default)]
struct Account {
    running_ns: u64,
    waiting_ns: u64,
    turns: u64,
    preemptions: u64,
}

fn read(thread: &Path) -> Option<Account> {
    let times = fs::read_to_string(thread.join("schedstat")).ok()?;
    let mut times = times.split_whitespace().map(|word| word.parse().ok());
    let status = fs::read_to_string(thread.join("status")).ok()?;
    let (_, rest) = status.split_once("nonvoluntary_ctxt_switches:")?;
    Some(Account {
        running_ns: times.next()??,
        waiting_ns: times.next()??,
        turns: times.next()??,
        preemptions: rest.split_whitespace().next()?.parse().ok()?,
    })
}

/// What kept the busiest of these threads from its core, apart from the rest of them.
fn others(mut threads: Vec<Account>) -> OtherLoad {
    threads.sort_by_key(|thread| thread.running_ns);
    let Some(busiest) = threads.pop() else {
        return OtherLoad::default();
    };
    let own_ns: u64 = threads.iter().map(|thread| thread.running_ns).sum();
    let own_turns: u64 = threads.iter().map(|thread| thread.turns).sum();
    // Either may be negative, since only the difference between two readings is used.
    OtherLoad {
        seconds: Some((busiest.waiting_ns as f64 - own_ns as f64) / 1e9),
        switches: Some(busiest.preemptions as f64 - own_turns as f64),
    }
}

/// Since their start, for processes that share one core and keep it busy.
pub fn beside_processes(processes: &[u32]) -> OtherLoad {
    let folders = (processes.iter()).flat_map(|id| fs::read_dir(format!("/proc/{id}/task")));
    let threads = folders.flatten().flatten();
    others(threads.filter_map(|thread| read(&thread.path())).collect())
}

/// Since its start, for a thread that has a core to itself.
pub fn beside_thread(thread: i32) -> OtherLoad {
    others(Vec::from_iter(read(Path::new(&format!("/proc/{thread}")))))
}
