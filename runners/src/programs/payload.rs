//! Links a program's objects with newlib, its hooks and its inputs, into one flat image.

use std::path::Path;
use std::{env, fs};

use object::LittleEndian;
use object::elf::{FileHeader32, PT_LOAD};
use object::read::elf::{FileHeader, ProgramHeader};

use super::objects::FloatAbi;
use super::{Program, Size, Stdin};
use crate::compiler::Compiler;
use crate::{Error, Sources};

/// What both Sabre ports keep for `port_code()`.
const ROOM_BYTES: u64 = 16 << 20;
/// An object's debugging sections take no room on the target.
const MAX_OBJECT_BYTES: u64 = 256 << 20;
const TOOLCHAIN: &str = "install a gcc with newlib for 32-bit Arm (on Debian, `apt install \
                         gcc-arm-none-eabi libnewlib-arm-none-eabi`), and set CROSS_COMPILE if its \
                         prefix is not arm-none-eabi-";
const OBJECTS_HELP: &str = "give every object of the program, each compiled alike by \
                            `arm-none-eabi-gcc -c` against the headers of libnewlib-arm-none-eabi; \
                            docs/programs.md lists the calls that exist";
const ROOM_HELP: &str = "code, static data and inputs must fit in 16 MiB together";

impl Program {
    /// The image that `workloads/hosted.c` runs at `address`, or the reason to skip the program.
    pub(crate) fn sabre_payload(
        &self,
        full_size: bool,
        address: u32,
        sources: &Sources,
    ) -> Result<Result<Vec<u8>, String>, Error> {
        if self.objects.is_empty() {
            return Ok(Err("the manifest gives it no `objects`".to_owned()));
        }
        let size = self.size(full_size);
        let mut files = Vec::new();
        let mut abi = FloatAbi::default();
        let mut objects = "-Wl".to_owned();
        for (at, path) in self.object_files()?.iter().enumerate() {
            let bytes = self.contents(path, MAX_OBJECT_BYTES)?;
            abi = abi.max(FloatAbi::of(&bytes).ok_or_else(|| {
                let shown = path.display();
                let message = format!("{}: {shown} is not an object for 32-bit Arm", self.name);
                Error::usage(message, OBJECTS_HELP)
            })?);
            let name = copy_name(at, path);
            objects += &format!(",{name}");
            files.push((name, bytes));
        }
        files.push(("inputs.bin".to_owned(), self.inputs(size)?));
        let files: Vec<_> = files.iter().map(|(n, bytes)| (&**n, &**bytes)).collect();
        let placing = format!(
            "-Wl,--defsym=payload_address={address:#x},--defsym=payload_heap_bytes={}",
            size.heap_mib << 20
        );
        let flags = [
            "-marm",
            "-nostdlib",
            "-static",
            &placing,
            "-Wl,-T,ports/newlib/payload.ld,-z,max-page-size=4096,--build-id=none,--strip-all",
            &objects,
            "-Wl,--start-group,-lm,-lc,-lgcc,--end-group",
        ];
        let flags = [&abi.flags()[..], &flags].concat();
        let linked = newlib_compiler()
            .link(sources, &["ports/newlib"], &flags, &files)
            .map_err(|error| self.blame(error))?;
        let image = flatten(&linked, address).ok_or_else(|| {
            let message = format!("{} is too large for the Sabre targets", self.name);
            Error::usage(message, ROOM_HELP)
        })?;
        Ok(Ok(image))
    }

    /// In the form that `ports/newlib/inputs.c` reads.
    fn inputs(&self, size: &Size) -> Result<Vec<u8>, Error> {
        let mut packed = Vec::new();
        let mut add = |kind: u8, bytes: &[u8]| {
            if (packed.len() + bytes.len()) as u64 > ROOM_BYTES {
                let message = format!("{}: its inputs are too large", self.name);
                return Err(Error::usage(message, ROOM_HELP));
            }
            packed.extend(u32::from(kind).to_le_bytes());
            packed.extend((bytes.len() as u32).to_le_bytes());
            packed.extend(bytes);
            packed.resize((packed.len() + 1).next_multiple_of(4), 0);
            Ok(())
        };
        for argument in [&self.name].into_iter().chain(&size.args) {
            add(b'a', argument.as_bytes())?;
        }
        add(b'e', self.expect.as_bytes())?;
        match &size.stdin {
            Stdin::File(path) => add(b's', &self.contents(path, ROOM_BYTES)?)?,
            Stdin::Text(text) => add(b's', text.as_bytes())?,
        }
        for name in &size.files {
            let contents = self.contents(&self.directory.join(name), ROOM_BYTES)?;
            add(b'n', name.as_bytes())?;
            add(b'c', &contents)?;
        }
        add(0, &[])?;
        Ok(packed)
    }

    fn contents(&self, path: &Path, most_bytes: u64) -> Result<Vec<u8>, Error> {
        if self.regular(path)?.len() > most_bytes {
            let message = format!("{}: {} is too large", self.name, path.display());
            return Err(Error::usage(message, ROOM_HELP));
        }
        fs::read(path).map_err(|error| self.unreadable(path, error))
    }

    /// Tells a fault in the user's objects from one in the toolchain.
    fn blame(&self, error: Error) -> Error {
        let signs = ["undefined reference", "multiple definition", "VFP register"];
        let message = format!("cannot link {}: {error}", self.name);
        if signs.iter().any(|sign| message.contains(sign)) {
            return Error::usage(message, OBJECTS_HELP);
        }
        match error {
            Error::Target { help, .. } => Error::target(message, help),
            other => other,
        }
    }
}

fn newlib_compiler() -> Compiler {
    let prefix = env::var("CROSS_COMPILE").ok().filter(|own| !own.is_empty());
    let prefix = prefix.as_deref().unwrap_or("arm-none-eabi-");
    Compiler {
        floating: &[],
        command: vec![format!("{prefix}gcc")],
        extra: &[],
        remedy: TOOLCHAIN,
    }
}

/// A name that the user knows in the linker's messages, and that cannot be taken for an option.
fn copy_name(at: usize, path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let plain = stem.chars().filter(char::is_ascii_alphanumeric).take(64);
    format!("{at}-{}.o", plain.collect::<String>())
}

/// The loaded bytes from `address` on, unless they or the zeroed data outgrow the room.
fn flatten(linked: &[u8], address: u32) -> Option<Vec<u8>> {
    let header = FileHeader32::<LittleEndian>::parse(linked).ok()?;
    let mut image = Vec::new();
    for segment in header.program_headers(LittleEndian, linked).ok()? {
        if segment.p_type(LittleEndian) != PT_LOAD {
            continue;
        }
        let at = segment.p_vaddr(LittleEndian).checked_sub(address)?;
        if u64::from(at) + u64::from(segment.p_memsz(LittleEndian)) > ROOM_BYTES {
            return None;
        }
        let bytes = segment.data(LittleEndian, linked).ok()?;
        let span = at as usize..at as usize + bytes.len();
        image.resize(image.len().max(span.end), 0);
        image[span].copy_from_slice(bytes);
    }
    Some(image)
}
