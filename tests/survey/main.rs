//! What the survey makes of machines that are not what they claim, and what Linux is asked for.

#[path = "../common/mod.rs"]
mod common;
mod emulators;
mod linux;
mod sizes;

use common::sources;
use tpbench_datasets::{Choices, Plan, Results, Sources, Target, TargetFile};
use tpbench_runners::{Backend, open_target};

const LINUX: &str = include_str!("../../targets/linux.toml");

/// The Linux port on the machine of `walk.c`, with these of its macros defined.
fn simulated(defines: &[&str]) -> Sources {
    let defines = defines.iter().map(|define| format!("#define {define}\n"));
    let text = defines.collect::<String>() + include_str!("walk.c");
    (sources().with("harness/walk.c", &text)).with("ports/linux/machine.c", "")
}

fn opened(file: &str, sources: &Sources) -> Backend {
    let file = TargetFile::parse("test", file).unwrap();
    let plan = Plan::new(file, &Choices::default()).unwrap();
    open_target(&plan, sources).unwrap()
}

fn surveyed(file: &str, sources: &Sources) -> Target {
    opened(file, sources).target
}

/// Runs `l1d` in a scenario, with a probe that only runs this C.
fn probing(scenario: &str, code: &str, sources: Sources) -> Results {
    let probe = format!(
        "#include \"harness/grid.h\"
         #include <stdio.h>
         #include <sys/resource.h>
         static void setup(void) {{ {code} }}
         static tp_ticks measure(struct tp_switch arrival) {{ (void)arrival; return 0; }}
         const struct tp_probe tp_probe_l1d = {{.setup = setup, .measure = measure}};"
    );
    let file = format!("timing = 'untimed'\n{LINUX}");
    let choices = common::coarse("l1d", scenario, 16);
    common::first_pair(&file, &choices, &sources.with("probes/l1d.c", &probe))
}

/// The C expression's value in the probe's domain, after these statements.
fn evaluated(statements: &str, expression: &str, sources: Sources) -> u64 {
    let code = format!(
        "{statements}; static char text[32];
         sprintf(text, \"%llu\", (unsigned long long)({expression})); tp_skip(text);"
    );
    let reason = &probing("raw", &code, sources).skipped[0].reason;
    reason.parse().expect(reason)
}
