//! JUnit XML, with a test case for each check.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use tpbench_reports::text::printable;

use super::{LET_THROUGH, leak_text, notes, timing_source, word};
use crate::decision::{Check, Decision, Outcome};

type Xml = Writer<Vec<u8>>;

/// The element that marks a test case as not passed.
fn mark(decision: &Decision, check: &Check) -> Option<&'static str> {
    match check.outcome {
        Outcome::Passed => None,
        Outcome::Failed if !decision.advisory => Some("failure"),
        Outcome::Undecided if !decision.advisory => Some("error"),
        // JUnit has no other way to show a finding that neither passes nor fails the job.
        _ => Some("skipped"),
    }
}

pub fn junit(decision: &Decision) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    document(&mut xml, decision).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn document(xml: &mut Xml, decision: &Decision) -> io::Result<()> {
    let count = |element| {
        let marks = decision.checks.iter().map(|check| mark(decision, check));
        marks.filter(|mark| *mark == Some(element)).count()
    };
    let suite = printable(&format!("tpbench.{}.{}", decision.target, decision.timing));
    let totals = [
        ("name", suite.clone()),
        ("tests", decision.checks.len().to_string()),
        ("failures", count("failure").to_string()),
        ("errors", count("error").to_string()),
    ];
    let totals = || totals.iter().map(|(key, value)| (*key, value.as_str()));
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attributes(totals());
    suites.write_inner_content(|xml| {
        xml.create_element("testsuite")
            .with_attributes(totals())
            .with_attribute(("skipped", &*count("skipped").to_string()))
            .write_inner_content(|xml| contents(xml, decision, &suite))
            .map(drop)
    })?;
    Ok(())
}

fn contents(xml: &mut Xml, decision: &Decision, suite: &str) -> io::Result<()> {
    xml.create_element("properties")
        .write_inner_content(|xml| {
            for (name, value) in [
                ("outcome", word(decision.outcome).to_owned()),
                ("advisory", decision.advisory.to_string()),
                ("timing", decision.timing.to_string()),
                ("label", printable(&decision.label)),
            ]
            .into_iter()
            .chain((decision.coverage.iter()).map(|text| ("coverage", printable(text))))
            {
                xml.create_element("property")
                    .with_attributes([("name", name), ("value", &value)])
                    .write_empty()?;
            }
            Ok(())
        })?;
    for check in &decision.checks {
        let name = printable(&format!("{} ({})", check.subject, check.rule));
        xml.create_element("testcase")
            .with_attribute(("classname", &*format!("{suite}.{}", check.kind)))
            .with_attribute(("name", &*name))
            .write_inner_content(|xml| finding(xml, decision, check))?;
    }
    if !decision.let_through.is_empty() {
        let lines = (decision.let_through.iter())
            .map(|leak| printable(&format!("{}: {}", leak.subject, leak_text(leak))) + "\n");
        let text = format!("{LET_THROUGH}:\n{}", lines.collect::<String>());
        xml.create_element("system-out")
            .write_text_content(BytesText::new(&text))?;
    }
    if !decision.warnings.is_empty() {
        let warnings = decision.warnings.iter();
        let lines = warnings.map(|text| format!("warning: {}\n", printable(text)));
        xml.create_element("system-err")
            .write_text_content(BytesText::new(&lines.collect::<String>()))?;
    }
    Ok(())
}

fn finding(xml: &mut Xml, decision: &Decision, check: &Check) -> io::Result<()> {
    let advisory = if decision.advisory { " (advisory)" } else { "" };
    let mut lines = vec![format!(
        "{}{advisory}: {}",
        word(check.outcome),
        check.finding
    )];
    lines.extend(notes(check).map(|(label, text)| format!("{label}: {text}")));
    lines.push(format!("source: {}", timing_source(decision.timing)));
    let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
    // Some services show only the attribute, and others only the text.
    let message = lines.join("; ");
    match mark(decision, check) {
        Some(mark) => xml
            .create_element(mark)
            .with_attribute(("message", &*message)),
        None => xml.create_element("system-out"),
    }
    .write_text_content(BytesText::new(&lines.join("\n")))
    .map(drop)
}
