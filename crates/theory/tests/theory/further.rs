//! The results beyond the paper: shifted risk laws, shapes, equal cost, the fast rate, local curvature.

use approx::assert_relative_eq;
use proptest::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};
use tuplewise_theory::{sharp::LocalCurvature, *};

use crate::{bounded, changed, seeded, setting, spread};

/// P((√w·U + b)² ≤ x).
fn one_term_cdf(weight: f64, shift: f64, x: f64) -> f64 {
    let normal = Normal::new(shift, weight.sqrt()).unwrap();
    normal.cdf(x.max(0.0).sqrt()) - normal.cdf(-x.max(0.0).sqrt())
}

/// The Hessian of the logistic loss, averaged along a segment by the midpoint rule.
fn mean_hessian(
    differences: &DMatrix<f64>,
    from: &DVector<f64>,
    by: &DVector<f64>,
) -> DMatrix<f64> {
    const NODES: u32 = 2_000;
    let mut sum = DMatrix::zeros(2, 2);
    for node in 0..NODES {
        let theta = from + by * ((f64::from(node) + 0.5) / f64::from(NODES));
        for z in differences.column_iter() {
            sum += z * z.transpose() / (2.0 + 2.0 * z.dot(&theta).cosh());
        }
    }
    sum / (f64::from(NODES) * differences.ncols() as f64)
}

proptest! {
    #![proptest_config(seeded(200))]

    /// A term of weight 0 only moves the law.
    #[test]
    fn one_shifted_term_has_the_law_of_a_squared_normal(
        weight in spread(1e-6, 1e3), shift in spread(1e-3, 1e2), fixed in spread(1e-3, 10.0),
        level in 0.001..0.999f64,
    ) {
        let law = WeightedChiSquared::new([weight, 0.0])?.with_shifts(&[-shift, fixed])?;
        let x = law.quantile(level)? - fixed * fixed;
        prop_assert!((one_term_cdf(weight, shift, x) - level).abs() < 1e-5);
        prop_assert_eq!(law.cdf(0.99 * fixed * fixed), 0.0);
        assert_relative_eq!(law.mean(), weight + shift * shift + fixed * fixed, max_relative = 1e-12);
    }

    /// The mean and the variance of a quadratic form of a normal vector are elementary.
    #[test]
    fn the_forecasts_risk_law_has_the_moments_of_its_quadratic_form(
        start in prop::array::uniform2(-3.0..3.0f64), steps in 1..40u64,
    ) {
        let hessian = DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]);
        let noise = DMatrix::from_row_slice(2, 2, &[1.0, -0.3, -0.3, 0.5]);
        let linear = Linearization::new(&hessian, &noise)?;
        let schedule = Schedule::polynomial(0.3, 0.75, 0.0)?;
        let forecast = linear.forecast(schedule, Iterate::Last, &start, steps)?;
        let law = linear.forecast_risk_law(&forecast)?;
        let mean = linear.forecast_error(schedule, Iterate::Last, &start, steps)?.excess_risk;
        let product = &hessian * &forecast.covariance;
        let pull = &hessian * &forecast.mean;
        let variance = (&product * &product).trace() / 2.0 + pull.dot(&(&forecast.covariance * &pull));
        assert_relative_eq!(law.mean(), mean, max_relative = 1e-10);
        assert_relative_eq!(law.variance(), variance, max_relative = 1e-10);

        // The mean of a positive variable is the integral of its tail.
        let width = 30.0 * mean / 600.0;
        let tail = (0..600).map(|node| 1.0 - law.cdf(width * (f64::from(node) + 0.5)));
        assert_relative_eq!(tail.sum::<f64>() * width, mean, max_relative = 2e-3);
    }

    #[test]
    fn the_local_curvature_is_under_the_hessian_averaged_along_any_segment(
        cells in prop::collection::vec(-2.0..2.0f64, 12),
        minimizer in prop::array::uniform2(-2.0..2.0f64),
        radius in spread(1e-3, 20.0), angles in prop::array::uniform2(0.0..6.3f64),
        accuracy in prop_oneof![Just(0.0), 0.0..1.0f64],
    ) {
        let direction = |angle: f64| DVector::from_column_slice(&[angle.cos(), angle.sin()]);
        let differences = DMatrix::from_vec(2, 6, cells);
        let local = LocalCurvature::logistic(&differences, &minimizer, accuracy, 1e-3)?;
        let truth = DVector::from_column_slice(&minimizer) + direction(angles[0]) * accuracy;
        let hessian = mean_hessian(&differences, &truth, &(direction(angles[1]) * radius));
        prop_assert!(local.at(radius) <= 1e-3 + hessian.symmetric_eigenvalues().min());
    }
}

/// With one z, a move away from zero margin attains α(R), up to the table's ratio of 1.2.
#[test]
fn one_tuple_attains_the_local_curvature() -> Result<(), Error> {
    let local = LocalCurvature::logistic(&DMatrix::from_element(1, 1, 2.0), &[-0.5], 0.0, 1e-3)?;
    let logistic = |x: f64| (1.0 + (-x).exp()).recip();
    for radius in [1e-6, 0.1, 1.0, 30.0] {
        let truth = 4.0 * (logistic(1.0 + 2.0 * radius) - logistic(1.0)) / (2.0 * radius);
        let share = (local.at(radius) - 1e-3) / truth;
        assert!((1.0 / 1.2..=1.0).contains(&share), "{radius}: {share}");
    }
    assert_eq!([local.at(1e300), local.at(f64::NAN)], [1e-3; 2]);
    Ok(())
}

