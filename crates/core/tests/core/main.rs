//! The core crate, through its public interface.

mod checks;
mod kernels;
mod own_steps;
mod samplers;
mod sgd;
mod spaces;
mod tasks;
mod weights;

use proptest::test_runner::{Config, RngSeed};
use statrs::stats_tests::chisquare::chisquare;
use tuplewise_core::{DenseRows, Element, Product, Sample, Stream, TupleSpace};

/// Each χ² test errs with this probability, and there are under a thousand of them.
const LEVEL: f64 = 1e-8;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Whether the counts pass as draws from the law with the given weights.
fn follows(counts: &[usize], weights: &[f64]) -> bool {
    let (total, mass) = (
        counts.iter().sum::<usize>() as f64,
        weights.iter().sum::<f64>(),
    );
    let mut expected: Vec<f64> = weights.iter().map(|w| total * w / mass).collect();
    // The library wants the two totals equal to the last bit.
    expected
        .iter_mut()
        .for_each(|count| *count = (*count * 1024.0).round() / 1024.0);
    expected[0] += total - expected.iter().sum::<f64>();
    counts.len() == 1 || chisquare(counts, Some(&expected), None).unwrap().1 > LEVEL
}

fn is_uniform(counts: &[usize]) -> bool {
    follows(counts, &vec![1.0; counts.len()])
}

fn all_tuples(space: &dyn TupleSpace) -> Vec<Vec<usize>> {
    let mut tuples = Vec::new();
    space.for_each(&mut |tuple| tuples.push(tuple.to_vec()));
    tuples
}

fn pairs(upper: usize, lower: usize) -> Product {
    Product::new([
        Sample::new(0..upper, 1),
        Sample::new(upper..upper + lower, 1),
    ])
    .unwrap()
}

fn random_vector(length: usize, scale: f64, stream: &mut Stream) -> Vec<f64> {
    (0..length)
        .map(|_| scale * (2.0 * stream.unit() - 1.0))
        .collect()
}

fn random_rows<T: Element>(rows: usize, features: usize, stream: &mut Stream) -> DenseRows<T> {
    DenseRows::from_values(&random_vector(rows * features, 1.0, stream), features).unwrap()
}
