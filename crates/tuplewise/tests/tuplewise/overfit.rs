//! The estimate of the optimism, and the choice of the penalty.

use tuplewise::{sgd::Stream, *};

use crate::support::{binary, normal, simulated};

/// One useful number, and four columns of this many `levels` that say nothing.
fn with_levels(rows: usize, levels: u64, seed: u64) -> Table {
    let mut stream = Stream::new(seed);
    let x: Vec<f64> = (0..rows).map(|_| normal(&mut stream)).collect();
    let classes = x.iter().map(|x| x + 1.5 * normal(&mut stream) > 0.0);
    let mut columns = vec![Column::numbers("y", classes), Column::numbers("x", x)];
    for name in ["a", "b", "c", "d"] {
        columns.push(Column::texts(
            name,
            (0..rows).map(|_| format!("v{}", stream.below(levels))),
        ));
    }
    Table::from_columns(columns).unwrap()
}

/// A fit, and its AUC on many new rows.
fn fit_and_test(levels: u64, seed: u64, options: &FitOptions) -> (Fit, f64) {
    let data = Dataset::new(with_levels(600, levels, seed), &DataOptions::labelled("y")).unwrap();
    let test = data.matching(with_levels(10_000, levels, !seed)).unwrap();
    let fit = fit(data, options).unwrap();
    let auc = fit.evaluate(&test).unwrap().concordance.unwrap();
    (fit, auc)
}

#[test]
fn the_optimism_is_on_average_what_new_rows_lose() {
    const FITS: u64 = 40;
    let mut misses = Vec::new();
    let mut mean_loss = 0.0;
    for seed in 0..FITS {
        let (fit, on_new_rows) = fit_and_test(20, seed, &FitOptions::default());
        let summary = fit.model.summary();
        let lost = summary.train.concordance.unwrap() - on_new_rows;
        misses.push(summary.optimism.unwrap() - lost);
        mean_loss += lost / FITS as f64;
    }
    let count = FITS as f64;
    let bias = misses.iter().sum::<f64>() / count;
    let variance = misses.iter().map(|miss| (miss - bias).powi(2)).sum::<f64>() / (count - 1.0);
    // Student's law passes 4.5 once in 17,000 times.
    let allowance = 4.5 * (variance / count).sqrt();
    assert!(bias.abs() < allowance, "{bias} against {allowance}");
    assert!(
        allowance < mean_loss / 5.0,
        "{allowance} against {mean_loss}"
    );
}

#[test]
fn an_overfit_is_warned_of_with_a_hessian_or_without_and_cross_validation_mends_it() {
    for (levels, has_sandwich) in [(50, true), (200, false)] {
        let (plain, plain_auc) = fit_and_test(levels, 0, &FitOptions::default());
        assert_eq!(
            plain.model.summary().standard_errors.is_some(),
            has_sandwich
        );
        assert!(plain.overfit.unwrap().contains("give `l2 = auto`"));
        let (_, tuned_auc) = fit_and_test(
            levels,
            0,
            &FitOptions::default().with_l2(Penalty::CrossValidated(5)),
        );
        assert!(
            tuned_auc > plain_auc + 0.03,
            "{tuned_auc} against {plain_auc}"
        );
    }
    let sound = fit(simulated(20_000, 3, 0, binary), &FitOptions::default()).unwrap();
    assert_eq!(
        (sound.overfit, sound.model.summary().optimism),
        (None, None)
    );
}

