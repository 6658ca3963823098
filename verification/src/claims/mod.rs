//! The registry. Each claim's file reads as its statement, experiment, control and plot.
//!
//! No claim imports another: what several need is in `shared`. A claim draws its seeds in the
//! order of its calls to `Lab::seed`, so moving one of those calls changes its numbers.

mod claim;
mod shared;

mod averaging;
mod azuma;
mod certificate;
mod covariance;
mod deviation;
mod equal_cost;
mod fast_rate;
mod generalization;
mod intervals;
mod local_curvature;
mod mean_bounds;
mod normality;
mod rate_c1;
mod rate_c2;
mod recursion;
mod risk_law;
mod unbiased;
mod uniform_deviation;
mod variance;

pub use claim::Claim;

/// The first sixteen of [`ALL_CLAIMS`], for programs that rely on this array's length.
pub const CLAIMS: [Claim; 16] = *ALL_CLAIMS.first_chunk().unwrap();

/// Every claim. Later versions may add more.
pub const ALL_CLAIMS: &[Claim] = &[
    unbiased::CLAIM,
    variance::CLAIM,
    recursion::CLAIM,
    rate_c1::CLAIM,
    rate_c2::CLAIM,
    mean_bounds::CLAIM,
    covariance::CLAIM,
    normality::CLAIM,
    risk_law::CLAIM,
    azuma::CLAIM,
    deviation::CLAIM,
    uniform_deviation::CLAIM,
    generalization::CLAIM,
    averaging::CLAIM,
    certificate::CLAIM,
    intervals::CLAIM,
    equal_cost::CLAIM,
    fast_rate::CLAIM,
    local_curvature::CLAIM,
];
