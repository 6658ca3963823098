//! A fit's certificate against its true gap.

use approx::assert_relative_eq;
use tuplewise::{sgd::Stream, *};

use crate::support::{CANCER_MINIMUM, binary, cancer, normal, simulated, two_classes, wine};

/// The accuracy to which Newton's method and the fast sums give a minimum.
const MINIMUM_ERROR: f64 = 1e-10;

#[test]
fn the_certificate_closely_covers_the_known_gap_on_real_data() {
    let bound_over_gap = |seed| {
        let options = FitOptions::default().with_seed(seed);
        let model = fit(cancer(), &options).unwrap().model;
        let summary = model.summary();
        assert!(summary.certificate.reached);
        summary.certificate.gap_bound.unwrap() / (summary.objective - CANCER_MINIMUM)
    };
    let mut ratios: Vec<f64> = (0..20).map(bound_over_gap).collect();
    ratios.sort_by(f64::total_cmp);
    assert!(ratios[0] >= 1.0 && ratios[10] <= 3.0, "{ratios:?}");

    let objective = Objective::new(cancer(), &ObjectiveOptions::default()).unwrap();
    let minimum = objective.analyze().unwrap().minimum;
    assert_relative_eq!(minimum, CANCER_MINIMUM, epsilon = MINIMUM_ERROR);
}

/// Under each loss the fit is certified, and its bound covers the gap that enumeration finds.
fn check_each_loss(data: &Dataset, options: &ObjectiveOptions) {
    for &(loss, _) in Loss::ALL {
        let options = FitOptions::default().with_objective(options.clone().with_loss(loss));
        let fit = fit(data.clone(), &options).unwrap();
        let summary = fit.model.summary();

        let kernel = fit.objective.kernel();
        let problem = fit.objective.problem(&*kernel).unwrap();
        let value = problem.objective(&fit.theta).unwrap();
        let minimizer = fit.objective.analyze().unwrap().minimizer;
        let gap = value - problem.objective(&minimizer).unwrap();

        assert_relative_eq!(summary.objective, value, epsilon = 2e-10);
        assert_eq!(fit.ending, Ending::Certified);
        assert!(
            gap <= summary.certificate.gap_bound.unwrap() + 1e-14,
            "{:?}, {options:?}: {:?}",
            data.task(),
            summary.certificate
        );
    }
}

#[test]
fn every_score_loss_and_ball_is_certified_against_enumeration() {
    let survival = |signal: Vec<f64>| {
        let outcome = |(row, s): (usize, &f64)| ((-s).exp(), row % 3 > 0);
        Labels::survival(signal.iter().enumerate().map(outcome)).unwrap()
    };
    let grouped = |signal: Vec<f64>| {
        let groups = (0..signal.len()).map(|row| row % 40);
        Labels::grades(signal).unwrap().with_groups(groups).unwrap()
    };
    for data in [
        simulated(300, 4, 0, binary),
        simulated(300, 4, 1, survival),
        simulated(300, 4, 2, grouped),
        wine(Task::Rank),
    ] {
        for radius in [None, Some(0.3), Some(50.0)] {
            check_each_loss(&data, &ObjectiveOptions::default().with_radius(radius));
        }
    }
}

#[test]
fn every_metric_is_certified_against_enumeration() {
    let classes = |signal: Vec<f64>| Labels::classes(signal.iter().map(|&s| s as i8));
    let data = simulated(40, 3, 3, classes);
    for &(triplets, _) in Triplets::ALL {
        check_each_loss(&data, &ObjectiveOptions::default().with_triplets(triplets));
    }
}

#[test]
fn all_triplets_of_many_rows_get_a_sampled_certificate() {
    let objective = ObjectiveOptions::default().with_triplets(Triplets::All);
    let options = FitOptions::default()
        .with_objective(objective)
        .with_l2(1.0)
        .with_tolerance(0.02);
    let fit = fit(simulated(1_100, 2, 0, two_classes), &options).unwrap();

    let summary = fit.model.summary();
    assert_eq!(summary.certificate.method, Method::SampledGradient);
    assert_eq!(summary.certificate.confidence, 0.95);
    assert!(summary.certificate.reached && !summary.objective_is_exact);
}

/// From 32,768 rows a fit starts on a part of them, which may miss a rare feature altogether.
#[test]
fn a_fit_on_many_rows_is_certified_with_a_rare_feature_and_with_groups() {
    const ROWS: usize = 40_000;
    for seed in 0..4 {
        let mut stream = Stream::new(seed);
        let mut values = Vec::new();
        let mut signal = Vec::new();
        for row in 0..ROWS {
            let common = normal(&mut stream);
            let rare = f64::from(row % 10_000 == 1);
            values.extend([common, normal(&mut stream), rare]);
            signal.push(common + 2.0 * rare + normal(&mut stream));
        }
        let grades = Labels::grades(signal.iter().map(|s| s.round())).unwrap();
        let grouped = grades.with_groups((0..ROWS).map(|row| row / 10)).unwrap();

        for labels in [binary(signal), grouped] {
            let data = Dataset::from_rows(&values, 3, labels).unwrap();
            let fit = fit(data, &FitOptions::default().with_seed(seed)).unwrap();
            assert_eq!(fit.ending, Ending::Certified);
            // The part's own objective, which may be under the minimum, must stay off the curve.
            let minimum = fit.objective.analyze().unwrap().minimum;
            for at in &fit.curve {
                let allowed = -MINIMUM_ERROR..=at.gap_bound.unwrap() + MINIMUM_ERROR;
                assert!(allowed.contains(&(at.objective - minimum)), "{at:?}");
            }
        }
    }
}
