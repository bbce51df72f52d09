//! Each case spends most of its time in the loop that it is named after.

#[path = "../tests/channels/mod.rs"]
mod channels;

use std::hint::black_box;

use channels::memory::Memory;
use channels::{Channel, as_decimals, collect};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use mi_estimator::{Options, estimate};

fn hot_loops(criterion: &mut Criterion) {
    let with_paper = Options {
        shuffles: Some(100),
        ..Options::default()
    };
    let shuffles = Options {
        paper: false,
        ..with_paper
    };
    let small_alpha = Options {
        alpha: 1e-5,
        shuffles: None,
        ..shuffles
    };
    let overlap = Channel::shifted(8, 20, 40);
    let outliers = Channel::shifted(4, 6, 5).with_outliers();
    let cases = [
        (
            "ranking",
            Channel::shifted(2, 1, 2).sample(2_000_000, 1),
            shuffles,
        ),
        ("table-draws", overlap.sample(255_790, 1), shuffles),
        (
            "table-draws-and-kde",
            overlap.sample(255_790, 1),
            with_paper,
        ),
        ("kde-with-outliers", outliers.sample(100_000, 1), with_paper),
        (
            "folding-many-inputs",
            Channel::shifted(513, 2, 60).sample(100_000, 1),
            shuffles,
        ),
        (
            "folding-decimals",
            as_decimals(&overlap.sample(20_000, 1)),
            shuffles,
        ),
        (
            "run-shuffles",
            overlap.sample_in_runs(100_000, 200, 1),
            shuffles,
        ),
        (
            "likelihood-ratio",
            Channel::lowest_bit(300, 1.5).sample(100_000, 1),
            small_alpha,
        ),
        (
            "views",
            Memory::named("null-pointer").sample(100_000, 1),
            shuffles,
        ),
        (
            "columns",
            Memory::named("null-sets").sample(20_000, 1),
            shuffles,
        ),
    ];

    let mut group = criterion.benchmark_group("estimate");
    group.sample_size(10);
    for (name, samples, options) in &cases {
        group.throughput(Throughput::Elements(samples.len() as u64));
        group.bench_function(*name, |bench| {
            bench.iter(|| estimate(black_box(samples), options))
        });
    }
    let pairs: Vec<_> = overlap.sample(255_790, 1).iter().collect();
    group.throughput(Throughput::Elements(pairs.len() as u64));
    group.bench_function("push", |bench| {
        bench.iter(|| collect(black_box(&pairs).iter().copied()))
    });
    group.finish();
}

criterion_group!(benches, hot_loops);
criterion_main!(benches);
