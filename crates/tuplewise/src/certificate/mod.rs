//! Proven bounds on how far an objective is above its minimum.
//!
//! Each section of the manual's proof has a file here, which keeps its symbols and its steps.
//!
//! | section | file |
//! |---|---|
//! | Strong convexity | [`strong_convexity`] |
//! | Self-concordance | [`self_concordance`] |
//! | Row by row | [`row_by_row`] |
//! | The squared loss | [`quadratic`] |
//! | Under a constraint | [`strong_convexity`] and [`multiplier`] |
//! | The error of the sums | [`sum_errors`] |
//! | A sampled gradient | [`sampled`] |
//!
//! [`certifier`] takes the least of those that apply.

mod bound;
mod certifier;
mod multiplier;
mod quadratic;
mod row_by_row;
mod sampled;
mod self_concordance;
mod strong_convexity;
mod sum_errors;

pub use bound::{Certificate, Method};
pub(crate) use certifier::{Certifier, Evidence};
pub(crate) use multiplier::is_at_the_edge;
pub(crate) use sampled::Looks;
pub use sampled::certify_by_sampling;
pub use strong_convexity::certify;
pub(crate) use strong_convexity::from_exact_gradient;
