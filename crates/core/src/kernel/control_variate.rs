//! Variance reduction as a change of kernel.

use std::fmt;

use super::{Batch, Coordinates, Kernel, SparseKernel};
use crate::{Error, TupleSpace, error::same_size};

/// A kernel with the same mean as another, and gradients whose variance vanishes at an anchor.
///
/// Its gradient is ∇H(tuple; θ) − ∇H(tuple; θ̃) + ḡ, where ḡ is the mean of ∇H(·; θ̃) over all
/// tuples. SGD on it is an epoch of SVRG (Johnson and Zhang, 2013).
#[derive(Clone, Copy)]
pub struct ControlVariate<'a> {
    kernel: &'a dyn Kernel,
    anchor: &'a [f64],
    mean_gradient: &'a [f64],
}

impl<'a> ControlVariate<'a> {
    /// Anchors `kernel` at θ̃, where its mean gradient, without any penalty, is `mean_gradient`.
    ///
    /// # Errors
    /// If either vector has the wrong length.
    pub fn new(
        kernel: &'a dyn Kernel,
        anchor: &'a [f64],
        mean_gradient: &'a [f64],
    ) -> Result<Self, Error> {
        same_size("the length of the anchor", anchor.len(), kernel.dimension())?;
        same_size(
            "the length of the mean gradient",
            mean_gradient.len(),
            kernel.dimension(),
        )?;
        Ok(Self {
            kernel,
            anchor,
            mean_gradient,
        })
    }

    /// ḡ − ∇H(tuple; θ̃), which has mean zero.
    fn correction(&self, tuple: &[usize]) -> impl Iterator<Item = f64> {
        let mut at_anchor = vec![0.0; self.anchor.len()];
        self.kernel.gradient(self.anchor, tuple, &mut at_anchor);
        at_anchor
            .into_iter()
            .zip(self.mean_gradient)
            .map(|(own, mean)| mean - own)
    }
}

impl Kernel for ControlVariate<'_> {
    fn dimension(&self) -> usize {
        self.kernel.dimension()
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        let tilt: f64 = self.correction(tuple).zip(theta).map(|(c, x)| c * x).sum();
        self.kernel.value(theta, tuple) + tilt
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.kernel.gradient(theta, tuple, gradient);
        gradient
            .iter_mut()
            .zip(self.correction(tuple))
            .for_each(|(out, c)| *out += c);
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        self.kernel.add_gradients(theta, batch, weight, sum);
        self.kernel.add_gradients(self.anchor, batch, -weight, sum);
        let total_weight = weight * batch.tuples().len() as f64;
        sum.iter_mut()
            .zip(self.mean_gradient)
            .for_each(|(out, mean)| *out += total_weight * mean);
    }

    fn sparse(&self) -> Option<&dyn SparseKernel> {
        self.kernel.sparse().and(Some(self))
    }

    fn accepts(&self, space: &dyn TupleSpace) -> Result<(), Error> {
        self.kernel.accepts(space)
    }
}

/// A dense term of the inner kernel cancels between θ and the anchor.
impl SparseKernel for ControlVariate<'_> {
    fn append_gradients(
        &self,
        theta: Coordinates<'_>,
        batch: &Batch<'_>,
        weight: f64,
        entries: &mut Vec<(usize, f64)>,
    ) {
        if let Some(kernel) = self.kernel.sparse() {
            kernel.append_gradients(theta, batch, weight, entries);
            kernel.append_gradients(Coordinates::new(self.anchor), batch, -weight, entries);
        }
    }

    fn dense_term(&self) -> Option<&[f64]> {
        Some(self.mean_gradient)
    }
}

impl fmt::Debug for ControlVariate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ControlVariate")
            .field("anchor", &self.anchor)
            .finish_non_exhaustive()
    }
}
