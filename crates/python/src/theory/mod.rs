//! The theory, for a notebook.

mod analysis;
mod arrays;
mod bounds;
mod limits;

pub(crate) use analysis::Analysis;
pub(crate) use bounds::Setting;
pub(crate) use limits::{forecast, limit_covariance, risk_quantile};
