//! Looks for pairs that leak, and writes each one that a fresh measurement confirms as a channel.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use mi_estimator::Verdict;
use tpbench_datasets::{
    AddedChannel, Cell, Choices, Error, FoundChannel, Plan, Role, Search, Sources, TargetFile,
    Timing, has_unknown_size,
};

use super::explain::explain;
use crate::kernels::backend::Backend;
use crate::measure::bench::Observer;
use crate::search::by_estimate::ByEstimate;
use crate::search::by_twins::ByTwins;
use crate::search::explore::Explorer;
use crate::search::generator::Generator;
use crate::search::oracle::{Hit, Oracle};
use crate::search::source::{c_file, times_the_switch};
use crate::transports::signals::Interrupt;

const CHANNEL: &str = "tpbench-search";
/// Room for the longest list of steps. A model skips whatever a domain leaves of its slice.
const SLICE_CYCLES: u64 = 6_400_000;
/// What the time limit keeps back for shrinking and confirming each cause, up to half of it.
const CONFIRMING: Duration = Duration::from_secs(6);

pub struct SearchRequest<'a> {
    pub file: &'a TargetFile,
    /// With one scenario.
    pub choices: &'a Choices,
    pub sources: &'a Sources,
    pub time: Option<Duration>,
    pub tries: Option<u64>,
    pub out: &'a Path,
    pub progress: &'a (dyn Fn(&str) + Sync),
}

/// Builds a plan's target, with the plan as that had to be changed for this machine.
pub type Open<'a> = &'a dyn Fn(Plan) -> Result<(Plan, Backend), Error>;

struct Unwatched;

impl Observer for Unwatched {}

pub fn search(request: &SearchRequest, open: Open) -> Result<Search, Error> {
    let (began, choices) = (Instant::now(), request.choices);
    let scenario = request.file.scenario(&choices.scenarios[0])?;
    if !scenario.has_channels() {
        let message = format!("only benchmarks run in `{}`", scenario.name);
        return Err(Error::usage(message, "choose another scenario"));
    }
    request.make_folder()?;
    (request.progress)("Building the probes and surveying the target");
    let target = open(Plan::new(request.file.clone(), choices)?)?.1.target;
    if target.timing == Timing::Untimed {
        let help = "use the model, or real hardware";
        return Err(Error::usage("an untimed target has no leak to find", help));
    }
    let slice_us = (request.file.slice_us).map(|usual| match target.timing {
        Timing::Model => usual.max(SLICE_CYCLES * 1_000_000 / target.platform.timer.hz),
        _ => usual,
    });
    let added = AddedChannel {
        name: CHANNEL,
        about: "",
        source: Some(include_str!("../search/pair.c")),
        slice_us,
        like: None,
    };
    let (plan, backend) = open(request.plan_with(&added, choices.clone())?)?;
    let job = plan.job(&Cell::new(CHANNEL, &scenario.name), Role::Measurement)?;
    let generator = Generator::new(&target.platform.geometry, slice_us.is_some());
    let oracle: Box<dyn Oracle> = match plan.settings.twins {
        true => Box::new(ByTwins::new(&backend, &job, &generator)?),
        false => Box::new(ByEstimate::new(&backend, &job, &generator)),
    };
    let mut explorer = Explorer::new(&*oracle, generator, backend.is_parallel, choices.seed);
    let exploring = Instant::now();
    request.explore(&mut explorer, began)?;

    let actions = generator.all_actions().into_iter();
    let mut search = Search {
        scenario: scenario.name.clone(),
        seed: choices.seed,
        tried: explorer.tried,
        seconds: exploring.elapsed().as_secs_f64(),
        steps: actions.map(|action| action.names().1.to_owned()).collect(),
        reached: explorer.reached.iter().cloned().collect(),
        findings: Vec::new(),
        unconfirmed: explorer.best.len() as u64,
        assumes_reset: scenario.assumes_reset,
        target,
    };
    search.save(request.out)?;
    let mut hits = Vec::from_iter(explorer.best.values().cloned());
    hits.sort_by(|one, other| other.0.bits.total_cmp(&one.0.bits));
    let count = hits.len();
    for (number, (hit, seed)) in (1..).zip(hits) {
        let cause = &hit.cause;
        (request.progress)(&format!(
            "Shrinking and confirming {number} of {count}: {cause}"
        ));
        // Nothing of the search has seen these symbols, and all share the error rate.
        let fresh = Choices {
            seed: plan.seed_for(&format!("confirmation {number}")),
            alpha: choices.alpha / count as f64,
            ..choices.clone()
        };
        let hit = explorer.shrunk(hit, seed)?;
        if let Some(found) = request.confirm(&hit, search.findings.len(), slice_us, fresh, open)? {
            search.findings.push(found);
            search.unconfirmed -= 1;
            search.save(request.out)?;
        }
    }
    let bits =
        |one: &FoundChannel| f64::from(!has_unknown_size(&one.estimate)) * one.estimate.mi_bits;
    (search.findings).sort_by(|one, other| bits(other).total_cmp(&bits(one)));
    search.save(request.out)?;
    Ok(search)
}

