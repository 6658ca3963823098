//! From a table's cells to scaled features.

mod binding;
mod encoder;
mod layout;
mod levels;
mod reduce;
mod scaling;

pub(crate) use binding::Binding;
pub(crate) use encoder::Encoder;
pub(crate) use layout::{Column, Layout};
pub(crate) use levels::{Level, Levels, note_on_spellings};
pub(crate) use reduce::leading_directions;
pub(crate) use scaling::Scaling;
