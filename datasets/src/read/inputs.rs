//! Gives each input a symbol. A whole number is its own symbol, and anything else is a label.

use std::collections::HashMap;

use mi_estimator::Samples;

use super::fault::{CORRECT, Fault, quote, refuse};
use super::limits::MAX_LABEL_BYTES;
use super::numbers::{is_missing, is_one_of, number, unambiguous};
use super::{Dataset, Labels};

/// Labels take symbols from here up, beyond the numbers that the fast path reads.
const FIRST_LABEL: u32 = 1 << 31;
/// Among numbers, labels on fewer lines than one in so many are taken for mistakes.
const RARE: u64 = 100;
pub(super) const SUMMARIES: &str = "total,totals,grand total,sum,all,mean,average,median";

#[derive(Default)]
pub(super) struct Inputs {
    labels: Vec<Label>,
    index: HashMap<String, usize>,
}

struct Label {
    text: String,
    line: u64,
    uses: u64,
}

impl Inputs {
    pub fn symbol(&mut self, text: &str, line: u64) -> Result<u32, Fault> {
        // `01` and `001` may be strings of bits.
        if let Ok(symbol @ ..FIRST_LABEL) = text.parse()
            && (text.len() == 1 || !text.starts_with('0'))
        {
            return Ok(symbol);
        }
        if let Some(&index) = self.index.get(text) {
            self.labels[index].uses += 1;
            return Ok(FIRST_LABEL + index as u32);
        }
        // `3.0` is 3. But `1e2` may be hexadecimal, and `1.10` another version than `1.1`.
        if text.contains(['.', ',', '+'])
            && let Some(value) = unambiguous(text)
            && value == f64::from(value as i32)
        {
            return self.symbol(&(value as i32).to_string(), line);
        }
        if is_missing(text) {
            refuse!("the input {} is a missing value", quote(text); "{CORRECT}"; at line);
        } else if text.len() > MAX_LABEL_BYTES {
            refuse!("the input {} is longer than {MAX_LABEL_BYTES} bytes", quote(text);
                "shorten the labels, or check --input-column"; at line);
        } else if self.labels.len() == Samples::MAX_INPUTS {
            return Err(mi_estimator::Error::TooManyInputs(self.labels.len()).into());
        }
        let (text, index, uses) = (text.to_owned(), self.labels.len(), 1);
        self.index.insert(text.clone(), index);
        self.labels.push(Label { text, line, uses });
        Ok(FIRST_LABEL + index as u32)
    }

    /// Refuses labels that are not inputs at all. `uses` counts every input that was read.
    pub fn finish(self, uses: u64, dataset: &mut Dataset) -> Result<Labels, Fault> {
        let is_word = |label: &&Label| number(&label.text).is_none();
        let words: Vec<_> = self.labels.iter().filter(is_word).collect();
        let word_uses: u64 = words.iter().map(|word| word.uses).sum();
        let kinds = words.len() as u64;
        let mut lone = words.iter().filter(|word| word.uses == 1);
        let is_summary = |text: &str| is_one_of(SUMMARIES, text.trim_end_matches(':'));
        if let Some(word) = lone.clone().find(|word| is_summary(&word.text)) {
            refuse!("{} is a summary, not an input", quote(&word.text);
                "remove the summary, or rename this input"; at word.line);
        }
        if let Some(word) = words.first()
            && (RARE * word_uses < uses || (kinds == word_uses && 2 * word_uses <= uses))
        {
            refuse!("the input {} is not a number, unlike nearly all the others", quote(&word.text);
                "{CORRECT}, or give every input a text label"; at word.line);
        }
        // Keeping inputs apart cannot hide a leak, so this is no doubt.
        if let Some(Label { text, line, .. }) = lone.next().filter(|_| uses > 20 * kinds) {
            dataset.notes.push(format!(
                "the input `{text}` is on line {line} only; it may be mistyped"
            ));
        }
        let texts = self.labels.into_iter().map(|label| label.text);
        Ok((FIRST_LABEL..).zip(texts).collect())
    }
}