impl SearchRequest<'_> {
    fn unwritable(&self, error: std::io::Error) -> Error {
        let message = format!("cannot write in {}: {error}", self.out.display());
        Error::usage(message, "give --out a new or empty folder")
    }

    fn make_folder(&self) -> Result<(), Error> {
        let listed = fs::create_dir_all(self.out).and_then(|()| fs::read_dir(self.out));
        match listed.map_err(|error| self.unwritable(error))?.next() {
            Some(_) => Err(self.unwritable(std::io::Error::other("it is not empty"))),
            None => Ok(()),
        }
    }

    fn plan_with(&self, added: &AddedChannel, choices: Choices) -> Result<Plan, Error> {
        let file = TargetFile::parse(&choices.target, &self.file.with_channel(added, false))?;
        let channels = vec![added.name.to_owned()];
        Plan::new(
            file,
            &Choices {
                channels,
                ..choices
            },
        )
    }

    /// Until the time or the tries are used up, or Ctrl-C is pressed.
    fn explore(&self, explorer: &mut Explorer, began: Instant) -> Result<(), Error> {
        let interrupt = Interrupt::catch();
        loop {
            // Ctrl-C also reaches the domains of a try.
            explorer
                .round()
                .or_else(|error| interrupt.has_come().then_some(()).ok_or(error))?;
            let (tried, causes) = (explorer.tried, explorer.best.len());
            let left = self.time.map(|time| {
                let kept = (CONFIRMING * causes as u32).min(time / 2);
                time.saturating_sub(began.elapsed() + kept)
            });
            let is_spent = left.is_some_and(|left| left.is_zero())
                || self.tries.is_some_and(|most| tried >= most);
            if is_spent || interrupt.has_come() {
                return Ok(());
            }
            let left = left.map_or(String::new(), |left| format!(", {} s left", left.as_secs()));
            (self.progress)(&format!(
                "{tried} pairs tried, {causes} to confirm{left}. Ctrl-C stops and keeps them."
            ));
        }
    }

    /// Measures the channel as `run` would, with its controls. Writes it if it leaks.
    fn confirm(
        &self,
        hit: &Hit,
        earlier: usize,
        slice_us: Option<u64>,
        choices: Choices,
        open: Open,
    ) -> Result<Option<FoundChannel>, Error> {
        let is_free = |name: &String| self.file.channel(name).is_err();
        let mut names = (1..)
            .map(|number| format!("found-{number}"))
            .filter(is_free);
        let name = names.nth(earlier).unwrap_or_default();
        let (source, scenario) = (c_file(&name, hit), &self.choices.scenarios[0]);
        let mut added = AddedChannel {
            name: &name,
            about: &format!("found by a search in {scenario}: {}", hit.cause),
            source: Some(&source),
            slice_us,
            like: times_the_switch(hit).then_some("flush-offline"),
        };
        let (plan, backend) = open(self.plan_with(&added, choices)?)?;
        let mut found = explain(&plan, &backend, &Cell::new(&name, scenario), &Unwatched)?;
        if found.verdict != Verdict::Leak {
            return Ok(None);
        }
        added.source = None;
        let is_built_in =
            (TargetFile::built_in(self.sources)?.iter()).any(|one| one.text == self.file.text);
        let target_file = format!("{name}.toml");
        let texts = [
            (format!("{name}.c"), source.clone()),
            (
                target_file.clone(),
                self.file.with_channel(&added, is_built_in),
            ),
        ];
        for (file, text) in texts {
            fs::write(self.out.join(file), text).map_err(|error| self.unwritable(error))?;
        }
        Ok(Some(FoundChannel {
            channel: name.clone(),
            target_file,
            causes: found.causes,
            estimate: found.pairs.swap_remove(0).estimate,
        }))
    }
}
