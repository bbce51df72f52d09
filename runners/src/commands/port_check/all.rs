//! The conformance check of a port.

use serde::Serialize;
use tpbench_datasets::{Error, Sources, TargetFile};

use super::checker::{Checker, Fault, Judged, State};
use super::planted;
use crate::kernels::outside::OutsidePort;

/// One line of `tpbench port check`.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub what: String,
    pub state: State,
    pub finding: String,
    pub remedy: String,
}

/// Builds the port and checks it, in the named scenario or else the first default one. A check is
/// left out where it would only repeat the fault of one that it builds on.
pub fn check_port(
    file: &TargetFile,
    sources: &Sources,
    scenario: Option<&str>,
    channels: &[String],
    mut found: impl FnMut(Finding),
) -> Result<(), Error> {
    let scenario = file.scenario(scenario.unwrap_or(&file.usual_scenario().name))?;
    let plan = planted::plan(file, scenario, channels)?;
    let port = OutsidePort::build(file, sources)?;
    let mut passes = |what: &str, judged: Judged| {
        let (state, finding, remedy) = match judged {
            Ok((state, finding)) => (state, finding, String::new()),
            Err(Fault(finding, remedy)) => (State::Failed, finding, remedy),
        };
        found(Finding {
            what: what.to_owned(),
            state,
            finding,
            remedy,
        });
        state != State::Failed
    };
    let mut checker = Checker {
        port: &port,
        file,
        scenario,
        timer_hz: (port.commands.settings.sizes.get("timer_hz").copied()).unwrap_or(0),
    };
    let sound = passes("records", checker.records())
        && passes("timer", checker.timer())
        && passes("rendezvous", checker.rendezvous())
        && passes("turns", checker.turns()) & passes("memory", checker.memory())
        && passes("slices", checker.slices()) & passes("capabilities", checker.capabilities());
    if !sound {
        return Ok(());
    }
    match port.open(file) {
        Ok(backend) => {
            passes("survey", Ok(planted::survey(&backend)));
            for cell in &plan.settings.cells {
                let what = format!("planted {}", cell.channel);
                passes(&what, planted::control(&plan, &backend, cell));
            }
        }
        Err(error) => drop(passes("survey", Err(error.into()))),
    }
    Ok(())
}
