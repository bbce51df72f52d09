//! What `tpbench doctor` finds on this machine, or on a device.

use super::Linux;
use super::build::native_compiler;
use crate::doctor::{Check, try_everything};
use crate::{Error, Sources, TargetFile};

pub(crate) fn check(file: &TargetFile, sources: &Sources) -> Result<Vec<Check>, Error> {
    let device = file.device.as_ref();
    let compiler = device.map_or_else(native_compiler, |device| device.compiler());
    let mut checks = vec![Check::ok("C compiler", compiler.version()?)];
    let linux = Linux::open(file, sources)?;
    let pages = linux.target.kernel.config.get("transparent_hugepage");
    checks.push(match pages.is_some_and(|setting| !setting.contains("[never]")) {
        true => Check::ok("huge pages", "available"),
        false => Check::limited(
            "huge pages",
            "off, so `l2` and `llc` cover their caches unevenly; set transparent_hugepage to madvise",
        ),
    });
    checks.extend(try_everything(file, None, &linux)?);
    Ok(checks)
}
