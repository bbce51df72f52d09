//! Whether each planned result stands once, and no other does.

use tpbench_datasets::{Cell, Results, Row, distinct};

use super::audit::{Audit, RUN};

pub fn check(results: &Results, audit: &mut Audit) {
    let (settings, done) = (&results.settings, results.done());
    let mut planned: Vec<_> = settings.own_cells().map(Cell::to_string).collect();
    planned.extend(settings.own_rows().map(Row::to_string));
    for name in distinct(&done) {
        let count = done.iter().filter(|other| *other == name).count();
        if !planned.contains(name) {
            audit.differ(name, "result", "the run's plan does not hold it");
        } else if count > 1 {
            audit.differ(name, "result", format!("it stands {count} times"));
        }
    }

    planned.retain(|name| !done.contains(name));
    match (results.complete, planned.len()) {
        (true, _) => {
            let message = "it is planned and absent, but the run says that it is complete";
            (planned.iter()).for_each(|name| audit.differ(name, "result", message));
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
