//! The fast sums against enumeration, with windows small enough to reach every path.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use tuplewise_core::{DenseRows, Loss, OrderedPairs, Standing, Stream, TupleSpace};

use super::{
    field::DEPOSIT_GRAIN,
    pair_sums::PairSums,
    profile::{Profile, Term},
};
use crate::{
    data::Features,
    linalg::{DMatrix, DVector},
};

/// The sums for standard errors state no error of their own. This is twice that of a slope, which
/// is at most 1 and is squared.
const SQUARED_SLOPE_ERROR: f64 = 1e-9;

/// The squared losses are not interpolated, but enumeration in `f64` rounds as much as this. The
/// bounds on the sums' own rounding are tested in extended precision, through the certificates.
const ENUMERATION_ERROR: f64 = 1e-11;

fn allowed_error(profile: Profile) -> f64 {
    profile.interpolation_error().max(ENUMERATION_ERROR)
}

/// What a random case is drawn from.
#[derive(Clone, Copy, Debug)]
struct Shape {
    loss: Loss,
    rows: usize,
    dimension: usize,
    /// The number of different times.
    levels: u64,
    groups: u64,
    is_censored: bool,
    /// The rows' weights span this many powers of ten, or there are none.
    weight_span: Option<f64>,
    /// The largest entry of θ.
    reach: f64,
}

struct Case {
    shape: Shape,
    pairs: OrderedPairs,
    features: DenseRows<f64>,
    theta: Vec<f64>,
    /// One for each row, by which the Hessian is weighted.
    factors: Vec<f64>,
}

/// Totals over the pairs, found by visiting each.
struct Enumerated {
    value: f64,
    /// A column for each row: the sum of the gradients of its pairs.
    row_gradients: DMatrix<f64>,
    hessian: DMatrix<f64>,
    squared_gradients: DMatrix<f64>,
    degrees: Vec<f64>,
    longest_difference: f64,
}

impl Case {
    /// `None` if the outcomes that were drawn form no pair.
    fn draw(shape: Shape, seed: u64) -> Option<Self> {
        let mut stream = Stream::new(seed);
        let weights = shape.weight_span.map(|span| {
            Vec::from_iter((0..shape.rows).map(|_| 10f64.powf(span * (stream.unit() - 0.5))))
        });
        let standing = |row| {
            let time = stream.below(shape.levels) as f64;
            let is_event = !shape.is_censored || stream.below(3) == 0;
            Standing::survival(row, time, is_event).in_group(stream.below(shape.groups) as usize)
        };
        let standings = (0..shape.rows).map(standing);
        let pairs = match weights {
            Some(weights) => OrderedPairs::weighted(standings, weights).ok()?,
            None => OrderedPairs::new(standings).ok()?,
        };
        let mut uniform = |count: usize, centre: f64, radius: f64| -> Vec<f64> {
            let draw = |_| centre + radius * (2.0 * stream.unit() - 1.0);
            (0..count).map(draw).collect()
        };
        let values = uniform(shape.rows * shape.dimension, 0.0, 1.0);
        Some(Self {
            shape,
            pairs,
            features: DenseRows::from_values(&values, shape.dimension).unwrap(),
            theta: uniform(shape.dimension, 0.0, shape.reach),
            factors: uniform(shape.rows, 0.6, 0.4),
        })
    }

    fn enumerate(&self) -> Enumerated {
        let Shape {
            loss,
            rows,
            dimension,
            ..
        } = self.shape;
        let mut totals = Enumerated {
            value: 0.0,
            row_gradients: DMatrix::zeros(dimension, rows),
            hessian: DMatrix::zeros(dimension, dimension),
            squared_gradients: DMatrix::zeros(dimension, dimension),
            degrees: vec![0.0; rows],
            longest_difference: 0.0,
        };
        let theta = DVector::from_row_slice(&self.theta);
        let features_of = |row| DVector::from_row_slice(self.features.row(row));
        self.pairs.for_each(&mut |pair| {
            let z = features_of(pair[0]) - features_of(pair[1]);
            let margin = z.dot(&theta);
            let slope = loss.slope(margin);
            let curvature = loss.curvature(margin) * self.factors[pair[0]] * self.factors[pair[1]];
            let weight = self.pairs.weight(pair);
            totals.value += weight * loss.value(margin);
            totals.hessian.ger(weight * curvature, &z, &z, 1.0);
            totals
                .squared_gradients
                .ger(weight * slope * slope, &z, &z, 1.0);
            totals.longest_difference = totals.longest_difference.max(z.norm());
            for &row in pair {
                totals
                    .row_gradients
                    .column_mut(row)
                    .axpy(weight * slope, &z, 1.0);
                totals.degrees[row] += weight;
            }
        });
        totals
    }

