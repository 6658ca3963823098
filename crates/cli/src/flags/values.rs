//! The kinds of value that many flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tuplewise::Choice;
pub(crate) use tuplewise_bound::whole;

/// One of the names of a [`Choice`].
pub(super) fn choice<T: Choice>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::ALL.iter().map(|&(_, name)| name))
        .try_map(|name| T::named(&name).ok_or("unknown value"))
}
