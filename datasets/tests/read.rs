//! The same samples, saved in many ways, read the same; bad files say where they are bad.

use std::io::{self, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tpbench_datasets::Error;
use tpbench_datasets::read::{self, Options};

fn pairs(source: impl Read) -> Result<Vec<(u32, f64)>, Error> {
    let dataset = read::from_reader(source, "trace", &Options::default())?;
    Ok(dataset.blocks[0].samples.iter().collect())
}

fn compressed(text: &[u8]) -> [Vec<u8>; 3] {
    let (mut gzip, mut xz) = (Vec::new(), Vec::new());
    flate2::read::GzEncoder::new(text, flate2::Compression::fast())
        .read_to_end(&mut gzip)
        .unwrap();
    liblzma::read::XzEncoder::new(text, 0)
        .read_to_end(&mut xz)
        .unwrap();
    [gzip, xz, zstd::encode_all(text, 1).unwrap()]
}

/// A pipe that delivers a few bytes at a time.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

#[test]
fn compression_is_found_from_the_content_through_every_member() {
    for file in compressed(b"1 20\n") {
        assert_eq!(pairs(Trickle(&file.repeat(2), 1)).unwrap(), [(1, 20.0); 2]);
    }
}

#[test]
fn a_truncated_archive_is_refused() {
    for file in compressed("1 20\n".repeat(50_000).as_bytes()) {
        assert_eq!(pairs(&file[..]).unwrap().len(), 50_000);
        assert!(matches!(
            pairs(&file[..file.len() - 3]),
            Err(Error::Damaged { .. })
        ));
    }
}

#[test]
fn a_bomb_is_refused_long_before_its_end() {
    for (filler, message) in [("\n", "hold only"), ("7", "longer than")] {
        let member = zstd::encode_all(filler.repeat(1 << 20).as_bytes(), 1).unwrap();
        let bomb = member.repeat(10_000);
        let mut unread = &bomb[..];
        let error = pairs(&mut unread).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert!(unread.len() > bomb.len() / 2);
    }
}

#[test]
fn a_line_keeps_its_number_whatever_ends_the_lines() {
    for ending in ["\n", "\r\n", "\r", "\r\r\n", "\n\r"] {
        let text = format!("1,2{ending}").repeat(700) + "oops";
        for chunk_bytes in [1, 7, 4096] {
            let error = pairs(Trickle(text.as_bytes(), chunk_bytes)).unwrap_err();
            assert!(
                error.to_string().starts_with("trace:701: "),
                "{ending:?}: {error}"
            );
        }
    }
}

/// One way to save a table.
#[derive(Clone, Debug)]
struct Style {
    delimiter: &'static str,
    ending: &'static str,
    header: bool,
    quoted: bool,
    trailing: bool,
    indexed: bool,
    decimal_comma: bool,
}

impl Style {
    fn save(&self, samples: &[(u32, f64)]) -> String {
        let line = |index: String, input: String, output: String| {
            let index = (self.indexed && self.header).then_some(index);
            let fields = index.into_iter().chain([input, output]).map(|field| {
                match self.quoted || field.is_empty() {
                    true => format!("\"{field}\""),
                    false => field,
                }
            });
            fields.collect::<Vec<_>>().join(self.delimiter)
                + if self.trailing { self.delimiter } else { "" }
                + self.ending
        };
        let comma = self.decimal_comma && (self.quoted || !self.delimiter.contains(','));
        let rows = samples.iter().enumerate().map(|(index, (input, output))| {
            line(
                index.to_string(),
                input.to_string(),
                output
                    .to_string()
                    .replace('.', if comma { "," } else { "." }),
            )
        });
        let header = self
            .header
            .then(|| line(String::new(), "symbol".into(), "cycles".into()));
        header.into_iter().chain(rows).collect()
    }
}

fn styles() -> impl Strategy<Value = Style> {
    let delimiters = select(&[",", ", ", ";", "; ", "\t", " ", "   ", "|"]);
    let endings = select(&["\n", "\r\n", "\r", " \n\n"]);
    (delimiters, endings, any::<[bool; 5]>()).prop_map(
        |(delimiter, ending, [header, quoted, trailing, indexed, decimal_comma])| Style {
            delimiter,
            ending,
            header,
            quoted,
            trailing,
            indexed,
            decimal_comma,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_way_of_saving_does_not_change_the_samples(
        samples in vec((
            prop_oneof![0..8u32, 0..1u32 << 31],
            prop_oneof![(0..5000).prop_map(f64::from), any::<u32>().prop_map(f64::from), -1e6..1e6],
        ), 3..400),
        style in styles(),
        opening in select(&["", "\u{feff}", "\u{feff}# note\n\n", "Timings of the board\n"]),
        utf16: bool,
        chunk_bytes in 1..200usize,
    ) {
        let text = opening.to_owned() + &style.save(&samples);
        let bytes = match utf16 {
            true => "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
            false => text.into_bytes(),
        };
        prop_assert_eq!(pairs(Trickle(&bytes, chunk_bytes)).unwrap(), samples);
    }

    #[test]
    fn a_damaged_line_is_named_wherever_it_is(
        style in styles(),
        at in 0..400usize,
        damage in select(&["77x7", "NaN", "7 ns", "7;7;7", "-"]),
    ) {
        let mut samples: Vec<_> = (0..400).map(|i| (i % 4, f64::from(100 + i))).collect();
        samples[at].1 = 7777.0;
        let text = style.save(&samples).replace("7777", damage);
        let line = 1 + (at + usize::from(style.header)) * if style.ending == " \n\n" { 2 } else { 1 };
        let error = pairs(text.as_bytes()).unwrap_err().to_string();
        prop_assert!(error.starts_with(&format!("trace:{line}: ")), "{}", error);
    }

    #[test]
    fn every_form_of_a_histogram_gives_its_counts(counts in vec(vec(1..9usize, 5), 2..6), delimiter in select(&[",", ";", "\t", " "])) {
        let (mut long, mut wide, mut expected) = ("input,output,count".to_owned(), "input,0,10,20,30,40".to_owned(), Vec::new());
        let mut tall = ["output", "0", "10", "20", "30", "40"].map(String::from);
        for (input, row) in counts.iter().enumerate() {
            wide += &format!("\n{input}");
            tall[0] += &format!(",{input}");
            for (at, &count) in row.iter().enumerate() {
                long += &format!("\n{input},{},{count}", 10 * at);
                wide += &format!(",{count}");
                tall[at + 1] += &format!(",{count}");
                expected.extend(vec![(input as u32, 10.0 * at as f64); count]);
            }
        }
        for text in [long, wide, tall.join("\n")] {
            prop_assert_eq!(&pairs(text.replace(',', delimiter).as_bytes()).unwrap(), &expected);
        }
    }

    #[test]
    fn a_log_is_whole_or_refused_wherever_it_is_cut(cut in 0..200usize, noise in vec(any::<u8>(), 0..60)) {
        let block = format!("\nprobing time start\n{}probing time end\n", "3 1250\n".repeat(20));
        let log = [b"Booting\n\n", &noise[..], &block.as_bytes()[..block.len().saturating_sub(cut / 2 * (cut % 2))]].concat();
        match pairs(&log[..]) {
            Ok(samples) => prop_assert_eq!(samples, [(3, 1250.0); 20]),
            Err(_) => prop_assert!(!log.ends_with(b"end\n")),
        }
    }

    #[test]
    fn any_text_gives_samples_or_an_error_that_names_the_file(
        pieces in vec(select(&[
            "0", "1", "234", ",", ",", ";", " ", "\t", "\n", "\n", "\n", "\r", ".", "-", "\"", "#", "é", "\x1b[", "input", "output", "count", "output_0", "time", "(", ")", ":", "a", "0,1\n", "sep=", "probing time start\n", "Probing end\n",
        ]), 0..30),
        repeats in select(&[1, 30]),
        columns in proptest::array::uniform4(proptest::option::weighted(0.15, select(&["1", "2", "3", "1..2", "a"]))),
        format in proptest::option::of(select(&read::Format::ALL)),
    ) {
        let [input_column, output_column, count_column, group_column] = columns.map(|column| column.map(String::from));
        let options = Options { format, input_column, output_column, count_column, group_column, ..Options::default() };
        match read::from_reader(pieces.concat().repeat(repeats).as_bytes(), "trace", &options) {
            Ok(dataset) => prop_assert!(dataset.blocks.iter().any(|block| !block.samples.is_empty())),
            Err(error) => prop_assert!(error.to_string().starts_with("trace") && !error.help().is_empty()),
        }
    }
}
