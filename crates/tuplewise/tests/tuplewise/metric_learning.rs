//! What a learned metric is, and what it is good for.

use approx::assert_relative_eq;
use tuplewise::{sgd::Stream, *};

use crate::support::{example, normal, simulated, two_classes, wine};

const FEATURES: usize = 10;

/// A metric for data whose first feature decides the class, with its weight on each feature.
/// It is checked to beat the Euclidean metric on rows that it has not seen.
fn weights_among_noise(triplets: Triplets, seed: u64) -> [f64; FEATURES] {
    let mut stream = Stream::new(seed);
    let values: Vec<f64> = (0..600 * FEATURES).map(|_| normal(&mut stream)).collect();
    let labels = Labels::classes(values.chunks(FEATURES).map(|row| row[0] > 0.0));
    let data = Dataset::from_rows(&values, FEATURES, labels).unwrap();
    let (train, test) = data.split(0.5, seed).unwrap();
    let objective = ObjectiveOptions::default().with_triplets(triplets);
    let fit = fit(train, &FitOptions::default().with_objective(objective)).unwrap();

    let found = fit.evaluate(&test).unwrap();
    assert!(found.knn_accuracy.unwrap() > found.euclidean_knn_accuracy.unwrap());
    // The diagonal of A = LᵀL, where the model's weights are the rows of L.
    let transform = fit.model.weights();
    std::array::from_fn(|feature| transform.iter().map(|row| row[feature].powi(2)).sum())
}

#[test]
fn a_metric_from_all_triplets_weighs_the_signal_over_all_the_noise() {
    for seed in 0..4 {
        let [signal, noise @ ..] = weights_among_noise(Triplets::All, seed);
        assert!(signal > noise.iter().sum(), "{signal}, {noise:?}");
    }
}

/// Neighbours are near in the noise too, so that the noise keeps some weight.
#[test]
fn a_metric_from_neighbours_weighs_the_signal_most() {
    for seed in 0..4 {
        let [signal, noise @ ..] = weights_among_noise(Triplets::Neighbours, seed);
        assert!(noise.iter().all(|&one| signal > one), "{signal}, {noise:?}");
    }
}

#[test]
fn for_sgd_wide_data_are_reduced_and_the_components_asked_for_are_kept() {
    let options = FitOptions::default()
        .with_l2(0.1)
        .with_components(2)
        .with_batch(16);
    let fit = fit(simulated(600, 60, 0, two_classes), &options).unwrap();
    assert!(fit.notes[0].contains("50 leading principal components"));
    assert!(
        fit.notes
            .join("\n")
            .contains("keeps 2 of the metric's 50 directions")
    );
    let widths: Vec<usize> = fit.model.weights().iter().map(Vec::len).collect();
    assert_eq!(widths, [60, 60]);
}

const WIDE: usize = 60;

/// Columns in one unit. The class shows only in the last, which varies least.
fn faint_signal(rows: usize, seed: u64) -> Dataset {
    let mut stream = Stream::new(seed);
    let mut values = Vec::new();
    for row in 0..rows {
        values.extend((1..WIDE).map(|_| normal(&mut stream)));
        values.push((row % 2) as f64 + 0.2 * normal(&mut stream));
    }
    Dataset::from_rows(&values, WIDE, Labels::classes((0..rows).map(|row| row % 2))).unwrap()
}

#[test]
fn a_wide_metric_keeps_the_dimension_that_varies_least_and_beats_the_euclidean_one() {
    let fit = fit(faint_signal(600, 0), &FitOptions::default()).unwrap();
    assert_eq!(fit.ending, Ending::Certified);
    assert_eq!(fit.model.weights().len(), WIDE);
    let found = fit.evaluate(&faint_signal(1_000, 1)).unwrap();
    assert!(
        found.knn_accuracy > found.euclidean_knn_accuracy,
        "{found:?}"
    );
    assert_eq!(found.warning(), None);
}

