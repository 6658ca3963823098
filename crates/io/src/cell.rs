//! One cell: a number, a text, or missing.

use std::{fmt, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{Decimal, Fault};

/// The spellings of a missing value, in any letter case.
const MISSING: [&str; 7] = ["", "na", "n/a", "#n/a", "nan", "null", "?"];
/// A text is stored as a NaN with these high bits, and its number in the low 32.
const TEXT_TAG: u64 = 0x7FFC_7E57;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number, perhaps infinite, never NaN.
    Number(f64),
    /// Anything else, without the spaces around it.
    Text(&'a str),
    /// An empty cell, `NA`, `N/A`, `#N/A`, `NaN`, `null` or `?`.
    Missing,
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(x) if *x != 0.0 && !(1e-6..1e21).contains(&x.abs()) => write!(f, "{x:e}"),
            Self::Number(x) => write!(f, "{}", x + 0.0),
            Self::Text(text) => f.write_str(text),
            Self::Missing => Ok(()),
        }
    }
}

/// The form in which names and text labels are compared: lower case, with single spaces.
pub fn fold(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

#[inline]
pub(crate) fn unpack(cell: f64, texts: &[Arc<str>]) -> Value<'_> {
    if !cell.is_nan() {
        return Value::Number(cell);
    }
    let text = texts
        .get(cell.to_bits() as u32 as usize)
        .filter(|_| cell.to_bits() >> 32 == TEXT_TAG);
    text.map_or(Value::Missing, |text| Value::Text(text))
}

/// A field without padding, or the quotes that padding hid from the CSV parser.
pub(crate) fn trim(field: &[u8]) -> Result<&str, Fault> {
    let text = str::from_utf8(field).map_err(|_| Fault::Encoding)?.trim();
    Ok(text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .map_or(text, str::trim))
}

/// What a trimmed field holds. Digits may be grouped only where the decimal mark is certain.
pub(crate) fn interpret(text: &str, decimal: Option<Decimal>) -> Value<'_> {
    if MISSING.iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Value::Missing;
    }
    let number = if !text.starts_with(|c: char| c.is_ascii_digit() || "+-−.,iI".contains(c)) {
        None
    } else {
        let plain = match decimal {
            None => Some(text.replace('−', "-")),
            Some(Decimal::Point) => without_thousands(text, ',', '.'),
            Some(Decimal::Comma) => without_thousands(text, '.', ','),
        };
        plain.and_then(|plain| fast_float2::parse(plain).ok())
    };
    match number {
        Some(x) if f64::is_nan(x) => Value::Missing,
        Some(x) => Value::Number(x),
        None => Value::Text(text),
    }
}

/// `1.234,5` or `1,234.5` as `1234.5`, unless a `thousands` mark is where none can be.
fn without_thousands(text: &str, thousands: char, decimal: char) -> Option<String> {
    let whole = text
        .split(decimal)
        .next()?
        .trim_start_matches(['+', '-', '−']);
    let mut groups = whole.split(thousands);
    let first = groups.next()?;
    let grouped =
        (1..=3).contains(&first.len()) && !first.starts_with('0') && groups.all(|g| g.len() == 3);
    let marks = |text: &str| text.matches(thousands).count();
    (marks(text) == 0 || grouped && marks(whole) == marks(text)).then(|| {
        text.replace(thousands, "")
            .replace(decimal, ".")
            .replace('−', "-")
    })
}

/// Turns fields into cells, and keeps one copy of each text.
#[derive(Default)]
pub(crate) struct Packer {
    pub(crate) texts: Vec<Arc<str>>,
    numbers: FxHashMap<Arc<str>, u32>,
}

impl Packer {
    #[inline]
    pub(crate) fn cell(&mut self, field: &[u8], decimal: Option<Decimal>) -> Result<f64, Fault> {
        match fast_float2::parse::<f64, _>(field.trim_ascii()) {
            Ok(number) if decimal != Some(Decimal::Comma) => Ok(number),
            _ => self.unusual_cell(field, decimal),
        }
    }

    fn unusual_cell(&mut self, field: &[u8], decimal: Option<Decimal>) -> Result<f64, Fault> {
        Ok(self.value(interpret(trim(field)?, decimal)))
    }

    pub(crate) fn value(&mut self, value: Value<'_>) -> f64 {
        match value {
            Value::Number(number) => number,
            Value::Text(text) => self.text(text),
            Value::Missing => f64::NAN,
        }
    }

    pub(crate) fn text(&mut self, text: &str) -> f64 {
        let number = self.numbers.get(text).copied().unwrap_or_else(|| {
            let shared = Arc::<str>::from(text);
            let number = self.texts.len() as u32;
            self.texts.push(shared.clone());
            self.numbers.insert(shared, number);
            number
        });
        f64::from_bits(TEXT_TAG << 32 | u64::from(number))
    }
}
