//! From a table's cells to the rows that SGD reads. See [`Pipeline`].

mod basis;
mod binding;
mod cells;
mod census;
mod coded;
mod conversion;
mod encoded;
mod encoder;
mod extent;
mod input;
mod inventory;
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
pub(crate) use conversion::stored_cells;
pub(crate) use encoded::{Encoded, names_of_the_parts};
pub(crate) use encoder::Encoder;
pub(crate) use extent::Extent;
pub(crate) use inventory::Inventory;
pub use options::{Basis, Missing, Precision, Scale};
pub(crate) use pipeline::{Pipeline, Recipe};
pub(crate) use scaling::Scaling;
pub(crate) use selection::{Selection, find_all, is_empty, note_on_no_values};
pub(crate) use surprises::Surprises;
