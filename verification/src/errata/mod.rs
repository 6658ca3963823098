//! The paper's slips and its restrictive hypotheses, each as a counterexample whose two sides are computed.

mod azuma;
mod erratum;
mod exact;
mod generalization;
mod mean;
mod recursion;

pub use erratum::{Erratum, ErratumKind};
use tuplewise::Error;

/// Computes E1 to E11.
///
/// # Errors
/// None, unless the library is broken.
pub fn errata() -> Result<Vec<Erratum>, Error> {
    Ok(vec![
        mean::e1_eta()?,
        mean::e2_later_steps()?,
        mean::e3_start_term()?,
        mean::e4_noise_term()?,
        azuma::e5_weight_sum()?,
        azuma::e6_third_tail()?,
        generalization::e7_lower_order_term()?,
        generalization::e8_kernel_of_both_signs()?,
        recursion::e9_long_step()?,
        azuma::e10_incompatible_conditions()?,
        recursion::e11_concave_kernels(),
    ])
}
