//! The released model files open whole, and predict and evaluate as they did.
//!
//! The files to predict hold what a model's own rules decide: other spellings of its levels,
//! unseen levels, missing values, columns in another order and unknown sparse indices.

use serde_json::{Value, json};
use tuplewise::{Choice, Model, ReadOptions, Table};

use crate::recording::{self, Workspace};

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

/// The header and the numbers of a CSV file of predictions.
fn predictions(text: &str) -> Value {
    let (header, rows) = text.split_once('\n').unwrap();
    let numbers = |row: &str| row.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = rows.lines().map(numbers).collect();
    json!({"header": header, "rows": rows})
}

fn recorded_json(name: &str) -> Value {
    serde_json::from_str(&recording::read(name)).unwrap()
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
    let workspace = Workspace::new();
    for [name, _, data, flags] in recording::cases("models.txt") {
        let found = workspace.text(&format!("predict ../models/{name}.json {data}"));
        let released = recording::read(&format!("models/{name}.csv"));
        assert!(
            holds_all_of(&predictions(&found), &predictions(&released)),
            "{name}:\n{found}"
        );

        let found = workspace.json(&format!("eval ../models/{name}.json {data} {flags}"));
        let released = recorded_json(&format!("models/{name}.eval"));
        assert!(
            holds_all_of(&found["test"], &released),
            "{name}: {}",
            found["test"]
        );
    }
}

#[test]
fn each_released_model_opens_whole() {
    for [name, ..] in recording::cases::<4>("models.txt") {
        let file = format!("models/{name}.json");
        let model = Model::load(recording::path(&file)).unwrap();
        let released = recorded_json(&file);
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

/// Saving may write a later format, but the model must keep its rules.
#[test]
fn a_released_model_that_is_saved_again_is_the_same_model() {
    for [name, _, data, _] in recording::cases("models.txt") {
        let model = Model::load(recording::path(&format!("models/{name}.json"))).unwrap();
        let saved = Model::from_json(&name, model.to_json().as_bytes()).unwrap();
        let path = recording::path(&format!("data/{data}"));
        let table = Table::read(path, &ReadOptions::default()).unwrap();
        assert_eq!(saved, model, "{name}");
        assert_eq!(
            saved.predict(&table).unwrap(),
            model.predict(&table).unwrap(),
            "{name}"
        );
    }
}
