//! The distinct values of a column, of which `Yes` and `yes ` are one.

use std::{cmp::Ordering, fmt};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tuplewise_io::{Decimal, Value, fold, spelled_number};

use super::dates::unambiguous_days;

/// One value of a label or of a categorical column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Level {
    Number(f64),
    Text(String),
}

impl Level {
    /// A text, as a number if it is one.
    pub(crate) fn parse(text: &str) -> Self {
        let number = text
            .trim()
            .replace('−', "-")
            .parse()
            .ok()
            .filter(|x: &f64| x.is_finite());
        number.map_or_else(|| Self::Text(text.trim().to_owned()), Self::Number)
    }

    pub(crate) fn value(&self) -> Value<'_> {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Text(text) => Value::Text(text),
        }
    }

    /// The number that it is, or that it spells.
    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number + 0.0),
            Self::Text(text) => match Self::parse(text) {
                Self::Number(number) => Some(number + 0.0),
                Self::Text(_) => None,
            },
        }
    }

    /// Numerals by size, then texts in any letter case.
    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let by_size = match (self.number(), other.number()) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (a, b) => a.is_none().cmp(&b.is_none()),
        };
        by_size.then_with(|| self.key().cmp(&other.key()))
    }

    /// A text that two levels share only if they are the same.
    pub(crate) fn key(&self) -> String {
        fold(&self.to_string())
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

/// A number as the key of a hash table. −0 is 0, and the bits in which round numbers differ are
/// moved to where the hasher reads them best.
#[inline]
pub(crate) fn number_key(number: f64) -> u64 {
    (number + 0.0).to_bits().rotate_left(16)
}

/// Numbers the levels in the order in which they are met.
#[derive(Clone, Debug, Default)]
pub(crate) struct Levels {
    pub(crate) list: Vec<Level>,
    numbers: FxHashMap<u64, usize>,
    /// Each folded text, and each spelling of it that has been met.
    texts: FxHashMap<String, usize>,
}

impl Levels {
    pub(crate) fn of(levels: &[Level]) -> Self {
        let mut known = Self::default();
        for level in levels {
            known.add(level.value());
        }
        known
    }

    /// The number of a value that has been added in this spelling.
    #[inline]
    pub(crate) fn get(&self, value: Value<'_>) -> Option<usize> {
        match value {
            Value::Number(number) => self.numbers.get(&number_key(number)).copied(),
            Value::Text(text) => self.texts.get(text).copied(),
            Value::Missing => None,
        }
    }

    /// The number of a value, which is new if the value is. A missing one has none.
    #[inline]
    pub(crate) fn add(&mut self, value: Value<'_>) -> Option<usize> {
        if let Some(known) = self.get(value) {
            return Some(known);
        }
        let next = self.list.len();
        match value {
            Value::Number(number) => {
                self.numbers.insert(number_key(number), next);
                // JSON has no infinity, so that one is kept as a word.
                let word = || Level::Text(value.to_string());
                self.list.push(if number.is_finite() {
                    Level::Number(number + 0.0)
                } else {
                    word()
                });
                Some(next)
            }
            Value::Text(text) => {
                let number = *self.texts.entry(fold(text)).or_insert(next);
                self.texts.insert(text.to_owned(), number);
                if number == next {
                    self.list.push(Level::Text(text.to_owned()));
                }
                Some(number)
            }
            Value::Missing => None,
        }
    }

    /// For each number that any level spells, all the levels that do. `decimal` is the mark of
    /// their file, if it is known.
    pub(crate) fn by_number(&self, decimal: Option<Decimal>) -> ByNumber {
        let mut by_number = FxHashMap::<Spelled, Vec<usize>>::default();
        for (place, level) in self.list.iter().enumerate() {
            if let Some(number) = spelled(level.value(), decimal) {
                by_number.entry(number).or_default().push(place);
            }
        }
        ByNumber(by_number)
    }

    /// Makes a value that has not been added another spelling of a `level`.
    pub(crate) fn alias(&mut self, value: Value<'_>, level: usize) {
        match value {
            Value::Number(number) => self.numbers.insert(number_key(number), level),
            Value::Text(text) => self.texts.insert(text.to_owned(), level),
            Value::Missing => None,
        };
    }

    /// The levels in sorted order.
    pub(crate) fn sorted(&self) -> Vec<Level> {
        let mut sorted = self.list.clone();
        sorted.sort_by(Level::compare);
        sorted
    }
}

/// Levels by the numbers that they spell, as `42`, `042` and `42,0` all spell one. So do
/// `2013-02-01` and `2013-02-01 00:00:00`.
pub(crate) struct ByNumber(FxHashMap<Spelled, Vec<usize>>);

/// The [key](number_key) of a numeral, or of a date's days.
#[derive(PartialEq, Eq, Hash)]
enum Spelled {
    Numeral(u64),
    Date(u64),
}

impl ByNumber {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The levels that spell the same number as `value` does in a file with this `decimal` mark.
    pub(crate) fn like(&self, value: Value<'_>, decimal: Option<Decimal>) -> &[usize] {
        let levels = spelled(value, decimal).and_then(|number| self.0.get(&number));
        levels.map_or(&[], Vec::as_slice)
    }
}

fn spelled(value: Value<'_>, decimal: Option<Decimal>) -> Option<Spelled> {
    let numeral = |number: f64| Spelled::Numeral(number_key(number));
    let date = |days: f64| Spelled::Date(number_key(days));
    match value {
        Value::Number(number) => Some(numeral(number)),
        Value::Text(text) => spelled_number(text.trim(), decimal)
            .map(numeral)
            .or_else(|| unambiguous_days(text).map(date)),
        Value::Missing => None,
    }
}
