//! Theorem 1: SGD near θ* is a linear recursion, and its limit solves Lyapunov's equation.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use crate::{
    Error, Forecast, Schedule, WeightedChiSquared,
    error::{at_least_one, finite, in_range, same_size},
    input::Input,
};

/// SGD near an interior θ*: e_{t+1} = (I − γ_tΓ)e_t − γ_tξ_t, with ξ_t of covariance Σ.
///
/// Its results are limits and forecasts, never bounds.
///
/// ```
/// use tuplewise_theory::{DMatrix, Linearization, Schedule};
///
/// let hessian = DMatrix::from_row_slice(2, 2, &[2.0, 0.5, 0.5, 1.0]);
/// let noise = DMatrix::from_row_slice(2, 2, &[1.0, 0.3, 0.3, 0.5]);
/// let eta = Schedule::polynomial(0.4, 0.75, 0.0)?.eta()?;
/// let limit = Linearization::new(&hessian, &noise)?.limit_covariance(eta)?;
/// assert!((&hessian * &limit + &limit * &hessian - &noise).norm() < 1e-12);
/// # Ok::<(), tuplewise_theory::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Linearization {
    /// The eigenvalues of Γ.
    pub(crate) curvatures: DVector<f64>,
    /// Its eigenvectors, as columns.
    pub(crate) basis: DMatrix<f64>,
    /// Σ in that basis.
    pub(crate) noise: DMatrix<f64>,
}

impl Linearization {
    /// From Γ, the Hessian of L_n at θ*, and Σ, the covariance of a step's gradient there.
    ///
    /// # Errors
    /// Unless both are symmetric, of one size, and positive semi-definite.
    pub fn new(hessian: &DMatrix<f64>, noise: &DMatrix<f64>) -> Result<Self, Error> {
        let eigen = semidefinite(Input::Hessian.name(), hessian)?;
        semidefinite(Input::NoiseCovariance.name(), noise)?;
        same_size(Input::NOISE_COVARIANCE_SIZE, noise.nrows(), hessian.nrows())?;
        let basis = eigen.eigenvectors;
        Ok(Self {
            curvatures: eigen.eigenvalues,
            noise: basis.tr_mul(noise) * &basis,
            basis,
        })
    }

    /// λ_min(Γ).
    pub fn least_eigenvalue(&self) -> f64 {
        self.curvatures.min()
    }

    /// λ_max(Γ).
    pub fn greatest_eigenvalue(&self) -> f64 {
        self.curvatures.max()
    }

    /// Σ*, the solution of ΓΣ* + Σ*Γ − ηΣ* = Σ. With η from [`Schedule::eta`], e_t/√γ_t tends to
    /// N(0, Σ*).
    ///
    /// # Errors
    /// [`Error::NoLimit`] unless 2λ_min(Γ) > η.
    pub fn limit_covariance(&self, eta: f64) -> Result<DMatrix<f64>, Error> {
        self.require_limit(eta)?;
        self.scale_noise(|a, b| (a + b - eta).recip())
    }

    /// The limit of T times the covariance of the mean of T iterates: Γ⁻¹ΣΓ⁻¹ if β < 1. If β = 1,
    /// entry (i, j) in Γ's eigenbasis is s/(s−1) times that, with s = γ1(λ_i + λ_j).
    ///
    /// # Errors
    /// Unless ½ < β ≤ 1 and 2λ_min(Γ) > η.
    pub fn averaged_covariance(&self, schedule: Schedule) -> Result<DMatrix<f64>, Error> {
        let eta = schedule.eta()?;
        self.require_limit(eta)?;
        self.scale_noise(|a, b| (a + b) / ((a + b - eta) * a * b))
    }

    /// The law of ½eᵀΓe when e is N(0, `covariance`). At Σ* it is the limit law of the excess
    /// risk over γ_t, with mean tr(ΓΣ*)/2 = (σ² + η·trΣ*)/4.
    ///
    /// # Errors
    /// Unless `covariance` is positive semi-definite and of Γ's size, and the risk is not always 0.
    pub fn risk_law(&self, covariance: &DMatrix<f64>) -> Result<WeightedChiSquared, Error> {
        self.law_about(&DVector::zeros(self.basis.nrows()), covariance)
    }

