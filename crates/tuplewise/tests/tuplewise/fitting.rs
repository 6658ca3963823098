//! Fits, certificates and plans.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use rand::RngExt;
use rand_distr::StandardNormal;
use tuplewise::{sgd::Stream, *};

use crate::{binary, example, simulated, table, with};

/// By brute force over the 75,684 pairs, in a separate implementation.
const MINIMUM: f64 = 0.0058492653;

fn cancer() -> Dataset {
    Dataset::new(
        table(&example("breast-cancer.csv")),
        &DataOptions::labelled("diagnosis"),
    )
    .unwrap()
}

fn wine(task: Task) -> Dataset {
    let options =
        with(|o: &mut DataOptions| (o.label, o.task) = (Some("cultivar".into()), Some(task)));
    Dataset::new(table(&example("wine.csv")), &options).unwrap()
}

#[test]
fn the_certificate_closely_covers_the_known_gap_on_real_data() {
    let ratio = |seed| {
        let model = fit(cancer(), &with(|o: &mut FitOptions| o.seed = seed))
            .unwrap()
            .model;
        assert!(model.summary().certificate.reached);
        model.summary().certificate.gap_bound.unwrap() / (model.summary().objective - MINIMUM)
    };
    let mut ratios: Vec<f64> = (0..20).map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    assert!(ratios[0] >= 1.0 && ratios[10] <= 3.0, "{ratios:?}");
    let objective = Objective::new(cancer(), &ObjectiveOptions::default()).unwrap();
    assert_relative_eq!(
        objective.analyze().unwrap().minimum,
        MINIMUM,
        epsilon = 1e-10
    );
}

#[test]
fn every_task_loss_and_constraint_is_certified_against_enumeration() {
    let survival = |signal: Vec<f64>| {
        Labels::survival(
            signal
                .iter()
                .enumerate()
                .map(|(k, s)| ((-s).exp(), k % 3 > 0)),
        )
        .unwrap()
    };
    let grouped = |signal: Vec<f64>| {
        Labels::grades(signal)
            .unwrap()
            .with_groups((0..300).map(|k| k % 40))
            .unwrap()
    };
    let sets = [
        simulated(300, 4, 0, binary),
        simulated(300, 4, 1, survival),
        simulated(300, 4, 2, grouped),
        wine(Task::Rank),
    ];
    let scores = sets.iter().flat_map(|data| {
        [None, Some(0.3), Some(50.0)].map(|radius| (data.clone(), radius, Triplets::Neighbours))
    });
    let classes = simulated(40, 3, 3, |signal| {
        Labels::classes(signal.iter().map(|s| *s as i8))
    });
    for (data, radius, triplets) in scores.chain(
        [Triplets::Neighbours, Triplets::All].map(|triplets| (classes.clone(), None, triplets)),
    ) {
        for &(loss, _) in Loss::ALL {
            let options = with(|o: &mut FitOptions| {
                (o.objective.loss, o.objective.radius, o.objective.triplets) =
                    (loss, radius, triplets)
            });
            let fit = fit(data.clone(), &options).unwrap();
            let (summary, kernel) = (fit.model.summary(), fit.objective.kernel());
            let problem = fit.objective.problem(&*kernel).unwrap();
            let (value, least) = (
                problem.objective(&fit.theta).unwrap(),
                problem
                    .objective(&fit.objective.analyze().unwrap().minimizer)
                    .unwrap(),
            );
            assert_relative_eq!(summary.objective, value, epsilon = 2e-10);
            let covered = value - least <= summary.certificate.gap_bound.unwrap() + 1e-14;
            assert!(
                summary.certificate.reached && covered,
                "{:?} {loss:?} {radius:?}: {:?}",
                data.task(),
                summary.certificate
            );
        }
    }
}

#[test]
fn a_tolerance_past_the_precision_of_the_sums_ends_with_advice() {
    let fit = fit(cancer(), &with(|o: &mut FitOptions| o.tolerance = 1e-30)).unwrap();
    let certificate = fit.model.summary().certificate;
    assert!(
        !certificate.reached && certificate.gap_bound.unwrap() < 1e-10,
        "{certificate:?}"
    );
    assert!(fit.warning.unwrap().contains("not precise enough"));
}

#[test]
fn a_budget_or_an_interruption_still_gives_a_model_and_a_true_bound() {
    for polynomial in [None, Some(Polynomial::default())] {
        let options = with(|o: &mut FitOptions| o.polynomial = polynomial);
        let limited = fit(
            cancer(),
            &with(|o: &mut FitOptions| {
                (o.polynomial, o.max_tuples) = (options.polynomial.clone(), Some(40_000))
            }),
        )
        .unwrap();
        let stopped = fit_observed(cancer(), &options, |_| ControlFlow::Break(())).unwrap();
        for (fit, advice) in [(limited, "raise --max-tuples"), (stopped, "interrupted")] {
            let summary = fit.model.summary();
            assert!(
                !summary.certificate.reached
                    && (1..=40_000).contains(&summary.tuples_drawn)
                    && fit.warning.unwrap().contains(advice)
            );
            assert!(
                fit.curve
                    .iter()
                    .all(|at| at.gap_bound.unwrap() >= at.objective - MINIMUM)
            );
        }
    }
}

