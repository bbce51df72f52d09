//! The worst state in which U-Boot may start an image, for `boot.dirty_caches`.

use std::ops::Range;

use super::elf::Loaded;
use super::{Bus, Ram};
use crate::timing::Route;
use crate::{Config, Error};

const TABLE_BYTES: u32 = 16 << 10;
/// How far the page table starts below the end of RAM.
const TABLE_DEPTH_BYTES: u32 = 64 << 10;
/// Sections that every mode may use: write-back with write-allocate, and strongly ordered.
const MEMORY: u32 = 0x1c0e;
const DEVICE: u32 = 0x0c12;
/// Where images are often linked, and loaders often move them.
const SECOND_LOAD_ADDRESS: u32 = 0x2000_0000;
/// What U-Boot's `mx6qsabrelite` leaves in device registers.
const REGISTERS: [(u32, u32); 2] = [
    // The PL310 prefetches data and instructions, at an offset of 15 lines.
    (0x00a0_2f60, 0x3000_000f),
    // DMA channel 23 feeds the display.
    (0x0260_8004, 1 << 23),
];

/// Prepares memory, the devices and core 0's caches. Returns the address of the page table.
pub fn prepare(config: &Config, image: &Loaded, bus: &mut Bus) -> Result<u32, Error> {
    let ram = Ram::BASE..Ram::BASE + config.dram.bytes;
    let table = (ram.end - TABLE_DEPTH_BYTES) / TABLE_BYTES * TABLE_BYTES;
    if overlaps(image, table..table + TABLE_BYTES) {
        return Err(Error::Image(format!(
            "it covers {table:#010x}, where boot.dirty_caches puts the page table; link it lower"
        )));
    }
    for section in 0..TABLE_BYTES / 4 {
        let base = section << 20;
        let kind = if ram.contains(&base) { MEMORY } else { DEVICE };
        bus.ram.write::<4>(table + 4 * section, base | kind);
    }

    bus.caches.outer.enabled = true;
    let line_bytes = config.cache.line_bytes;
    // An image may outgrow the L2. Its start goes in last, so that it is what stays dirty.
    for segment in image.segments.iter().rev() {
        for word in (segment.start / 4..segment.end.div_ceil(4)).rev() {
            bus.caches.write_uncached(4 * word, true, 0);
            bus.caches.audit_write(Route::L2, 4 * word, 4);
        }
    }

    // A quarter of the L1-D each: from the start of RAM, on both sides of the second load address,
    // and U-Boot's own data under its table.
    let quarter = config.l1d.bytes / 4 / line_bytes * line_bytes;
    let below = |address: u32| address.saturating_sub(quarter);
    for start in [
        Ram::BASE,
        below(SECOND_LOAD_ADDRESS),
        SECOND_LOAD_ADDRESS,
        below(table),
    ] {
        let lines = (start.max(Ram::BASE)..table).step_by(line_bytes as usize);
        let unrelated = lines.filter(|&line| !overlaps(image, line..line + line_bytes));
        for line in unrelated.take((quarter / line_bytes) as usize) {
            bus.caches.store(line, 0);
            for word in (line..line + line_bytes).step_by(4) {
                bus.caches.audit_write(Route::L1d, word, 4);
            }
        }
    }
    for (address, value) in REGISTERS {
        bus.write_device(address, 4, value, 0);
    }
    Ok(table)
}

fn overlaps(image: &Loaded, range: Range<u32>) -> bool {
    let meets = |segment: &Range<u32>| segment.start < range.end && range.start < segment.end;
    image.segments.iter().any(meets)
}
