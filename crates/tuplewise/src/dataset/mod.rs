//! A table whose columns have their roles, and its parts.

mod rows;
mod split;

pub use rows::Dataset;
