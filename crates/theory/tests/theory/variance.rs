//! Proposition 1 against every possible batch of a small problem.

use proptest::prelude::*;
use tuplewise_theory::*;

use crate::seeded;

/// Every subset of `0..n` of the given size.
fn subsets(n: usize, size: usize) -> Vec<Vec<usize>> {
    let masks = (0..1u32 << n).filter(|mask| mask.count_ones() as usize == size);
    masks
        .map(|mask| (0..n).filter(|i| mask >> i & 1 == 1).collect())
        .collect()
}

/// Every way to take one entry of each list.
fn product<T: Clone>(lists: &[Vec<T>]) -> Vec<Vec<T>> {
    lists.iter().fold(vec![Vec::new()], |heads, list| {
        let extend = |head: &Vec<T>, item: &T| [&head[..], std::slice::from_ref(item)].concat();
        heads
            .iter()
            .flat_map(|head| list.iter().map(move |item| extend(head, item)))
            .collect()
    })
}

fn mean(values: impl IntoIterator<Item = DVector<f64>>) -> DVector<f64> {
    DMatrix::from_columns(&values.into_iter().collect::<Vec<_>>()).column_mean()
}

/// Whether outcomes of the given weights have the given mean and covariance.
fn agrees(
    outcomes: &[(f64, DVector<f64>)],
    centre: &DVector<f64>,
    covariance: &DMatrix<f64>,
) -> bool {
    let total: f64 = outcomes.iter().map(|outcome| outcome.0).sum();
    let (mut first, mut second) = (DVector::zeros(2), DMatrix::zeros(2, 2));
    for (weight, value) in outcomes {
        first += weight / total * (value - centre);
        second += weight / total * (value - centre) * (value - centre).transpose();
    }
    first.norm() < 1e-12 && (second - covariance).norm() < 1e-12
}

fn table() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(-1.0..3.0, 1024)
}

fn look_up(values: &[f64], tuple: &[usize]) -> DVector<f64> {
    let cell = tuple.iter().fold(0, |cell, row| 8 * cell + row);
    DVector::from_column_slice(&values[2 * cell..][..2])
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn complete_subsamples_of_up_to_three_samples(
        values in table(), shapes in prop::collection::vec((1..5usize, 1..5usize), 1..4),
    ) {
        let (sizes, picks): (Vec<_>, Vec<_>) = shapes.iter().map(|&(a, b)| (a.max(b), a.min(b))).unzip();
        let gradient = |tuple: &[usize]| look_up(&values, tuple);
        let terms = Decomposition::crossed(&sizes, gradient)?;
        let choices: Vec<_> = sizes.iter().zip(&picks).map(|(&n, &m)| subsets(n, m)).collect();
        let estimate = |rows: &Vec<Vec<usize>>| (1.0, mean(product(rows).iter().map(|t| gradient(t))));
        let outcomes: Vec<_> = product(&choices).iter().map(estimate).collect();
        prop_assert!(agrees(&outcomes, terms.mean(), &terms.complete(&picks)?));
    }

    #[test]
    fn complete_subsamples_of_one_sample_of_degree_two(values in table(), n in 4..9usize, m in 2..9usize) {
        let (m, gradient) = (m.min(n), |pair: &[usize]| look_up(&values, pair));
        let terms = Decomposition::pairs(n, gradient)?;
        let estimate = |rows: &Vec<usize>| {
            (1.0, mean(subsets(m, 2).iter().map(|pair| gradient(&[rows[pair[0]], rows[pair[1]]]))))
        };
        let outcomes: Vec<_> = subsets(n, m).iter().map(estimate).collect();
        prop_assert!(agrees(&outcomes, terms.mean(), &terms.complete(&[m])?));
        prop_assert!(terms.complete(&[1]).is_err() && terms.complete(&[n + 1]).is_err());
    }

    #[test]
    fn the_three_samplers_of_tuples(values in table(), batch in 1..4usize) {
        let terms = Decomposition::pairs(5, |pair| look_up(&values, pair))?;
        let all: Vec<_> = subsets(5, 2).iter().map(|pair| look_up(&values, pair)).collect();
        let (centre, size) = (terms.mean(), batch as f64);
        let estimate = |picks: &Vec<usize>| picks.iter().fold(DVector::zeros(2), |sum, &i| sum + &all[i] / size);
        let fair = |batches: Vec<Vec<usize>>| batches.iter().map(|b| (1.0, estimate(b))).collect::<Vec<_>>();
        let repeated = fair(product(&vec![(0..10).collect(); batch]));
        prop_assert!(agrees(&repeated, centre, &terms.incomplete(batch as u64)?));
        prop_assert!(agrees(&fair(subsets(10, batch)), centre, &terms.without_replacement(batch as u64)?));
        let odds = size / (10.0 - size);
        let any_size = (0..=10).flat_map(|count| subsets(10, count));
        let outcomes: Vec<_> = any_size.map(|b| (odds.powi(b.len() as i32), estimate(&b))).collect();
        prop_assert!(agrees(&outcomes, centre, &terms.bernoulli(batch as u64)?));
        prop_assert!(terms.bernoulli(11).is_err() && terms.without_replacement(0).is_err());
    }
}

/// A sum of effects of single rows has first-order terms alone, at any degree.
#[test]
fn given_terms_serve_a_sample_of_degree_three() -> Result<(), Error> {
    let effects = [
        [1.0, 0.0],
        [-2.0, 1.0],
        [0.5, 2.0],
        [0.5, -1.0],
        [0.0, -2.0],
        [0.0, 0.0],
    ];
    let effects = effects.map(|effect| DVector::from_column_slice(&effect));
    let moment = effects
        .iter()
        .map(|a| a * a.transpose() / 6.0)
        .sum::<DMatrix<f64>>();
    let shape = || vec![SampleShape::new(6, 3).unwrap()];
    let terms = Decomposition::new(shape(), DVector::zeros(2), vec![(vec![1], moment.clone())])?;
    let estimate = |rows: &Vec<usize>| (1.0, 3.0 * mean(rows.iter().map(|&i| effects[i].clone())));
    let outcomes: Vec<_> = subsets(6, 4).iter().map(estimate).collect();
    assert!(agrees(&outcomes, terms.mean(), &terms.complete(&[4])?));
    for order in [0, 4] {
        assert!(
            Decomposition::new(
                shape(),
                DVector::zeros(2),
                vec![(vec![order], moment.clone())]
            )
            .is_err()
        );
    }
    assert!(Decomposition::crossed(&[20_000; 3], |_| DVector::zeros(1)).is_err());
    Ok(())
}

#[test]
fn marginal_means_past_the_limit_are_refused_with_their_size() {
    let gradient = |_: &[usize]| DVector::zeros(10_000);
    for refusal in [
        Decomposition::pairs(30_000, gradient),
        Decomposition::crossed(&[9_999, 20_000], gradient),
    ] {
        let message = refusal.unwrap_err().to_string();
        assert!(
            message.ends_with("at most 1e8, but is 3.0000e8"),
            "{message}"
        );
    }
}