#[test]
fn the_polynomial_schedule_takes_its_steps_or_runs_to_the_tolerance() {
    for &(sampler, _) in Sampler::ALL {
        let run = |steps| {
            let polynomial = with(|p: &mut Polynomial| (p.sampler, p.steps) = (sampler, steps));
            fit(
                simulated(400, 3, 0, binary),
                &with(|o: &mut FitOptions| o.polynomial = Some(polynomial)),
            )
            .unwrap()
            .model
        };
        assert_eq!(run(Some(777)).summary().steps, 777);
        assert!(run(None).summary().certificate.reached);
    }
}

#[test]
fn the_plans_steps_reach_about_the_tolerance() {
    let data = simulated(2_000, 8, 0, binary);
    let plan = plan(
        &Objective::new(data.clone(), &ObjectiveOptions::default()).unwrap(),
        &FitOptions::default(),
    )
    .unwrap();
    let mean_gap = |steps: u64| {
        let polynomial = with(|p: &mut Polynomial| p.steps = Some(steps));
        let gap = |seed| {
            let options = with(|o: &mut FitOptions| {
                (o.seed, o.polynomial) = (seed, Some(polynomial.clone()))
            });
            fit(data.clone(), &options)
                .unwrap()
                .model
                .summary()
                .objective
                - plan.analysis.minimum
        };
        (0..40).map(gap).sum::<f64>() / 40.0
    };
    let complete = with(|o: &mut FitOptions| {
        o.polynomial = Some(with(|p: &mut Polynomial| p.sampler = Sampler::Complete))
    });
    let objective = Objective::new(data.clone(), &ObjectiveOptions::default()).unwrap();
    assert!(matches!(
        tuplewise::plan(&objective, &complete),
        Err(Error::Option {
            option: "sampler",
            ..
        })
    ));
    let steps = plan.forecast_steps.unwrap();
    assert!(mean_gap(2 * steps) < 1e-4 && 1e-4 < mean_gap(steps / 2));
    assert!(plan.guaranteed_steps.unwrap() > steps && plan.variance_ratio.unwrap() > 1.0);
}

#[test]
fn cross_validation_penalises_few_rows_more_than_many() {
    let options = with(|o: &mut FitOptions| o.objective.l2 = Penalty::CrossValidated(5));
    let [few, many] =
        [60, 6_000].map(|rows| fit(simulated(rows, 30, 0, binary), &options).unwrap());
    assert!(few.model.summary().l2 >= 10.0 * many.model.summary().l2 && many.trials.len() > 3);
    let fixed = with(|o: &mut FitOptions| o.objective.l2 = Penalty::Fixed(few.model.summary().l2));
    assert_eq!(
        fit(simulated(60, 30, 0, binary), &fixed).unwrap().model,
        few.model
    );
}

#[test]
fn probabilities_average_to_the_positive_share() {
    let model = fit(cancer(), &FitOptions::default()).unwrap().model;
    let scores = model
        .predict(&table(&example("breast-cancer.csv")))
        .unwrap()
        .values;
    let total: f64 = scores
        .iter()
        .map(|&score| model.calibration().unwrap().probability(score))
        .sum();
    assert_relative_eq!(total, 212.0 * 213.0 / 214.0 + 357.0 / 359.0, epsilon = 1e-4);
}

#[test]
fn sparse_rows_give_the_dense_result_wherever_their_indices_lie() {
    let text = |spacing: usize| {
        let mut stream = Stream::new(0);
        let mut line = |row: usize| {
            format!(
                "{} {}:1 {}:{}\n",
                row % 2,
                spacing * (1 + row % 4),
                spacing * (5 + stream.below(60) as usize),
                stream.unit()
            )
        };
        (0..500).map(&mut line).collect::<String>()
    };
    let options = with(|o: &mut FitOptions| o.tolerance = 1e-9);
    let [dense, sparse, hashed] = [1, 50, 1 << 19].map(|spacing| {
        fit(
            Dataset::new(table(&text(spacing)), &DataOptions::default()).unwrap(),
            &options,
        )
        .unwrap()
        .model
    });
    assert_eq!(
        [&dense, &sparse, &hashed].map(|model| model.weights()[0].len()),
        [64, 3200, 64]
    );
    assert_eq!(
        (sparse.summary().scale, sparse.summary().certificate.method),
        (Scale::MaxAbs, Method::StrongConvexity)
    );
    for other in [sparse, hashed] {
        assert_relative_eq!(
            other.summary().objective,
            dense.summary().objective,
            epsilon = 1e-9
        );
    }
}

#[test]
fn single_precision_changes_the_minimum_only_by_rounding() {
    let model = fit(
        cancer(),
        &with(|o: &mut FitOptions| {
            (o.objective.precision, o.tolerance) = (Precision::Single, 1e-8)
        }),
    )
    .unwrap()
    .model;
    assert_relative_eq!(model.summary().objective, MINIMUM, epsilon = 1e-7);
}

