//! A run from someone else runs nothing, and harms no file of the user's.

#[path = "../common/mod.rs"]
mod common;
mod desk;
mod files;
mod resume;
mod site;
