//! The analysis of any kernel, by visiting all its tuples.

use tuplewise_core::{Constraint, Curvature, Problem, Stream, TupleSpace, check_curvature};
use tuplewise_theory::Constants;

use super::{
    analysis::{Analysis, Gradients, curvatures, require_unweighted},
    minimize::Smooth,
};
use crate::{
    certificate::probe_convexity,
    error::Error,
    linalg::{DMatrix, DVector, plus},
};

/// A probe takes about this many multiplications for its eigenvalues, within these counts of tuples.
const PROBE_BUDGET: usize = 1 << 26;
const LEAST_TUPLES: usize = 16;
const MOST_TUPLES: usize = 4096;

impl Analysis {
    /// For any kernel, by visiting all tuples some tens of times. SGD is to begin at `start`.
    ///
    /// A kernel of your own is [probed](check_curvature) around the start and the minimiser, and
    /// the analysis says that it [assumes](Self::assumes_kernel) the rest.
    ///
    /// # Errors
    /// If the space is weighted or the kernel does not suit it, the
    /// probe refutes its Hessian or its constants, or the
    /// objective has no minimum that can be found.
    pub fn by_enumeration(
        space: &dyn TupleSpace,
        kernel: &dyn Curvature,
        l2: f64,
        constraint: Constraint,
        start: &[f64],
    ) -> Result<Self, Error> {
        require_unweighted(space)?;
        let problem = Problem::new(space, kernel)?
            .with_l2(l2)?
            .with_constraint(constraint)?;
        let objective = Enumerated { problem, kernel };
        let constants = objective.curvatures();
        objective.probe(start, &constants)?;
        let mut analysis = Self::without_noise(&objective, constants, constraint, start)?;
        objective.probe(&analysis.minimizer, &constants)?;
        analysis.assumes_kernel = !kernel.is_proven();
        let gradients = objective.gradients(&analysis.minimizer)?;
        Ok(analysis.with_noise(gradients))
    }
}

struct Enumerated<'a> {
    problem: Problem<'a>,
    /// The problem's kernel, with its second derivatives.
    kernel: &'a dyn Curvature,
}

impl Enumerated<'_> {
    fn count(&self) -> f64 {
        self.problem.space().count() as f64
    }

    /// Refuses a kernel whose statements a probe around `theta` refutes.
    fn probe(&self, theta: &[f64], stated: &Constants) -> Result<(), Error> {
        if self.kernel.is_proven() {
            return Ok(());
        }
        let affordable = PROBE_BUDGET / self.problem.dimension().saturating_pow(3);
        let tuples = affordable.clamp(LEAST_TUPLES, MOST_TUPLES);
        let check = check_curvature(
            self.problem,
            self.kernel,
            theta,
            tuples,
            &mut Stream::new(0),
        )?;
        if !check.passed() {
            return Err(Error::Kernel(check.to_string()));
        }
        // A kernel that says it is not convex has no tangents to stay above.
        if stated.kernel_convexity >= self.problem.l2() {
            probe_convexity(&self.problem, theta)?;
        }
        Ok(())
    }

    /// A kernel's curvature lies between the extremes of its tuples', and the risk's between their means.
    fn curvatures(&self) -> Constants {
        let count = self.count();
        let mut least = f64::MAX;
        let mut most = 0.0f64;
        let mut mean_convexity = 0.0;
        let mut mean_smoothness = 0.0;
        self.problem.space().for_each(&mut |tuple| {
            let convexity = self.kernel.convexity(tuple);
            let smoothness = self.kernel.smoothness(tuple);
            least = least.min(convexity);
            most = most.max(smoothness);
            mean_convexity += convexity / count;
            mean_smoothness += smoothness / count;
        });
        let l2 = self.problem.l2();
        let mean_convexity = mean_convexity.min(most).max(least);
        curvatures(
            l2 + least,
            l2 + mean_convexity,
            l2 + mean_smoothness,
            l2 + most,
        )
    }

    fn gradients(&self, theta: &[f64]) -> Result<Gradients, Error> {
        let mean = DVector::from_vec(plus(&self.gradient(theta)?, -self.problem.l2(), theta));
        let share = self.count().recip();
        let mut covariance = DMatrix::zeros(theta.len(), theta.len());
        let mut longest = 0.0f64;
        let mut centred = DVector::zeros(theta.len());
        self.problem.space().for_each(&mut |tuple| {
            centred.fill(0.0);
            self.kernel.gradient(theta, tuple, centred.as_mut_slice());
            centred -= &mean;
            covariance.ger(share, &centred, &centred, 1.0);
            longest = longest.max(centred.norm());
        });
        Ok(Gradients {
            mean,
            covariance,
            longest,
        })
    }
}

impl Smooth for Enumerated<'_> {
    fn value(&self, theta: &[f64]) -> Result<f64, Error> {
        Ok(self.problem.objective(theta)?)
    }

    fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.problem.gradient(theta)?)
    }

    fn hessian(&self, theta: &[f64]) -> Result<DMatrix<f64>, Error> {
        let side = theta.len();
        let mut sum = DMatrix::zeros(side, side);
        let mut one = DMatrix::zeros(side, side);
        self.problem.space().for_each(&mut |tuple| {
            one.fill(0.0);
            self.kernel.hessian(theta, tuple, one.as_mut_slice());
            sum += &one;
        });
        Ok(sum / self.count() + DMatrix::identity(side, side) * self.problem.l2())
    }
}
