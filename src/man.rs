//! `tpbench man`: one manual page for every command, made from their help.

use std::io;

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use tpbench_datasets::Error;

use crate::output;

const EXIT_CODES: [(&str, &str); 5] = [
    ("0", "Done, whatever was found. For gate, passed."),
    ("1", "The gate failed."),
    ("2", "Bad usage or bad input."),
    ("3", "The gate could not decide."),
    ("4", "The target, board or toolchain failed."),
];

pub fn main(command: Command) -> Result<(), Error> {
    let page = page(command).expect("writing to memory cannot fail");
    output::print(&page)
}

fn page(command: Command) -> io::Result<String> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let (man, mut top) = (Man::new(command.clone()), Vec::new());
    man.render_title(&mut top)?;
    man.render_name_section(&mut top)?;
    man.render_synopsis_section(&mut top)?;
    man.render_options_section(&mut top)?;
    let mut page = String::from_utf8_lossy(&top).into_owned() + ".SH COMMANDS\n";
    for subcommand in command.get_subcommands() {
        page += &subsection(subcommand)?;
    }
    let mut end = Roff::new();
    end.control("SH", ["EXIT STATUS"]);
    for (code, meaning) in EXIT_CODES {
        end.control("TP", [])
            .text([bold(code)])
            .text([roman(meaning)]);
    }
    Ok(page + &end.to_roff())
}

fn subsection(command: &Command) -> io::Result<String> {
    let man = Man::new(command.clone());
    let mut out = format!(".SS \"tpbench {}\"\n", command.get_name());
    for render in [
        Man::render_description_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        let mut section = Vec::new();
        render(&man, &mut section)?;
        // The headings are those of a page of its own, and would end the subsection.
        for line in String::from_utf8_lossy(&section).lines() {
            out += if line.starts_with(".SH") { ".PP" } else { line };
            out += "\n";
        }
    }
    Ok(out)
}
