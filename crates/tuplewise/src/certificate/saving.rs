//! What the objective can rise by when a metric θ is saved as L, whose LᵀL is not quite θ.

use tuplewise_core::pack_symmetric;

use super::bound::Certificate;
use crate::{
    linalg::{at_most, minus, norm_at_most, rounding, symmetric_product},
    objective::Objective,
    task::{Output, root},
};

/// The roundings in an entry of LᵀL beside those of its sum: 2 in the packing, and 1 in each of the
/// two factors as they go into the file's units.
const ENTRY_STEPS: usize = 4;
/// Those in the last formula, beside the ones in the bound on ‖z‖, which enters twice.
const FORMULA_STEPS: usize = 24;

/// A `certificate` of `theta`, as one that also holds for the θ + Δ that the model stands for. It
/// gains ‖g‖‖Δ‖ + (sup ℓ″·‖z‖² + λ)‖Δ‖²/2, where the true ‖g‖ is at most `gradient_length`.
///
/// A score's stays as it is, since the rounding of its coefficients is among the errors of the sums.
pub(crate) fn as_saved(
    certificate: Certificate,
    objective: &Objective,
    theta: &[f64],
    gradient_length: f64,
) -> Certificate {
    if objective.data.labels.task().output() == Output::Score {
        return certificate;
    }
    let shift = shift(theta);
    let longest = objective.features().diameter().unwrap_or(f64::INFINITY);
    let curvature = objective.loss.max_curvature() * longest * longest + objective.l2;
    let rise = (gradient_length + 0.5 * curvature * shift) * shift;
    certificate.raised(at_most(rise, 2 * theta.len() + FORMULA_STEPS))
}

/// A bound on ‖Δ‖: the computed LᵀL's distance from θ, and the rounding of that product.
fn shift(theta: &[f64]) -> f64 {
    let root = root(theta);
    let product = pack_symmetric(&symmetric_product(&root, &root));
    let product_error = rounding(root.ncols() + ENTRY_STEPS) * root.norm_squared();
    norm_at_most(&minus(&product, theta)) + product_error
}
