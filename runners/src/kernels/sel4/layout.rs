//! Turns an ELF file into the bytes that the loader copies.

use object::LittleEndian;
use object::elf::{EM_ARM, FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

const PAGE_BYTES: u32 = 4096;
/// Far more than a kernel or root task, and far less than lies below the loader.
const MOST_BYTES: u32 = 64 << 20;

/// Every loadable segment, as one stretch of memory that starts and ends on a page.
#[derive(Debug, PartialEq, Eq)]
pub struct Flat {
    /// Up to the last byte that is not zero-filled.
    pub bytes: Vec<u8>,
    pub memory_bytes: u32,
    pub address: u32,
    pub physical: u32,
    pub entry: u32,
}

impl Flat {
    pub fn of(elf: &[u8]) -> Result<Self, &'static str> {
        let not_arm = "it is not a little-endian ELF file for 32-bit Arm";
        let header = FileHeader32::<LittleEndian>::parse(elf).map_err(|_| not_arm)?;
        let endian = LittleEndian;
        if header.e_machine(endian) != EM_ARM || header.endian().is_err() {
            return Err(not_arm);
        }
        let cut_short = "it is cut short or damaged";
        let segments = header.program_headers(endian, elf).map_err(|_| cut_short)?;
        let mut loaded: Vec<_> = segments
            .iter()
            .filter(|segment| segment.p_type(endian) == PT_LOAD && segment.p_memsz(endian) > 0)
            .collect();
        loaded.sort_by_key(|segment| segment.p_vaddr(endian));
        let first = loaded.first().ok_or("it has nothing to load")?;
        let offset = first.p_paddr(endian).wrapping_sub(first.p_vaddr(endian));
        let address = first.p_vaddr(endian) / PAGE_BYTES * PAGE_BYTES;
        let mut flat = Self {
            bytes: Vec::new(),
            memory_bytes: 0,
            address,
            physical: address.wrapping_add(offset),
            entry: header.e_entry(endian),
        };
        for segment in loaded {
            let data = segment.data(endian, elf).map_err(|()| cut_short)?;
            let start = segment.p_vaddr(endian) - address;
            let end = start.saturating_add(segment.p_memsz(endian));
            let in_step = segment.p_paddr(endian) == segment.p_vaddr(endian).wrapping_add(offset);
            if end > MOST_BYTES
                || start < flat.memory_bytes
                || !in_step
                || data.len() > (end - start) as usize
            {
                return Err("its segments do not form one stretch of memory");
            }
            if !data.is_empty() {
                flat.bytes.resize(start as usize, 0);
                flat.bytes.extend(data);
            }
            flat.memory_bytes = end;
        }
        flat.memory_bytes = flat.memory_bytes.next_multiple_of(PAGE_BYTES);
        Ok(flat)
    }

    /// As `struct part` in `ports/sel4/part.h`.
    pub fn part(&self) -> Vec<u8> {
        let head = [
            self.address,
            self.physical,
            self.entry,
            self.memory_bytes,
            self.bytes.len() as u32,
        ];
        [head.map(u32::to_le_bytes).as_flattened(), &self.bytes].concat()
    }
}
