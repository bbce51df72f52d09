//! The images that carry the user's own programs, one each.

use std::collections::BTreeMap;

use super::firmware::{self, Firmware};
use crate::boot::JOB_BYTES;
use crate::{Error, Plan, Sources, Trial};

/// By the program's name: its image, or why it has none.
pub(super) struct Hosted(BTreeMap<String, Result<Box<dyn Firmware>, String>>);

impl Hosted {
    /// Links them all before anything is measured, so that a fault in one shows at once.
    pub fn build(plan: &Plan, sources: &Sources, usual: &dyn Firmware) -> Result<Self, Error> {
        let full_size = plan.settings.overheads.full_size;
        let mut images = BTreeMap::new();
        for program in plan.programs.iter().flat_map(|manifest| &manifest.programs) {
            let image = match program.sabre_payload(full_size, usual.code_address(), sources)? {
                Ok(payload) => Ok(firmware::build(plan, sources, JOB_BYTES, &payload)?),
                Err(reason) => Err(reason),
            };
            images.insert(program.name.clone(), image);
        }
        Ok(Self(images))
    }

    /// `None` for a built-in workload.
    pub fn firmware(&self, trial: &Trial) -> Option<Result<&dyn Firmware, String>> {
        let image = self.0.get(&trial.program.as_ref()?.name)?;
        Some(image.as_deref().map_err(String::clone))
    }
}
