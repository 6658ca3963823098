//! What the text of a cell means: a number, a missing value, or itself.

use std::borrow::Cow;

use crate::{Decimal, Value, decimal::may_group};

/// What France, Switzerland and others put between thousands: three kinds of space, and apostrophes.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// The usual marks of a missing value, in any letter case. C prints a NaN with its sign.
const USUAL_MARKS: [&str; 8] = ["na", "n/a", "#n/a", "nan", "-nan", "+nan", "null", "?"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Lexicon {
    /// `None` if nothing settles it. A point is then the mark, and digits are not grouped.
    pub(crate) decimal: Option<Decimal>,
    /// The marks of a missing value, in place of the usual ones. Those that are numbers are found
    /// by value once the table is read, which keeps them out of the loop over plain numbers.
    pub(crate) marks: Option<Vec<String>>,
}

impl Lexicon {
    /// Whether a number as Rust prints it means just that.
    #[inline]
    pub(crate) fn has_plain_numbers(&self) -> bool {
        self.decimal != Some(Decimal::Comma)
    }

    /// What a trimmed field holds.
    pub(crate) fn interpret<'a>(&self, text: &'a str) -> Value<'a> {
        let is_marked = match &self.marks {
            Some(marks) => is_among(text, marks),
            None => is_among(text, &USUAL_MARKS),
        };
        if text.is_empty() || is_marked {
            return Value::Missing;
        }
        number(text, self.decimal).map_or(Value::Text(text), Value::Number)
    }

    pub(crate) fn is_text(&self, text: &str) -> bool {
        matches!(self.interpret(text), Value::Text(_))
    }

    pub(crate) fn is_number(&self, text: &str) -> bool {
        matches!(self.interpret(text), Value::Number(_))
    }
}

pub(crate) fn is_among(text: &str, marks: &[impl AsRef<str>]) -> bool {
    let is_it = |mark: &str| mark.trim().eq_ignore_ascii_case(text);
    marks.iter().any(|mark| is_it(mark.as_ref()))
}

/// The number that `text` is. It needs a digit, so `INF` is a word. Digits may be grouped only where
/// the decimal mark is certain.
pub(crate) fn number(text: &str, decimal: Option<Decimal>) -> Option<f64> {
    let unsigned = text.trim_start_matches(['+', '-', '−', '.', ',']);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let text = &without_spacers(text)?;
    let plain = match decimal {
        None => text.replace('−', "-"),
        Some(Decimal::Point) => without_thousands(text, ',', '.')?,
        Some(Decimal::Comma) => without_thousands(text, '.', ',')?,
    };
    fast_float2::parse(plain).ok()
}

/// The number that a text spells with either decimal mark, the `likely` one first. Unless that is the
/// comma, `5,000` spells none, since it may be 5 or 5000.
#[doc(hidden)]
pub fn spelled_number(text: &str, likely: Option<Decimal>) -> Option<f64> {
    let with_point = || number(text, None);
    let with_comma = || number(text, Some(Decimal::Comma));
    match likely {
        Some(Decimal::Comma) => with_comma().or_else(with_point),
        _ => with_point().or_else(|| with_comma().filter(|_| !may_group(text, ','))),
    }
}

/// `1 234,5` or `1'234.5` without the mark between its thousands, which is never a decimal one.
fn without_spacers(text: &str) -> Option<Cow<'_, str>> {
    let Some(spacer) = text.chars().find(|c| SPACERS.contains(c)) else {
        return Some(Cow::Borrowed(text));
    };
    let whole = text.split(['.', ',']).next()?;
    is_grouped(text, whole, spacer).then(|| Cow::Owned(text.replace(spacer, "")))
}

/// Whether `mark` stands between the thousands of a number's `whole` part, and nowhere else.
fn is_grouped(text: &str, whole: &str, mark: char) -> bool {
    let mut groups = whole.trim_start_matches(['+', '-', '−']).split(mark);
    let is_first = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(is_first)
        && groups.all(|group| group.len() == 3)
        && !text[whole.len()..].contains(mark)
}

/// `1.234,5` or `1,234.5` as `1234.5`, unless a `thousands` mark is where none can be.
fn without_thousands(text: &str, thousands: char, decimal: char) -> Option<String> {
    let whole = text.split(decimal).next()?;
    (!text.contains(thousands) || is_grouped(text, whole, thousands)).then(|| {
        text.replace(thousands, "")
            .replace(decimal, ".")
            .replace('−', "-")
    })
}
