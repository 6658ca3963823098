//! Theorem 1 at finite t: the moments of the linearised recursion.

use nalgebra::{DMatrix, DVector};

use crate::{
    Error, Linearization, Schedule,
    error::{at_least_one, finite, in_range, same_size},
};

/// Steps are merged into stretches no longer than 1/this of their distance from either end of
/// the run, which makes the cost logarithmic in T.
const RESOLUTION: u64 = 128;

/// The share by which a [forecast](Linearization::forecast) of a long run may differ from the
/// recursion taken step by step.
///
/// A stretch of steps takes its middle step size, which errs by the square of its relative length.
/// That gives the order, and tests hold the forecast to it. It is no proven bound.
pub const FORECAST_ACCURACY: f64 = 1.0 / (RESOLUTION * RESOLUTION) as f64;

/// Which estimate of θ* a run reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Iterate {
    /// θ_{T+1}.
    #[default]
    Last,
    /// The mean of θ_2, …, θ_{T+1}.
    Average,
    /// Their mean with weight t on θ_{t+1}.
    WeightedAverage,
}

/// The forecast mean and covariance of the error θ − θ*.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// What remains of e_1.
    pub mean: DVector<f64>,
    /// What the noise adds.
    pub covariance: DMatrix<f64>,
}

/// The forecast size of the error, what remains of e_1 included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ErrorForecast {
    /// E‖e‖².
    pub mean_squared_error: f64,
    /// ½E(eᵀΓe).
    pub excess_risk: f64,
}

impl Linearization {
    /// The error after `steps` steps from e_1 = `start`. For the last iterate the covariance is
    /// V_{T+1}, where V_1 = 0 and V_{t+1} = (I − γ_tΓ)V_t(I − γ_tΓ) + γ_t²Σ.
    ///
    /// It is exact if every tuple has the same constant Hessian, and otherwise a forecast. Up to
    /// 500 steps are taken one by one; longer runs are right to [`FORECAST_ACCURACY`], in
    /// O(q²·log² T).
    ///
    /// # Errors
    /// If `start` has the wrong length, `steps` is 0, or the recursion overflows.
    pub fn forecast(
        &self,
        schedule: Schedule,
        iterate: Iterate,
        start: &[f64],
        steps: u64,
    ) -> Result<Forecast, Error> {
        let (run, mut mean) = (Run::new(schedule, iterate, steps)?, self.rotate(start)?);
        for (entry, &curvature) in mean.iter_mut().zip(&self.curvatures) {
            *entry = finite(*entry * run.response(curvature, curvature).0)?;
        }
        let covariance = self.scale_noise(|a, b| run.response(a, b).1)?;
        Ok(Forecast {
            mean: &self.basis * mean,
            covariance,
        })
    }

    /// The two summaries of [`forecast`](Self::forecast), in O(q·log² T).
    ///
    /// # Errors
    /// As [`forecast`](Self::forecast).
    pub fn forecast_error(
        &self,
        schedule: Schedule,
        iterate: Iterate,
        start: &[f64],
        steps: u64,
    ) -> Result<ErrorForecast, Error> {
        let (run, start) = (Run::new(schedule, iterate, steps)?, self.rotate(start)?);
        let moments = self.curvatures.map_with_location(|i, _, curvature| {
            let (kept, noise) = run.response(curvature, curvature);
            (kept * start[i]).powi(2) + noise * self.noise[(i, i)]
        });
        Ok(ErrorForecast {
            mean_squared_error: finite(moments.sum())?,
            excess_risk: finite(0.5 * moments.dot(&self.curvatures))?,
        })
    }

    fn rotate(&self, start: &[f64]) -> Result<DVector<f64>, Error> {
        same_size("the length of e_1", start.len(), self.basis.nrows())?;
        start
            .iter()
            .try_for_each(|&x| in_range("each entry of e_1", x, "finite", true).map(drop))?;
        Ok(self.basis.tr_mul(&DVector::from_column_slice(start)))
    }
}

/// A run as stretches of equal steps.
struct Run {
    /// Each stretch's length, step size, and weight of one iterate in the average.
    stretches: Vec<(u64, f64, f64)>,
    iterate: Iterate,
}

impl Run {
    fn new(schedule: Schedule, iterate: Iterate, steps: u64) -> Result<Self, Error> {
        let total = at_least_one("the number of steps", steps)?;
        let (mut stretches, mut done) = (Vec::new(), 0);
        while done < steps {
            let length = 1 << (done.min(steps - done) / RESOLUTION).max(1).ilog2();
            let middle = done as f64 + (length + 1) as f64 / 2.0;
            let weight = match iterate {
                Iterate::WeightedAverage => 2.0 * middle / (total * (total + 1.0)),
                _ => total.recip(),
            };
            stretches.push((length, schedule.at_time(middle), weight));
            done += length;
        }
        Ok(Self { stretches, iterate })
    }

    /// For two eigendirections: the share of the first's start that remains, and the covariance
    /// of their errors under noise of covariance 1.
    fn response(&self, first: f64, second: f64) -> (f64, f64) {
        let mut whole = Transfer {
            kept: [1.0; 2],
            ..Transfer::default()
        };
        for &(length, gamma, weight) in &self.stretches {
            let kept = [1.0 - gamma * first, 1.0 - gamma * second];
            let mut stretch = Transfer {
                kept,
                averaged: kept.map(|r| weight * r),
                errors: gamma * gamma,
                mixed: [weight * gamma * gamma; 2],
                averages: (weight * gamma).powi(2),
            };
            // Late in a long run 1 − γλ keeps few digits of γλ, so what is lost is doubled apart.
            let mut lost = [gamma * first, gamma * second];
            for _ in 0..length.ilog2() {
                stretch = stretch.then(&stretch);
                lost = lost.map(|share| share * (2.0 - share));
                stretch.kept = lost.map(|share| 1.0 - share);
            }
            whole = whole.then(&stretch);
        }
        match self.iterate {
            Iterate::Last => (whole.kept[0], whole.errors),
            _ => (whole.averaged[0], whole.averages),
        }
    }
}

/// What some steps do to the error e and its weighted sum s, in two eigendirections:
/// e ← kept·e + noise, and s ← s + averaged·e + noise.
#[derive(Default)]
struct Transfer {
    kept: [f64; 2],
    averaged: [f64; 2],
    /// The covariance of the noise in the two e.
    errors: f64,
    /// That of the noise in each e and in the other direction's s.
    mixed: [f64; 2],
    /// That of the noise in the two s.
    averages: f64,
}

impl Transfer {
    #[inline]
    fn then(&self, next: &Self) -> Self {
        let [p, q] = next.averaged;
        Self {
            kept: [0, 1].map(|i| self.kept[i] * next.kept[i]),
            averaged: [0, 1].map(|i| self.averaged[i] + next.averaged[i] * self.kept[i]),
            errors: next.kept[0] * next.kept[1] * self.errors + next.errors,
            mixed: [0, 1].map(|i| {
                next.kept[i] * (self.mixed[i] + next.averaged[1 - i] * self.errors) + next.mixed[i]
            }),
            averages: self.averages
                + p * self.mixed[0]
                + q * self.mixed[1]
                + p * q * self.errors
                + next.averages,
        }
    }
}
