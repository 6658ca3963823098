//! Lyapunov's equation, and the bounds that are evaluated step by step.

use criterion::{Criterion, Throughput};
use tuplewise::theory::{Constants, DMatrix, Guarantee, Linearization, Schedule, Setting};

pub(crate) fn bench(criterion: &mut Criterion) {
    for size in [20, 200] {
        let matrix = DMatrix::from_fn(size, size, |i, j| 0.5f64.powi(i.abs_diff(j) as i32));
        criterion.bench_function(&format!("lyapunov/{size}"), |bencher| {
            bencher.iter(|| {
                Linearization::new(&matrix, &matrix)
                    .unwrap()
                    .limit_covariance(0.1)
                    .unwrap()
            });
        });
    }

    const STEPS: u64 = 100_000;
    let mut constants = Constants::new(1.0, 100.0);
    (
        constants.kernel_convexity,
        constants.risk_smoothness,
        constants.variance,
        constants.initial_squared_error,
    ) = (1.0, 10.0, 1.0, 1.0);
    (constants.noise_bound, constants.error_bound) = (Some(5.0), Some(2.0));
    let setting = Setting::new(
        constants,
        Schedule::polynomial(0.01, 0.75, 0.0).unwrap(),
        16,
    )
    .unwrap();
    let mut group = criterion.benchmark_group("bound");
    group.throughput(Throughput::Elements(STEPS));
    for bound in [
        Guarantee::RecursionMean,
        Guarantee::SharpMean,
        Guarantee::CorrectedDeviation(0.05),
        Guarantee::SharpDeviation(0.05),
    ] {
        group.bench_function(format!("{bound:?}"), |bencher| {
            bencher.iter(|| bound.at(&setting, STEPS).unwrap())
        });
    }
}
