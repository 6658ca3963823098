//! From a table's cells to the rows that SGD reads. See [`Pipeline`].

mod basis;
mod binding;
mod census;
mod conversion;
mod encoded;
mod encoder;
mod input;
mod moments;
mod options;
mod outliers;
mod pipeline;
mod reduction;
mod scaling;
mod selection;
mod slots;
mod source;
mod surprises;

pub use basis::Place;
pub(crate) use basis::{Bumps, Coordinates, Expander, MAX_BASIS_COLUMNS, Shape};
pub(crate) use binding::Binding;
pub(crate) use encoded::{Encoded, names_of_the_parts};
pub(crate) use encoder::Encoder;
pub use options::{Basis, Missing, Precision, Scale};
pub(crate) use pipeline::{Pipeline, Recipe};
pub(crate) use scaling::Scaling;
pub(crate) use selection::Selection;
pub(crate) use surprises::Surprises;
