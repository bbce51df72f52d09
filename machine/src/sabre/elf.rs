//! Loads an image into the Sabre's RAM.

use std::ops::Range;

use object::LittleEndian as Le;
use object::elf::{EM_ARM, FileHeader32};

use super::Ram;
use crate::{Error, elf};

/// Where an image is, by physical address.
pub struct Loaded {
    pub entry: u32,
    pub segments: Vec<Range<u32>>,
}

/// Copies the segments into zeroed RAM.
pub fn load(image: &[u8], ram: &mut Ram) -> Result<Loaded, Error> {
    let base = u64::from(Ram::BASE);
    let wanted = "a 32-bit little-endian Arm ELF file; build it for armv7a";
    let program =
        elf::read::<FileHeader32<Le>>(image, EM_ARM, wanted, base..base + ram.bytes() as u64)?;
    let mut segments = Vec::new();
    for elf::Segment { addresses, data } in program.segments {
        if let Some(memory) = ram.slice_mut(addresses.start as u32, data.len()) {
            memory.copy_from_slice(data);
        }
        segments.push(addresses.start as u32..addresses.end as u32);
    }
    let entry = program.entry as u32;
    Ok(Loaded { entry, segments })
}
