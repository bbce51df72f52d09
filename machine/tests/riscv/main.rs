//! The RISC-V core and the Cheshire board.

mod board;
mod caches;
mod fence;
mod input;
mod machine;
mod random;
mod suite;

/// What a guest sends with `send` and `stop`, under these `--model` settings.
fn sent(changes: &[&str], source: &str) -> Vec<u64> {
    let elf = board::assemble(&format!("{source}\npower_off"));
    board::received(&board::finish(&board::config(changes), &elf, 0).take_console())
}
