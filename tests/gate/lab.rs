//! A folder in which a mock target makes runs, and the real command judges them.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;
use tpbench_datasets::ControlKind::{Planted, Silent};
use tpbench_datasets::{Choices, Job, Plan, Results, Role, RunDir, TargetFile, Timing};
use tpbench_gate::Policy;
use tpbench_runners::{Observer, run};

use crate::common::host::tpbench_in;
use crate::common::list;
use crate::mock::{Mock, Output};

const TARGET: &str = r#"
name = "mock"
port = "linux"
samples = 16000
batch = 2000
runs = 8
scenario = [{ name = "raw", default = true }, { name = "defended" }, { name = "hush", silent = true }]
benchmark = [{ name = "ipc", variants = ["pipe"], timings = 5 }, { name = "syscall", variants = ["null"], timings = 5 }]
"#;

pub struct Unwatched;
impl Observer for Unwatched {}

pub struct Lab(TempDir);

/// What the controls of a sound target give, or `None` for a job that sends.
pub fn control(job: &Job, symbol: u64) -> Option<u64> {
    match job.role {
        Role::Control(Planted) => Some(symbol),
        Role::Control(Silent) => Some(0),
        _ => job.scenario.silent.then_some(0),
    }
}

pub fn mock(timing: Timing, output: Output) -> Mock {
    let mut mock = Mock::new(output);
    mock.target.timing = timing;
    mock
}

pub fn plan(channels: &str, scenarios: &str, benchmarks: &str) -> Plan {
    let choices = Choices {
        channels: list(channels),
        scenarios: list(scenarios),
        benchmarks: list(benchmarks),
        ..Choices::default()
    };
    Plan::new(TargetFile::parse("mock", TARGET).unwrap(), &choices).unwrap()
}

impl Lab {
    pub fn new(policy: &str) -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        fs::write(lab.path("policy.toml"), policy).unwrap();
        lab
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn policy(&self) -> Policy {
        Policy::read(&self.path("policy.toml")).unwrap()
    }

    /// With the budgets that `run --policy` would give it.
    pub fn for_policy(&self, mut plan: Plan) -> Plan {
        let (cells, policy) = (plan.settings.cells.iter(), self.policy());
        plan.settings.budgets = cells.filter_map(|cell| policy.budget(cell)).collect();
        plan
    }

    pub fn run(&self, name: &str, plan: &Plan, mock: &Mock) -> Results {
        self.run_with(name, plan, mock, &Unwatched)
    }

    /// Each run begins in a year of its own.
    pub fn run_with(&self, name: &str, plan: &Plan, mock: &Mock, watch: &dyn Observer) -> Results {
        let mut results = plan.begin(&mock.target);
        let year = 2000 + fs::read_dir(self.0.path()).unwrap().count();
        results.started = format!("{year}-01-01T00:00:00Z");
        let directory = RunDir::create(self.path(name), &results).unwrap();
        run(plan, &mock.backend(), &directory, &mut results, watch).unwrap();
        results
    }

    /// Writes the `results.json` of one run, changed, into that or another folder.
    pub fn edit(&self, from: &str, to: &str, change: impl FnOnce(&mut Value)) {
        let text = self.read(&format!("{from}/results.json"));
        let mut results = serde_json::from_str(&text).unwrap();
        crate::common::forge(&mut results, change);
        fs::create_dir_all(self.path(to)).unwrap();
        fs::write(self.path(to).join("results.json"), results.to_string()).unwrap();
    }

    /// The exit code, standard output and standard error.
    pub fn tpbench(&self, words: &str) -> (i32, String, String) {
        let mut command = tpbench_in(&self.0, words.trim_end());
        let output = command
            .env("GITHUB_STEP_SUMMARY", "step.md")
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        (code, text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    pub fn expect(&self, words: &str, code: i32, said: &str) {
        let (found, out, error) = self.tpbench(words);
        let all = out + &error;
        assert!(found == code && all.contains(said), "{found}: {all}");
    }

    #[track_caller]
    pub fn gate(&self, run_and_flags: &str, code: i32, said: &str) {
        let words = format!("gate --policy policy.toml {run_and_flags}");
        self.expect(&words, code, said);
    }
}
