//! Independent runs of the production SGD, and their errors.

mod cloud;
mod simulator;
mod steps;

pub(crate) use cloud::{Cloud, Moments};
pub(crate) use simulator::Simulator;
pub(crate) use steps::{StepRule, doubling};