    /// Asserts that each fast sum is within its stated error, and returns how many lanes it had.
    fn check(&self) -> usize {
        let loss = self.shape.loss;
        let features: &dyn Features = &self.features;
        let exact = self.enumerate();
        let sums = PairSums::new(&self.pairs);
        let scores = features.scores(&self.theta, sums.rows());
        let count = exact.degrees.iter().sum::<f64>() / 2.0;
        let profile = |term| Profile { loss, term };
        let longest = exact.longest_difference;
        // The stated errors are absolute for the logistic loss. The squared ones only round.
        let size = match loss {
            Loss::Logistic => 1.0,
            _ => 1.0 + self.shape.reach,
        };

        let value_error = allowed_error(profile(Term::Value)) * size * size;
        assert!((sums.loss(&scores, loss) - exact.value / count).abs() <= value_error);

        let slope_error = allowed_error(profile(Term::Slope)) * size * longest;
        let gradient = features.combine(sums.rows(), &sums.slopes(&scores, loss));
        let exact_gradient = exact.row_gradients.column_sum() / (2.0 * count);
        assert!((DVector::from_vec(gradient) - exact_gradient).norm() <= slope_error);

        let curvature = profile(Term::Curvature);
        let factors: Vec<f64> = sums.rows().iter().map(|&row| self.factors[row]).collect();
        let hessian = sums.moment(features, &scores, curvature, Some(&factors));
        assert!(
            (hessian - exact.hessian / count).norm()
                <= allowed_error(curvature) * longest * longest
        );

        let squares = sums.moment(features, &scores, profile(Term::SlopeSquared), None);
        let squares_error = SQUARED_SLOPE_ERROR * (size * longest).powi(2);
        assert!((squares - exact.squared_gradients / count).norm() <= squares_error);

        let keep = |kept: &mut Vec<_>, window, columns| kept.push((window, columns));
        let lanes =
            sums.fold_row_differences(features, &scores, profile(Term::Slope), Vec::new, keep);
        let mut rows_seen = Vec::new();
        for (window, columns) in lanes.concat() {
            for (&row, column) in sums.rows()[window].iter().zip(columns.column_iter()) {
                let error = (column - exact.row_gradients.column(row)).norm();
                assert!(error <= slope_error * exact.degrees[row]);
                rows_seen.push(row);
            }
        }
        assert_eq!(rows_seen, sums.rows());

        for (&row, &degree) in sums.rows().iter().zip(sums.degrees()) {
            assert!((degree - exact.degrees[row]).abs() <= ENUMERATION_ERROR * degree);
        }
        assert!((sums.longest_difference(features) - longest).abs() < 1e-12);
        lanes.len()
    }
}

prop_compose! {
    fn shapes()(
        loss in select(&[Loss::Logistic, Loss::Logistic, Loss::Squared, Loss::SquaredHinge]),
        rows in 2..260usize,
        dimension in 1..7usize,
        levels in select(&[2, 3, 9, 1000]),
        groups in select(&[1, 1, 3, 30]),
        is_censored: bool,
        weight_span in select(&[None, None, Some(1.0), Some(40.0)]),
        reach in select(&[0.0, 0.5, 3.0, 40.0, 3000.0]),
    ) -> Shape {
        Shape { loss, rows, dimension, levels, groups, is_censored, weight_span, reach }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn every_sum_is_within_its_stated_error_of_enumeration(shape in shapes(), seed: u64) {
        if let Some(case) = Case::draw(shape, seed) {
            case.check();
        }
    }
}

const TWO_CLASSES: Shape = Shape {
    loss: Loss::Logistic,
    rows: 0,
    dimension: 3,
    levels: 2,
    groups: 1,
    is_censored: false,
    weight_span: None,
    reach: 1.0,
};

/// Each class has about three grains of rows, so its deposit is made in several lanes.
#[test]
fn deposits_from_several_lanes_add_up() {
    let rows = 6 * DEPOSIT_GRAIN;
    let case = Case::draw(
        Shape {
            rows,
            ..TWO_CLASSES
        },
        0,
    )
    .unwrap();
    let tier = &case.pairs.tiers()[0];
    assert!(tier.upper.len().min(tier.lower.len()) >= 2 * DEPOSIT_GRAIN);
    assert!(case.check() > 1);
}

/// Small groups keep the pairs few, among rows so many that the gradient is added up in lanes.
#[test]
fn gradients_and_hessians_from_several_lanes_add_up() {
    for loss in [Loss::Logistic, Loss::Squared, Loss::SquaredHinge] {
        let shape = Shape {
            loss,
            rows: 30_000,
            groups: 3_000,
            ..TWO_CLASSES
        };
        assert!(Case::draw(shape, 0).unwrap().check() > 1);
    }
}

/// One pair has no averaging to hide behind: the worst error is over a tenth of the stated one.
#[test]
fn the_stated_error_of_one_pair_is_true_and_not_idle() {
    // With this many copies of the lower row the pairs are summed on a grid, and not enumerated.
    const COPIES: usize = 41;
    let standings = (0..=COPIES).map(|row| Standing::graded(row, f64::from(row == COPIES)));
    let sums = PairSums::new(&OrderedPairs::new(standings).unwrap());
    let loss = Loss::Logistic;

    let mut worst = 0.0f64;
    for upper in (-400..400).map(|i| f64::from(i) / 112.0) {
        for lower in (0..8).map(|j| f64::from(j) / 64.0) {
            let scores = [[lower; COPIES].as_slice(), &[upper]].concat();
            let slope = sums.slopes(&scores, loss)[COPIES];
            worst = worst.max((slope - loss.slope(upper - lower)).abs());
        }
    }
    let term = Term::Slope;
    let stated = Profile { loss, term }.interpolation_error();
    assert!(stated / 10.0 < worst && worst < stated, "{worst}");
}
