//! The parsers, and the certificate of what they read.

use criterion::{Criterion, Throughput};
use tuplewise::{DataOptions, Dataset, FitOptions, ReadOptions, Table};

use crate::uniform_rows;

pub(crate) fn bench(criterion: &mut Criterion) {
    let rows = uniform_rows::<f64>(50_000, 22);
    let text = |entry: &dyn Fn(usize, f64) -> String| {
        let line = |row: &[f64]| {
            (1..)
                .zip(&row[1..])
                .fold(u8::from(row[0] < row[1]).to_string(), |line, (k, &x)| {
                    line + &entry(k, x)
                })
                + "\n"
        };
        rows.iter().map(line).collect::<String>()
    };
    let read =
        |text: &str| Table::from_reader("text", text.as_bytes(), &ReadOptions::default()).unwrap();
    let libsvm = text(&|k, x| format!(" {k}:{x:.6}"));
    for (name, text) in [
        ("libsvm", &libsvm),
        ("csv", &text(&|_, x| format!(",{x:.6}"))),
        ("quoted csv", &text(&|_, x| format!(",\"{x:.6}\""))),
    ] {
        let mut group = criterion.benchmark_group("read");
        group
            .throughput(Throughput::Bytes(text.len() as u64))
            .sample_size(20);
        group.bench_function(name, |bencher| bencher.iter(|| read(text)));
    }

    let fit = tuplewise::fit(
        Dataset::new(read(&libsvm), &DataOptions::default()).unwrap(),
        &FitOptions::default(),
    )
    .unwrap();
    let mut group = criterion.benchmark_group("certificate");
    group
        .sample_size(20)
        .bench_function("objective", |bencher| {
            bencher.iter(|| fit.objective.value(&fit.theta).unwrap())
        });
    group.bench_function("whole", |bencher| {
        bencher.iter(|| fit.objective.certify(&fit.theta, 1e-4).unwrap())
    });
}
