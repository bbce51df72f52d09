//! Whether each planned result stands once, and no other does.

use std::collections::BTreeMap;

use tpbench_datasets::{Cell, GEOMETRIC_MEAN, Results, Row};

use super::audit::{Audit, RUN};

pub fn check(results: &Results, audit: &mut Audit) {
    let settings = &results.settings;
    let cells = settings.own_cells().map(Cell::to_string);
    let planned: Vec<_> = cells
        .chain(settings.own_rows().map(Row::to_string))
        .collect();

    let channels = results
        .channels
        .iter()
        .map(|result| result.cell().to_string());
    let timed = results
        .overheads
        .iter()
        .filter(|row| row.variant != GEOMETRIC_MEAN);
    let skipped = results.skipped.iter().map(|s| match &*s.variant {
        "" => format!("{} in {}", s.what, s.scenario),
        variant => format!("{} {variant} in {}", s.what, s.scenario),
    });
    let mut counts = BTreeMap::<String, usize>::new();
    for name in channels
        .chain(timed.map(|row| row.row().to_string()))
        .chain(skipped)
    {
        *counts.entry(name).or_default() += 1;
    }
    for (name, count) in &counts {
        if !planned.contains(name) {
            audit.differ(name, "result", "the run's plan does not hold it");
        } else if *count > 1 {
            audit.differ(name, "result", format!("it stands {count} times"));
        }
    }

    let mut absent = planned;
    absent.retain(|name| !counts.contains_key(name));
    match (results.complete, absent.len()) {
        (true, _) => {
            for name in absent {
                audit.differ(
                    &name,
                    "result",
                    "it is planned and absent, but the run says that it is complete",
                );
            }
        }
        (false, 0) => audit.compare(RUN, "complete", &false, &true),
        (false, count) => audit.notes.push(format!(
            "The run is unfinished, and lacks {count} of its results."
        )),
    }
    if !results.skipped.is_empty() {
        let count = results.skipped.len();
        audit.notes.push(format!(
            "It skipped {count} of its results, and no sample can confirm why."
        ));
    }
}
