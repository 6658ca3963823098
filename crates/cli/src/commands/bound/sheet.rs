//! The results, gathered as JSON and as a table at once.

use serde_json::{Value, json};
use tuplewise::theory::Error;
use tuplewise_report::number;

use crate::output::{row, table};

/// The results so far, in both forms.
#[derive(Default)]
pub(super) struct Sheet {
    json: Value,
    rows: Vec<Vec<String>>,
    /// Why each null in the JSON has no value.
    notes: Vec<String>,
}

impl Sheet {
    /// Starts a part of the table.
    pub(super) fn heading(&mut self, text: &str) {
        if !self.rows.is_empty() {
            self.rows.push(row![""]);
        }
        self.rows.push(row![text]);
    }

    /// Adds a result under `key`, a path with dots, and on the table's line `name`.
    pub(super) fn add(&mut self, key: &str, name: &str, result: Result<impl Into<Value>, Error>) {
        let name = format!("  {name}");
        match result {
            Ok(value) => {
                let value = value.into();
                self.rows.push(row![name, show(&value)]);
                self.set(key, value);
            }
            Err(error) => {
                self.rows.push(row![name, format!("no value: {error}")]);
                self.notes.push(format!("{key}: {error}"));
                self.set(key, Value::Null);
            }
        }
    }

    fn set(&mut self, key: &str, value: Value) {
        let mut place = &mut self.json;
        for part in key.split('.') {
            place = &mut place[part];
        }
        *place = value;
    }

    pub(super) fn json(&self) -> Value {
        let mut json = self.json.clone();
        json["notes"] = json!(self.notes);
        json
    }

    pub(super) fn text(&self) -> String {
        table(&self.rows)
    }
}

/// A count, a number, a list, a matrix or named parts, on one line.
fn show(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let is_matrix = items.iter().any(Value::is_array);
            let shown: Vec<String> = items.iter().map(show).collect();
            shown.join(if is_matrix { "; " } else { ", " })
        }
        Value::Object(parts) => {
            let shown: Vec<String> = parts
                .iter()
                .map(|(name, part)| format!("{name} {}", show(part)))
                .collect();
            shown.join(", ")
        }
        _ if value.is_u64() => value.to_string(),
        _ => number(value.as_f64().unwrap_or(f64::NAN)),
    }
}
