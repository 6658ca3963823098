//! One cell: a number, a text, or missing.

use std::{fmt, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{Fault, lexicon::Lexicon};

/// A text is stored as a NaN with these high bits, and its number in the low 32.
const TEXT_TAG: u64 = 0x7FFC_7E57;
/// Any numeral of up to this many digits is an `f64` of its own, and is printed as it was read.
const EXACT_DIGITS: usize = 15;
/// So whole numbers under this are each an `f64` of their own, and are printed in full.
pub(crate) const EXACT: f64 = 1e15;
/// A smaller number is printed with an exponent.
const TOO_SMALL: &str = "0.000000";

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A number, perhaps infinite, never NaN.
    Number(f64),
    /// Anything else, without the spaces around it.
    Text(&'a str),
    /// An empty cell, or one of the [marks](crate::ReadOptions::na) of a missing value.
    Missing,
}

impl<'a> Value<'a> {
    /// A text in a form that keeps its spelling: a number if that number is printed just so, as `42`
    /// and `250.1` are, and otherwise the text itself, as for `042` and `250.10`.
    pub fn as_typed(text: &'a str) -> Self {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let are_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let is_plain = are_digits(whole)
            && are_digits(fraction)
            && whole.len() + fraction.len() <= EXACT_DIGITS
            && (whole == "0" || whole.starts_with(|c| c != '0'))
            && (whole == unsigned || fraction.ends_with(|c| c != '0'))
            && !unsigned.starts_with(TOO_SMALL)
            && text != "-0";
        let number = is_plain.then(|| fast_float2::parse(text).ok());
        number.flatten().map_or(Self::Text(text), Self::Number)
    }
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

/// Whether a numeral is written as a code is: with leading zeros, or with more digits than an `f64`
/// holds.
#[doc(hidden)]
pub fn is_code(text: &str) -> bool {
    let digits = text.trim_start_matches('-').as_bytes();
    matches!(digits, [b'0', b'0'..=b'9', ..])
        || digits.len() > EXACT_DIGITS && digits.iter().all(u8::is_ascii_digit)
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

/// A field without padding, the quotes that padding hid from the CSV parser, or the byte-order mark
/// of a file that was joined to another.
pub(crate) fn trim(field: &[u8]) -> Result<&str, Fault> {
    let text = str::from_utf8(field).map_err(|_| Fault::Encoding)?;
    let text = text.trim_start_matches('\u{feff}').trim();
    Ok(text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .map_or(text, str::trim))
}

/// A block stores a text as a NaN with marked bits, so any other NaN must be the plain one.
#[inline]
pub(crate) fn number_cell(number: f64) -> f64 {
    if number.is_nan() { f64::NAN } else { number }
}

/// Turns fields into cells, and keeps one copy of each text.
#[derive(Default)]
pub(crate) struct Packer {
    pub(crate) texts: Vec<Arc<str>>,
    numbers: FxHashMap<Arc<str>, u32>,
}

impl Packer {
    /// One that goes on after these `texts`, whose cells keep their meaning.
    pub(crate) fn after(texts: &[Arc<str>]) -> Self {
        Self {
            texts: texts.to_vec(),
            numbers: FxHashMap::default(),
        }
    }
    #[inline]
    pub(crate) fn cell(&mut self, field: &[u8], lexicon: &Lexicon) -> Result<f64, Fault> {
        match fast_float2::parse::<f64, _>(field.trim_ascii()) {
            Ok(number) if number.is_finite() && lexicon.has_plain_numbers() => Ok(number),
            _ => self.unusual_cell(field, lexicon),
        }
    }

    fn unusual_cell(&mut self, field: &[u8], lexicon: &Lexicon) -> Result<f64, Fault> {
        Ok(self.value(lexicon.interpret(trim(field)?)))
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
