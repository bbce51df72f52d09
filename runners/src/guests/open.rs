//! Builds the two images, and learns what machine they run on.

use std::fs;

use sha2::{Digest, Sha256};
use tpbench_datasets::{Kernel, Platform, Target, Timing};

use super::console::Session;
use super::image::GuestImage;
use super::settings::{Settings, Sync};
use super::{Guests, Params, rates};
use crate::emulator::Emulator;
use crate::job::job_text;
use crate::linux::Linux;
use crate::survey::{Survey, survey_head};
use crate::{Backend, Error, Sources, TargetFile};

const REMEDY: &str =
    "check the commands, the UARTs and the load addresses under [guests] (docs/guests.md)";

fn hypervisor(settings: &Settings) -> Result<Kernel, Error> {
    let hash = |path: &String| {
        let bytes = fs::read(path).map_err(|error| {
            Error::usage(
                format!("cannot read {path}: {error}"),
                "mend `hypervisor_file`",
            )
        })?;
        Ok::<_, Error>(format!("{:x}", Sha256::digest(bytes)))
    };
    let unnamed = if settings.sync == Sync::Call {
        "no kernel"
    } else {
        "an unnamed hypervisor"
    };
    Ok(Kernel {
        version: settings.hypervisor.as_deref().unwrap_or(unnamed).to_owned(),
        sha256: settings.hypervisor_file.as_ref().map(hash).transpose()?,
        ..Kernel::default()
    })
}

impl Guests {
    pub fn open(file: &TargetFile, sources: &Sources) -> Result<Self, Error> {
        let (Some(settings), Some(timing)) = (file.guests.clone(), file.timing) else {
            return Err(Error::usage(
                "the guests port needs `timing` and a [guests] table",
                "docs/guests.md describes them",
            ));
        };
        let build = |address| GuestImage::build(settings.isa, address, sources);
        let mut target = Target {
            name: file.name.clone(),
            timing,
            label: String::new(),
            kernel: hypervisor(&settings)?,
            notes: vec!["A guest cannot tell which core it runs on. That, and the timing source, rest on the target file.".to_owned()],
            platform: Platform {
                cpu: format!("the {} machine that the target file starts", settings.isa.name()),
                cores: vec![0, 1],
                ..Platform::default()
            },
        };
        let mut host_cores = None;
        if settings.on_this_machine {
            let linux = Linux::open(&TargetFile::find("linux", sources)?, sources)?;
            let host = linux.target().clone();
            host_cores = Some(linux.cores);
            target
                .kernel
                .config
                .insert("host_kernel".to_owned(), host.kernel.version);
            target.kernel.mitigations = host.kernel.mitigations;
            target.platform = host.platform;
            target.notes.extend(host.notes);
            if host.timing == Timing::Untimed {
                Emulator::Host.demote(&mut target);
            }
        }
        if settings.translated {
            let note = "The guests' code is translated. A leak is real, but only a data cache can be shown closed, and costs include the translator's.";
            target.notes.push(note.to_owned());
        }
        target.platform.architecture = settings.isa.name().to_owned();
        target.platform.virtualisation = if settings.sync == Sync::Call {
            "none"
        } else {
            "guests"
        }
        .to_owned();
        let mut guests = Self {
            images: [
                build(settings.probe.load_address)?,
                build(settings.sender.load_address)?,
            ],
            stall_seconds: file.stall_seconds,
            rates: None,
            host_cores,
            settings,
            target,
        };
        let usual = file.scenarios.iter().find(|scenario| scenario.default);
        guests.survey(usual.map_or("raw", |scenario| &scenario.name))?;
        Ok(guests)
    }

    fn survey(&mut self, scenario: &str) -> Result<(), Error> {
        let by_host = self.settings.sync == Sync::Console;
        let mut params = self.target.platform.geometry.clone();
        params.extend(self.settings.params.clone());
        // Where the host measures the rate, the guest needs only some figure to print.
        params.insert(
            "timer_hz".to_owned(),
            self.settings.timer_hz.unwrap_or(by_host.into()),
        );
        params.insert("alone".to_owned(), (!by_host).into());
        let text = job_text(survey_head(self.target.timing), &params, &Params::new());
        let pair = self.launch(&text, scenario, self.target.platform.cores[0])?;
        let mut session = Session::new(pair, None, 0, self.stall_seconds.into());
        let mut survey = Survey::hear(&mut session, REMEDY)?;
        if by_host {
            let rates =
                rates::measure_rates(&mut session).map_err(|fault| Error::target(fault, REMEDY))?;
            (survey.timer.hz, self.rates) = (rates.0[0] as u64, Some(rates));
        }
        // Such a target is declared to show only its host's data caches.
        let declared = self.settings.translated.then_some(Emulator::Translation);
        survey.emulator = survey.emulator.filter(|&found| Some(found) != declared);
        survey.describe(&mut self.target);
        Ok(())
    }
}
