//! A table whose columns have their roles, and its parts.

mod latest;
mod left_out;
mod reading;
mod rows;
mod split;

pub use latest::latest_rows;
pub(crate) use reading::reading_like;
pub use rows::Dataset;
