//! The pipeline's optional step after encoding: fixed features that let a linear score bend.
//!
//! Each column is read as one number, its cell. A [`shape`] turns that into the column's additive
//! features, and the radial basis adds [`bumps`] that depend on all the columns at once.

mod axes;
mod bumps;
mod expanded;
mod expander;
mod knots;
mod placing;
mod shape;
mod shaping;
mod stretching;
mod trial_fit;

pub(crate) use bumps::{Bumps, Coordinates};
pub(super) use expanded::Expanded;
pub(crate) use expander::Expander;
pub use shape::Place;
pub(crate) use shape::Shape;
pub(crate) use shaping::MAX_BASIS_COLUMNS;
