//! Held-out rows teach the model nothing, and are read as the model reads any new row.

use tuplewise::{sgd::Stream, *};

use crate::support::{clean, normal, table, y};

const ROWS: usize = 40;

/// Row `odd` has a huge number and a level of its own. Some other rows lack the number.
fn data(odd: Option<usize>) -> Dataset {
    let number = |row: usize| match row {
        _ if Some(row) == odd => 1e6,
        _ if row.is_multiple_of(7) => f64::NAN,
        _ => (row * row % 11 + row % 2) as f64,
    };
    let level = |row: usize| match row {
        _ if Some(row) == odd => "a",
        _ => ["b", "c", "d"][row % 3],
    };
    let columns = [
        Column::numbers("x", (0..ROWS).map(number)),
        Column::texts("g", (0..ROWS).map(level)),
        Column::numbers("y", (0..ROWS).map(|row| (row % 2) as f64)),
    ];
    Dataset::from_columns(columns, &y().with_missing(Missing::Mean)).unwrap()
}

#[test]
fn a_row_changes_the_model_if_and_only_if_it_is_not_held_out() {
    let split = |odd| data(odd).split(0.25, 0).unwrap();
    let model = |odd| fit(split(odd).0, &FitOptions::default()).unwrap().model;
    let plain = model(None);
    let without_effect = (0..ROWS).filter(|&row| model(Some(row)) == plain).count();
    assert_eq!(without_effect, split(None).1.rows());
}

#[test]
fn a_level_that_only_held_out_rows_have_is_pointed_out() {
    let is_noted = |&row: &usize| {
        let (_, test) = data(Some(row)).split(0.25, 0).unwrap();
        let notes = test.notes().join("\n");
        notes.starts_with("the held-out part of") && notes.contains("unseen in training")
    };
    assert_eq!((0..ROWS).filter(is_noted).count(), ROWS / 4);
}

#[test]
fn a_value_missing_only_from_test_rows_becomes_the_training_mean() {
    let data = Dataset::new(table(&clean()), &y().with_missing(Missing::Mean)).unwrap();
    // The mean of x is 1.8375. With 0 in its place, the last row would score under the first.
    let test = |x: &str| data.matching(table(&format!("x,z,y\n1,3,0\n{x},3,1\n")));
    let fit = fit(data.clone(), &FitOptions::default()).unwrap();

    let concordance = |x| fit.evaluate(&test(x).unwrap()).unwrap().concordance;
    assert_eq!(concordance("NA"), Some(1.0));
    assert_eq!(concordance("0"), Some(0.0));

    let loss = |x| {
        let on_test = fit.objective.on_test_data(test(x).unwrap()).unwrap();
        on_test.value(&fit.theta).unwrap()
    };
    approx::assert_relative_eq!(loss("NA"), loss("1.8375"), max_relative = 1e-12);
}

fn cross_validated() -> FitOptions {
    FitOptions::default().with_l2(Penalty::CrossValidated(5))
}

/// The first feature tells the class, and the second is noise. Row 0 is negative, and has `first`.
fn with_first_value(first: f64, labels: fn(Vec<bool>) -> Labels) -> Dataset {
    let mut stream = Stream::new(0);
    let classes: Vec<bool> = (0..500).map(|row| row % 2 == 1).collect();
    let row = |&class: &bool| {
        [
            2.0 * f64::from(class) + normal(&mut stream),
            normal(&mut stream),
        ]
    };
    let mut values: Vec<f64> = classes.iter().flat_map(row).collect();
    values[0] = first;
    Dataset::from_rows(&values, 2, labels(classes)).unwrap()
}

#[test]
fn one_outlier_does_not_outweigh_the_rest_of_its_fold() {
    let kinds: [fn(Vec<bool>) -> Labels; 2] = [Labels::binary, Labels::classes];
    // The first trial is all that matters here, and the later ones are slow beside an outlier.
    let options = cross_validated().with_max_tuples(50_000);
    for labels in kinds {
        for outlier in [999.0, 1e15] {
            let fit = fit(with_first_value(outlier, labels), &options).unwrap();
            // That is the loss of a model that knows nothing.
            let at_zero = Loss::Logistic.value(0.0);
            assert!(fit.trials[0].loss < at_zero, "{outlier}: {:?}", fit.trials);
        }
    }
}

/// One row in twenty-one is not zero, so that some folds are over 5% dense and some are under.
#[test]
fn every_fold_has_the_kind_of_scaling_of_the_final_fit() {
    let value = |row: usize| f64::from(row.is_multiple_of(21)) * (1 + row % 2) as f64;
    let values: Vec<f64> = (0..420).map(value).collect();
    let labels = Labels::binary((0..420).map(|row| row % 21 == 0 || row % 4 == 1));
    let data = Dataset::from_rows(&values, 1, labels).unwrap();

    let by_default = fit(data.clone(), &cross_validated()).unwrap();
    let mut named = cross_validated();
    named.objective.scale = Some(by_default.model.summary().scale);
    assert_eq!(by_default.trials, fit(data, &named).unwrap().trials);
}

#[test]
fn a_fold_without_a_feature_has_the_loss_of_a_constant_score() {
    let text = format!("g,y\nb,1\n{}", "a,0\na,1\n".repeat(10));
    let data = Dataset::new(table(&text), &y()).unwrap();
    let fit = fit(data, &cross_validated()).unwrap();
    // The other folds hold out only rows of one level, which tie.
    for trial in &fit.trials {
        approx::assert_relative_eq!(trial.loss, Loss::Logistic.value(0.0), epsilon = 2e-10);
    }
    assert_eq!(fit.model.summary().l2, 1.0);
}
