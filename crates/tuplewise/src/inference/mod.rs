//! What a fit says of the population: standard errors, intervals and probabilities.
//! All of it is estimated, and none of it is certified.

mod calibration;
mod drawn_pairs;
mod groups;
mod hazard;
mod identification;
mod influence;
mod intervals;
mod optimism;
mod scales;
mod spectrum;
mod standard_errors;
mod standardizer;

pub use calibration::Calibration;
pub(crate) use groups::{Shares, sample_correction};
pub(crate) use hazard::{Hazard, HazardAt};
pub(crate) use influence::{Background, Influences};
pub(crate) use intervals::{half_width, two_sided_p_value, wilson_interval};
pub(crate) use optimism::fall_when_left_out;
pub(crate) use standard_errors::{StandardErrors, standard_errors};
pub(crate) use standardizer::Standardizer;
