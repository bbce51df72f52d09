//! What a machine's description says of it.

use std::collections::BTreeMap;

use tpbench_datasets::Kernel;

use super::description::{Description, lists};
use crate::kernels::emulator::Emulator;

/// Boot parameters with these words bear on timing channels. The rest may hold secrets.
const RELEVANT_PARAMETERS: [&str; 12] = [
    "mitigations",
    "spec",
    "pti",
    "pcid",
    "l1d_flush",
    "l1tf",
    "mds",
    "smt",
    "retbleed",
    "isolcpus",
    "nohz",
    "preempt",
];

/// Arm's own cores by `CPU part`. Any other is named by its numbers.
const ARM_PARTS: [(&str, &str); 16] = [
    ("0xc07", "Cortex-A7"),
    ("0xc08", "Cortex-A8"),
    ("0xc09", "Cortex-A9"),
    ("0xc0f", "Cortex-A15"),
    ("0xd03", "Cortex-A53"),
    ("0xd04", "Cortex-A35"),
    ("0xd05", "Cortex-A55"),
    ("0xd07", "Cortex-A57"),
    ("0xd08", "Cortex-A72"),
    ("0xd09", "Cortex-A73"),
    ("0xd0a", "Cortex-A75"),
    ("0xd0b", "Cortex-A76"),
    ("0xd0c", "Neoverse N1"),
    ("0xd0d", "Cortex-A77"),
    ("0xd41", "Cortex-A78"),
    ("0xd44", "Cortex-X1"),
];
/// Intel's hybrid CPUs give all their cores one name. Each smaller design has its own counters.
const SMALL_CORES: [(&str, &str); 2] = [
    ("/sys/devices/cpu_atom/cpus", "E-core of "),
    ("/sys/devices/cpu_lowpower/cpus", "low-power E-core of "),
];
const ARM: &str = "0x41";
const CPUINFO: &str = "/proc/cpuinfo";

/// The value of the first `key: value` line with this key.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(':'));
    Some(pairs.find(|(name, _)| name.trim() == key)?.1.trim())
}

impl Description {
    pub fn field(&self, path: &str, key: &str) -> Option<&str> {
        field(self.read(path)?, key)
    }

    /// Under an emulator of user mode, every file tells of the emulator's host.
    pub fn is_passed_through(&self) -> bool {
        self.read("emulated").is_some()
    }

    /// What gives an emulator away. One that imitates a real CPU is left to the survey.
    pub fn emulator(&self) -> Option<Emulator> {
        let name = self.field(CPUINFO, "model name").unwrap_or_default();
        // Arm keeps this implementer for software.
        let made_up = self.field(CPUINFO, "CPU implementer") == Some("0x00");
        match self.is_passed_through() {
            true => Some(Emulator::UserMode),
            false => (name.contains("QEMU TCG") || made_up).then_some(Emulator::MadeUpCpu),
        }
    }

    /// The name of one core's design.
    fn kind(&self, core: u32) -> String {
        let all = self.read(CPUINFO).unwrap_or_default();
        let number = core.to_string();
        let mut blocks = all.split("\n\n");
        let own = blocks.find(|block| field(block, "processor") == Some(&number));
        // Old Arm kernels describe the design once, after the list of cores.
        let info = |key| own.and_then(|own| field(own, key)).or(field(all, key));
        if let (Some(maker), Some(part)) = (info("CPU implementer"), info("CPU part")) {
            return match ARM_PARTS.iter().find(|known| known.0 == part) {
                Some((_, name)) if maker == ARM => (*name).to_owned(),
                _ => format!("implementer {maker}, part {part}"),
            };
        }
        let name = ["model name", "uarch", "isa"].into_iter().find_map(info);
        let has_core = |file| self.read(file).is_some_and(|list| lists(list, core));
        let small = SMALL_CORES.iter().find(|(file, _)| has_core(file));
        let name = small.map_or("", |small| small.1).to_owned() + name.unwrap_or("unknown CPU");
        // Cloud machines give many generations one name.
        match (info("cpu family"), info("model")) {
            (Some(family), Some(model)) => format!("{name} (family {family}, model {model})"),
            _ => name,
        }
    }

    /// The CPU that a probe on this core measures.
    pub fn cpu(&self, core: u32) -> String {
        match self.read("/proc/device-tree/model") {
            _ if self.is_passed_through() => "emulated CPU".to_owned(),
            Some(machine) => format!("{} in {machine}", self.kind(core)),
            None => self.kind(core),
        }
    }