/// Multiplying unscaled features by c multiplies the best penalty by c².
#[test]
fn the_search_for_a_penalty_goes_past_either_end_of_its_first_grid() {
    let chosen = |factor: f64, seed: u64| {
        let mut stream = Stream::new(seed);
        let values: Vec<f64> = (0..60 * 30).map(|_| normal(&mut stream)).collect();
        let labels = binary(
            values
                .chunks(30)
                .map(|row| row[0] + normal(&mut stream))
                .collect(),
        );
        let values: Vec<f64> = values.iter().map(|value| factor * value).collect();
        let objective = ObjectiveOptions::default().with_scale(Scale::None);
        let options = FitOptions::default()
            .with_objective(objective)
            .with_l2(Penalty::CrossValidated(5));
        let fit = fit(Dataset::from_rows(&values, 30, labels).unwrap(), &options).unwrap();
        assert!(fit.trials.is_sorted_by(|a, b| a.l2 > b.l2));
        fit.model.summary().l2.log10()
    };
    for seed in 0..4 {
        let plain = chosen(1.0, seed);
        for factor in [1e-4, 1e3, 1e5] {
            let shift = chosen(factor, seed) - plain;
            assert!(
                (shift - 2.0 * factor.log10()).abs() < 1e-9,
                "{factor}, {seed}"
            );
        }
    }
}

#[test]
fn the_path_gives_the_held_out_losses_of_certified_fits() {
    let data = simulated(400, 20, 0, binary);
    // A ball that never binds makes each fold a certified fit by SGD.
    let [by_path, certified] = [None, Some(1e6)].map(|radius| {
        let objective = ObjectiveOptions::default().with_radius(radius);
        let options = FitOptions::default()
            .with_objective(objective)
            .with_tolerance(1e-10);
        fit(data.clone(), &options.with_l2(Penalty::CrossValidated(5)))
            .unwrap()
            .trials
    });
    assert_eq!(by_path.len(), certified.len());
    for (found, expected) in by_path.iter().zip(certified) {
        // A gap of ε moves a held-out loss by under √ε.
        assert!(
            (found.loss - expected.loss).abs() < 1e-5,
            "{found:?} against {expected:?}"
        );
    }
}

fn optimism(data: Dataset, objective: ObjectiveOptions) -> f64 {
    let fit = fit(data, &FitOptions::default().with_objective(objective)).unwrap();
    fit.model.summary().optimism.unwrap_or(0.0)
}

/// That of a fit to this `tolerance`, which must have one.
fn optimism_at(tolerance: f64, data: Dataset, objective: ObjectiveOptions) -> f64 {
    let options = FitOptions::default()
        .with_objective(objective)
        .with_tolerance(tolerance);
    fit(data, &options)
        .unwrap()
        .model
        .summary()
        .optimism
        .unwrap()
}

/// Labels that are independent of the features, so that new rows have a concordance of ½.
fn noise(rows: usize, features: usize, seed: u64) -> Dataset {
    simulated(rows, features, seed, |_| {
        Labels::binary((0..rows).map(|row| row % 2 == 0))
    })
}

#[test]
fn an_overfit_is_seen_under_the_squared_loss_and_under_a_large_penalty() {
    let defaults = ObjectiveOptions::default;
    assert!(optimism(noise(100, 150, 0), defaults().with_loss(Loss::Squared)) > 0.3);
    assert!(optimism(noise(200, 60, 0), defaults().with_l2(100.0)) > 0.1);
}

#[test]
fn tied_scores_are_no_overfit() {
    // Half of the pairs are tied. Without any two rows, the one coefficient keeps its sign.
    let x = Column::numbers("x", (0..300).map(|row| row < 150));
    let y = Column::numbers("y", (0..300).map(|row| (50..200).contains(&row)));
    let data = Dataset::from_columns([x, y], &DataOptions::labelled("y")).unwrap();
    let fit = fit(data, &FitOptions::default()).unwrap();
    assert_eq!(fit.model.summary().optimism, Some(0.0));
}

#[test]
fn many_pairs_that_share_a_margin_near_zero_are_no_overfit() {
    // A quarter of the pairs differ in z alone, whose coefficient rests on one row.
    let x = Column::numbers("x", (0..1001).map(|row| row < 500));
    let y = Column::numbers("y", (0..1001).map(|row| (150..650).contains(&row)));
    let z = Column::numbers("z", (0..1001).map(|row| row % 2 == 0));
    let data = Dataset::from_columns([x, y, z], &DataOptions::labelled("y")).unwrap();
    let optimism = optimism_at(1e-12, data, ObjectiveOptions::default());
    assert!(optimism < 0.01, "{optimism}");
}

