//! Where the probe program runs: on this machine, or on a device.

use std::ffi::OsString;

use super::build::{Architecture, native_compiler};
use super::program::Program;
use crate::device::Device;
use crate::{Console, Error, Sources, TargetFile};

pub(super) enum Runner {
    Here(Program),
    Device(Box<Device>),
}

impl Runner {
    /// Builds the program, and puts it where it will run.
    pub fn open(file: &TargetFile, sources: &Sources) -> Result<(Self, Architecture), Error> {
        let Some(settings) = &file.device else {
            let architecture = Architecture::of_host()?;
            let bytes = architecture.build(&native_compiler(), sources)?;
            let program = Program::new(&bytes, file.stall_seconds)?;
            return Ok((Self::Here(program), architecture));
        };
        let architecture = settings.architecture;
        let bytes = architecture.build_static(&settings.compiler(), sources)?;
        let device = Device::open(settings, &bytes, file.stall_seconds)?;
        Ok((Self::Device(Box::new(device)), architecture))
    }

    /// It may print nothing for `limit_seconds`, where that is longer than a stall.
    pub fn start(
        &self,
        job: &str,
        arguments: &[OsString],
        limit_seconds: u32,
    ) -> Result<Box<dyn Console + '_>, Error> {
        Ok(match self {
            Self::Here(program) => Box::new(program.start(job, arguments, limit_seconds)?),
            Self::Device(device) => Box::new(device.start(job, limit_seconds)?),
        })
    }
}
