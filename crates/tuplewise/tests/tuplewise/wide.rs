//! Wide tables, each against a narrow or plain one that has the same minimum.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use tuplewise::{io::Column, sgd::Stream, *};

use crate::support::{binary, normal};

const NARROW: usize = 12;
const ROWS: usize = 60;

/// Normal values for each row in turn, and labels from the first of them. With less noise the rows
/// might be separable, and have no minimum without a penalty.
fn narrow_values() -> (Vec<f64>, Labels) {
    let mut stream = Stream::new(0);
    let values = Vec::from_iter((0..ROWS * NARROW).map(|_| normal(&mut stream)));
    let signal = values
        .chunks(NARROW)
        .map(|row| row[0] + 2.0 * normal(&mut stream));
    let labels = binary(signal.collect());
    (values, labels)
}

fn narrow() -> Dataset {
    let (values, labels) = narrow_values();
    Dataset::from_rows(&values, NARROW, labels).unwrap()
}

/// Each column as 100 copies of a tenth of itself, which keeps every length and angle.
fn copied() -> Dataset {
    let (values, labels) = narrow_values();
    let copies = Vec::from_iter(values.iter().flat_map(|x| [x / 10.0; 100]));
    Dataset::from_rows(&copies, 100 * NARROW, labels).unwrap()
}

/// Each column at one of 60,000 sparse indices.
fn scattered() -> Dataset {
    const APART: usize = 5_000;
    let (values, labels) = narrow_values();
    let starts = Vec::from_iter((0..=ROWS).map(|row| row * NARROW));
    let indices = Vec::from_iter((0..values.len()).map(|at| (at % NARROW * APART) as u32));
    let table = Table::from_sparse(NARROW * APART, &starts, &indices, &values).unwrap();
    Dataset::with_labels(table, labels, &DataOptions::default()).unwrap()
}

fn unscaled(objective: ObjectiveOptions) -> FitOptions {
    FitOptions::default().with_objective(objective.with_scale(Scale::None))
}

/// The fit is certified, and its bound covers its distance from the `minimum`.
#[track_caller]
fn assert_certified_at(fit: &Fit, minimum: f64) {
    let summary = fit.model.summary();
    let gap = fit.objective.value(&fit.theta).unwrap() - minimum;
    assert_eq!(fit.ending, Ending::Certified);
    assert!(
        -1e-9 <= gap && gap <= summary.certificate.gap_bound.unwrap() + 1e-9,
        "{gap}, {:?}",
        summary.certificate
    );
}

#[test]
fn a_fit_within_a_subspace_has_the_minimum_of_the_narrow_table() {
    for &(loss, _) in Loss::ALL {
        for radius in [None, Some(0.2)] {
            let options = unscaled(
                ObjectiveOptions::default()
                    .with_loss(loss)
                    .with_radius(radius),
            );
            let objective = Objective::new(narrow(), &options.objective).unwrap();
            let minimum = objective.analyze().unwrap().minimum;
            for wide in [copied(), scattered()] {
                assert_certified_at(&fit(wide.clone(), &options).unwrap(), minimum);
                let by_sgd = fit(wide, &options.clone().with_max_tuples(100_000_000)).unwrap();
                assert_certified_at(&by_sgd, minimum);
                assert!(!by_sgd.took_whole_steps);
            }
        }
    }
}

/// Rounding hides such a penalty from the Hessian, and only the ball limits the gap.
#[test]
fn a_ball_is_certified_under_a_faint_penalty() {
    let in_a_ball = ObjectiveOptions::default().with_radius(0.2);
    let options = unscaled(in_a_ball.with_l2(1e-20));
    let objective = Objective::new(narrow(), &options.objective).unwrap();
    let minimum = objective.minimize(1e-10).unwrap().objective;
    for wide in [copied(), scattered()] {
        assert_certified_at(&fit(wide, &options).unwrap(), minimum);
    }
}

