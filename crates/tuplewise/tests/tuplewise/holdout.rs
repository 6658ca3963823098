//! Held-out rows teach the model nothing, and are read as the model reads any new row.

use tuplewise::*;

use crate::support::{clean, table, y};

const ROWS: usize = 40;

/// Row `odd` has a huge number and a level of its own. Some other rows lack the number.
fn data(odd: Option<usize>) -> Dataset {
    let number = |row: usize| match row {
        _ if Some(row) == odd => 1e6,
        _ if row % 7 == 0 => f64::NAN,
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
        test.notes().join("\n").contains("unseen in training")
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
