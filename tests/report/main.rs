//! `tpbench report`: what a site says, what it refuses, and how it looks in a browser.

mod browser;
mod figures;
mod folder;
mod made;
mod text;
