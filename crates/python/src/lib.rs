//! Converts between Python's objects and the library's. There is no mathematics here.

mod cluster;
mod errors;
mod fit;
mod inputs;
mod kernel;
mod measures;
mod model;
mod parameters;
mod sample;
mod solve;
mod theory;
mod threads;

use pyo3::prelude::*;

#[pymodule]
mod _tuplewise {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        cluster::{
            answer, concordance_on_cluster, encode_partition, fit_on_cluster, merge,
            survey_partition,
        },
        fit::fit,
        measures::{compare_scores, concordance, latest_rows},
        model::Model,
        sample::Sample,
        solve::solve,
        theory::{Analysis, Setting, forecast, limit_covariance, risk_quantile},
    };

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        tuplewise::set_wording(&super::errors::Keywords);
        Ok(())
    }
}
