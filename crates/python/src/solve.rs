//! Training and certifying a kernel that is written in Python.

use std::ops::ControlFlow;

use numpy::PyReadonlyArray1;
use pyo3::{prelude::*, types::PyDict};
use serde_json::json;
use tuplewise::{
    Choice, Error, Progress, Solution, SolveOptions,
    sgd::{Problem, Product, Sample},
};

use crate::{errors::value_error, kernel::PythonKernel, parameters::Parameters, threads};

/// `samples` has each sample's rows and degree. Returns the solution as JSON.
#[pyfunction]
pub(crate) fn solve(
    py: Python<'_>,
    function: Py<PyAny>,
    samples: Vec<(PyReadonlyArray1<'_, usize>, usize)>,
    start: Vec<f64>,
    parameters: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let parameters = Parameters(parameters);
    let (l2, constraint) = parameters.penalty_and_constraint()?;
    let dimension = start.len();
    let options = parameters.solve_options()?.with_start(start);
    let sample = |(rows, degree): &(PyReadonlyArray1<'_, usize>, usize)| {
        Sample::new(rows.as_array().iter().copied(), *degree)
    };
    let space = Product::new(samples.iter().map(sample)).map_err(value_error)?;

    let solution = threads::run_until_signal(py, threads::Threads::ALL, |is_signalled| {
        let kernel = PythonKernel::new(&function, dimension, is_signalled);
        let problem = Problem::new(&space, &kernel)
            .and_then(|problem| problem.with_l2(l2)?.with_constraint(constraint));
        let solution =
            (problem.map_err(Error::from)).and_then(|problem| run(problem, &kernel, &options));
        // The function's own exception is the cause of any other error.
        match kernel.into_failure() {
            Some(exception) => Err(exception),
            None => solution.map_err(value_error),
        }
    })??;
    Ok(describe(&solution))
}

fn run(
    problem: Problem<'_>,
    kernel: &PythonKernel<'_>,
    options: &SolveOptions,
) -> Result<Solution, Error> {
    let observer = |_: &Progress| {
        if kernel.has_stopped() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    // This thread keeps its state in the interpreter, which would else be made anew for each call.
    Python::attach(|py| py.detach(|| tuplewise::solve_observed(&problem, options, observer)))
}

fn describe(solution: &Solution) -> String {
    let mut certificate = json!(solution.certificate);
    certificate["assumes_kernel"] = json!(solution.certificate.assumes_kernel);
    let facts = json!({
        "theta": solution.theta,
        "objective": solution.objective,
        "objective_is_exact": solution.objective_is_exact,
        "certificate": certificate,
        "ending": solution.ending.name(),
        "steps": solution.steps,
        "tuples_drawn": solution.tuples_drawn,
    });
    facts.to_string()
}
