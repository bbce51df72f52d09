//! What the targets that boot one image share: the image, and the model and QEMU as consoles.

mod image;
mod model;
mod qemu;

pub(crate) use image::{Image, JOB_BYTES};
pub(crate) use model::Model;
pub(crate) use qemu::{Emulator, NO_TIMING, Qemu};

/// Turns that a batch takes beyond its samples, to meet and to warm up.
pub(crate) const SPARE_TURNS: u64 = 16;
