//! The part of a target file that belongs to one lab: its commands, addresses, environment and paths.

use toml::{Table, Value};

/// How the word begins that stands for a part that was left out.
pub const WITHHELD: &str = "withheld";

/// The keys of each table that only say how to measure. Any other counts as the lab's.
const PUBLIC: [(&str, &str); 8] = [
    ("board", "timing retries"),
    (
        "device",
        "architecture timeout_seconds core sender_core counter rounds sizes",
    ),
    (
        "guests",
        "isa sync memory_mib counter timer_hz on_this_machine translated meeting_ms baud \
         hypervisor params probe sender",
    ),
    ("guests.probe", "load_address uart uart_address"),
    ("guests.sender", "load_address uart uart_address"),
    (
        "outside",
        "kernel isa cpu virtualisation fpu paced preemptive probe_core other_core sibling_core \
         retries reads sizes",
    ),
    (
        "simulator",
        "cpu hz cycles_per_tick counts_in_wfi ram uart uart_register_bytes timer finisher \
         spare_percent sizes",
    ),
    ("vm", "accelerator memory_mib boot_seconds trial_seconds"),
];

fn table_at<'a>(file: &'a mut Table, path: &str) -> Option<&'a mut Table> {
    (path.split('.')).try_fold(file, |table, key| table.get_mut(key)?.as_table_mut())
}

/// Removes the lab's keys, and returns them under the name of each table that had any.
pub fn take(file: &mut Table) -> Table {
    let mut lab = Table::new();
    for (path, public) in PUBLIC {
        let Some(table) = table_at(file, path) else {
            continue;
        };
        let is_public = |(key, _): &(String, Value)| public.split(' ').any(|known| known == key);
        let (kept, taken): (Table, Table) = std::mem::take(table).into_iter().partition(is_public);
        *table = kept;
        if !taken.is_empty() {
            lab.insert(path.to_owned(), taken.into());
        }
    }
    let own = file.get_mut("own_channel").and_then(Value::as_array_mut);
    for channel in own.into_iter().flatten().filter_map(Value::as_table_mut) {
        // A run stores the files' text, so where they lay no longer matters.
        if channel.contains_key("text") {
            channel.remove("files");
        }
    }
    lab
}

/// Puts a command that does not exist in place of the lab's keys, so that the file stays valid.
/// Doing so again changes nothing.
pub fn withhold(file: &mut Table) {
    for (path, taken) in take(file) {
        let word = word_for(&path, &taken.to_string());
        let console = |words: Vec<&str>| Table::from_iter([("command".to_owned(), words.into())]);
        let (key, value): (_, Value) = match &*path {
            "guests" => ("hypervisor_file", word.into()),
            "vm" => ("qemu", word.into()),
            "simulator" => ("command", vec![word].into()),
            "device" => ("run", vec![&*word, "{local}"].into()),
            "outside" => ("console", console(vec![&word, "{job}"]).into()),
            _ => ("console", console(vec![&word]).into()),
        };
        if let Some(table) = table_at(file, &path) {
            table.insert(key.to_owned(), value);
        }
    }
}

/// Runs that were launched differently do not compare, so the word tells them apart. Its 16 bits
/// are too few to give back what was left out. How a board, a device or a simulator is reached
/// does not matter.
fn word_for(path: &str, taken: &str) -> String {
    let start = format!("{WITHHELD}-");
    match taken.split('"').find(|word| word.starts_with(&start)) {
        _ if matches!(path, "board" | "device" | "simulator") => WITHHELD.to_owned(),
        Some(earlier) if earlier.len() == start.len() + 4 => earlier.to_owned(),
        _ => format!("{start}{:.4}", crate::sha256(taken)),
    }
}
