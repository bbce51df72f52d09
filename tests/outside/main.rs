//! Ports and channels that live outside the tree, through the `tpbench` command.

mod broken;
mod channels;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod lab;
mod runs;
mod shared;
