//! Whether a channel's result has every pair of its plan, and is that of the strongest.

use tpbench_datasets::{ChannelResult, Error, Job, PairResult, Role};

use super::audit::Audit;
use super::stored::Stored;

impl Stored<'_> {
    /// Each planned pair that was measured, with its job.
    pub fn pairs<'r>(
        &self,
        stored: &'r ChannelResult,
        audit: &mut Audit,
    ) -> Result<Vec<(Job, &'r ChannelResult)>, Error> {
        let (cell, subject) = (stored.cell(), &stored.cell().to_string());
        let mut planned = self.plan.pairs(&cell)?;
        let mut names = Vec::from_iter(stored.pairs.iter().map(|pair| &pair.name));
        match ChannelResult::of_pairs(stored.pairs.clone(), stored.skipped_pairs.clone()) {
            Some(mut strongest) => {
                strongest.trace.clone_from(&stored.trace);
                strongest.cause.clone_from(&stored.cause);
                audit.compare(subject, "", stored, &strongest);
            }
            None => names.push(&planned[0].name),
        }
        planned.retain(|pair| {
            stored.pairs.is_empty() || !stored.skipped_pairs.contains_key(&pair.name)
        });
        let wanted = Vec::from_iter(planned.iter().map(|pair| &pair.name));
        audit.compare(subject, "pairs", &names, &wanted);
        let mut found = Vec::new();
        for (pair, result) in planned.into_iter().zip(stored.each_pair()) {
            let job = self.plan.pair_job(&cell, pair, Role::Measurement)?;
            audit.compare(&job.to_string(), "cell", &result.cell(), &cell);
            found.push((job, result));
        }
        Ok(found)
    }

    /// The result that its samples give, unless some cannot be read.
    pub fn check_channel(
        &self,
        stored: &ChannelResult,
        audit: &mut Audit,
    ) -> Result<Option<ChannelResult>, Error> {
        self.check_trace(stored, audit);
        let mut today = Vec::new();
        for (job, result) in self.pairs(stored, audit)? {
            let (again, name) = (self.check_pair(&job, result, audit)?, job.pair.name);
            today.push(again.map(|result| PairResult { name, result }));
        }
        let today = Option::<Vec<_>>::from_iter(today).unwrap_or_default();
        let result = match stored.pairs.is_empty() {
            true => today.into_iter().next().map(|pair| pair.result),
            false => ChannelResult::of_pairs(today, stored.skipped_pairs.clone()),
        };
        Ok(result.map(|result| ChannelResult {
            trace: stored.trace.clone(),
            cause: stored.cause.clone(),
            ..result
        }))
    }

    fn check_trace(&self, stored: &ChannelResult, audit: &mut Audit) {
        let (subject, Some(trace)) = (&stored.cell().to_string(), &stored.trace) else {
            return;
        };
        if let Some(samples) = self.samples(subject, &trace.samples_file, audit) {
            let sets = samples.input_count();
            audit.compare(subject, "trace.sets", &(trace.sets as usize), &sets);
            audit.compare(
                subject,
                "trace.turns",
                &trace.symbols.len(),
                &(samples.len() / sets.max(1)),
            );
        }
    }
}
