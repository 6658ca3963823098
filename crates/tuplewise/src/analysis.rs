//! A problem's minimiser and constants, found without SGD, so that SGD can be checked against them.

use nalgebra::{DMatrix, DVector};
use tuplewise_core::{Constraint, Curvature, Problem, TupleSpace};
use tuplewise_theory::{Constants, Linearization};

use crate::{
    Error, Loss, MAX_HESSIAN, Objective,
    fit::inverse,
    numeric::{dot, norm, plus},
    sums::{Profile, Term},
};

const NEWTON_STEPS: usize = 200;
const PROJECTED_STEPS: usize = 20_000;

/// What the theory needs to know of a problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// θ*, by Newton's method, or by accelerated projected gradient steps if a constraint binds.
    pub minimizer: Vec<f64>,
    /// The objective there.
    pub minimum: f64,
    /// Γ, the Hessian there.
    pub hessian: DMatrix<f64>,
    /// Σ₁, the covariance there of one tuple's gradient.
    pub noise: DMatrix<f64>,
    /// The constants of the bounds. Each is a sum or a bound over all tuples, never a sample.
    pub constants: Constants,
}

/// An objective with exact derivatives.
trait Smooth {
    fn value(&self, theta: &[f64]) -> Result<f64, Error>;
    fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error>;
    fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>, Error>;
}

impl Smooth for Objective {
    fn value(&self, theta: &[f64]) -> Result<f64, Error> {
        Ok(self
            .point(theta.to_vec())
            .map_or(f64::INFINITY, |point| point.value))
    }

    fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self
            .require_exact()?
            .gradient(&self.first_point(theta.to_vec())?))
    }

    fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>, Error> {
        Ok(self
            .require_exact()?
            .hessian(&self.first_point(theta.to_vec())?, None))
    }
}

struct Enumerated<'a>(Problem<'a>, &'a dyn Curvature);

impl Smooth for Enumerated<'_> {
    fn value(&self, theta: &[f64]) -> Result<f64, Error> {
        Ok(self.0.objective(theta)?)
    }

    fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.0.gradient(theta)?)
    }

    fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>, Error> {
        let q = theta.len();
        let (mut sum, mut one) = (DMatrix::zeros(q, q), DMatrix::zeros(q, q));
        self.0.space().for_each(&mut |tuple| {
            one.fill(0.0);
            self.1.hessian(theta, tuple, one.as_mut_slice());
            sum += &one;
        });
        Ok(sum / self.0.space().count() as f64 + DMatrix::identity(q, q) * self.0.l2())
    }
}

impl Analysis {
    /// For any kernel, by visiting all tuples some tens of times. SGD is to begin at `start`.
    ///
    /// # Errors
    /// If the kernel does not suit the space, or the objective has no minimum that can be found.
    pub fn by_enumeration(
        space: &dyn TupleSpace,
        kernel: &dyn Curvature,
        l2: f64,
        constraint: Constraint,
        start: &[f64],
    ) -> Result<Self, Error> {
        let problem = Problem::new(space, kernel)?
            .with_l2(l2)?
            .with_constraint(constraint)?;
        let (mut least, mut most, mut mean_least, mut mean_most) = (f64::MAX, 0.0f64, 0.0, 0.0);
        let count = space.count() as f64;
        space.for_each(&mut |tuple| {
            let (low, high) = (kernel.convexity(tuple), kernel.smoothness(tuple));
            (least, most) = (least.min(low), most.max(high));
            (mean_least, mean_most) = (mean_least + low / count, mean_most + high / count);
        });
        let mut constants = Constants::new(l2 + mean_least.min(most).max(least), l2 + most);
        constants.kernel_convexity = l2 + least;
        constants.risk_smoothness = (l2 + mean_most)
            .max(constants.strong_convexity)
            .min(constants.smoothness);

        let mut analysis =
            Self::minimize(&Enumerated(problem, kernel), constants, constraint, start)?;
        let theta = &analysis.minimizer;
        let (mean, mut longest) = (plus(&problem.gradient(theta)?, -l2, theta), 0.0f64);
        let mut one = DVector::zeros(theta.len());
        space.for_each(&mut |tuple| {
            one.fill(0.0);
            kernel.gradient(theta, tuple, one.as_mut_slice());
            one.iter_mut()
                .zip(&mean)
                .for_each(|(term, mean)| *term -= mean);
            analysis.noise.ger(count.recip(), &one, &one, 1.0);
            longest = longest.max(one.norm());
        });
        (analysis.constants.variance, analysis.constants.noise_bound) =
            (analysis.noise.trace(), Some(longest));
        Ok(analysis)
    }

