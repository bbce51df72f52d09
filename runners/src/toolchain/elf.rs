//! An ELF file that we have linked, as it lies in memory.

use object::{File, Object, ObjectSegment, ObjectSymbol};
use tpbench_datasets::Error;

use super::compiler::CLANG_REMEDY;

pub struct Elf<'a>(File<'a>);

impl<'a> Elf<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        let broken = |error| {
            Error::target(
                format!("the linker wrote no program: {error}"),
                CLANG_REMEDY,
            )
        };
        File::parse(bytes).map(Self).map_err(broken)
    }

    /// The address after all that it takes, with its zeroed data.
    pub fn end(&self) -> u64 {
        let ends = self.0.segments().map(|one| one.address() + one.size());
        ends.max().unwrap_or(0)
    }

    pub fn symbol(&self, name: &str) -> Option<u64> {
        Some(self.0.symbol_by_name(name)?.address())
    }

    /// Each named function and variable, with its addresses.
    pub fn symbols(&self) -> impl Iterator<Item = (std::ops::Range<u64>, &'a str)> {
        let sized = self.0.symbols().filter(|symbol| symbol.size() > 0);
        sized.filter_map(|symbol| {
            let end = symbol.address().checked_add(symbol.size())?;
            Some((symbol.address()..end, symbol.name().ok()?))
        })
    }

    /// The loaded bytes from `address` on.
    pub fn flat(&self, address: u64) -> Vec<u8> {
        let mut flat = Vec::new();
        for segment in self.0.segments() {
            if let Ok(bytes @ [_, ..]) = segment.data() {
                flat.resize(segment.address().saturating_sub(address) as usize, 0);
                flat.extend(bytes);
            }
        }
        flat
    }
}
