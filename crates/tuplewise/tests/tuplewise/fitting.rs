//! Why a fit ends, its schedules, its penalty, and how its rows are stored.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use tuplewise::{sgd::Stream, *};

use crate::support::{
    CANCER_MINIMUM, binary, cancer, clean, example, refused, simulated, table, y,
};

fn polynomial(schedule: Polynomial) -> FitOptions {
    FitOptions::default().with_polynomial(schedule)
}

fn both_schedules() -> [FitOptions; 2] {
    [FitOptions::default(), polynomial(Polynomial::default())]
}

#[test]
fn a_tolerance_past_the_precision_of_the_sums_ends_with_advice() {
    let fit = fit(cancer(), &FitOptions::default().with_tolerance(1e-30)).unwrap();
    let certificate = fit.model.summary().certificate;
    assert_eq!(fit.ending, Ending::Stalled);
    assert!(!certificate.reached && certificate.gap_bound.unwrap() < 1e-10);
    assert!(fit.warning.unwrap().contains("not precise enough"));
}

#[test]
fn a_budget_or_an_interruption_still_gives_a_model_and_a_true_bound() {
    const BUDGET: u64 = 40_000;
    for options in both_schedules() {
        let limited = fit(cancer(), &options.clone().with_max_tuples(BUDGET)).unwrap();
        let stopped = fit_observed(cancer(), &options, |_| ControlFlow::Break(())).unwrap();
        for (fit, ending, advice) in [
            (limited, Ending::Budget, "raise `max_tuples`"),
            (stopped, Ending::Interrupted, "interrupted"),
        ] {
            let summary = fit.model.summary();
            assert_eq!(fit.ending, ending);
            assert!(!summary.certificate.reached);
            assert!((1..=BUDGET).contains(&summary.tuples_drawn));
            assert!(fit.warning.unwrap().contains(advice));
            for at in &fit.curve {
                assert!(at.gap_bound.unwrap() >= at.objective - CANCER_MINIMUM);
            }
        }
    }
}

#[test]
fn without_a_penalty_a_spent_budget_is_not_taken_for_convergence() {
    let unpenalised = FitOptions::default().with_l2(0.0);
    let data = simulated(400, 3, 0, binary);
    let whole = fit(data.clone(), &unpenalised).unwrap();
    assert_eq!((whole.ending, whole.warning), (Ending::Settled, None));

    // On a ball that binds there is no Hessian to estimate the gap from, only the last gain.
    let on_a_ball = unpenalised.objective.clone().with_radius(0.5);
    for options in [unpenalised.clone(), unpenalised.with_objective(on_a_ball)] {
        let cut_short = fit(data.clone(), &options.with_max_tuples(16)).unwrap();
        assert_eq!(cut_short.ending, Ending::Budget);
        assert!(cut_short.warning.unwrap().contains("ran out"));
    }
}

#[test]
fn sparse_rows_without_a_penalty_warn_when_the_budget_ends() {
    let line = |row: usize| format!("{} {}:1 {}:1\n", row % 2, 1 + row % 7, 10 + row * row % 997);
    let text: String = (0..400).map(line).collect();
    let data = Dataset::new(crate::support::table(&text), &DataOptions::default()).unwrap();
    for budget in [16, 1_000, 100_000] {
        let options = FitOptions::default().with_l2(0.0).with_max_tuples(budget);
        let cut_short = fit(data.clone(), &options).unwrap();
        assert_eq!(cut_short.ending, Ending::Budget);
        assert!(cut_short.warning.unwrap().contains("ran out"));
    }
}

#[test]
fn the_polynomial_schedule_takes_its_steps_or_runs_to_the_tolerance() {
    for &(sampler, _) in Sampler::ALL {
        let schedule = Polynomial::default().with_sampler(sampler);
        let run = |schedule| fit(simulated(400, 3, 0, binary), &polynomial(schedule)).unwrap();
        let fixed = run(schedule.clone().with_steps(777));
        assert_eq!(fixed.model.summary().steps, 777);
        assert_eq!(run(schedule.clone().with_steps(2)).ending, Ending::Steps);
        assert_eq!(run(schedule).ending, Ending::Certified);
    }
}

#[test]
fn a_step_far_too_large_is_an_error_that_names_the_step() {
    for loss in [Loss::Logistic, Loss::Squared] {
        let options = polynomial(Polynomial::default().with_steps(200).with_step_size(1e9))
            .with_objective(ObjectiveOptions::default().with_loss(loss));
        let data = Dataset::new(table(&clean()), &y()).unwrap();
        refused(fit(data, &options), &["diverged", "step"]);
    }
}

