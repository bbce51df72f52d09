//! Writes the initramfs, in the `newc` form of cpio that Linux unpacks.

const DIRECTORY: u32 = 0o040_755;
const PROGRAM: u32 = 0o100_755;
const CHARACTER_DEVICE: u32 = 0o020_666;

/// The kernel opens the console before init can mount /dev, and may have no devtmpfs at all.
const DEVICES: [(&str, [u32; 2]); 3] = [
    ("dev/console", [5, 1]),
    ("dev/null", [1, 3]),
    ("dev/zero", [1, 5]),
];

pub fn build(init: &[u8], probe: &[u8]) -> Vec<u8> {
    let directories = ["dev", "proc", "sys"].map(|name| (name, DIRECTORY, [0, 0], &[][..]));
    let devices = DEVICES.map(|(name, numbers)| (name, CHARACTER_DEVICE, numbers, &[][..]));
    let rest = [
        ("init", PROGRAM, [0, 0], init),
        ("probe", PROGRAM, [0, 0], probe),
        ("TRAILER!!!", 0, [0, 0], &[][..]),
    ];
    let mut archive = Vec::new();
    let entries = [directories, devices, rest].into_iter().flatten();
    for (inode, (name, mode, [major, minor], data)) in (1..).zip(entries) {
        let (size, name_size) = (data.len() as u32, name.len() as u32 + 1);
        let (owner, links, time, disk, checksum) = (0, 1, 0, 0, 0);
        let fields = [
            inode, mode, owner, owner, links, time, size, disk, disk, major, minor, name_size,
            checksum,
        ];
        let fields = fields.map(|field| format!("{field:08x}")).concat();
        for part in [format!("070701{fields}{name}\0").as_bytes(), data] {
            archive.extend(part);
            archive.resize(archive.len().next_multiple_of(4), 0);
        }
    }
    archive
}