#[test]
fn a_fit_that_stops_short_has_the_estimate_of_its_minimum() {
    // On most tables of noise both estimates fall to chance, and so cannot differ.
    for seed in 0..16 {
        let [usual, at_the_minimum] = [1e-4, 1e-12].map(|tolerance| {
            let objective = ObjectiveOptions::default().with_l2(30.0);
            optimism_at(tolerance, noise(100, 150, seed), objective)
        });
        assert!(
            (usual - at_the_minimum).abs() < 0.01,
            "{seed}: {usual}, {at_the_minimum}"
        );
    }
}

#[test]
fn a_ball_that_binds_is_no_overfit() {
    let in_a_ball = ObjectiveOptions::default().with_radius(0.01);
    assert!(optimism(simulated(3_000, 10, 0, binary), in_a_ball) < 0.01);
}

#[test]
fn a_ball_counts_though_the_fit_ends_short_of_its_edge() {
    let in_groups = |values: Vec<f64>| {
        binary(values)
            .with_groups((0..360).map(|row| row / 12))
            .unwrap()
    };
    for seed in 0..8 {
        let [usual, at_the_edge] = [1e-4, 1e-9].map(|tolerance| {
            let in_a_ball = ObjectiveOptions::default().with_radius(0.1);
            optimism_at(tolerance, simulated(360, 20, seed, in_groups), in_a_ball)
        });
        // The two fits order about a hundredth of the pairs differently.
        assert!(
            (usual - at_the_edge).abs() < 0.02,
            "{seed}: {usual}, {at_the_edge}"
        );
    }
}

#[test]
fn matched_pairs_of_noise_are_expected_to_fall_to_chance() {
    const FITS: u64 = 20;
    const PAIRS: usize = 150;
    let pairs = |_| {
        let labels = Labels::binary((0..2 * PAIRS).map(|row| row % 2 == 0));
        labels
            .with_groups((0..2 * PAIRS).map(|row| row / 2))
            .unwrap()
    };
    let expected = |seed: u64| {
        let fit = fit(
            simulated(2 * PAIRS, 40, seed, pairs),
            &FitOptions::default(),
        )
        .unwrap();
        fit.model.summary().train.concordance.unwrap() - fit.model.summary().optimism.unwrap()
    };
    // In training it is about 0.72. One estimate's deviation is about 0.05, and none is under ½.
    let mean = (0..FITS).map(expected).sum::<f64>() / FITS as f64;
    assert!(mean < 0.56, "{mean}");
}

#[test]
fn cross_validation_never_ends_at_a_score_of_zero() {
    for seed in 0..8 {
        let options = FitOptions::default().with_l2(Penalty::CrossValidated(5));
        let fit = fit(noise(200, 60, seed), &options).unwrap();
        assert!(fit.model.summary().train.concordance > Some(0.6), "{seed}");
    }
}

#[test]
fn what_holds_within_one_group_alone_is_an_overfit() {
    const GROUPS: usize = 12;
    const SIZE: usize = 400;
    // One feature orders the rows of each group, and is noise in every other.
    let mut stream = Stream::new(0);
    let values = Vec::from_iter((0..GROUPS * SIZE * GROUPS).map(|_| normal(&mut stream)));
    let rows = values.chunks(GROUPS).enumerate();
    let labels = Labels::binary(rows.map(|(row, features)| features[row / SIZE] > 0.0));
    let labels = labels.with_groups((0..GROUPS * SIZE).map(|row| row / SIZE));
    let data = Dataset::from_rows(&values, GROUPS, labels.unwrap()).unwrap();
    // The training AUC is about 0.63. A new group would lose all that lead, and new rows none.
    let optimism = optimism(data, ObjectiveOptions::default());
    assert!(optimism > 0.1, "{optimism}");
}
