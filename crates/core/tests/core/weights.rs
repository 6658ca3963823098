//! Pairs that count by the product of their rows' weights.

use std::collections::BTreeMap;

use approx::assert_relative_eq;
use tuplewise_core::{
    Batches, Error, Loss, OrderedPairs, PairKernel, Problem, Sampler, Standing, Stream, TupleSpace,
};

use crate::{all_tuples, follows, is_uniform, random_rows, random_vector};

const WEIGHTS: [f64; 12] = [3.0, 1.0, 0.0, 2.0, 1.0, 4.0, 2.0, 1.0, 5.0, 1.0, 0.0, 2.0];

/// Tied and censored times, in two groups.
fn standing(row: usize) -> Standing {
    Standing::survival(row, (row / 4) as f64, row % 3 != 1).in_group(row % 2)
}

fn weighted() -> OrderedPairs {
    OrderedPairs::weighted((0..WEIGHTS.len()).map(standing), WEIGHTS).unwrap()
}

#[test]
fn a_pair_is_drawn_in_proportion_to_its_weight() {
    let space = weighted();
    let mut counts = BTreeMap::from_iter(all_tuples(&space).into_iter().map(|pair| (pair, 0)));
    let mut rows = vec![0; 2 * 200_000];
    space.draw(&mut Stream::new(0), &mut rows);
    for pair in rows.chunks(2) {
        *counts.get_mut(pair).unwrap() += 1;
    }
    let product = |pair: &Vec<usize>| WEIGHTS[pair[0]] * WEIGHTS[pair[1]];
    let weights: Vec<f64> = counts.keys().map(product).collect();
    let counts: Vec<usize> = counts.into_values().collect();
    assert!(follows(&counts, &weights) && !is_uniform(&counts));
}

#[test]
fn whole_weights_give_the_objective_of_repeated_rows() {
    let copies = |row: usize| vec![standing(row); WEIGHTS[row] as usize];
    let repeated = OrderedPairs::new((0..WEIGHTS.len()).flat_map(copies)).unwrap();
    let weighted = weighted();
    assert_eq!(weighted.mass(), repeated.count() as f64);

    let mut stream = Stream::new(0);
    let rows = random_rows::<f64>(WEIGHTS.len(), 3, &mut stream);
    let kernel = PairKernel::new(&rows, Loss::Logistic);
    let theta = random_vector(3, 2.0, &mut stream);
    let [found, expected] = [&weighted, &repeated].map(|space| {
        let problem = Problem::new(space, &kernel).unwrap();
        let mut values = problem.gradient(&theta).unwrap();
        values.push(problem.objective(&theta).unwrap());
        values
    });
    assert_relative_eq!(&found[..], &expected[..], max_relative = 1e-13);
}

#[test]
fn a_weight_out_of_range_and_a_uniform_sampler_are_refused() {
    for weight in [-1.0, f64::NAN, 1e-31, 1e31] {
        let refusal = OrderedPairs::weighted((0..3).map(standing), [1.0, weight, 1.0]);
        assert!(matches!(refusal, Err(Error::OutOfRange { .. })), "{weight}");
    }
    let too_few = OrderedPairs::weighted((0..3).map(standing), [1.0, 2.0]);
    assert!(matches!(too_few, Err(Error::RowOutOfRange { .. })));
    for sampler in [
        Sampler::Complete,
        Sampler::WithoutReplacement,
        Sampler::Bernoulli,
    ] {
        assert_eq!(
            Batches::new(&weighted(), sampler, 4).unwrap_err(),
            Error::WeightedTuples
        );
    }
}
