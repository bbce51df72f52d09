//! Which hypervisor a machine runs under, by its own files alone.

use super::description::Description;

const DMI_FILES: [&str; 5] = [
    "product_name",
    "sys_vendor",
    "board_vendor",
    "bios_vendor",
    "product_version",
];

/// How the firmware of a virtual machine begins one of those files.
const FIRMWARES: [&str; 13] = [
    "Amazon EC2",
    "Apple Virtualization",
    "BHYVE",
    "Google Compute Engine",
    "Hyper-V",
    "KubeVirt",
    "KVM",
    "OpenStack",
    "Parallels",
    "QEMU",
    "VirtualBox",
    "VMware",
    "Xen",
];

impl Description {
    fn dmi(&self, file: &str) -> Option<&str> {
        self.read(&format!("/sys/class/dmi/id/{file}"))
    }

    fn by_firmware(&self) -> Option<&'static str> {
        // EC2's bare machines have the same vendor, and a type such as `c7g.metal`.
        if self
            .dmi("product_name")
            .is_some_and(|name| name.contains(".metal"))
        {
            return None;
        }
        let mut names = DMI_FILES.into_iter().filter_map(|file| self.dmi(file));
        names.find_map(|name| FIRMWARES.into_iter().find(|known| name.starts_with(known)))
    }

    pub fn virtualisation(&self) -> String {
        if self.is_passed_through() {
            return "user-mode emulator".to_owned();
        }
        let clocks =
            self.read("/sys/devices/system/clocksource/clocksource0/available_clocksource");
        let by_clock = ["kvm", "xen", "hyperv"]
            .into_iter()
            .find(|name| clocks.unwrap_or_default().contains(name));
        // Only x86 has these flags, and there they settle it.
        let flags = self.field("/proc/cpuinfo", "flags");
        let vendor = self.dmi("sys_vendor");
        let hosted = flags.is_some_and(|flags| flags.split(' ').any(|flag| flag == "hypervisor"));
        let by_machine = [vendor, self.read("/proc/device-tree/model")]
            .into_iter()
            .flatten()
            .find(|name| {
                ["QEMU", "qemu", "dummy-virt"]
                    .iter()
                    .any(|word| name.contains(word))
            });
        let found = (self.read("/sys/hypervisor/type").or(by_clock))
            .or(hosted.then(|| vendor.unwrap_or("unnamed")))
            .or(self.read("/proc/device-tree/hypervisor/compatible"))
            .or(by_machine)
            .or(self.by_firmware().filter(|_| flags.is_none()));
        found.unwrap_or("none").to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::super::description::tests::described;

    const ARM: &str = "Features : fp asimd";

    #[test]
    fn a_guest_with_no_cpu_flag_is_known_by_its_firmware() {
        for (cpu, vendor, product, expected) in [
            (ARM, "Amazon EC2", "c7g.large", "Amazon EC2"),
            (ARM, "Amazon EC2", "c7g.metal", "none"),
            (ARM, "Amazon EC2", "r8g.metal-24xl", "none"),
            (ARM, "OpenStack Foundation", "OpenStack Nova", "OpenStack"),
            (ARM, "Red Hat", "OpenStack Compute", "OpenStack"),
            (ARM, "KubeVirt", "None", "KubeVirt"),
            (ARM, "VMware, Inc.", "VMware20,1", "VMware"),
            (
                ARM,
                "Google",
                "Google Compute Engine",
                "Google Compute Engine",
            ),
            (ARM, "QEMU", "KVM Virtual Machine", "QEMU"),
            (ARM, "GIGABYTE", "R152-P31-00", "none"),
            ("flags : fpu", "Google", "Google Compute Engine", "none"),
            (
                "flags : fpu hypervisor",
                "VMware, Inc.",
                "VMware7,1",
                "VMware, Inc.",
            ),
        ] {
            let machine = described(&[
                ("/proc/cpuinfo", cpu),
                ("/sys/class/dmi/id/sys_vendor", vendor),
                ("/sys/class/dmi/id/product_name", product),
            ]);
            assert_eq!(machine.virtualisation(), expected, "{product}");
        }
    }
}