#[test]
fn separable_data_give_a_finite_loss_and_without_a_penalty_no_certificate() {
    let data = Dataset::new(table("x,y\n1,0\n2,0\n3,1\n4,1\n"), &y()).unwrap();
    let long_run = Polynomial::default().with_steps(10_000);
    for (l2, schedule) in [(1e-4, None), (0.0, None), (0.0, Some(long_run))] {
        let options = FitOptions::default()
            .with_l2(l2)
            .with_batch(1)
            .with_polynomial(schedule);
        let fit = fit(data.clone(), &options).unwrap();
        let summary = fit.model.summary();
        assert!(summary.objective < 0.05);
        assert_eq!(summary.certificate.gap_bound.is_some(), l2 > 0.0);
        let says_so = |note: &String| note.contains("there is no certificate");
        assert_eq!(fit.notes.iter().any(says_so), l2 == 0.0);

        let midway = 2.5 * fit.model.weights()[0][0];
        let probability = fit.model.calibration().unwrap().probability(midway);
        assert_relative_eq!(probability, 0.5, epsilon = 1e-6);
    }
}

#[test]
fn the_plans_steps_reach_about_the_tolerance() {
    const RUNS: u64 = 40;
    let data = simulated(2_000, 8, 0, binary);
    let objective = Objective::new(data.clone(), &ObjectiveOptions::default()).unwrap();
    let options = FitOptions::default();
    let plan = plan(&objective, &options).unwrap();
    let mean_gap = |steps: u64| {
        let gap = |seed| {
            let options = polynomial(Polynomial::default().with_steps(steps)).with_seed(seed);
            let model = fit(data.clone(), &options).unwrap().model;
            model.summary().objective - plan.analysis.minimum
        };
        (0..RUNS).map(gap).sum::<f64>() / RUNS as f64
    };

    let steps = plan.forecast_steps.unwrap();
    assert!(mean_gap(2 * steps) < options.tolerance && options.tolerance < mean_gap(steps / 2));
    assert!(plan.guaranteed_steps.unwrap() > steps && plan.variance_ratio.unwrap() > 1.0);
}

#[test]
fn cross_validation_penalises_few_rows_more_than_many() {
    let data = |rows| simulated(rows, 30, 0, binary);
    let options = FitOptions::default().with_l2(Penalty::CrossValidated(5));
    let [few, many] = [60, 6_000].map(|rows| fit(data(rows), &options).unwrap());
    let chosen = few.model.summary().l2;
    assert!(chosen >= 10.0 * many.model.summary().l2 && many.trials.len() > 3);

    let fixed = fit(data(60), &FitOptions::default().with_l2(chosen)).unwrap();
    assert_eq!(fixed.model, few.model);
}

#[test]
fn probabilities_average_to_the_positive_share() {
    let model = fit(cancer(), &FitOptions::default()).unwrap().model;
    let scores = model.predict(&example("breast-cancer.csv")).unwrap().values;
    let line = model.calibration().unwrap();
    let total: f64 = scores.iter().map(|&score| line.probability(score)).sum();
    // Platt's targets, for 212 positive rows and 357 negative ones.
    assert_relative_eq!(total, 212.0 * 213.0 / 214.0 + 357.0 / 359.0, epsilon = 1e-4);
}

#[test]
fn sparse_rows_give_the_dense_result_wherever_their_indices_lie() {
    let text = |spacing: usize| -> String {
        let mut stream = Stream::new(0);
        let line = |row: usize| {
            let first = spacing * (1 + row % 4);
            let second = spacing * (5 + stream.below(60) as usize);
            format!("{} {first}:1 {second}:{}\n", row % 2, stream.unit())
        };
        (0..500).map(line).collect()
    };
    let options = FitOptions::default().with_tolerance(1e-9);
    let [dense, sparse, hashed] = [1, 50, 1 << 19].map(|spacing| {
        let data = Dataset::new(table(&text(spacing)), &DataOptions::default()).unwrap();
        fit(data, &options).unwrap().model
    });

    let widths = [&dense, &sparse, &hashed].map(|model| model.weights()[0].len());
    assert_eq!(widths, [64, 3200, 64]);
    assert_eq!(sparse.summary().scale, Scale::MaxAbs);
    assert_eq!(sparse.summary().certificate.method, Method::StrongConvexity);
    for other in [sparse, hashed] {
        let found = other.summary().objective;
        assert_relative_eq!(found, dense.summary().objective, epsilon = 1e-9);
    }
}

#[test]
fn single_precision_changes_the_minimum_only_by_rounding() {
    let options = FitOptions::default()
        .with_objective(ObjectiveOptions::default().with_precision(Precision::Single))
        .with_tolerance(1e-8);
    let model = fit(cancer(), &options).unwrap().model;
    let rounding = f64::from(f32::EPSILON);
    assert_relative_eq!(
        model.summary().objective,
        CANCER_MINIMUM,
        epsilon = rounding
    );
}
