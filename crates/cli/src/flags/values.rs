//! The kinds of value that many flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tuplewise::Choice;

/// Just under 2^64, past which a float is no `u64`.
const LARGEST_WHOLE: f64 = 1.8e19;

/// One of the names of a [`Choice`].
pub(super) fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|&(_, name)| name))
        .try_map(|name| T::named(&name).ok_or("unknown value"))
}

/// A whole number, also as `1e6` or `1_000_000`.
pub(crate) fn whole<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let text = text.replace('_', "");
    let from_float = || {
        let float: f64 = text.parse().ok()?;
        let is_whole = float.fract() == 0.0 && (0.0..LARGEST_WHOLE).contains(&float);
        is_whole.then_some(float as u64)
    };
    let number = text.parse::<u64>().ok().or_else(from_float);
    number
        .and_then(|number| number.try_into().ok())
        .ok_or("it must be a whole number, not negative".into())
}