    /// The cores of each design, such as `0, 1 (Cortex-A53)`.
    pub fn kinds(&self) -> Vec<String> {
        let mut kinds: Vec<(String, Vec<String>)> = Vec::new();
        for core in self.cores("usable") {
            let kind = match self.of_core(core, "cpu_capacity") {
                _ if self.is_passed_through() => self.cpu(core),
                Some(capacity) => format!("{}, capacity {capacity}", self.kind(core)),
                None => self.kind(core),
            };
            match kinds.iter_mut().find(|known| known.0 == kind) {
                Some((_, cores)) => cores.push(core.to_string()),
                None => kinds.push((kind, vec![core.to_string()])),
            }
        }
        let name = |(kind, cores): (String, Vec<_>)| format!("{} ({kind})", cores.join(", "));
        kinds.into_iter().map(name).collect()
    }

    /// Without the hash of its image.
    pub fn kernel(&self) -> Kernel {
        if self.is_passed_through() {
            return Kernel {
                version: "Linux system calls, emulated".to_owned(),
                ..Kernel::default()
            };
        }
        let words = self.read("/proc/cmdline").unwrap_or_default().split(' ');
        let parameters = words.take_while(|&word| word != "--").filter(|word| {
            let key = word.split('=').next().unwrap_or_default();
            let mut relevant = RELEVANT_PARAMETERS.iter();
            !key.contains('.') && relevant.any(|relevant| key.contains(relevant))
        });
        let parameters = parameters.collect::<Vec<_>>().join(" ");
        let config = [
            ("build", self.read("version")),
            ("boot_parameters", Some(&parameters)),
            ("microcode", self.field(CPUINFO, "microcode")),
            ("smt", self.read("/sys/devices/system/cpu/smt/control")),
            (
                "transparent_hugepage",
                self.read("/sys/kernel/mm/transparent_hugepage/enabled"),
            ),
        ];
        let config = config
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)));
        Kernel {
            version: format!("Linux {}", self.read("release").unwrap_or_default()),
            sha256: None,
            config: owned(config),
            mitigations: owned(self.under("/sys/devices/system/cpu/vulnerabilities/")),
        }
    }

    /// The most that one buffer may take: a quarter of what the machine or its container has free.
    pub fn memory_allowance_bytes(&self) -> u64 {
        let kib = ["MemAvailable", "MemFree"]
            .into_iter()
            .find_map(|key| self.field("/proc/meminfo", key));
        let machine = kib.and_then(|text| text.trim_end_matches(" kB").parse::<u64>().ok());
        let limits = [
            "/sys/fs/cgroup/memory.max",
            "/sys/fs/cgroup/memory/memory.limit_in_bytes",
        ];
        let container = limits
            .into_iter()
            .filter_map(|path| self.read(path)?.parse().ok());
        let all = container.chain(machine.map(|kib| kib.saturating_mul(1024)));
        all.min().unwrap_or(u64::MAX) / 4
    }
}

fn owned<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> BTreeMap<String, String> {
    pairs
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::description::tests::described;

    #[test]
    fn big_and_little_cores_have_their_own_names() {
        let block = |(core, part)| {
            format!("processor : {core}\nCPU implementer : 0x41\nCPU part : {part}\n\n")
        };
        let info = [(0, "0xd03"), (1, "0xd03"), (2, "0xd08")]
            .map(block)
            .concat();
        let machine = described(&[
            ("/proc/cpuinfo", &info),
            ("/proc/device-tree/model", "A Board"),
            ("usable", "0\n1\n2"),
        ]);
        assert_eq!(machine.cpu(2), "Cortex-A72 in A Board");
        assert_eq!(machine.kinds(), ["0, 1 (Cortex-A53)", "2 (Cortex-A72)"]);
        assert_eq!(machine.emulator(), None);
    }

    #[test]
    fn intels_small_cores_have_their_own_names() {
        let machine = described(&[
            ("/proc/cpuinfo", "model name : Ultra 7"),
            ("/sys/devices/cpu_atom/cpus", "2-3"),
            ("/sys/devices/cpu_lowpower/cpus", "4"),
            ("usable", "0\n1\n2\n3\n4"),
        ]);
        assert_eq!(machine.cpu(3), "E-core of Ultra 7");
        assert_eq!(
            machine.kinds(),
            [
                "0, 1 (Ultra 7)",
                "2, 3 (E-core of Ultra 7)",
                "4 (low-power E-core of Ultra 7)"
            ]
        );
    }

    #[test]
    fn the_kernel_is_the_described_one_without_its_secrets() {
        let kernel = described(&[
            ("release", "5.10.0-vendor"),
            ("/proc/cmdline", "token=secret mitigations=off"),
            (
                "/sys/devices/system/cpu/vulnerabilities/meltdown",
                "Vulnerable",
            ),
        ])
        .kernel();
        assert_eq!(kernel.version, "Linux 5.10.0-vendor");
        assert_eq!(kernel.config["boot_parameters"], "mitigations=off");
        assert_eq!(kernel.mitigations["meltdown"], "Vulnerable");
    }
}
