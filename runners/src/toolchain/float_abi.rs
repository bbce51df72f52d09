//! Tells how a program's Arm objects treat floating point.

use object::LittleEndian;
use object::elf::{EM_ARM, ET_REL, FileHeader32, SHT_ARM_ATTRIBUTES};
use object::read::elf::{AttributeReader, FileHeader, SectionHeader};

/// The build attributes of Arm's ABI, from its addenda.
const TAG_CPU_RAW_NAME: u64 = 4;
const TAG_CPU_NAME: u64 = 5;
const TAG_FP_ARCH: u64 = 10;
const TAG_VFP_ARGS: u64 = 28;
const TAG_COMPATIBILITY: u64 = 32;

/// The greatest among a program's objects chooses its libraries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatAbi {
    #[default]
    Soft,
    SoftFp,
    Hard,
}

impl FloatAbi {
    /// None selects a library that uses NEON.
    pub fn flags(self) -> [&'static str; 2] {
        match self {
            Self::Soft => ["-march=armv7-a", "-mfloat-abi=soft"],
            Self::SoftFp => ["-march=armv7-a+fp", "-mfloat-abi=softfp"],
            Self::Hard => ["-march=armv7-a+fp", "-mfloat-abi=hard"],
        }
    }

    /// `None` unless it is a relocatable object for little-endian 32-bit Arm.
    pub fn of(object: &[u8]) -> Option<Self> {
        let header = FileHeader32::<LittleEndian>::parse(object).ok()?;
        let endian = header.endian().ok()?;
        if header.e_machine(endian) != EM_ARM || header.e_type(endian) != ET_REL {
            return None;
        }
        let mut abi = Self::Soft;
        for section in header.section_headers(endian, object).ok()? {
            if section.sh_type(endian) != SHT_ARM_ATTRIBUTES {
                continue;
            }
            let attributes = section.attributes(endian, object).ok()?;
            let mut vendors = attributes.subsections().ok()?;
            while let Some(vendor) = vendors.next().ok()? {
                let mut scopes = vendor.subsubsections();
                while let (b"aeabi", Ok(Some(scope))) = (vendor.vendor(), scopes.next()) {
                    abi = abi.max(Self::stated(scope.attributes()).ok()?);
                }
            }
        }
        Some(abi)
    }

    fn stated(mut attributes: AttributeReader<'_>) -> object::Result<Self> {
        let mut abi = Self::Soft;
        while let Some(tag) = attributes.read_tag()? {
            let is_text = matches!(tag, TAG_CPU_RAW_NAME | TAG_CPU_NAME)
                || (tag > TAG_COMPATIBILITY && tag % 2 == 1);
            if !is_text {
                abi = abi.max(match (tag, attributes.read_integer()?) {
                    (TAG_VFP_ARGS, 1) => Self::Hard,
                    (TAG_FP_ARCH, 1..) => Self::SoftFp,
                    _ => Self::Soft,
                });
            }
            if is_text || tag == TAG_COMPATIBILITY {
                attributes.read_string()?;
            }
        }
        Ok(abi)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_files_are_not_taken_for_arm_objects() {
        let own = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        for bytes in [&b""[..], b"!<arch>\n", b"\x7fELF\x01\x01\x01", &own] {
            assert_eq!(FloatAbi::of(bytes), None);
        }
    }
}