#[test]
fn a_metric_ignores_noise_and_its_transform_gives_its_distance() {
    let (train, test) = simulated(900, 60, 0, |signal| {
        Labels::classes(signal.iter().map(|&s| s > 0.0))
    })
    .split(0.3, 0)
    .unwrap();
    let reduced = fit(
        train,
        &with(|o: &mut FitOptions| (o.components, o.objective.l2) = (Some(2), Penalty::Fixed(0.1))),
    )
    .unwrap();
    assert!(
        reduced.notes[0].contains("50 leading principal components")
            && reduced.model.weights().len() == 2
    );
    assert!(reduced.evaluate(&test).unwrap().knn_accuracy.is_some());

    let fit = fit(
        wine(Task::Metric),
        &with(|o: &mut FitOptions| o.objective.triplets = Triplets::All),
    )
    .unwrap();
    let points = fit
        .model
        .predict(&table(&example("wine.csv")))
        .unwrap()
        .values;
    let distance = |a: usize, b: usize| {
        (0..13)
            .map(|k| (points[13 * a + k] - points[13 * b + k]).powi(2))
            .sum::<f64>()
    };
    let expected = Loss::Logistic.value(distance(70, 3) - distance(70, 100));
    assert_relative_eq!(
        fit.objective.kernel().value(&fit.theta, &[70, 100, 3]),
        expected,
        max_relative = 1e-8
    );
    assert!(
        fit.model.summary().train.knn_accuracy > fit.model.summary().train.euclidean_knn_accuracy
    );
}

#[test]
fn all_triplets_of_many_rows_get_a_sampled_certificate() {
    let data = simulated(1_100, 2, 0, |signal| {
        Labels::classes(signal.iter().map(|&s| s > 0.0))
    });
    let options = with(|o: &mut FitOptions| {
        (o.objective.triplets, o.objective.l2, o.tolerance) =
            (Triplets::All, Penalty::Fixed(1.0), 0.02)
    });
    let model = fit(data, &options).unwrap().model;
    let Certificate {
        method,
        confidence,
        reached,
        ..
    } = model.summary().certificate;
    assert_eq!(
        (
            method,
            confidence,
            reached,
            model.summary().objective_is_exact
        ),
        (Method::SampledGradient, 0.95, true, false)
    );
}

/// From 32,768 rows a fit starts on a part of them, which may miss a rare feature altogether.
#[test]
fn a_fit_on_many_rows_is_certified_with_a_rare_feature_and_with_groups() {
    const ROWS: usize = 40_000;
    let mut stream = Stream::new(0);
    let mut values: Vec<f64> = (0..ROWS * 3)
        .map(|_| stream.sample(StandardNormal))
        .collect();
    let mut signal = Vec::new();
    for (k, row) in values.chunks_mut(3).enumerate() {
        row[2] = f64::from(k % 10_000 == 1);
        signal.push(row[0] + 2.0 * row[2] + stream.sample::<f64, _>(StandardNormal));
    }
    let grades = Labels::grades(signal.iter().map(|s| s.round())).unwrap();
    for labels in [
        binary(signal),
        grades.with_groups((0..ROWS).map(|k| k / 10)).unwrap(),
    ] {
        let table = Table::from_rows(&values, 3, None).unwrap();
        let data = Dataset::with_labels(table, labels, &DataOptions::default()).unwrap();
        let fit = fit(data, &FitOptions::default()).unwrap();
        let minimum = fit.objective.analyze().unwrap().minimum;
        assert!(fit.model.summary().certificate.reached);
        // The part's own objective, which may be under the minimum, must stay off the curve.
        for at in &fit.curve {
            let gap = at.objective - minimum;
            assert!(
                (-1e-10..=at.gap_bound.unwrap() + 1e-10).contains(&gap),
                "{at:?}, {minimum}"
            );
        }
    }
}

/// Its coefficient may overshoot to where the loss is flat. More tuples alone mend that slowly.
#[test]
fn a_rare_feature_costs_no_more_than_a_few_epochs() {
    const FEATURES: usize = 40;
    let mut stream = Stream::new(1);
    let mut values: Vec<f64> = (0..40_000 * FEATURES)
        .map(|_| stream.sample(StandardNormal))
        .collect();
    let mut signal = Vec::new();
    for row in values.chunks_mut(FEATURES) {
        row[1..5].fill_with(|| f64::from(stream.random_bool(3e-4)));
        signal.push(2.0 * row[0] + stream.sample::<f64, _>(StandardNormal));
    }
    let table = Table::from_rows(&values, FEATURES, None).unwrap();
    let data = Dataset::with_labels(table, binary(signal), &DataOptions::default()).unwrap();
    for seed in 0..24 {
        let model = fit(data.clone(), &with(|o: &mut FitOptions| o.seed = seed))
            .unwrap()
            .model;
        let Summary {
            certificate,
            tuples_drawn,
            ..
        } = model.summary();
        assert!(
            certificate.reached && *tuples_drawn < 5_000_000,
            "seed {seed}: {tuples_drawn}"
        );
    }
}
