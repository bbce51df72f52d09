//! What was checked, and what differed.

use std::fmt;

use mi_estimator::Verdict;
use serde::Serialize;
use serde_json::Value;

/// Another machine's logarithm may differ in its last bits.
const RELATIVE_TOLERANCE: f64 = 1e-9;
const ABSOLUTE_TOLERANCE: f64 = 1e-12;

/// The subject of a difference that belongs to no one result.
pub const RUN: &str = "the run";

#[derive(Debug, Default, Serialize)]
pub struct Audit {
    /// How many files were hashed.
    pub files: u64,
    /// How many stored values were compared with recomputed ones.
    pub figures: u64,
    pub differences: Vec<Difference>,
    /// What another release made, and this one cannot make again. It neither agrees nor differs.
    pub not_checked: Vec<Unchecked>,
    pub verdict_changes: Vec<VerdictChange>,
    /// What else a reader should know of this run.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    /// A result, such as `l1d in raw`, or a file, or `the run`.
    pub subject: String,
    /// The field's path within it, such as `estimate.mi_bits`.
    pub figure: String,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Unchecked {
    /// A result or a file.
    pub subject: String,
    pub what: &'static str,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}: {}", self.subject, self.figure, self.message)
    }
}

/// A verdict of an earlier release that today's method does not give the same samples.
#[derive(Debug, Serialize)]
pub struct VerdictChange {
    pub subject: String,
    pub stored: Verdict,
    pub today: Verdict,
    pub reason: Option<String>,
}

impl fmt::Display for VerdictChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, stored, today) = (&self.subject, self.stored, self.today);
        write!(
            f,
            "{subject} is stored as `{stored}`, and is `{today}` by today's method"
        )?;
        (self.reason.iter()).try_for_each(|reason| write!(f, ": {reason}"))
    }
}

impl Audit {
    pub fn leave_unchecked(&mut self, subject: &str, what: &'static str) {
        let subject = subject.to_owned();
        self.not_checked.push(Unchecked { subject, what });
    }

    pub fn differ(&mut self, subject: &str, figure: &str, message: impl Into<String>) {
        self.differences.push(Difference {
            subject: subject.to_owned(),
            figure: figure.to_owned(),
            message: message.into(),
        });
    }

    pub fn absorb(&mut self, other: Self) {
        self.files += other.files;
        self.figures += other.figures;
        self.differences.extend(other.differences);
        self.not_checked.extend(other.not_checked);
        self.verdict_changes.extend(other.verdict_changes);
        self.notes.extend(other.notes);
    }

    /// Field by field in their JSON form, so that a field added later is checked too.
    pub fn compare<T: Serialize>(&mut self, subject: &str, path: &str, stored: &T, again: &T) {
        let json = |value| serde_json::to_value(value).expect("results have only text for keys");
        self.compare_json(subject, path, &json(stored), &json(again));
    }

    fn compare_json(&mut self, subject: &str, path: &str, stored: &Value, again: &Value) {
        match (stored, again) {
            (Value::Object(ours), Value::Object(theirs)) => {
                let added = theirs.keys().filter(|key| !ours.contains_key(*key));
                for key in ours.keys().chain(added) {
                    let path = format!("{path}.{key}");
                    self.compare_json(
                        subject,
                        path.trim_start_matches('.'),
                        &stored[key],
                        &again[key],
                    );
                }
            }
            (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
                for (at, (stored, again)) in ours.iter().zip(theirs).enumerate() {
                    self.compare_json(subject, &format!("{path}[{at}]"), stored, again);
                }
            }
            _ => {
                self.figures += 1;
                if !agree(stored, again) {
                    let message = format!("stored {}, recomputed {}", brief(stored), brief(again));
                    self.differ(subject, path, message);
                }
            }
        }
    }
}

fn agree(stored: &Value, again: &Value) -> bool {
    match stored
        .as_f64()
        .zip(again.as_f64())
        .filter(|_| again.is_f64())
    {
        Some((stored, again)) => {
            (stored - again).abs() <= RELATIVE_TOLERANCE * again.abs() + ABSOLUTE_TOLERANCE
        }
        None => stored == again,
    }
}

/// A list of warnings shows only their codes.
fn brief(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        Value::Array(items) => {
            let codes = items
                .iter()
                .map(|item| brief(item.get("code").unwrap_or(item)));
            format!("[{}]", codes.collect::<Vec<_>>().join(", "))
        }
        value => value.to_string(),
    }
}
