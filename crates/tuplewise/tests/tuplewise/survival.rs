//! Survival probabilities, Uno's C and the AUC in time.

use approx::assert_relative_eq;
use tuplewise::{sgd::Stream, *};

use crate::support::{clean, normal, refused, table, train, y};

fn options() -> DataOptions {
    DataOptions::default().with_time("t").with_event("e")
}

/// Sixty rows with tied times and tied scores, from a formula.
fn tied() -> String {
    let line = |row: usize| {
        let x = row * row % 11;
        format!(
            "{x},{},{}\n",
            16 - x + row * 7 % 9,
            u8::from(row * 5 % 7 > 1)
        )
    };
    format!("x,t,e\n{}", (0..60).map(line).collect::<String>())
}

/// The expected values are scikit-survival's, from `concordance_index_ipcw`, `cumulative_dynamic_auc`
/// and `CoxPHSurvivalAnalysis` with Breslow's ties.
#[test]
fn the_measures_and_the_probabilities_are_scikit_survivals() {
    const UNO: f64 = 0.7956173394486231;
    const AUCS: [f64; 2] = [0.8248086126157458, 0.9033290671217292];
    const CHANCES: [f64; 6] = [1.0, 0.958617376, 0.729925307, 1.0, 0.76140836, 0.131276383];

    let data = Dataset::new(table(&tied()), &options()).unwrap();
    let fitted = fit(data.clone(), &FitOptions::default().with_at([18.0, 12.5])).unwrap();
    let test = fitted.evaluate(&data).unwrap();
    assert_eq!(test, fitted.model.summary().train);
    assert_relative_eq!(test.uno_concordance.unwrap(), UNO, epsilon = 1e-12);
    assert_relative_eq!(&test.time_auc[..], &AUCS[..], epsilon = 1e-12);

    let model = Model::from_json("model", fitted.model.to_json().as_bytes()).unwrap();
    let mut scorer = Scorer::new(&model).at(&[0.0, 12.5, 18.0]).unwrap();
    let found = scorer.predict(&table("x\n1\n6\n")).unwrap().survival;
    assert_relative_eq!(&found[..], &CHANCES[..], epsilon = 1e-6);
}

#[test]
fn the_probabilities_are_those_of_the_law_that_drew_the_rows() {
    // So many events are more than a model keeps.
    const ROWS: usize = 40_000;
    let mut stream = Stream::new(0);
    let x: Vec<f64> = (0..ROWS).map(|_| normal(&mut stream)).collect();
    let outcomes = x.iter().map(|x| {
        let [event, censoring] = [x.exp(), 0.5].map(|rate| -stream.unit().ln() / rate);
        (event.min(censoring), event < censoring)
    });
    let data = Dataset::from_rows(&x, 1, Labels::survival(outcomes).unwrap()).unwrap();
    let model = fit(data, &FitOptions::default()).unwrap().model;
    let probe = Table::from_rows(&[-1.0, 1.0], 1, None).unwrap();
    let found = Scorer::new(&model)
        .at(&[0.2, 1.0])
        .unwrap()
        .predict(&probe)
        .unwrap();
    let expected = [-1f64, 1.0].map(|x| [0.2, 1.0].map(|time| (-time * x.exp()).exp()));
    // The largest standard error of the four is under 0.004.
    assert_relative_eq!(&found.survival[..], expected.as_flattened(), epsilon = 0.02);
    assert!(model.to_json().len() < 250_000);
}

#[test]
fn scores_that_order_every_pair_still_give_probabilities() {
    let line = |row: u32| format!("{row},{},1\n", 50 - row);
    let text = format!("x,t,e\n{}", (0..50).map(line).collect::<String>());
    let model = train(&text, &options()).unwrap().model;
    let found = Scorer::new(&model)
        .at(&[25.0])
        .unwrap()
        .predict(&table("x\n-1e9\n10\n40\n1e9\n"));
    assert_relative_eq!(
        &found.unwrap().survival[..],
        &[1.0, 1.0, 0.0, 0.0][..],
        epsilon = 1e-6
    );
}

#[test]
fn a_time_or_a_model_that_has_no_answer_is_refused() {
    let data = Dataset::new(table(&tied()), &options()).unwrap();
    let model = fit(data.clone(), &FitOptions::default()).unwrap().model;
    for time in [-1.0, 24.5, f64::NAN] {
        refused(
            Scorer::new(&model).at(&[time]),
            &["`at` must be from 0 to 23"],
        );
        refused(
            model.evaluate_at(&data, None, &[time]),
            &["`at` must be after the first event"],
        );
    }
    let of_classes = train(&clean(), &y()).unwrap().model;
    refused(
        Scorer::new(&of_classes).at(&[1.0]),
        &["applies only to `task = survival`"],
    );
    let classes = Dataset::new(table(&clean()), &y()).unwrap();
    refused(
        fit(classes, &FitOptions::default().with_at([1.0])),
        &["applies only to"],
    );

    let grouped = tied().replace('\n', ",g\n").replacen("e,g", "e,ward", 1);
    let within = train(&grouped, &options().with_group("ward"))
        .unwrap()
        .model;
    refused(Scorer::new(&within).at(&[1.0]), &["within a group"]);
}
