//! Under a policy, a benchmark takes more rounds until its rows are decided.

use tpbench_datasets::{Plan, Results, Row, RowLimit, Timing, Trial};
use tpbench_gate::{Policy, undecided_rows};
use tpbench_runners::Observer;

use crate::lab::{Lab, mock, plan};
use crate::mock::Mock;

const POLICY: &str = "[[overhead]]\nbenchmark = '*'\nmax_regression = 0.05\n";

struct Gate(Policy, Vec<Results>);

impl Observer for Gate {
    fn undecided_rows(&self, so_far: &Results) -> Option<Vec<Row>> {
        Some(undecided_rows(&self.0, so_far, &self.1))
    }
}

fn with_limits() -> Plan {
    let mut plan = plan("", "raw", "ipc,syscall");
    let limit = |row: &Row| RowLimit {
        row: row.clone(),
        max_regression: 0.05,
    };
    plan.settings.overheads.limits = plan.settings.overheads.rows.iter().map(limit).collect();
    plan
}

/// `ipc` takes `TICKS` give or take 8%, and `syscall` is steady.
fn costing<const TICKS: u64>() -> Mock {
    Mock {
        cost: |trial: &Trial, _| match &*trial.row.benchmark {
            "ipc" => TICKS * (92 + trial.run * 7 % 17) / 100,
            _ => 50_000 + TICKS,
        },
        ..mock(Timing::Hardware, |_, _, _| 0)
    }
}

fn runs(results: &Results) -> Vec<u64> {
    results.overheads.iter().map(|own| own.runs).collect()
}

#[test]
fn a_small_regression_takes_more_rounds_and_then_fails() {
    let lab = Lab::new(POLICY);
    let baseline = lab.run("baseline", &with_limits(), &costing::<1000>());
    assert!(
        matches!(runs(&baseline)[..], [16..=64, 8]),
        "wider than its limit at first"
    );

    lab.run("few", &plan("", "raw", "ipc,syscall"), &costing::<1099>());
    lab.gate("few --baseline baseline", 3, "seems beyond +5.0%");

    let gate = Gate(lab.policy(), vec![baseline]);
    let more = lab.run_with("more", &with_limits(), &costing::<1099>(), &gate);
    assert!(matches!(runs(&more)[..], [16..=64, 8]), "{:?}", runs(&more));
    lab.expect("verify more", 0, "agrees");
    lab.gate("more --baseline baseline", 1, "1 failed, 1 passed");

    let same = lab.run_with("same", &with_limits(), &costing::<1001>(), &gate);
    assert_eq!(runs(&same), [8, 8]);
    lab.gate("same --baseline baseline", 0, "2 passed");
}
