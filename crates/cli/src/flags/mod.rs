//! The groups of flags that several commands share, and the library options that they stand for.

mod data;
mod outcome;
mod reading;
mod steps;
mod testing;
mod values;

pub(crate) use data::{Data, check_cutoff};
pub(crate) use outcome::Outcome;
pub(crate) use reading::Reading;
pub(crate) use steps::Steps;
pub(crate) use testing::Testing;
pub(crate) use values::whole;
