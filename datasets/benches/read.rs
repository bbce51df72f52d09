//! Reads one trace of the paper's size, saved in several ways.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use tpbench_datasets::read::{Options, from_reader};

const SAMPLES: u64 = 255_790;

fn trace(opening: &str, line: impl Fn(u64, u64, u64) -> String, closing: &str) -> Vec<u8> {
    let lines = (0..SAMPLES).map(|index| {
        let random = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        line(index, random >> 61, 2000 + (random >> 40) % 500)
    });
    [opening, &lines.collect::<String>(), closing]
        .concat()
        .into_bytes()
}

fn readers(criterion: &mut Criterion) {
    let plain = trace("input,output\n", |_, x, y| format!("{x},{y}\n"), "");
    let files = [
        ("zstd", zstd::encode_all(&plain[..], 3).unwrap()),
        ("plain", plain),
        (
            "log",
            trace(
                "boot\nprobing time start\n",
                |_, x, y| format!("{x} {y}\r\n"),
                "Probing end\n",
            ),
        ),
        (
            "labels-and-decimals",
            trace("key;ns\n", |_, x, y| format!("key {x};{y},5\n"), ""),
        ),
        (
            "index-column",
            trace(",input,output\n", |i, x, y| format!("{i},{x},{y}\n"), ""),
        ),
        (
            "vector",
            trace(
                "input,output_0,output_1,output_2\n",
                |_, x, y| format!("{x},{y},{y},{y}\n"),
                "",
            ),
        ),
    ];
    let mut group = criterion.benchmark_group("read");
    group
        .throughput(Throughput::Elements(SAMPLES))
        .sample_size(10);
    for (name, file) in files {
        group.bench_function(name, |bencher| {
            bencher.iter(|| from_reader(black_box(&file[..]), name, &Options::default()).unwrap())
        });
    }
    group.finish();
}

criterion_group!(benches, readers);
criterion_main!(benches);
