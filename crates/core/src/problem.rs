//! The objective: a U-statistic plus a ridge penalty, on a convex set.

use std::fmt;

use crate::{
    Constraint, Error, Kernel, Stream, TupleSpace,
    error::{in_range, same_size},
};

/// The tuples that an estimate hands its kernel at once.
const BLOCK: u64 = 4096;

/// A mean over sampled tuples.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate, unbiased for the mean over all tuples.
    pub value: f64,
    /// Its standard error given the data: the noise of the draws alone.
    pub standard_error: f64,
}

/// Minimise L_n(θ) = (1/N) Σ H(tuple; θ) + (λ/2)‖θ‖² over a convex set.
///
/// On a [weighted](TupleSpace::is_weighted) space, the mean is the weighted one.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    space: &'a dyn TupleSpace,
    kernel: &'a dyn Kernel,
    l2: f64,
    constraint: Constraint,
}

impl<'a> Problem<'a> {
    /// The U-statistic of `kernel` on `space`, with no penalty and no constraint.
    ///
    /// # Errors
    /// If the space is empty, or the kernel cannot read its tuples.
    pub fn new(space: &'a dyn TupleSpace, kernel: &'a dyn Kernel) -> Result<Self, Error> {
        if space.count() == 0 {
            return Err(Error::NoTuples);
        }
        in_range(
            "the number of rows in a tuple",
            0.0,
            "at least 1",
            space.arity() > 0,
        )?;
        in_range(
            "the kernel's dimension",
            0.0,
            "at least 1",
            kernel.dimension() > 0,
        )?;
        kernel.accepts(space)?;
        Ok(Self {
            space,
            kernel,
            l2: 0.0,
            constraint: Constraint::None,
        })
    }

    /// Sets the ridge penalty λ.
    ///
    /// # Errors
    /// Unless it is finite and at least 0.
    pub fn with_l2(self, l2: f64) -> Result<Self, Error> {
        Ok(Self {
            l2: in_range("the ridge penalty", l2, "at least 0", l2 >= 0.0)?,
            ..self
        })
    }

    /// Sets the constraint.
    ///
    /// # Errors
    /// Unless a ball's radius is finite and positive, or the cone's θ is a packed matrix.
    pub fn with_constraint(self, constraint: Constraint) -> Result<Self, Error> {
        constraint.check(self.dimension())?;
        Ok(Self { constraint, ..self })
    }

    /// The same problem with another kernel.
    ///
    /// # Errors
    /// As [`Problem::new`].
    pub fn with_kernel(self, kernel: &'a dyn Kernel) -> Result<Self, Error> {
        Self::new(self.space, kernel)?
            .with_l2(self.l2)?
            .with_constraint(self.constraint)
    }

    /// The tuples.
    pub fn space(&self) -> &'a dyn TupleSpace {
        self.space
    }

    /// The kernel H, without the penalty.
    pub fn kernel(&self) -> &'a dyn Kernel {
        self.kernel
    }

    /// The ridge penalty λ.
    pub fn l2(&self) -> f64 {
        self.l2
    }

    /// The constraint.
    pub fn constraint(&self) -> Constraint {
        self.constraint
    }

    /// The length of θ.
    pub fn dimension(&self) -> usize {
        self.kernel.dimension()
    }

    /// L_n(θ), by visiting all N tuples: the complete U-statistic, plus the penalty.
    ///
    /// # Errors
    /// If `theta` has the wrong length or is not finite.
    pub fn objective(&self, theta: &[f64]) -> Result<f64, Error> {
        self.check(theta)?;
        let mut sum = CompensatedSum::default();
        self.space.for_each(&mut |tuple| {
            sum.add(self.space.weight(tuple) * self.kernel.value(theta, tuple))
        });
        Ok(sum.total / self.space.mass() + self.penalty(theta))
    }

    /// ∇L_n(θ), by visiting all N tuples.
    ///
    /// # Errors
    /// If `theta` has the wrong length or is not finite.
    pub fn gradient(&self, theta: &[f64]) -> Result<Vec<f64>, Error> {
        self.check(theta)?;
        let mut sums = vec![CompensatedSum::default(); theta.len()];
        let mut one = vec![0.0; theta.len()];
        self.space.for_each(&mut |tuple| {
            one.fill(0.0);
            self.kernel.gradient(theta, tuple, &mut one);
            let weight = self.space.weight(tuple);
            sums.iter_mut()
                .zip(&one)
                .for_each(|(sum, &term)| sum.add(weight * term));
        });
        let mass = self.space.mass();
        Ok(sums
            .iter()
            .zip(theta)
            .map(|(sum, x)| sum.total / mass + self.l2 * x)
            .collect())
    }

    /// L_n(θ) estimated from `tuples` draws: the incomplete U-statistic, plus the penalty.
    ///
    /// # Errors
    /// If `theta` has the wrong length or is not finite, or `tuples` is under 2.
    pub fn estimate(
        &self,
        theta: &[f64],
        tuples: u64,
        stream: &mut Stream,
    ) -> Result<Estimate, Error> {
        self.check(theta)?;
        let count = in_range(
            "the number of tuples",
            tuples as f64,
            "at least 2",
            tuples >= 2,
        )?;
        let arity = self.space.arity();
        let (mut mean, mut squares) = (0.0, 0.0);
        let mut seen = 0;
        while seen < tuples {
            let block = (tuples - seen).min(BLOCK) as usize;
            let mut rows = vec![0; block * arity];
            self.space.draw(stream, &mut rows);
            let mut values = vec![0.0; block];
            self.kernel.each_value(theta, &rows, arity, &mut values);
            for value in values {
                seen += 1;
                let surprise = value - mean;
                mean += surprise / seen as f64;
                squares += surprise * (value - mean);
            }
        }
        let standard_error = (squares / (count - 1.0) / count).sqrt();
        Ok(Estimate {
            value: mean + self.penalty(theta),
            standard_error,
        })
    }

    fn penalty(&self, theta: &[f64]) -> f64 {
        0.5 * self.l2 * theta.iter().map(|x| x * x).sum::<f64>()
    }

    pub(crate) fn check(&self, theta: &[f64]) -> Result<(), Error> {
        same_size("the length of θ", theta.len(), self.dimension())?;
        theta
            .iter()
            .try_for_each(|&x| in_range("each entry of θ", x, "finite", true).map(drop))
    }
}

impl fmt::Debug for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("tuples", &self.space.count())
            .field("dimension", &self.dimension())
            .field("l2", &self.l2)
            .field("constraint", &self.constraint)
            .finish()
    }
}

/// Kahan's sum, whose error does not grow with the billions of terms of a complete U-statistic.
#[derive(Clone, Copy, Default)]
struct CompensatedSum {
    total: f64,
    lost: f64,
}

impl CompensatedSum {
    #[inline]
    fn add(&mut self, term: f64) {
        let corrected = term - self.lost;
        let total = self.total + corrected;
        self.lost = (total - self.total) - corrected;
        self.total = total;
    }
}
