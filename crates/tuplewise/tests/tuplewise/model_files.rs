//! Saved models. The fixtures are in format 1, and every later version must open them.

use proptest::prelude::*;
use serde_json::Value;
use tuplewise::*;

use crate::{
    bases::{fitted, mixed},
    support::{seeded, table},
};

const TASKS: [&str; 4] = ["auc", "rank", "survival", "metric"];

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

fn data(task: &str) -> Table {
    table(&fixture(if task == "rank" {
        "queries.letor"
    } else {
        "patients.csv"
    }))
}

/// A model's file, without what format 2 adds to one of format 1.
fn as_format_1(model: &Model) -> Value {
    let take = |object: &mut Value, key: &str| object.as_object_mut().unwrap().remove(key).unwrap();
    let mut file: Value = serde_json::from_str(&model.to_json()).unwrap();
    assert_eq!(std::mem::replace(&mut file["version"], 1.into()), 2);
    assert_eq!(take(&mut file["summary"], "precision"), Value::Null);
    assert_eq!(take(&mut file["summary"], "groups"), 0);
    assert_eq!(take(&mut file["target"], "matching"), "by_value");
    for input in file["encoder"]["inputs"].as_array_mut().unwrap() {
        assert_eq!(take(input, "matching"), "by_value");
    }
    file
}

#[test]
fn a_saved_model_of_each_task_opens_whole_and_predicts_as_it_did() {
    for task in TASKS {
        let text = fixture(&format!("{task}-1.json"));
        let model = Model::from_json(task, text.as_bytes()).unwrap();
        assert_eq!(model.task().name(), task);
        assert_eq!(
            as_format_1(&model),
            serde_json::from_str::<Value>(&text).unwrap()
        );
        let (prediction, expected) = (
            model.predict(&data(task)).unwrap(),
            table(&fixture(&format!("{task}-1.csv"))),
        );
        assert_eq!(prediction.values.len(), expected.rows() * prediction.width);
        for (found, row) in prediction
            .values
            .chunks(prediction.width)
            .zip(expected.iter(0..expected.rows()))
        {
            approx::assert_relative_eq!(found, &row.numbers()[..found.len()], epsilon = 1e-12);
            let probability = model.calibration().map(|line| line.probability(found[0]));
            assert!(probability.is_none_or(|found| (found - row.numbers()[1]).abs() < 1e-12));
        }
        let evaluation = model
            .evaluate(
                &model.dataset(data(task), &DataOptions::default()).unwrap(),
                None,
            )
            .unwrap();
        assert_eq!(
            (evaluation.concordance, evaluation.knn_accuracy),
            (
                model.summary().train.concordance,
                model.summary().train.knn_accuracy
            )
        );
    }
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let text = fixture("auc-1.json");
    let message = |text: &str| {
        Model::from_json("m.json", text.as_bytes())
            .unwrap_err()
            .to_string()
    };
    assert!(
        message(&text.replace("\"version\": 1", "\"version\": 99"))
            .contains("format 99, and this version reads up to")
    );
    for damaged in [
        &text[..text.len() / 2],
        "",
        "{}",
        "a,b\n1,2\n",
        &text.replace("\"coefficients\": [", "\"coefficients\": [1,"),
    ] {
        assert!(message(damaged).starts_with("m.json is not a tuplewise model, or is damaged"));
    }
}

/// Replaces the node at this place in a walk of the tree.
fn replace(node: &mut Value, place: &mut usize, new: &Value) -> bool {
    if *place == 0 {
        *node = new.clone();
        return true;
    }
    *place -= 1;
    match node {
        Value::Array(items) => items.iter_mut().any(|item| replace(item, place, new)),
        Value::Object(fields) => fields.values_mut().any(|field| replace(field, place, new)),
        _ => false,
    }
}

#[test]
fn no_edit_of_a_radial_model_gives_a_panic_or_a_score_that_is_not_finite() {
    let text = mixed(6, 0);
    let saved: Value = serde_json::from_str(&fitted(&text, Basis::Radial).model.to_json()).unwrap();
    let rows = table(&text);
    for new in [
        "0",
        "1",
        "18446744073709551615",
        "-1e308",
        "3e38",
        "true",
        "[]",
        "[0, 0]",
    ] {
        let new: Value = serde_json::from_str(new).unwrap();
        let edited = (0..).map_while(|mut place| {
            let mut json = saved.clone();
            replace(&mut json, &mut place, &new).then_some(json)
        });
        for json in edited {
            let Ok(model) = Model::from_json("m", json.to_string().as_bytes()) else {
                continue;
            };
            let scored = Scorer::new(&model)
                .explaining(2)
                .and_then(|mut scorer| scorer.predict(&rows));
            let is_finite = |found: Prediction| found.values.iter().all(|x| x.is_finite());
            assert!(scored.map_or(true, is_finite), "{json}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn an_edited_model_is_refused_or_gives_a_finite_output_for_each_row(
        task in prop::sample::select(&TASKS), mut place in 0..90usize, headless: bool,
        new in prop::sample::select(&["0", "1", "3", "4000000000", "18446744073709551615", "1e308", "null", "true", "[]", "[0, 0]", "\"metric\""]),
    ) {
        let mut json: Value = serde_json::from_str(&fixture(&format!("{task}-1.json")))?;
        replace(&mut json, &mut place, &serde_json::from_str(new)?);
        let rows = if headless { table("61,F,1.2\n70,M,0.9\n") } else { data(task) };
        if let Ok(model) = Model::from_json(task, json.to_string().as_bytes()) {
            if let Ok(prediction) = model.predict(&rows) {
                prop_assert!(prediction.values.len() == rows.rows() * prediction.width && prediction.values.iter().all(|x| x.is_finite()));
            }
            let evaluation = model.dataset(rows, &DataOptions::default()).and_then(|data| model.evaluate(&data, None));
            prop_assert!(evaluation.map_or(true, |found| found.concordance.or(found.knn_accuracy).is_some_and(|x| (0.0..=1.0).contains(&x))));
        }
    }
}
