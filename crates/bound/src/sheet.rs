//! The results, gathered as JSON and as lines of text at once.

use serde_json::{Value, json};
use tuplewise_report::number;
use tuplewise_theory::Error;

/// The results, in both forms.
#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    json: Value,
    parts: Vec<Part>,
    /// Why each null in the JSON has no value.
    notes: Vec<String>,
    warning: Option<String>,
}

/// Some results under one heading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// What they are about.
    pub heading: String,
    /// Each one's name, and its value or why it has none.
    pub lines: Vec<[String; 2]>,
}

impl Sheet {
    pub(crate) fn new(warning: Option<String>) -> Self {
        Self {
            json: Value::Null,
            parts: Vec::new(),
            notes: Vec::new(),
            warning,
        }
    }

    /// Starts a part.
    pub(crate) fn heading(&mut self, text: &str) {
        self.parts.push(Part {
            heading: text.into(),
            lines: Vec::new(),
        });
    }

    /// Adds a result under `key`, a path with dots, and on the line `name` of the last part.
    pub(crate) fn add(&mut self, key: &str, name: &str, result: Result<impl Into<Value>, Error>) {
        let (shown, value) = match result.map(Into::into) {
            Ok(value) => (show(&value), value),
            Err(error) => {
                self.notes.push(format!("{key}: {error}"));
                (format!("no value: {error}"), Value::Null)
            }
        };
        self.set(key, value);
        let part = self.parts.last_mut().expect("a heading comes first");
        part.lines.push([name.into(), shown]);
    }

    fn set(&mut self, key: &str, value: Value) {
        let mut place = &mut self.json;
        for part in key.split('.') {
            place = &mut place[part];
        }
        *place = value;
    }

    /// What `--json` prints.
    pub fn json(&self) -> Value {
        let mut json = self.json.clone();
        json["notes"] = json!(self.notes);
        json
    }

    /// The results for people.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// A remark on flags that are allowed, and probably not meant.
    pub fn warning(&self) -> Option<&str> {
        self.warning.as_deref()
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
