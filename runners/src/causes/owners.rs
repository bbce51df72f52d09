//! Whose an address is, by the two domains' address spaces and the kernel's symbols.

use std::ops::Range;

use tpbench_machine::inspect::{Address, Mapping, Use};

use crate::toolchain::elf::Elf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Sender,
    SendersTables,
    SendersKernel,
    SharedKernel,
    ProbesKernel,
    ProbesTables,
    Probe,
    /// A predictor knows only virtual addresses, and both domains have the same ones.
    Programs,
    Kernel,
    Other,
}

pub struct Owners<'a> {
    /// The probe's and the sender's.
    mappings: &'a [Vec<Mapping>; 2],
    symbols: Vec<(Range<u64>, &'a str)>,
}

impl Owner {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sender => "the sender's memory",
            Self::SendersTables => "the sender's page tables",
            Self::SendersKernel => "the sender's kernel",
            Self::SharedKernel => "the kernel that both domains use",
            Self::ProbesKernel => "the probe's kernel",
            Self::ProbesTables => "the probe's page tables",
            Self::Probe => "the probe's memory",
            Self::Programs => "the domains' programs",
            Self::Kernel => "the kernel",
            Self::Other => "other memory, such as the kernel's objects",
        }
    }

    pub fn is_used_by_probe(self) -> bool {
        (Self::SharedKernel..=Self::Probe).contains(&self)
    }
}

impl<'a> Owners<'a> {
    pub fn new(mappings: &'a [Vec<Mapping>; 2], kernel_elf: &'a [u8]) -> Self {
        let symbols = Elf::parse(kernel_elf).map(|elf| elf.symbols().collect());
        let symbols = symbols.unwrap_or_default();
        Self { mappings, symbols }
    }

    fn symbol(&self, address: u64) -> Option<String> {
        // A line may begin in the padding before its symbol.
        let near =
            |addresses: &Range<u64>| addresses.start < address + 32 && address < addresses.end;
        let found = self.symbols.iter().find(|(addresses, _)| near(addresses));
        found.map(|(_, name)| format!("`{name}`"))
    }

    /// With the kernel's symbol or the program's page, where there is one.
    pub fn of(&self, address: Address) -> (Owner, Option<String>) {
        let address = match address {
            Address::Physical(address) => address,
            Address::Virtual(address) => {
                return (self.symbol(address))
                    .map_or((Owner::Programs, None), |name| (Owner::Kernel, Some(name)));
            }
        };
        let mapped_at = |domain: usize, used_for: Use| {
            self.mappings[domain].iter().filter_map(move |mapping| {
                let offset = address.wrapping_sub(mapping.address);
                (mapping.used_for == used_for && offset < mapping.bytes)
                    .then(|| mapping.virtual_address + offset)
            })
        };
        let domains = [
            (Owner::Probe, Owner::ProbesTables),
            (Owner::Sender, Owner::SendersTables),
        ];
        for (domain, (memory, _)) in domains.into_iter().enumerate() {
            if let Some(at) = mapped_at(domain, Use::User).next() {
                return (memory, Some(format!("the page at {:#x}", at & !0xfff)));
            }
        }
        for (domain, (_, tables)) in domains.into_iter().enumerate() {
            let is_own = |domain| mapped_at(domain, Use::Tables).next().is_some();
            if is_own(domain) && !is_own(1 - domain) {
                return (
                    tables,
                    Some(format!("the frame at {:#x}", address & !0xfff)),
                );
            }
        }
        match [0, 1].map(|domain| mapped_at(domain, Use::Kernel).find_map(|at| self.symbol(at))) {
            [Some(name), Some(_)] => (Owner::SharedKernel, Some(name)),
            [Some(name), None] => (Owner::ProbesKernel, Some(name)),
            [None, Some(name)] => (Owner::SendersKernel, Some(name)),
            [None, None] => (Owner::Other, None),
        }
    }
}