#[test]
fn a_wide_metric_leaves_columns_in_one_unit_unscaled_unless_one_value_dwarfs_the_rest() {
    let scale_with = |first_value: f64| {
        let mut stream = Stream::new(0);
        // The first column tells the classes apart, and the others are faint noise.
        let cell = |at: usize| {
            0.1 * normal(&mut stream) + f64::from(at.is_multiple_of(WIDE) && at / WIDE % 2 == 1)
        };
        let mut values = Vec::from_iter((0..200 * WIDE).map(cell));
        values[1] = first_value;
        let data = Dataset::from_rows(&values, WIDE, Labels::classes((0..200).map(|row| row % 2)));
        Objective::new(data.unwrap(), &ObjectiveOptions::default())
            .unwrap()
            .scale()
    };
    assert_eq!([0.0, 1e6].map(scale_with), [Scale::None, Scale::Standard]);
}

#[test]
fn under_a_large_penalty_a_wide_metric_is_the_euclidean_one() {
    let fit = fit(faint_signal(200, 0), &FitOptions::default().with_l2(1e6)).unwrap();
    let metric = sgd::unpack_symmetric(&fit.theta);
    assert!((&metric / metric[(0, 0)]).is_identity(1e-5));
}

#[test]
fn the_certificate_of_a_wide_metric_covers_what_a_longer_fit_gains() {
    for &(loss, _) in Loss::ALL {
        let options = FitOptions::default()
            .with_objective(ObjectiveOptions::default().with_loss(loss).with_l2(1e-2));
        let [rough, fine] = [1e-3, 1e-8].map(|tolerance| {
            fit(
                faint_signal(60, 0),
                &options.clone().with_tolerance(tolerance),
            )
            .unwrap()
        });
        let kernel = rough.objective.kernel();
        let problem = rough.objective.problem(&*kernel).unwrap();
        let [value, least] = [&rough, &fine].map(|fit| problem.objective(&fit.theta).unwrap());
        let summary = rough.model.summary();
        assert_relative_eq!(summary.objective, value, epsilon = 1e-9);
        assert_eq!([rough.ending, fine.ending], [Ending::Certified; 2]);
        assert!((0.0..summary.certificate.gap_bound.unwrap()).contains(&(value - least)));
    }
}

#[test]
fn a_metric_that_does_worse_than_the_euclidean_one_says_so() {
    let fit = fit(
        wine(Task::Metric),
        &FitOptions::default().with_components(1),
    )
    .unwrap();
    let warning = fit.model.summary().train.warning().unwrap();
    assert!(warning.contains("worse than the Euclidean distance"));
}

#[test]
fn the_transform_gives_the_distance_that_was_trained() {
    let objective = ObjectiveOptions::default().with_triplets(Triplets::All);
    let options = FitOptions::default().with_objective(objective);
    let fit = fit(wine(Task::Metric), &options).unwrap();

    let prediction = fit.model.predict(&example("wine.csv")).unwrap();
    let points: Vec<&[f64]> = prediction.values.chunks(prediction.width).collect();
    let distance = |a: usize, b: usize| -> f64 {
        let coordinates = points[a].iter().zip(points[b]);
        coordinates.map(|(a, b)| (a - b).powi(2)).sum()
    };
    let [anchor, friend, stranger] = [70, 100, 3];
    let margin = distance(anchor, stranger) - distance(anchor, friend);
    let kernel = fit.objective.kernel();
    let trained = kernel.value(&fit.theta, &[anchor, friend, stranger]);
    assert_relative_eq!(trained, Loss::Logistic.value(margin), max_relative = 1e-8);

    let train = &fit.model.summary().train;
    assert!(train.knn_accuracy > train.euclidean_knn_accuracy);
}

#[test]
fn classes_given_apart_from_a_table_are_the_same_in_any_order() {
    let clusters = |classes: &[i32]| {
        let classes = classes.repeat(5);
        let values: Vec<f64> = (0..)
            .zip(&classes)
            .map(|(row, class)| f64::from(100 * class + row))
            .collect();
        Dataset::from_rows(&values, 1, Labels::classes(classes)).unwrap()
    };
    let fit = fit(clusters(&[0, 1, 2]), &FitOptions::default()).unwrap();
    assert_eq!(
        fit.evaluate(&clusters(&[2, 1])).unwrap().knn_accuracy,
        Some(1.0)
    );
}