#[test]
fn a_fit_that_is_cut_short_within_a_subspace_goes_no_further_and_has_a_true_bound() {
    const BUDGET: u64 = 1_000;
    let options = unscaled(ObjectiveOptions::default()).with_tolerance(1e-12);
    let objective = Objective::new(narrow(), &options.objective).unwrap();
    let minimum = objective.analyze().unwrap().minimum;
    for wide in [copied(), scattered()] {
        let limited = fit(wide.clone(), &options.clone().with_max_tuples(BUDGET)).unwrap();
        let mut last_seen = 0;
        let after_a_gain = |progress: &Progress| {
            if last_seen == 0 {
                last_seen = progress.tuples;
            }
            if last_seen > 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let stopped = fit_observed(wide, &options, after_a_gain).unwrap();
        for (fit, ending, most_tuples) in [
            (limited, Ending::Budget, BUDGET),
            (stopped, Ending::Interrupted, last_seen),
        ] {
            let summary = fit.model.summary();
            assert_eq!(fit.ending, ending);
            assert!((1..=most_tuples).contains(&summary.tuples_drawn));
            let gap = fit.objective.value(&fit.theta).unwrap() - minimum;
            assert!(1e-12 < gap && gap <= summary.certificate.gap_bound.unwrap());
        }
    }
}

#[test]
fn the_work_follows_the_rows_and_the_curve_has_each_step_once() {
    for wide in [copied(), scattered()] {
        let fit = fit(wide, &unscaled(ObjectiveOptions::default())).unwrap();
        assert!(fit.took_whole_steps && fit.model.summary().steps < 30);
        assert!(
            fit.curve.is_sorted_by(|a, b| a.steps < b.steps),
            "{:?}",
            fit.curve
        );
    }
}

#[test]
fn within_a_subspace_the_same_penalty_is_chosen_and_the_same_overfit_is_seen() {
    let validated = unscaled(ObjectiveOptions::default().with_l2(Penalty::CrossValidated(5)));
    let chosen = |data: Dataset| fit(data, &validated).unwrap().model.summary().l2;
    assert_eq!([copied(), scattered()].map(chosen), [chosen(narrow()); 2]);

    let fixed = unscaled(ObjectiveOptions::default()).with_tolerance(1e-10);
    let [narrow, wide] = [narrow(), copied()].map(|data| fit(data, &fixed).unwrap());
    let optimism = |fit: &Fit| fit.model.summary().optimism.unwrap();
    assert!(optimism(&narrow) > 0.02);
    assert_relative_eq!(optimism(&wide), optimism(&narrow), max_relative = 0.01);
    assert!(
        wide.notes
            .iter()
            .any(|note| note.contains("fewer rows than features"))
    );
}

/// A diagonal stands in badly for the Hessian of columns that are nearly all alike.
#[test]
fn exact_steps_on_correlated_columns_agree_with_sgd() {
    const FEATURES: usize = 260;
    let mut stream = Stream::new(0);
    let mut values = Vec::new();
    let mut signal = Vec::new();
    for _ in 0..6 * FEATURES {
        let mut walk = 10.0 * normal(&mut stream);
        signal.push(walk + 10.0 * normal(&mut stream));
        for _ in 0..FEATURES {
            walk += 0.1 * normal(&mut stream);
            values.push(walk);
        }
    }
    let data = Dataset::from_rows(&values, FEATURES, binary(signal)).unwrap();
    let options = FitOptions::default().with_l2(1e-9).with_tolerance(1e-8);
    let by_sgd = options
        .clone()
        .with_max_tuples(u64::MAX)
        .with_tolerance(1e-10);
    let [whole, sampled] = [options, by_sgd].map(|options| fit(data.clone(), &options).unwrap());

    assert!(whole.took_whole_steps && !sampled.took_whole_steps);
    assert_certified_at(&whole, sampled.model.summary().objective);
    let errors = |fit: &Fit| fit.model.summary().standard_errors.clone().unwrap();
    assert_relative_eq!(
        errors(&whole)[..],
        errors(&sampled)[..],
        max_relative = 0.01
    );
}

/// There are just enough rows for the levels to be stored as codes.
#[test]
fn many_rows_of_levels_fit_as_their_indicator_columns_do() {
    const LEVELS: u64 = 128;
    let mut stream = Stream::new(0);
    let levels = Vec::from_iter((0..66_000).map(|_| stream.below(LEVELS)));
    let sizes = Vec::from_iter(levels.iter().map(|_| normal(&mut stream)));
    let signal = |(&level, size): (&u64, &f64)| (level % 3) as f64 + size + normal(&mut stream);
    let labels = binary(levels.iter().zip(&sizes).map(signal).collect());

    let size = Column::numbers("size", sizes);
    let text = Column::texts("level", levels.iter().map(|level| format!("l{level:03}")));
    let indicator =
        |one: u64| Column::numbers(format!("l{one}"), levels.iter().map(|&level| level == one));
    let spelled_out = [size.clone()].into_iter().chain((1..LEVELS).map(indicator));
    let [coded, dense] = [vec![size, text], spelled_out.collect()].map(|columns| {
        let table = Table::from_columns(columns).unwrap();
        let data = Dataset::with_labels(table, labels.clone(), &DataOptions::default());
        fit(data.unwrap(), &FitOptions::default()).unwrap().model
    });

    assert_relative_eq!(
        coded.weights()[0][..],
        dense.weights()[0][..],
        epsilon = 1e-8
    );
    let errors = |model: &Model| model.summary().standard_errors.clone().unwrap();
    assert_relative_eq!(errors(&coded)[..], errors(&dense)[..], max_relative = 1e-8);
}

/// The labels follow the faint differences between columns that are nearly all alike.
#[test]
fn without_a_penalty_exact_steps_do_not_settle_before_a_faint_direction() {
    const FEATURES: usize = 300;
    let mut stream = Stream::new(0);
    let mut values = Vec::new();
    let mut signal = Vec::new();
    for _ in 0..10 * FEATURES {
        let common = normal(&mut stream);
        let faint = Vec::from_iter((0..FEATURES).map(|_| normal(&mut stream)));
        signal.push(faint[0] - faint[1] + normal(&mut stream));
        values.extend(faint.iter().map(|x| common + 0.01 * x));
    }
    let data = Dataset::from_rows(&values, FEATURES, binary(signal)).unwrap();
    let [settled, certified] =
        [0.0, 1e-12].map(|l2| fit(data.clone(), &FitOptions::default().with_l2(l2)).unwrap());
    assert_eq!(
        [settled.ending, certified.ending],
        [Ending::Settled, Ending::Certified]
    );
    let objective = |fit: &Fit| fit.model.summary().objective;
    assert_relative_eq!(objective(&settled), objective(&certified), epsilon = 1e-4);
}

#[test]
fn without_a_penalty_what_lies_outside_the_rows_gets_no_weight() {
    let options = unscaled(ObjectiveOptions::default().with_l2(0.0));
    let expected = fit(narrow(), &options).unwrap();
    let least = expected.model.summary().objective;
    let length = |fit: &Fit| fit.theta.iter().map(|x| x * x).sum::<f64>().sqrt();
    for wide in [copied(), scattered()] {
        let fit = fit(wide, &options).unwrap();
        assert_eq!(fit.ending, Ending::Settled);
        assert_relative_eq!(fit.model.summary().objective, least, epsilon = 1e-4);
        assert_relative_eq!(length(&fit), length(&expected), max_relative = 0.05);
    }
}

/// Normal features that say nothing of the grades, and are enough to separate them.
fn separable_noise(rows: usize, features: usize, grades: usize) -> Dataset {
    let mut stream = Stream::new(0);
    let values = Vec::from_iter((0..rows * features).map(|_| normal(&mut stream)));
    let labels = Labels::grades((0..rows).map(|row| (row % grades) as f64)).unwrap();
    Dataset::from_rows(&values, features, labels).unwrap()
}

fn fit_under(loss: Loss, l2: f64, data: &Dataset) -> Fit {
    let objective = ObjectiveOptions::default().with_loss(loss).with_l2(l2);
    fit(
        data.clone(),
        &FitOptions::default().with_objective(objective),
    )
    .unwrap()
}

/// Few pairs have any curvature, so Newton's steps are too long by about the penalty's inverse.
#[test]
fn the_squared_hinge_is_certified_on_separable_rows_under_a_faint_penalty() {
    let data = separable_noise(120, 400, 4);
    for l2 in [1e-6, 1e-8] {
        let fit = fit_under(Loss::SquaredHinge, l2, &data);
        assert_eq!(fit.ending, Ending::Certified, "{l2}");
    }
}

/// New rows have a concordance of ½, so the optimism is ½ too. The whole objective can be under the
/// tolerance, and nearly all penalty.
#[test]
fn noise_that_separates_the_rows_is_an_overfit_under_every_loss() {
    for data in [separable_noise(120, 400, 4), separable_noise(320, 300, 2)] {
        for &(loss, _) in Loss::ALL {
            for l2 in [1e-4, 1e-6] {
                let optimism = fit_under(loss, l2, &data).model.summary().optimism;
                assert!(optimism > Some(0.3), "{loss:?}, {l2}: {optimism:?}");
            }
        }
    }
}

#[test]
fn where_rounding_hides_an_overfit_a_note_says_that_there_is_no_estimate() {
    let fit = fit_under(Loss::Squared, 1e-12, &separable_noise(120, 400, 2));
    assert_eq!(fit.model.summary().optimism, None);
    let says_so = |note: &String| note.contains("no estimate of how far");
    assert!(fit.notes.iter().any(says_so), "{:?}", fit.notes);
}
