//! A finding as the C file of a channel.

use super::oracle::Hit;
use super::steps::{Action, Step};

fn in_words(step: &Step) -> String {
    let (count, things) = (step.count, step.action.names().1);
    let what = match step.action {
        Action::UseFpu => "A few floating-point instructions".to_owned(),
        Action::SetTimer => format!(
            "A timer that fires {} ticks into the probe's turn",
            step.offset
        ),
        Action::Wait => format!("What interruptions take of a wait of {} ticks", step.offset),
        Action::TimeAway => "How long the probe was away".to_owned(),
        _ if step.stride > 0 => format!("{count} {things}, {} bytes apart", step.stride),
        _ => format!("{count} {things}"),
    };
    match step.repeats {
        0 => what,
        repeats => format!("{what}, {} times over", repeats + 1),
    }
}

fn table(steps: &[Step]) -> String {
    let row = |step: &Step| {
        let numbers = [
            ("count", step.count),
            ("stride", step.stride),
            ("offset", step.offset),
            ("repeats", step.repeats),
        ];
        let numbers = numbers.into_iter().filter(|field| field.1 > 0);
        let flags = [("backwards", step.backwards), ("primes", step.primes)];
        let fields: String = (numbers.map(|(name, value)| format!(", .{name} = {value}")))
            .chain(
                flags
                    .iter()
                    .filter(|flag| flag.1)
                    .map(|(name, _)| format!(", .{name} = true")),
            )
            .collect();
        let action = step.action.names().0;
        format!(
            "    /* {}. */\n    {{.action = {action}{fields}}},\n",
            in_words(step)
        )
    };
    steps.iter().map(row).collect()
}

pub fn times_the_switch(hit: &Hit) -> bool {
    (hit.steps.probe.iter()).any(|step| step.action == Action::TimeAway)
}

pub fn c_file(name: &str, hit: &Hit) -> String {
    let switch = if times_the_switch(hit) {
        ", .times_the_switch = true"
    } else {
        ""
    };
    include_str!("finding.c.in")
        .replace("@NAME@", &name.replace('-', "_"))
        .replace("@SENDER@\n", &table(&hit.steps.sender))
        .replace("@PROBE@\n", &table(&hit.steps.probe))
        .replace("@SWITCH@", switch)
}
