//! Proven bounds on how far an objective is above its minimum.
//!
//! Each result in chapters 10 and 11 of the book has a file here, which follows its steps.
//! The comments write H for a Hessian, and F for the objective.
//!
//! | result | file |
//! |---|---|
//! | Proposition 10.1 | [`strong_convexity`] |
//! | Lemma 10.2 and Theorem 10.3 | [`self_concordance`] |
//! | Theorem 10.4 | [`row_by_row`] |
//! | Proposition 10.5 | [`quadratic`] |
//! | Proposition 10.6 | [`multiplier`] |
//! | Theorem 10.7 | [`sampled`] |
//! | Lemma 11.2 | `Accuracy`, in the layer of the objective |
//! | Lemma 11.3 | [`whitening`] |
//! | Theorem 11.4 | [`sum_errors`] |
//! | Proposition 11.5 | [`saving`] |
//! | a kernel of your own | [`enumerated`] and [`trust`] |
//!
//! [`certifier`] takes the least of those that apply, and [`obstacle`] says why none is of use. A
//! cluster has those of [`premises`].

mod bound;
mod certifier;
mod enumerated;
mod multiplier;
mod obstacle;
mod premises;
mod quadratic;
mod row_by_row;
mod sampled;
mod saving;
mod self_concordance;
mod strong_convexity;
mod sum_errors;
mod trust;
mod whitening;

pub use bound::{Certificate, Method};
pub(crate) use certifier::{Certifier, Culprits, Evidence};
pub use enumerated::certify;
pub(crate) use enumerated::{from_gradient, loss_gradient, mean_over_tuples};
pub(crate) use multiplier::is_at_the_edge;
pub(crate) use premises::Premises;
pub(crate) use sampled::Looks;
pub use sampled::certify_by_sampling;
pub(crate) use saving::as_saved;
pub(crate) use sum_errors::{Gauge, Leverages};
pub(crate) use trust::{probe_convexity, require_convex};