#[test]
fn local_curvature_changes_nothing_but_the_contraction() -> Result<(), Error> {
    let plain = bounded(&setting([0.01, 1.01, 0.5, 0.6], 0.0, 64), 2.0, 3.0);
    let steps = [1_000, 10];
    let flat = LocalCurvature::logistic(&DMatrix::zeros(1, 1), &[0.0], 0.0, 0.01)?;
    let curved = LocalCurvature::logistic(&DMatrix::from_element(1, 1, 2.0), &[0.0], 0.0, 0.01)?;
    let global = Guarantee::SharpDeviation(0.05).along(&plain, &steps)?;
    assert_eq!(flat.deviation(&plain, &steps, 0.05)?, global);
    let local = curved.deviation(&plain, &steps, 0.05)?.remove(0)?;
    assert!(local < global[0].clone()? / 100.0);
    Ok(())
}

#[test]
fn a_bound_along_many_steps_is_the_bound_at_each() -> Result<(), Error> {
    let setting = bounded(&setting([1.0, 2.0, 0.25, 0.75], 0.0, 4), 2.0, 1.5);
    let steps = [300, 1, 300, 20];
    for guarantee in [
        Guarantee::CorrectedMean,
        Guarantee::RecursionMean,
        Guarantee::SharpMean,
        Guarantee::CorrectedDeviation(0.1),
        Guarantee::SharpDeviation(0.1),
        Guarantee::SharpEnvelope(0.1),
    ] {
        let each = steps.map(|steps| guarantee.at(&setting, steps));
        assert_eq!(guarantee.along(&setting, &steps)?, each);
    }
    assert!(Guarantee::SharpMean.along(&setting, &[5, 0]).is_err());
    Ok(())
}

/// Two steps on two tuples each make 81 equally likely runs.
#[test]
fn the_shape_is_that_of_every_run_listed() -> Result<(), Error> {
    let hessian = DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]);
    let gradients = DMatrix::from_row_slice(2, 3, &[3.0, -1.0, -2.0, 1.0, 1.0, -2.0]);
    let schedule = Schedule::polynomial(0.3, 0.75, 0.0)?;
    let mut values = Vec::new();
    for run in 0..81usize {
        let mut error = DVector::zeros(2);
        for step in 1..=2u32 {
            let draw = |place: u32| gradients.column(run / 3usize.pow(2 * step - place) % 3);
            error -= (&hessian * &error + (draw(1) + draw(2)) / 2.0) * schedule.at(step.into());
        }
        values.push(error[0] - 2.0 * error[1]);
    }
    let moment = |power: i32| values.iter().map(|x| x.powi(power)).sum::<f64>() / 81.0;

    let run = LinearRun::new(&hessian, &gradients.add_scalar(7.0), schedule, 2)?;
    let shape = run.shape(&[1.0, -2.0], 2)?;
    assert_relative_eq!(
        shape.skewness,
        moment(3) / moment(2).powf(1.5),
        epsilon = 1e-12
    );
    assert_relative_eq!(
        shape.excess_kurtosis,
        moment(4) / moment(2).powi(2) - 3.0,
        epsilon = 1e-12
    );
    assert!(run.shape(&[0.0, 0.0], 2).is_err());
    Ok(())
}

/// A mean of n fair signs has a third absolute moment of 1 in each term.
#[test]
fn the_distance_from_normal_is_berry_and_esseens() -> Result<(), Error> {
    let signs = DMatrix::from_row_slice(1, 2, &[-3.0, 3.0]);
    let schedule = Schedule::polynomial(1.0, 1.0, 0.0)?;
    let run = LinearRun::new(&DMatrix::identity(1, 1), &signs, schedule, 4)?;
    assert_relative_eq!(run.shape(&[5.0], 25)?.distance, 0.056, max_relative = 1e-12);
    Ok(())
}

#[test]
fn the_equal_cost_ratio_is_the_limit_of_the_two_forecasts() -> Result<(), Error> {
    let hessian = DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]);
    let terms = Decomposition::crossed(&[6, 7], |pair| {
        let [i, j] = [pair[0] as f64, pair[1] as f64];
        DVector::from_column_slice(&[i - j, (i * j).sin()])
    })?;
    let (complete, incomplete) = (terms.complete(&[3, 4])?, terms.incomplete(12)?);
    let schedule = Schedule::polynomial(1.5, 1.0, 0.0)?;
    let far_risk = |noise| {
        let linear = Linearization::new(&hessian, noise)?;
        let error = linear.forecast_error(schedule, Iterate::Last, &[0.0; 2], 1 << 40)?;
        Ok::<_, Error>(error.excess_risk)
    };
    assert_relative_eq!(
        terms.equal_cost_ratio(&hessian, &[3, 4], schedule.eta()?)?,
        far_risk(&complete)? / far_risk(&incomplete)?,
        max_relative = FORECAST_ACCURACY
    );
    assert_relative_eq!(
        terms.equal_cost_ratio(&hessian, &[3, 4], 0.0)?,
        complete.trace() / incomplete.trace(),
        max_relative = 1e-12
    );
    Ok(())
}

#[test]
fn the_fast_rate_is_its_formula() -> Result<(), Error> {
    let setting = changed(&setting([2.0, 9.0, 0.1, 1.0], 0.0, 1), |constants| {
        constants.risk_smoothness = 6.0;
    });
    let risk = Population::new(32.0, 2)?.excess_risk(&setting, 9.0)?;
    assert_eq!((risk.total(), risk.estimation), (3.0 * 25.0, 3.0 * 4.0));
    let smoother = Population::new(32.0, 2)?.with_smoothness(4.0)?;
    assert_eq!(smoother.excess_risk(&setting, 9.0)?.total(), 2.0 * 25.0);
    let refusal = Population::new(-1.0, 2).unwrap_err();
    assert_eq!(refusal.input(), Some(Input::PopulationVariance));
    Ok(())
}
