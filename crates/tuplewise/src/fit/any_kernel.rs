//! A [`Problem`] of which nothing is known but its kernel's values and gradients.

use tuplewise_core::{Problem, Stream};

use super::{
    landscape::{Cost, Landscape, Sums},
    stiffness::{Probe, SelfWeightedMean, Stiffness},
};
use crate::{
    certificate::{Certificate, Evidence, from_gradient, loss_gradient, mean_over_tuples},
    error::Error,
    linalg::{Rounded, dot, norm, plus, rounding},
    objective::Point,
    task::{SAMPLE_STREAM, SAMPLED_TUPLES},
};

/// The most tuples that are visited one by one. A pass over them takes about ten seconds.
const MAX_ENUMERATED: u128 = 1 << 30;
/// A nudge is this share of the move that a step would make, or of θ if that is longer.
const NUDGE: f64 = 1e-4;
/// The tuples whose own curvature is measured.
const SINGLES: usize = 256;
/// The step from which halving starts. It is too long for any problem whose values fit an `f64`.
const LONGEST_STEP: f64 = 1e50;
const HALVINGS: usize = 400;
/// Two means of the same tuples may differ by this share through rounding alone.
const ROUNDING: f64 = 1e-12;

pub(super) struct AnyKernel<'a> {
    problem: Problem<'a>,
    /// With it the tuples are sampled, and without it they are all visited.
    gradient_bound: Option<f64>,
}

impl<'a> AnyKernel<'a> {
    pub(super) fn new(problem: Problem<'a>, gradient_bound: Option<f64>) -> Result<Self, Error> {
        let tuples = problem.space().count();
        if gradient_bound.is_none() && tuples > MAX_ENUMERATED {
            let fault = format!(
                "is needed to certify by sampling, since {tuples} tuples pass the limit of \
                 {MAX_ENUMERATED} for visiting them all"
            );
            return Err(Error::option("gradient-bound", fault));
        }
        Ok(Self {
            problem,
            gradient_bound,
        })
    }

    pub(super) fn sums(&self) -> Option<&dyn Sums> {
        self.gradient_bound.is_none().then_some(self)
    }

    /// The objective, and the most that it is off.
    fn value(&self, theta: &[f64]) -> Result<(f64, f64), Error> {
        if self.gradient_bound.is_some() {
            let mut stream = Stream::numbered(0, SAMPLE_STREAM);
            let estimate = self
                .problem
                .estimate(theta, SAMPLED_TUPLES as u64, &mut stream)?;
            return Ok((estimate.value, f64::INFINITY));
        }
        let arity = self.problem.space().arity();
        let mean = mean_over_tuples(&self.problem, 1, |rows, values| {
            self.problem.kernel().each_value(theta, rows, arity, values);
        });
        let penalty = 0.5 * self.problem.l2() * dot(theta, theta);
        let kernel_error = self.problem.kernel().rounding(theta).value;
        let error = mean.errors[0] + kernel_error + rounding(theta.len() + 2) * penalty;
        Ok((mean.values[0] + penalty, error))
    }

    /// The objective on the probe's tuples alone.
    fn probed_value(&self, probe: &Probe<'_>, theta: &[f64]) -> f64 {
        let arity = self.problem.space().arity();
        let mut values = vec![0.0; probe.tuples.len() / arity];
        self.problem
            .kernel()
            .each_value(theta, &probe.tuples, arity, &mut values);
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        mean + 0.5 * self.problem.l2() * dot(theta, theta)
    }

    /// The longest step, by halving, that gains at least half of what the slope promises (Armijo).
    /// Its inverse is the curvature over the whole step, which a flat start would hide.
    fn longest_descent(&self, probe: &Probe<'_>, theta: &[f64], gradient: &[f64]) -> f64 {
        let value = self.probed_value(probe, theta);
        let slope = dot(gradient, gradient);
        let mut step = self.problem.l2().recip().min(LONGEST_STEP);
        for _ in 0..HALVINGS {
            let promised = value - 0.5 * step * slope + ROUNDING * value.abs();
            if self.probed_value(probe, &plus(theta, -step, gradient)) <= promised {
                break;
            }
            step /= 2.0;
        }
        step
    }

    fn local_stiffness(
        &self,
        probe: &Probe<'_>,
        theta: &[f64],
        nudge: f64,
        stream: &mut Stream,
    ) -> Stiffness {
        let mut tuple = SelfWeightedMean::EMPTY;
        for single in probe.singles().take(SINGLES) {
            tuple.add(probe.curvature(theta, single, nudge, stream));
        }
        Stiffness {
            of_risk: probe.curvature(theta, &probe.tuples, nudge, stream) + self.problem.l2(),
            of_tuple: tuple.value(),
        }
    }
}

impl Landscape for AnyKernel<'_> {
    fn problem(&self) -> Problem<'_> {
        self.problem
    }

    fn cost(&self) -> Cost {
        Cost {
            per_tuple: (self.problem.dimension() * self.problem.space().arity()) as f64,
            is_by_products: false,
        }
    }

    fn point(&self, theta: Vec<f64>) -> Option<Point> {
        self.first_point(theta).ok()
    }

    fn first_point(&self, start: Vec<f64>) -> Result<Point, Error> {
        let (value, value_error) = self.value(&start)?;
        if !value.is_finite() {
            return Err(Error::option(
                "start",
                format!("gives an objective of {value}"),
            ));
        }
        Ok(Point {
            theta: start,
            scores: Vec::new(),
            value,
            value_error,
        })
    }

    /// The greatest of the curvatures at `theta`, at the end of a step from it, and between them.
    fn stiffness(&self, theta: &[f64], stream: &mut Stream) -> Stiffness {
        let probe = Probe::draw(self.problem, stream);
        let gradient = plus(
            &probe.gradient(theta, &probe.tuples),
            self.problem.l2(),
            theta,
        );
        let step = self.longest_descent(&probe, theta, &gradient);
        let ahead = plus(theta, -step, &gradient);
        let scale = (step * norm(&gradient)).max(norm(theta));
        let nudge = NUDGE * if scale > 0.0 { scale } else { 1.0 };
        let [here, there] =
            [theta, &ahead].map(|at| self.local_stiffness(&probe, at, nudge, stream));
        Stiffness {
            of_risk: step.recip().max(here.of_risk).max(there.of_risk),
            of_tuple: here.of_tuple.max(there.of_tuple),
        }
    }

    fn gradient_bound(&self, _: &[f64]) -> f64 {
        self.gradient_bound.unwrap_or(f64::INFINITY)
    }
}

impl Sums for AnyKernel<'_> {
    fn pass_length(&self) -> f64 {
        self.problem.space().count() as f64
    }

    fn loss_gradient(&self, point: &Point) -> Result<Rounded, Error> {
        loss_gradient(&self.problem, &point.theta)
    }

    fn certify(&self, point: &Point, gradient: &Rounded, _: Evidence<'_>) -> Certificate {
        from_gradient(&self.problem, &point.theta, gradient)
    }
}
