//! One file for each figure.

mod bounds;
mod calculator;
mod cloud;
mod data;
mod rate;
mod samplers;

use crate::Figure;

/// Every figure.
pub const FIGURES: &[Figure] = &[
    data::FIGURE,
    samplers::FIGURE,
    rate::FIGURE,
    cloud::FIGURE,
    bounds::FIGURE,
    calculator::FIGURE,
];