    /// SGD near θ*, with batches of `batch` tuples drawn with replacement.
    ///
    /// # Errors
    /// If θ* is on the boundary, where Theorem 1 does not apply.
    pub fn linearization(&self, batch: usize) -> Result<Linearization, Error> {
        match self.constants.boundary_gradient {
            0.0 => Ok(Linearization::new(
                &self.hessian,
                &(&self.noise / batch as f64),
            )?),
            gradient_norm => Err(tuplewise_theory::Error::Boundary { gradient_norm }.into()),
        }
    }

    /// All but the noise.
    fn minimize(
        objective: &dyn Smooth,
        mut constants: Constants,
        constraint: Constraint,
        start: &[f64],
    ) -> Result<Self, Error> {
        let projected = |mut theta: Vec<f64>| {
            constraint.project(&mut theta);
            theta
        };
        let start = projected(start.to_vec());
        let free = newton(objective, start.clone())?;
        let mut minimizer = projected(free.clone());
        if minimizer != free {
            minimizer = accelerated(objective, &projected, minimizer)?;
            constants.boundary_gradient = norm(&objective.gradient(&minimizer)?);
        }
        constants.initial_squared_error = norm(&plus(&start, -1.0, &minimizer)).powi(2);
        if let Constraint::Ball(radius) = constraint {
            constants.error_bound = Some(radius + norm(&minimizer));
        }
        let (minimum, hessian) = (objective.value(&minimizer)?, objective.hessian(&minimizer)?);
        Ok(Self {
            noise: &hessian * 0.0,
            minimizer,
            minimum,
            hessian,
            constants,
        })
    }
}

impl Objective {
    /// The minimiser and the constants, from exact sums.
    ///
    /// # Errors
    /// Past [`MAX_HESSIAN`] coefficients; unless the objective [`is_exact`](Self::is_exact); or if
    /// it has no minimum that can be found, as with separable data and no penalty.
    pub fn analyze(&self) -> Result<Analysis, Error> {
        let (exact, features) = (self.require_exact()?, self.features());
        if self.dimension() > MAX_HESSIAN {
            return Err(Error::Limit(format!(
                "the theory is evaluated for up to {MAX_HESSIAN} coefficients, and there are {}",
                self.dimension()
            )));
        }
        let zeros = vec![0.0; exact.sums.rows().len()];
        let outer = exact.sums.moment(
            features,
            &zeros,
            Profile {
                loss: Loss::Squared,
                term: Term::Curvature,
            },
            None,
        ) / 2.0;
        let (spectrum, curvature, longest) = (
            outer.symmetric_eigenvalues(),
            self.loss.max_curvature(),
            exact.sums.longest_difference(features),
        );
        let floor = if self.loss == Loss::Squared {
            curvature * (spectrum.min() - 1e-12 * spectrum.max()).max(0.0)
        } else {
            0.0
        };
        let mut constants =
            Constants::new(self.l2 + floor, self.l2 + curvature * longest * longest);
        constants.kernel_convexity = self.l2;
        constants.risk_smoothness = (self.l2 + curvature * spectrum.max())
            .max(constants.strong_convexity)
            .min(constants.smoothness);
        if self.loss == Loss::Logistic {
            constants.uniform_variance = Some(outer.trace());
            constants.uniform_noise_bound = Some(longest + outer.trace().sqrt());
        }

        let mut analysis = Analysis::minimize(self, constants, self.constraint, &self.start())?;
        let point = self.first_point(analysis.minimizer.clone())?;
        let mean = DVector::from_vec(exact.loss_gradient(&point));
        let noise = exact.sums.moment(
            features,
            &point.scores,
            exact.profile(Term::SlopeSquared),
            None,
        ) - &mean * mean.transpose();
        analysis.noise = without_negative_part(noise);
        analysis.hessian = without_negative_part(analysis.hessian);
        let (low, high) = point
            .scores
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &s| {
                (low.min(s), high.max(s))
            });
        analysis.constants.variance = analysis.noise.trace();
        analysis.constants.noise_bound =
            Some(self.loss.slope(low - high).abs() * longest + mean.norm());
        Ok(analysis)
    }
}

