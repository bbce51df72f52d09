//! Looks for pairs that leak, and confirms the strongest for each cause.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tpbench_datasets::{AddedChannel, Cell, Choices, Error, Plan, Port, Role, Search, Timing};

use super::confirm::Findings;
use super::request::{Open, SearchRequest};
use crate::search::by_estimate::ByEstimate;
use crate::search::by_twins::ByTwins;
use crate::search::explore::Explorer;
use crate::search::generator::Generator;
use crate::search::oracle::{Hit, Oracle};
use crate::transports::signals::Interrupt;

const CHANNEL: &str = "tpbench-search";
/// Room for the longest list of steps. A model skips whatever a domain leaves of its slice.
const SLICE_CYCLES: u64 = 6_400_000;
/// What the time limit keeps back for each hit that is still to be confirmed, up to half of it.
const CONFIRMING: Duration = Duration::from_secs(5);
/// A hit of so many bits is confirmed at once, and a finding of so many needs no stronger one.
const STRONG_BITS: f64 = 0.75;
/// After so many strong hits that did not stay strong, a cause is left as it is.
const MOST_ATTEMPTS: u32 = 5;
/// The error rate must reach for so many, each with the share of one channel of a run.
const USUAL_CONFIRMATIONS: f64 = 30.0;

pub fn search(request: &SearchRequest, open: Open) -> Result<Search, Error> {
    let (began, choices) = (Instant::now(), request.choices);
    let scenario = request.file.scenario(&choices.scenarios[0])?;
    if !scenario.has_channels() {
        let message = format!("only benchmarks run in `{}`", scenario.name);
        return Err(Error::usage(message, "choose another scenario"));
    }
    let last = Choices {
        alpha: choices.alpha / (USUAL_CONFIRMATIONS * USUAL_CONFIRMATIONS),
        ..choices.clone()
    };
    let plan = Plan::new(request.file.clone(), choices)?;
    if plan.simulator().is_some() {
        return Err(Error::usage(
            "RTL is too slow to search",
            "search with --on model, and run the findings on RTL",
        ));
    }
    Plan::new(request.file.clone(), &last).map_err(|_| {
        let message = format!(
            "--alpha {} is too small to share among a search's findings",
            choices.alpha
        );
        Error::usage(message, "raise it")
    })?;
    request.make_folder()?;
    (request.progress)("Building the probes and surveying the target");
    let target = open(plan)?.1.target;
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
        source: Some(include_str!("../../search/pair.c")),
        slice_us,
        like: None,
    };
    let (plan, backend) = open(request.plan_with(&added, choices.clone())?)?;
    let job = plan.job(&Cell::new(CHANNEL, &scenario.name), Role::Measurement)?;
    let has_fpu =
        request.file.port != Port::Zone && (request.file.outside.iter()).all(|port| port.fpu);
    let generator = Generator::new(&target.platform.geometry, slice_us.is_some(), has_fpu);
    let oracle: Box<dyn Oracle> = match plan.settings.twins {
        true => Box::new(ByTwins::new(&backend, &job, &generator)?),
        false => Box::new(ByEstimate::new(&backend, &job, &generator)),
    };
    let mut explorer = Explorer::new(&*oracle, generator, backend.is_parallel, choices.seed);
    let actions = generator.all_actions().into_iter();
    let mut findings = Findings {
        request,
        open,
        slice_us,
        search: Search {
            scenario: scenario.name.clone(),
            seed: choices.seed,
            scenario_definition: scenario.definition(),
            tried: 0,
            lost: 0,
            seconds: 0.0,
            steps: actions.map(|action| action.names().1.to_owned()).collect(),
            reached: Vec::new(),
            findings: Vec::new(),
            unconfirmed: Vec::new(),
            assumes_reset: scenario.assumes_reset,
            target,
        },
        causes: Vec::new(),
        confirmations: 0,
    };
    explore(&mut explorer, &mut findings, began)?;
    findings.search.save(request.out)?;
    for (hit, seed) in std::mem::take(&mut explorer.best).into_values() {
        if findings
            .bits(&hit.cause)
            .is_none_or(|known| hit.bits > known)
        {
            confirm(&explorer, &mut findings, hit, seed)?;
        }
    }
    Ok(findings.search)
}

/// Until the time or the tries are used up, or Ctrl-C is pressed.
fn explore(explorer: &mut Explorer, findings: &mut Findings, began: Instant) -> Result<(), Error> {
    let (request, interrupt) = (findings.request, Interrupt::catch());
    let mut attempts = BTreeMap::new();
    loop {
        let outcome = round(explorer, findings, &mut attempts);
        // Ctrl-C also ends the compiler, and the domains of a try.
        if interrupt.has_come() {
            return Ok(());
        }
        outcome?;
        let (tried, open) = (explorer.tried, explorer.best.len());
        let left = request.time.map(|time| {
            let kept = (CONFIRMING * open as u32).min(time / 2);
            time.saturating_sub(began.elapsed() + kept)
        });
        if left.is_some_and(|left| left.is_zero())
            || request.tries.is_some_and(|most| tried >= most)
        {
            return Ok(());
        }
        let left = left.map_or(String::new(), |left| format!(", {} s left", left.as_secs()));
        (request.progress)(&format!(
            "{tried} pairs tried, {} found, {open} to confirm{left}. Ctrl-C stops and keeps them.",
            findings.causes.len()
        ));
    }
}

fn round(
    explorer: &mut Explorer,
    findings: &mut Findings,
    attempts: &mut BTreeMap<String, u32>,
) -> Result<(), Error> {
    let began = Instant::now();
    explorer.round()?;
    let search = &mut findings.search;
    search.seconds += began.elapsed().as_secs_f64();
    (search.tried, search.reached) = (explorer.tried, explorer.reached.iter().cloned().collect());
    search.lost = explorer.oracle.lost();
    // Whenever the search ends, its file must not hide what it has seen.
    for cause in explorer.best.keys() {
        if !findings.causes.contains(cause) && !search.unconfirmed.contains(cause) {
            search.unconfirmed.push(cause.clone());
        }
    }
    let strong = explorer
        .best
        .values()
        .filter(|(hit, _)| hit.bits >= STRONG_BITS);
    for (hit, seed) in Vec::from_iter(strong.cloned()) {
        let cause = hit.cause.clone();
        confirm(explorer, findings, hit, seed)?;
        explorer.best.remove(&cause);
        let attempts = attempts.entry(cause.clone()).or_default();
        *attempts += 1;
        if findings.bits(&cause) >= Some(STRONG_BITS) || *attempts == MOST_ATTEMPTS {
            explorer.settled.insert(cause);
        }
    }
    Ok(())
}

/// The simplest form of a hit may be too near its edge, and then it gets a second chance as it was.
fn confirm(explorer: &Explorer, findings: &mut Findings, hit: Hit, seed: u64) -> Result<(), Error> {
    (findings.request.progress)(&format!(
        "Shrinking and confirming a pair for {}",
        hit.cause
    ));
    let shrunk = explorer.shrunk(hit.clone(), seed)?;
    let leaks =
        findings.confirm(&shrunk)? || shrunk.steps != hit.steps && findings.confirm(&hit)?;
    let is_known = leaks || findings.bits(&hit.cause).is_some();
    let unconfirmed = &mut findings.search.unconfirmed;
    unconfirmed.retain(|cause| *cause != hit.cause);
    unconfirmed.extend((!is_known).then_some(hit.cause));
    findings.search.save(findings.request.out)
}
