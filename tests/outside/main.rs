//! Ports and channels that live outside the tree, through the `tpbench` command.

mod broken;
mod channels;
mod files;
mod lab;
mod runs;
