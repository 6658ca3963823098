//! One tuple's gradient, as a vector to compute with.

use nalgebra::DVector;
use tuplewise_core::Kernel;

pub(crate) fn tuple_gradient(kernel: &dyn Kernel, theta: &[f64], tuple: &[usize]) -> DVector<f64> {
    let mut gradient = DVector::zeros(theta.len());
    kernel.gradient(theta, tuple, gradient.as_mut_slice());
    gradient
}
