//! The released model files open whole, and predict and evaluate as they did.
//!
//! The files to predict hold what a model's own rules decide: other spellings of its levels,
//! unseen levels, missing values, columns in another order and unknown sparse indices.

use serde_json::{Value, json};
use tuplewise::{Choice, Model, ReadOptions, Table};

use crate::recording::{FORMAT_2, RELEASES, Workspace};

/// Another processor, or another order of summation, may change the last few digits.
const ROUNDING: f64 = 1e-12;

fn is_close(found: f64, released: f64) -> bool {
    (found - released).abs() <= ROUNDING * released.abs().max(1.0)
}

/// Whether `found` has all that `released` has, with the same values.
fn holds_all_of(found: &Value, released: &Value) -> bool {
    match (found, released) {
        (Value::Object(found), Value::Object(released)) => released.iter().all(|(key, value)| {
            found
                .get(key)
                .is_some_and(|found| holds_all_of(found, value))
        }),
        (Value::Array(found), Value::Array(released)) => {
            found.len() == released.len()
                && found.iter().zip(released).all(|(a, b)| holds_all_of(a, b))
        }
        (Value::Number(found), Value::Number(released)) => {
            is_close(found.as_f64().unwrap(), released.as_f64().unwrap())
        }
        _ => found == released,
    }
}

/// The header and the cells of a CSV file of predictions.
fn predictions(text: &str) -> Value {
    let (header, rows) = text.split_once('\n').unwrap();
    let cell = |text: &str| text.parse::<f64>().map_or(json!(text), Value::from);
    let cells = |row: &str| Vec::from_iter(row.split(',').map(cell));
    let rows = Vec::from_iter(rows.lines().map(cells));
    json!({"header": header, "rows": rows})
}

#[test]
fn a_changed_number_or_a_lost_row_is_noticed() {
    let released = predictions("score\n1.5\n2\n");
    assert!(holds_all_of(&predictions("score\n1.5\n2.0\n"), &released));
    for changed in [
        "score\n1.5\n2.000000001\n",
        "score\n1.5\n",
        "value\n1.5\n2\n",
    ] {
        assert!(!holds_all_of(&predictions(changed), &released));
    }
}

#[test]
fn the_command_predicts_and_evaluates_each_released_model_as_it_did() {
    for release in RELEASES {
        let workspace = Workspace::new(release);
        for [name, _, data, flags] in release.cases("models.txt") {
            let found = workspace.text(&format!("predict ../models/{name}.json {data}"));
            let released = release.read(&format!("models/{name}.csv"));
            assert!(
                holds_all_of(&predictions(&found), &predictions(&released)),
                "{name}:\n{found}"
            );

            let found = workspace.json(&format!("eval ../models/{name}.json {data} {flags}"));
            let released = release.json(&format!("models/{name}.eval"));
            assert!(
                holds_all_of(&found["test"], &released),
                "{name}: {}",
                found["test"]
            );
        }
    }
}

#[test]
fn each_released_model_opens_whole() {
    for release in RELEASES {
        for [name, ..] in release.cases::<4>("models.txt") {
            let file = format!("models/{name}.json");
            let model = Model::load(release.path(&file)).unwrap();
            let released = release.json(&file);
            let weights = match released["predictor"].get("score") {
                Some(score) => json!([score["coefficients"]]),
                None => released["predictor"]["transform"]["components"].clone(),
            };
            assert_eq!(json!(model.weights()), weights, "{name}");
            assert_eq!(model.task().name(), released["target"]["task"], "{name}");
            assert!(
                holds_all_of(&json!(model.summary()), &released["summary"]),
                "{name}"
            );
        }
    }
}

#[test]
fn survival_chances_and_explanations_are_as_they_were() {
    let workspace = Workspace::new(FORMAT_2);
    for [name, arguments] in FORMAT_2.cases("predictions.txt") {
        let found = workspace.text(&format!("predict {arguments}"));
        let released = FORMAT_2.read(&format!("outputs/{name}.csv"));
        assert!(
            holds_all_of(&predictions(&found), &predictions(&released)),
            "{name}:\n{found}"
        );
    }
}

#[test]
fn no_key_of_format_2_is_lost_in_opening_a_model() {
    for [name, ..] in FORMAT_2.cases::<4>("models.txt") {
        let file = format!("models/{name}.json");
        let saved = Model::load(FORMAT_2.path(&file)).unwrap().to_json();
        let mut released = FORMAT_2.json(&file);
        assert_eq!(
            released.as_object_mut().unwrap().remove("version"),
            Some(json!(2))
        );
        assert!(
            holds_all_of(&serde_json::from_str(&saved).unwrap(), &released),
            "{name}"
        );
    }
}

/// Saving may write a later format, but the model must keep its rules.
#[test]
fn a_released_model_that_is_saved_again_is_the_same_model() {
    for release in RELEASES {
        for [name, _, data, _] in release.cases("models.txt") {
            let model = Model::load(release.path(&format!("models/{name}.json"))).unwrap();
            let saved = Model::from_json(&name, model.to_json().as_bytes()).unwrap();
            let path = release.path(&format!("data/{data}"));
            let table = Table::read(path, &ReadOptions::default()).unwrap();
            assert_eq!(saved, model, "{name}");
            assert_eq!(
                saved.predict(&table).unwrap(),
                model.predict(&table).unwrap(),
                "{name}"
            );
        }
    }
}
