//! The fast sums against enumeration, with windows small enough to reach every path.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use proptest::{prelude::*, test_runner::RngSeed};
use tuplewise_core::{DenseRows, OrderedPairs, Standing, Stream, TupleSpace};

use super::{PairSums, Profile, Term};
use crate::{Loss, features::Features};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_sum_is_within_its_stated_error_of_enumeration(
        loss in prop::sample::select(&[Loss::Logistic, Loss::Logistic, Loss::Squared, Loss::SquaredHinge]),
        rows in 2..260usize, q in 1..7usize, levels in prop::sample::select(&[2, 3, 9, 1000]),
        groups in prop::sample::select(&[1, 1, 3, 30]), censored: bool,
        spread in prop::sample::select(&[0.0, 0.5, 3.0, 40.0, 3000.0]), seed: u64,
    ) {
        let mut stream = Stream::new(seed);
        let standing = |row| Standing::survival(row, stream.below(levels) as f64, !censored || stream.below(3) == 0).in_group(stream.below(groups) as usize);
        let Ok(pairs) = OrderedPairs::new((0..rows).map(standing)) else { return Ok(()) };
        let mut draw = |count: usize, size: f64| (0..count).map(|_| size * (2.0 * stream.unit() - 1.0)).collect::<Vec<f64>>();
        let (features, theta) = (DenseRows::<f64>::from_values(&draw(rows * q, 1.0), q)?, draw(q, spread));
        let by_row: Vec<f64> = draw(rows, 0.4).iter().map(|w| 0.6 + w).collect();
        let sums = PairSums::new(Arc::new(pairs.clone()));
        let scores = <dyn Features>::scores(&features, &theta, sums.rows());
        let weights: Vec<f64> = sums.rows().iter().map(|&row| by_row[row]).collect();

        let (mut value, mut longest, mut degrees) = (0.0, 0.0f64, vec![0.0; rows]);
        let (mut by_rows, mut hessian, mut squares) = (DMatrix::zeros(q, rows), DMatrix::zeros(q, q), DMatrix::zeros(q, q));
        pairs.for_each(&mut |pair| {
            let z = DVector::from_row_slice(features.row(pair[0])) - DVector::from_row_slice(features.row(pair[1]));
            let margin = z.dot(&DVector::from_row_slice(&theta));
            (value, longest) = (value + loss.value(margin), longest.max(z.norm()));
            hessian.ger(loss.curvature(margin) * by_row[pair[0]] * by_row[pair[1]], &z, &z, 1.0);
            squares.ger(loss.slope(margin).powi(2), &z, &z, 1.0);
            for &row in pair {
                by_rows.column_mut(row).axpy(loss.slope(margin), &z, 1.0);
                degrees[row] += 1.0;
            }
        });

        // The stated errors are absolute for the logistic loss. The squared ones only round.
        let (count, size) = (sums.count(), if loss == Loss::Logistic { 1.0 } else { 1.0 + spread });
        let profile = |term| Profile { loss, term };
        prop_assert!((sums.loss(&scores, loss) - value / count).abs() <= profile(Term::Value).error() * size * size);
        let gradient = <dyn Features>::combine(&features, sums.rows(), &sums.slopes(&scores, loss));
        let slope_error = profile(Term::Slope).error() * size * longest;
        prop_assert!((DVector::from_vec(gradient) - by_rows.column_sum() / (2.0 * count)).norm() <= slope_error);
        let found = sums.moment(&features, &scores, profile(Term::Curvature), Some(&weights));
        prop_assert!((found - hessian / count).norm() <= profile(Term::Curvature).error() * longest * longest);
        let found = sums.moment(&features, &scores, profile(Term::SlopeSquared), None);
        prop_assert!((found - squares / count).norm() <= 1e-9 * (size * longest).powi(2));
        let windows = sums.fold_row_gradients(&features, &scores, loss, Vec::new, |all, window, columns| all.push((window, columns)));
        for (window, columns) in windows.concat() {
            for (&row, column) in sums.rows()[window].iter().zip(columns.column_iter()) {
                prop_assert!((column - by_rows.column(row)).norm() <= slope_error * degrees[row]);
            }
        }
        prop_assert!(sums.rows().iter().map(|&row| degrees[row]).eq(sums.degrees()));
        prop_assert!((sums.longest_difference(&features) - longest).abs() < 1e-12);
    }
}

/// One pair has no averaging to hide behind: the worst error is over a tenth of the stated one.
#[test]
fn the_stated_error_of_one_pair_is_true_and_not_idle() {
    let standings = (0..42).map(|row| Standing::graded(row, f64::from(row == 41)));
    let sums = PairSums::new(Arc::new(OrderedPairs::new(standings).unwrap()));
    let mut worst = 0.0f64;
    for (upper, lower) in
        (-400..400).flat_map(|i| (0..8).map(move |j| (f64::from(i) / 112.0, f64::from(j) / 64.0)))
    {
        let scores = [[lower; 41].as_slice(), &[upper]].concat();
        worst = worst.max(
            (sums.slopes(&scores, Loss::Logistic)[41] - Loss::Logistic.slope(upper - lower)).abs(),
        );
    }
    let stated = Profile {
        loss: Loss::Logistic,
        term: Term::Slope,
    }
    .error();
    assert!(stated / 10.0 < worst && worst < stated, "{worst}");
}
