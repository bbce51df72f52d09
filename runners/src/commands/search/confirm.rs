//! Measures a hit as `run` would, on fresh symbols and with its controls, and writes it if it leaks.

use std::fs;

use mi_estimator::{Estimate, Verdict};
use tpbench_datasets::{
    AddedChannel, Cell, Choices, Error, FoundChannel, Search, TargetFile, has_unknown_size,
    short_hash,
};

use super::request::{Open, SearchRequest};
use crate::commands::explain::explain;
use crate::measure::bench::Observer;
use crate::search::oracle::Hit;
use crate::search::source::{c_file, times_the_switch};

pub struct Findings<'a> {
    pub request: &'a SearchRequest<'a>,
    pub open: Open<'a>,
    pub slice_us: Option<u64>,
    pub search: Search,
    /// The cause of each finding, in the order of their names.
    pub causes: Vec<String>,
    pub confirmations: u64,
}

struct Unwatched;

impl Observer for Unwatched {}

pub fn decoded_bits(estimate: &Estimate) -> f64 {
    f64::from(!has_unknown_size(estimate)) * estimate.mi_bits
}

impl Findings<'_> {
    fn name(&self, cause: &str) -> String {
        let place = self.causes.iter().position(|known| known == cause);
        let is_free = |name: &String| self.request.file.channel(name).is_err();
        let mut names = (1..)
            .map(|number| format!("found-{number}"))
            .filter(is_free);
        names
            .nth(place.unwrap_or(self.causes.len()))
            .unwrap_or_default()
    }

    /// How strong the finding of this cause is, if there is one.
    pub fn bits(&self, cause: &str) -> Option<f64> {
        let name = self.name(cause);
        let found = self.search.findings.iter().find(|one| one.channel == name);
        found.map(|one| decoded_bits(&one.estimate))
    }

    /// Returns whether it leaks. It takes the place of a weaker finding of its cause.
    pub fn confirm(&mut self, hit: &Hit) -> Result<bool, Error> {
        let Some(found) = self.measure(hit, &hit.cause)? else {
            return Ok(false);
        };
        // The whole job may show another cause than a few turns did.
        let cause = (found.causes.first()).map_or(hit.cause.clone(), |one| one.state.clone());
        let is_stronger = |findings: &Self, found: &FoundChannel| {
            (findings.bits(&cause)).is_none_or(|known| decoded_bits(&found.estimate) > known)
        };
        let found = match found.channel == self.name(&cause) {
            _ if !is_stronger(self, &found) => None,
            true => Some(found),
            false => self.measure(hit, &cause)?,
        };
        if let Some(found) = found.filter(|found| is_stronger(self, found)) {
            self.write(hit, &cause, found)?;
        }
        Ok(true)
    }

    fn channel<'a>(&self, name: &'a str, about: &'a str, hit: &Hit) -> AddedChannel<'a> {
        AddedChannel {
            name,
            about,
            source: None,
            slice_us: self.slice_us,
            like: times_the_switch(hit).then_some("flush-offline"),
        }
    }

    /// Under the name of this cause's finding.
    fn measure(&mut self, hit: &Hit, cause: &str) -> Result<Option<FoundChannel>, Error> {
        self.confirmations += 1;
        let (request, number, name) = (self.request, self.confirmations, self.name(cause));
        // However many there are, together they spend less than the search's error rate.
        let choices = Choices {
            seed: short_hash(format!("{} confirmation {number}", request.choices.seed)),
            alpha: request.choices.alpha / (number * (number + 1)) as f64,
            ..request.choices.clone()
        };
        let source = c_file(&name, hit);
        let added = AddedChannel {
            source: Some(&source),
            ..self.channel(&name, "", hit)
        };
        let (plan, backend) = (self.open)(request.plan_with(&added, choices)?)?;
        let cell = Cell::new(&name, &self.search.scenario);
        let mut found = explain(&plan, &backend, &cell, &Unwatched)?;
        Ok((found.verdict == Verdict::Leak).then(|| FoundChannel {
            target_file: format!("{name}.toml"),
            channel: name.clone(),
            causes: found.causes,
            estimate: found.pairs.swap_remove(0).estimate,
        }))
    }

    fn write(&mut self, hit: &Hit, cause: &str, found: FoundChannel) -> Result<(), Error> {
        let (request, name) = (self.request, &found.channel);
        let built_in = TargetFile::built_in(request.sources)?;
        let extends = built_in.iter().any(|one| one.text == request.file.text);
        let about = format!("found by a search in {}: {cause}", self.search.scenario);
        let target = request
            .file
            .with_channel(&self.channel(name, &about, hit), extends);
        for (file, text) in [
            (&format!("{name}.c"), c_file(name, hit)),
            (&found.target_file, target),
        ] {
            fs::write(request.out.join(file), text).map_err(|error| request.unwritable(error))?;
        }
        if self.bits(cause).is_none() {
            self.causes.push(cause.to_owned());
        }
        self.search.unconfirmed.retain(|other| other != cause);
        let findings = &mut self.search.findings;
        findings.retain(|one| one.channel != *name);
        findings.push(found);
        let bits = |one: &FoundChannel| decoded_bits(&one.estimate);
        findings.sort_by(|one, other| bits(other).total_cmp(&bits(one)));
        self.search.save(request.out)
    }
}
