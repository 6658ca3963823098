//! How far from normal the error of the linearised recursion still is.

use nalgebra::{DMatrix, DVector};

use crate::{
    Error, MAX_STEPS, Schedule,
    error::{at_least_one, finite, in_range, same_size},
    input::Input,
    linearization::semidefinite,
};

/// Shevtsova's constant in the inequality of Berry and Esseen, for terms of unequal laws.
const BERRY_ESSEEN: f64 = 0.56;

/// The shape of one projection of the error, which Theorem 1 says tends to the normal's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// Its third cumulant, over the cube of its standard deviation.
    pub skewness: f64,
    /// Its fourth, over the square of its variance.
    pub excess_kurtosis: f64,
    /// Berry and Esseen's bound on the largest gap between its distribution function and that of
    /// the normal law with its mean and variance.
    pub distance: f64,
}

/// The linearised recursion with its noise in full: B tuples drawn with replacement.
///
/// The error is a sum of independent terms, one for each tuple drawn, so their cumulants add up.
/// That is exact if every tuple has the same constant Hessian.
///
/// ```
/// use tuplewise_theory::{DMatrix, LinearRun, Schedule};
///
/// // With γ_t = 1/t the error is a mean of 100 draws of −1, −1 or 2.
/// let gradients = DMatrix::from_row_slice(1, 3, &[1.0, 1.0, -2.0]);
/// let schedule = Schedule::polynomial(1.0, 1.0, 0.0)?;
/// let run = LinearRun::new(&DMatrix::identity(1, 1), &gradients, schedule, 1)?;
/// assert!((run.shape(&[1.0], 100)?.skewness - 0.5f64.sqrt() / 10.0).abs() < 1e-12);
/// # Ok::<(), tuplewise_theory::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinearRun {
    /// The eigenvalues of Γ.
    curvatures: DVector<f64>,
    /// Its eigenvectors, as columns.
    basis: DMatrix<f64>,
    /// A row for each tuple: its centred gradient, in that basis.
    noises: DMatrix<f64>,
    schedule: Schedule,
    batch: f64,
}

impl LinearRun {
    /// From Γ, and a column for each tuple's gradient at θ*.
    ///
    /// # Errors
    /// Unless Γ is symmetric and positive semi-definite, the gradients are of its size, and B ≥ 1.
    pub fn new(
        hessian: &DMatrix<f64>,
        gradients: &DMatrix<f64>,
        schedule: Schedule,
        batch: u64,
    ) -> Result<Self, Error> {
        let eigen = semidefinite(Input::Hessian.name(), hessian)?;
        same_size(
            "the length of a gradient",
            gradients.nrows(),
            hessian.nrows(),
        )?;
        at_least_one("the number of tuples", gradients.ncols() as u64)?;
        let mean = gradients.column_mean();
        let centred = gradients.map_with_location(|row, _, entry| entry - mean[row]);
        Ok(Self {
            curvatures: eigen.eigenvalues,
            noises: centred.tr_mul(&eigen.eigenvectors),
            basis: eigen.eigenvectors,
            schedule,
            batch: at_least_one(Input::Batch.name(), batch)?,
        })
    }

    /// The shape of `direction`·e_{T+1}, in O(T·N·q).
    ///
    /// # Errors
    /// If `direction` has the wrong length or no noise along it; or unless T is from 1 to
    /// [`MAX_STEPS`].
    pub fn shape(&self, direction: &[f64], steps: u64) -> Result<Shape, Error> {
        let size = self.curvatures.len();
        same_size("the length of the direction", direction.len(), size)?;
        let allowed = (1..=MAX_STEPS).contains(&steps);
        in_range(
            "the number of steps",
            steps as f64,
            "from 1 to 1e8",
            allowed,
        )?;

        let mut sums = Moments::default();
        // The direction, carried back through the contractions of the later steps.
        let mut carried = self.basis.tr_mul(&DVector::from_column_slice(direction));
        for step in (1..=steps).rev() {
            let gamma = self.schedule.at(step);
            sums.add(
                &(&self.noises * &carried * (-gamma / self.batch)),
                self.batch,
            );
            carried.zip_apply(&self.curvatures, |entry, curvature| {
                *entry *= 1.0 - gamma * curvature;
            });
        }
        let variance = sums.variance;
        in_range(
            "the projection's variance",
            variance,
            "positive",
            variance > 0.0,
        )?;
        Ok(Shape {
            skewness: finite(sums.third / variance.powf(1.5))?,
            excess_kurtosis: finite(sums.fourth_cumulant / variance.powi(2))?,
            distance: finite(BERRY_ESSEEN * sums.third_absolute / variance.powf(1.5))?,
        })
    }
}

/// Sums over independent, centred terms.
#[derive(Default)]
struct Moments {
    variance: f64,
    third: f64,
    third_absolute: f64,
    fourth_cumulant: f64,
}

impl Moments {
    /// Adds `count` terms, each of which is uniform on `values`.
    fn add(&mut self, values: &DVector<f64>, count: f64) {
        let mean = |function: fn(f64) -> f64| values.map(function).mean();
        let variance = mean(|x| x * x);
        self.variance += count * variance;
        self.third += count * mean(|x| x.powi(3));
        self.third_absolute += count * mean(|x| x.abs().powi(3));
        self.fourth_cumulant += count * (mean(|x| x.powi(4)) - 3.0 * variance * variance);
    }
}