/// Interpolation can leave an eigenvalue that should be zero just below it.
fn without_negative_part(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let mut packed = tuplewise_core::pack_symmetric(&matrix);
    Constraint::PositiveSemidefinite.project(&mut packed);
    tuplewise_core::unpack_symmetric(&packed)
}

fn no_minimum() -> Error {
    Error::Limit(
        "no minimum was found, as happens on separable data without a penalty; raise --l2".into(),
    )
}

fn newton(objective: &dyn Smooth, mut theta: Vec<f64>) -> Result<Vec<f64>, Error> {
    let mut value = objective.value(&theta)?;
    for _ in 0..NEWTON_STEPS {
        let gradient = objective.gradient(&theta)?;
        let step = inverse(&objective.hessian(&theta)?) * DVector::from_column_slice(&gradient);
        let (step, mut share) = (step.as_slice(), 1.0);
        let gain = dot(step, &gradient);
        // So close to the minimum the values cannot tell steps apart, and a full one is safe.
        if gain <= 1e-13 * value.abs() || norm(step) <= 1e-10 * norm(&theta) {
            return Ok(plus(&theta, -1.0, step));
        }
        loop {
            let moved = plus(&theta, -share, step);
            let lower = objective.value(&moved)?;
            if lower <= value - 0.1 * share * gain || gain <= 1e-9 * value.abs() {
                (theta, value) = (moved, lower);
                break;
            }
            share /= 2.0;
            if share < 1e-12 {
                return Err(no_minimum());
            }
        }
    }
    Err(no_minimum())
}

/// Nesterov's projected gradient method, restarted whenever its momentum points uphill.
fn accelerated(
    objective: &dyn Smooth,
    projected: &dyn Fn(Vec<f64>) -> Vec<f64>,
    mut theta: Vec<f64>,
) -> Result<Vec<f64>, Error> {
    let mut curvature = objective.hessian(&theta)?.symmetric_eigenvalues().max();
    let (mut ahead, mut age) = (theta.clone(), 0.0);
    let mut gradient = objective.gradient(&ahead)?;
    for _ in 0..PROJECTED_STEPS {
        let next = projected(plus(&ahead, -curvature.recip(), &gradient));
        let (step, momentum) = (plus(&next, -1.0, &ahead), plus(&next, -1.0, &theta));
        if norm(&step) <= 1e-9 * norm(&next) {
            return Ok(next);
        }
        age = if dot(&step, &momentum) < 0.0 {
            0.0
        } else {
            age + 1.0
        };
        let further = plus(&next, age / (age + 3.0), &momentum);
        let (moved, new_gradient) = (plus(&further, -1.0, &ahead), objective.gradient(&further)?);
        let change = plus(&new_gradient, -1.0, &gradient);
        curvature = curvature.max(dot(&change, &moved) / dot(&moved, &moved));
        (theta, ahead, gradient) = (next, further, new_gradient);
    }
    Err(no_minimum())
}
