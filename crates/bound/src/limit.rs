//! Theorem 1: the limits of the error and of the excess risk, and the forecast at finite t.

use tuplewise_report::number;
use tuplewise_theory::{
    DMatrix, Error, Forecast, Iterate, Linearization, Schedule, WeightedChiSquared,
};

use crate::{
    inputs::{Inputs, Matrices},
    sheet::Sheet,
    values::matrix_rows,
};

pub(crate) fn add(sheet: &mut Sheet, inputs: &Inputs, matrices: &Matrices) {
    let theorem = Theorem {
        matrices,
        schedule: inputs.setting.schedule(),
        boundary_gradient: inputs.setting.constants().boundary_gradient,
    };
    sheet.heading("Theorem 1 (limits and forecasts, not bounds)");
    sheet.add("limit.covariance", "Σ*", theorem.covariance().map(rows));
    sheet.add(
        "limit.averaged_covariance",
        "T × covariance of the average",
        theorem.averaged_covariance().map(rows),
    );

    let law = theorem.risk_law();
    let level = 1.0 - inputs.delta;
    sheet.add(
        "limit.risk_mean",
        "excess risk/γ_t, mean",
        law.clone().map(|law| law.mean()),
    );
    sheet.add(
        "limit.risk_quantile",
        &format!("excess risk/γ_t, {} quantile", number(level)),
        law.and_then(|law| law.quantile(level)),
    );
    let forecast = theorem.forecast(inputs.steps);
    sheet.add(
        "forecast_covariance",
        &format!("covariance after {} steps", inputs.steps),
        forecast.clone().map(|forecast| rows(forecast.covariance)),
    );
    if matrices.initial_error.is_some() {
        sheet.add(
            "forecast_mean",
            &format!("mean error after {} steps", inputs.steps),
            forecast.map(|forecast| forecast.mean.as_slice().to_vec()),
        );
    }
}

struct Theorem<'a> {
    matrices: &'a Matrices,
    schedule: Schedule,
    boundary_gradient: f64,
}

impl Theorem<'_> {
    /// SGD near θ*, which is linear only if no constraint holds θ* back.
    fn linearization(&self) -> Result<&Linearization, Error> {
        if self.boundary_gradient > 0.0 {
            return Err(Error::Boundary {
                gradient_norm: self.boundary_gradient,
            });
        }
        Ok(&self.matrices.linearization)
    }

    /// Σ*.
    fn covariance(&self) -> Result<DMatrix<f64>, Error> {
        self.linearization()?.limit_covariance(self.schedule.eta()?)
    }

    fn averaged_covariance(&self) -> Result<DMatrix<f64>, Error> {
        self.linearization()?.averaged_covariance(self.schedule)
    }

    fn risk_law(&self) -> Result<WeightedChiSquared, Error> {
        self.linearization()?.risk_law(&self.covariance()?)
    }

    /// The start moves only the mean.
    fn forecast(&self, steps: u64) -> Result<Forecast, Error> {
        let at_rest = vec![0.0; self.matrices.dimension];
        let start = self.matrices.initial_error.as_ref().unwrap_or(&at_rest);
        (self.linearization()?).forecast(self.schedule, Iterate::Last, start, steps)
    }
}

fn rows(matrix: DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix_rows(&matrix)
}
