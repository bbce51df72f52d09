//! Reads an ELF image by physical address, as a boot loader does.

use std::ops::Range;

use object::LittleEndian as Le;
use object::elf::{ET_EXEC, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

use crate::Error;

pub(crate) struct Segment<'a> {
    pub addresses: Range<u64>,
    /// What it begins with. The rest is zero.
    pub data: &'a [u8],
}

pub(crate) struct Program<'a> {
    pub entry: u64,
    pub segments: Vec<Segment<'a>>,
}

/// Every segment must lie in `ram`. `wanted` says what kind of file this is not, if it is not.
pub(crate) fn read<'a, Header: FileHeader<Endian = Le>>(
    image: &'a [u8],
    machine: u16,
    wanted: &str,
    ram: Range<u64>,
) -> Result<Program<'a>, Error> {
    let header = Header::parse(image)
        .ok()
        .filter(|header| header.is_little_endian() && header.e_machine(Le) == machine)
        .ok_or_else(|| bad(format!("it is not {wanted}")))?;
    if header.e_type(Le) != ET_EXEC {
        return Err(bad(
            "it is not an executable; link it statically, at a fixed address",
        ));
    }
    let cut_short = || bad("it is cut short or damaged; build it again");
    let entry: u64 = header.e_entry(Le).into();
    let (mut physical_entry, mut virtual_entry) = (None, None);
    let mut segments = Vec::new();
    for segment in header.program_headers(Le, image).map_err(|_| cut_short())? {
        let (address, bytes): (u64, u64) = (segment.p_paddr(Le).into(), segment.p_memsz(Le).into());
        if segment.p_type(Le) != PT_LOAD || bytes == 0 {
            continue;
        }
        let data = segment.data(Le, image).map_err(|()| cut_short())?;
        if !ram.contains(&address) || bytes > ram.end - address {
            return Err(bad(format!(
                "its segment of {bytes} bytes at {address:#010x} is not in RAM; \
                 link it between {:#010x} and {:#010x}",
                ram.start,
                ram.end - 1
            )));
        }
        if data.len() as u64 > bytes {
            return Err(cut_short());
        }
        let addresses = address..address + bytes;
        if addresses.contains(&entry) {
            physical_entry = Some(entry);
        }
        let offset = entry.wrapping_sub(segment.p_vaddr(Le).into());
        if offset < bytes {
            virtual_entry = Some(address + offset);
        }
        segments.push(Segment { addresses, data });
    }
    let entry = physical_entry.or(virtual_entry).ok_or_else(|| {
        bad(format!(
            "its entry, {entry:#010x}, is in no loadable segment; check the linker script"
        ))
    })?;
    Ok(Program { entry, segments })
}

fn bad(problem: impl Into<String>) -> Error {
    Error::Image(problem.into())
}
