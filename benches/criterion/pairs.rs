//! The cost of one pair in SGD, beside the hardware's limit: a loop that only gathers two rows.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use prefetch_index::prefetch_index;
use tuplewise_core::{
    Averaging, DenseRows, Element, Kernel, Loss, PairKernel, Plain, Problem, Product, Schedule,
    Settings, Sgd, Stream, TupleSpace,
};

use crate::{halves, uniform_rows};

const PAIRS: usize = 1 << 16;

/// Draws pairs ahead and prefetches them as SGD does, then only adds up their differences.
fn gather<T: Element, const FEATURES: usize>(
    rows: &DenseRows<T>,
    space: &Product,
    stream: &mut Stream,
) -> [f64; FEATURES] {
    const AHEAD: usize = 32;
    let (mut drawn, mut sum) = ([0; 512 + AHEAD], [0.0; FEATURES]);
    space.draw(stream, &mut drawn[512..]);
    for _ in 0..PAIRS / 256 {
        drawn.copy_within(512.., 0);
        space.draw(stream, &mut drawn[AHEAD..]);
        for (pair, later) in drawn.chunks_exact(2).zip(drawn[AHEAD..].chunks_exact(2)) {
            for row in [rows.row(later[0]), rows.row(later[1])] {
                (0..FEATURES)
                    .step_by(64 / size_of::<T>())
                    .for_each(|at| prefetch_index(row, at));
                prefetch_index(row, FEATURES - 1);
            }
            let (upper, lower) = (
                &rows.row(pair[0])[..FEATURES],
                &rows.row(pair[1])[..FEATURES],
            );
            for ((total, &a), &b) in sum.iter_mut().zip(upper).zip(lower) {
                *total += a.into() - b.into();
            }
        }
    }
    sum
}

fn shape<T: Element, const FEATURES: usize>(criterion: &mut Criterion, count: usize) {
    let (rows, space) = (uniform_rows::<T>(count, FEATURES), halves(count));
    let mut stream = Stream::new(0);
    let tuned = PairKernel::new(&rows, Loss::Logistic);

    let name = format!("pair/{count}x{FEATURES}/{}", std::any::type_name::<T>());
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(PAIRS as u64));
    group.bench_function("gather", |bencher| {
        bencher.iter(|| gather::<T, FEATURES>(black_box(&rows), &space, &mut stream));
    });
    for (name, kernel, batch) in [
        ("tuned/16", &tuned as &dyn Kernel, 16),
        ("tuned/1", &tuned, 1),
        ("plain/16", &Plain(tuned), 16),
    ] {
        let problem = Problem::new(&space, kernel).unwrap().with_l2(1e-4).unwrap();
        let settings = Settings::new(Schedule::polynomial(0.1, 0.75, 0.0).unwrap())
            .with_batch(batch)
            .with_averaging(Averaging::Weighted);
        let mut sgd = Sgd::new(problem, &settings, &[0.0; FEATURES], Stream::new(1)).unwrap();
        group.bench_function(name, |bencher| {
            bencher.iter(|| sgd.run((PAIRS / batch) as u64).unwrap());
        });
    }
}

pub(crate) fn bench(criterion: &mut Criterion) {
    shape::<f64, 22>(criterion, 2_000);
    shape::<f32, 22>(criterion, 2_000);
    shape::<f64, 22>(criterion, 141_691);
    shape::<f64, 54>(criterion, 581_012);
    shape::<f64, 18>(criterion, 5_000_000);
}
