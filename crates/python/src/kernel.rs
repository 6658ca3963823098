//! A kernel that is a Python function of a batch of tuples.

use std::sync::{
    OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use tuplewise::sgd::{Batch, Kernel};

pub(crate) struct PythonKernel<'a> {
    /// From θ and a matrix of tuples to their values and their gradients, both flat and of checked
    /// sizes.
    function: &'a Py<PyAny>,
    dimension: usize,
    /// The first exception that it raised.
    failure: OnceLock<PyErr>,
    is_signalled: &'a AtomicBool,
}

/// What the function gave.
struct Terms {
    values: Vec<f64>,
    gradients: Vec<f64>,
}

impl<'a> PythonKernel<'a> {
    pub(crate) fn new(
        function: &'a Py<PyAny>,
        dimension: usize,
        is_signalled: &'a AtomicBool,
    ) -> Self {
        Self {
            function,
            dimension,
            failure: OnceLock::new(),
            is_signalled,
        }
    }

    /// Whether the function is called no more, so that the run should end.
    pub(crate) fn has_stopped(&self) -> bool {
        self.failure.get().is_some() || self.is_signalled.load(Relaxed)
    }

    pub(crate) fn into_failure(self) -> Option<PyErr> {
        self.failure.into_inner()
    }

    /// A kernel cannot return an error. So once it has stopped it gives NaN, which ends any run and
    /// certifies nothing.
    fn terms(&self, theta: &[f64], rows: &[usize], arity: usize) -> Terms {
        let tuples = rows.len() / arity;
        if tuples > 0 && !self.has_stopped() {
            match Python::attach(|py| self.call(py, theta, rows, arity)) {
                Ok(terms) => return terms,
                Err(error) => _ = self.failure.set(error),
            }
        }
        Terms {
            values: vec![f64::NAN; tuples],
            gradients: vec![f64::NAN; tuples * self.dimension],
        }
    }

    fn call(&self, py: Python<'_>, theta: &[f64], rows: &[usize], arity: usize) -> PyResult<Terms> {
        let tuples = PyArray1::from_iter(py, rows.iter().map(|&row| row as i64));
        let tuples = tuples.reshape([rows.len() / arity, arity])?;
        let result = (self.function.bind(py)).call1((PyArray1::from_slice(py, theta), tuples))?;
        let (values, gradients): (PyReadonlyArray1<f64>, PyReadonlyArray1<f64>) =
            result.extract()?;
        Ok(Terms {
            values: values.as_array().to_vec(),
            gradients: gradients.as_array().to_vec(),
        })
    }
}

impl Kernel for PythonKernel<'_> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn value(&self, theta: &[f64], tuple: &[usize]) -> f64 {
        self.terms(theta, tuple, tuple.len()).values[0]
    }

    fn gradient(&self, theta: &[f64], tuple: &[usize], gradient: &mut [f64]) {
        self.each_gradient(theta, tuple, tuple.len(), gradient);
    }

    fn each_value(&self, theta: &[f64], rows: &[usize], arity: usize, values: &mut [f64]) {
        values.copy_from_slice(&self.terms(theta, rows, arity).values);
    }

    fn each_gradient(&self, theta: &[f64], rows: &[usize], arity: usize, gradients: &mut [f64]) {
        gradients.copy_from_slice(&self.terms(theta, rows, arity).gradients);
    }

    fn add_gradients(&self, theta: &[f64], batch: &mut Batch<'_>, weight: f64, sum: &mut [f64]) {
        let Some(first) = batch.tuples().next() else {
            return;
        };
        let gradients = self.terms(theta, batch.rows(), first.len()).gradients;
        for gradient in gradients.chunks_exact(self.dimension) {
            for (total, entry) in sum.iter_mut().zip(gradient) {
                *total += weight * entry;
            }
        }
    }
}
