//! The samplers, and a tuple's cost across batches, dimensions and storage.

use criterion::{Criterion, Throughput};
use tuplewise_core::*;

use crate::{halves, uniform_rows};

const ROWS: usize = 2_000;
const TUPLES: usize = 1 << 12;

fn steps(criterion: &mut Criterion, name: &str, problem: Problem<'_>, batch: usize) {
    let settings = Settings::new(Schedule::constant(1e-3).unwrap())
        .with_batch(batch)
        .with_averaging(Averaging::Weighted);
    let mut sgd = Sgd::new(
        problem.with_l2(1e-4).unwrap(),
        &settings,
        &vec![0.0; problem.dimension()],
        Stream::new(0),
    )
    .unwrap();
    let mut group = criterion.benchmark_group("kernel");
    group.throughput(Throughput::Elements(TUPLES as u64));
    group.bench_function(format!("{name}/{batch}"), |bencher| {
        bencher.iter(|| sgd.run((TUPLES / batch) as u64).unwrap())
    });
}

pub(crate) fn bench(criterion: &mut Criterion) {
    let pairs = halves(ROWS);
    let survival =
        OrderedPairs::new((0..ROWS).map(|row| Standing::survival(row, row as f64, row % 3 == 0)))
            .unwrap();
    let triplets = ClassTriplets::new((0..ROWS).map(|row| (row, row % 10))).unwrap();
    for (name, space) in [
        ("pairs", &pairs as &dyn TupleSpace),
        ("survival", &survival),
        ("triplets", &triplets),
    ] {
        for sampler in [
            Sampler::Incomplete,
            Sampler::Complete,
            Sampler::WithoutReplacement,
            Sampler::Bernoulli,
        ] {
            let (mut batches, mut stream, mut rows) = (
                Batches::new(space, sampler, 256).unwrap(),
                Stream::new(0),
                Vec::new(),
            );
            criterion.bench_function(&format!("sampler/{name}/{sampler:?}"), |bencher| {
                bencher.iter(|| {
                    rows.clear();
                    batches.append(&mut stream, &mut rows);
                });
            });
        }
    }

    for features in [8, 64, 512] {
        let rows = uniform_rows::<f64>(ROWS, features);
        let kernel = PairKernel::new(&rows, Loss::Logistic);
        for batch in [1, 16, 256] {
            steps(
                criterion,
                &format!("dense/{features}"),
                Problem::new(&pairs, &kernel).unwrap(),
                batch,
            );
        }
    }
    // The same 40 entries in a row, spread over more and more features.
    for spacing in [1, 10, 100] {
        let (mut rows, mut stream) = (SparseRows::new(8_000 * spacing).unwrap(), Stream::new(0));
        for _ in 0..ROWS {
            rows.push(&[(); 40].map(|()| (spacing * stream.below(8_000) as usize, stream.unit())))
                .unwrap();
        }
        steps(
            criterion,
            &format!("sparse/{}", rows.features()),
            Problem::new(&pairs, &SparsePairKernel::new(&rows, Loss::Logistic)).unwrap(),
            16,
        );
    }
    let rows = uniform_rows(ROWS, 16);
    let kernel = TripletKernel::new(&rows, Loss::Logistic);
    steps(
        criterion,
        "triplet/16",
        Problem::new(&triplets, &kernel)
            .unwrap()
            .with_constraint(Constraint::PositiveSemidefinite)
            .unwrap(),
        128,
    );
}
