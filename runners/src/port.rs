//! The kinds of target, and the parameters that each takes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::target_file::within;

/// The parts of the geometry that a target file may set.
pub(crate) const SIZES: [&str; 11] = [
    "line_bytes",
    "l1d_bytes",
    "l1d_ways",
    "l1i_bytes",
    "l1i_ways",
    "l2_bytes",
    "l2_ways",
    "llc_bytes",
    "llc_ways",
    "tlb_entries",
    "btb_entries",
];

/// The folder under `ports/` that runs the jobs.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Port {
    Linux,
    /// The same, on the user's kernel under QEMU.
    LinuxVm,
    /// The reference kernel on the Sabre.
    Ref,
    /// The user's seL4 on the Sabre.
    Sel4,
    /// The user's own port, which the file's commands build and start.
    Outside,
    /// Two bare-metal images under a hypervisor.
    Guests,
    /// The partitioning kernel on RISC-V.
    Zone,
}

impl Port {
    /// Whether it builds a boot image for the Sabre, which `--on` then places.
    pub(crate) fn is_for_sabre(self) -> bool {
        matches!(self, Self::Ref | Self::Sel4)
    }

    /// Whether its image runs on a model, or where `--on` says.
    pub(crate) fn has_model(self) -> bool {
        self.is_for_sabre() || matches!(self, Self::Zone)
    }

    /// A mistyped key would otherwise measure no defence under a defence's name.
    pub(crate) fn check_params(self, params: &BTreeMap<String, u64>) -> Result<(), String> {
        const COMMON: &[&str] = &[
            "memory_bytes",
            "overfill_percent",
            "prime_passes",
            "set_stride",
            "pause_readings",
            "working_bytes",
        ];
        let own = match self {
            Self::Linux | Self::LinuxVm => crate::linux::PARAMS,
            Self::Guests => &["sender_dozes", "record_bytes"],
            Self::Zone => crate::riscv::PARAMS,
            Self::Outside => &[],
            Self::Ref => crate::sabre::reference::PARAMS,
            Self::Sel4 => crate::sabre::sel4::PARAMS,
        };
        if let Some(percent) = params.get("colour_percent") {
            within("colour_percent", Some(*percent), 100)?;
            if params.get("colour").is_none_or(|&on| on == 0) {
                return Err("`colour_percent` needs `colour = 1` beside it".to_owned());
            }
        }
        let overfill = params.get("overfill_percent").copied();
        within("overfill_percent", overfill.filter(|&n| n > 0), 400)?;
        within("prime_passes", params.get("prime_passes").copied(), 16)?;
        let known = [own, &SIZES, COMMON].concat();
        match params.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(format!(
                "this port has no parameter `{key}`, only {}",
                known.join(", ")
            )),
            None => Ok(()),
        }
    }
}
