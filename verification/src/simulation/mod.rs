//! Independent runs of the production SGD, and their errors.

mod allowances;
mod cloud;
mod simulator;
mod steps;

pub(crate) use allowances::{NONLINEARITY, allow_for_merging};
pub(crate) use cloud::{Cloud, Moments};
pub(crate) use simulator::Simulator;
pub(crate) use steps::{StepRule, doubling};