    /// The law of ½eᵀΓe when e is normal with the mean and the covariance of a `forecast`.
    ///
    /// # Errors
    /// Unless the forecast is of Γ's size, and its noise adds to the risk.
    pub fn forecast_risk_law(&self, forecast: &Forecast) -> Result<WeightedChiSquared, Error> {
        self.law_about(&forecast.mean, &forecast.covariance)
    }

    fn law_about(
        &self,
        mean: &DVector<f64>,
        covariance: &DMatrix<f64>,
    ) -> Result<WeightedChiSquared, Error> {
        let size = self.basis.nrows();
        semidefinite("the covariance", covariance)?;
        same_size("the size of the covariance", covariance.nrows(), size)?;
        same_size("the length of the mean", mean.len(), size)?;
        // The risk is the squared norm of this matrix, transposed, times e.
        let halves = self.curvatures.map(|curvature| (curvature / 2.0).sqrt());
        let root = &self.basis * DMatrix::from_diagonal(&halves);
        let eigen = eigen(root.tr_mul(covariance) * &root);
        let shifts = eigen.eigenvectors.tr_mul(&root.tr_mul(mean));
        WeightedChiSquared::new(eigen.eigenvalues.iter().map(|weight| weight.max(0.0)))?
            .with_shifts(shifts.as_slice())
    }

    fn require_limit(&self, eta: f64) -> Result<(), Error> {
        in_range("η", eta, "finite", true)?;
        let least_eigenvalue = self.least_eigenvalue();
        if 2.0 * least_eigenvalue > eta {
            Ok(())
        } else {
            Err(Error::NoLimit {
                least_eigenvalue,
                eta,
            })
        }
    }

    /// Σ with entry (i, j) in Γ's eigenbasis multiplied by `factor(λ_i, λ_j)`, which is symmetric.
    pub(crate) fn scale_noise(
        &self,
        factor: impl Fn(f64, f64) -> f64,
    ) -> Result<DMatrix<f64>, Error> {
        let mut scaled = self.noise.clone();
        for (i, &a) in self.curvatures.iter().enumerate() {
            for (j, &b) in self.curvatures.iter().enumerate().take(i + 1) {
                scaled[(i, j)] = finite(scaled[(i, j)] * factor(a, b))?;
            }
        }
        scaled.fill_upper_triangle_with_lower_triangle();
        let mut rotated = &self.basis * scaled * self.basis.transpose();
        rotated.fill_upper_triangle_with_lower_triangle();
        Ok(rotated)
    }
}

/// The eigendecomposition of a matrix that is symmetric and positive semi-definite up to rounding.
pub(crate) fn semidefinite(
    name: &'static str,
    matrix: &DMatrix<f64>,
) -> Result<SymmetricEigen<f64, nalgebra::Dyn>, Error> {
    at_least_one("the size of a matrix", matrix.nrows() as u64)?;
    let require =
        |holds: bool, property| holds.then_some(()).ok_or(Error::Matrix { name, property });
    require(matrix.is_square(), "square")?;
    require(matrix.iter().all(|entry| entry.is_finite()), "finite")?;
    let rounding = 1e-9 * matrix.amax();
    require(
        (matrix - matrix.transpose()).amax() <= rounding,
        "symmetric",
    )?;
    let mut eigen = eigen(matrix.clone());
    require(
        eigen.eigenvalues.min() >= -rounding,
        "positive semi-definite",
    )?;
    eigen.eigenvalues.apply(|value| *value = value.max(0.0));
    Ok(eigen)
}

/// The library's iteration can underflow into NaN among many zero eigenvalues. Those of a positive
/// semi-definite matrix are then lifted by its trace for the while.
fn eigen(matrix: DMatrix<f64>) -> SymmetricEigen<f64, nalgebra::Dyn> {
    let lifted_by = |lift: f64| {
        let identity = DMatrix::identity(matrix.nrows(), matrix.ncols());
        let mut eigen = (&matrix + identity * lift).symmetric_eigen();
        eigen.eigenvalues.add_scalar_mut(-lift);
        eigen
    };
    let plain = lifted_by(0.0);
    if (plain.eigenvalues.sum() + plain.eigenvectors.sum()).is_finite() {
        plain
    } else {
        lifted_by(matrix.trace())
    }
}
