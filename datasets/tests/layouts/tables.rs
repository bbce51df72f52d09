//! Makes tables, and says in a few words how each is read.

use tpbench_datasets::read::{self, Comments, Dataset, Format, Options};

/// A bell-shaped whole number from `least` to `least + 6`.
pub fn noisy(row: usize, least: usize) -> usize {
    let random = (row as u64 + 1000 * least as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let random = (random ^ random >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    least + (random >> 58).count_ones() as usize
}

pub fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    header.to_owned() + &String::from_iter((0..rows).map(|at| row(at) + "\n"))
}

fn give(options: &mut Options, flags: &str) {
    for pair in Vec::from_iter(flags.split_whitespace()).chunks(2) {
        let value = Some(pair[1].to_owned());
        match pair[0] {
            "--format" => options.format = Format::ALL.into_iter().find(|f| f.name() == pair[1]),
            "--input-column" => options.input_column = value,
            "--output-column" => options.output_column = value,
            "--count-column" => options.count_column = value,
            "--group-column" => options.group_column = value,
            "--comments" if pair[1] == "data" => options.comments = Some(Comments::Data),
            "--comments" => options.comments = Some(Comments::Skip),
            "--block" => options.block = value,
            other => panic!("{other}"),
        }
    }
}

/// Each block as `name: samples/inputs/width`, then the flags that the doubts ask for.
/// Checks that those flags leave no doubt and change no sample.
pub fn reading(text: &str, flags: &str) -> String {
    let mut options = Options::default();
    give(&mut options, flags);
    let read = |options: &Options| read::from_reader(text.as_bytes(), "f", options);
    let first = match read(&options) {
        Ok(first) => first,
        Err(error) => return error.to_string(),
    };
    let mut remedies = Vec::from_iter(first.doubts.iter().flat_map(|d| d.rsplit('`').nth(1)));
    remedies.dedup();
    give(&mut options, &remedies.join(" "));
    let second = read(&options).unwrap();
    let all = |dataset: &Dataset| {
        Vec::from_iter(
            dataset
                .blocks
                .iter()
                .map(|b| Vec::from_iter(b.samples.iter())),
        )
    };
    assert_eq!(second.doubts, [""; 0]);
    assert!(all(&first) == all(&second), "{remedies:?}");

    let blocks = first.blocks.iter().map(|block| {
        let (name, samples) = (block.name.as_ref(), &block.samples);
        let name = name.map_or(String::new(), |name| format!("{name}: "));
        let (len, inputs) = (samples.len(), samples.input_count());
        format!("{name}{len}/{inputs}/{}", samples.width())
    });
    Vec::from_iter(blocks.chain(remedies.iter().map(|flags| flags.to_string()))).join(" ")
}
