//! What the bounds on the population risk take and give.

use crate::SampleShape;
use crate::error::{Error, at_least_one, finite, in_range};
use crate::input::Input;

/// κ = min_k ⌊n_k/d_k⌋: the most tuples that share no row, and so are independent.
///
/// # Errors
/// If there is no sample.
pub fn independent_blocks(samples: &[SampleShape]) -> Result<u64, Error> {
    at_least_one("the number of samples", samples.len() as u64)?;
    Ok(samples
        .iter()
        .map(|sample| (sample.size / sample.degree) as u64)
        .fold(u64::MAX, u64::min))
}

/// The kernels {H(·; θ)} as a class of bounded functions, and the data that they are averaged on.
/// Rows must be independent and identically distributed within each sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelClass {
    vc_dimension: f64,
    lowest: f64,
    highest: f64,
    pub(crate) blocks: f64,
}

impl KernelClass {
    /// Kernels with values in `range`, on data with κ = `blocks` ([`independent_blocks`]).
    ///
    /// `vc_dimension` is V, that of the sets {tuple: H(tuple; θ) > u} over θ and u. For a
    /// monotone loss of θᵀz in q dimensions it is at most q + 1.
    ///
    /// # Errors
    /// Unless V ≥ 1, κ ≥ 1, and the range is finite and not empty.
    pub fn new(
        vc_dimension: u64,
        range: std::ops::RangeInclusive<f64>,
        blocks: u64,
    ) -> Result<Self, Error> {
        let (lowest, highest) = range.into_inner();
        in_range(
            "the kernel's least value",
            lowest,
            "within ±1e100",
            lowest.abs() <= 1e100,
        )?;
        let ordered = (lowest..=1e100).contains(&highest);
        in_range(
            "the kernel's greatest value",
            highest,
            "from its least to 1e100",
            ordered,
        )?;
        let vc_dimension = at_least_one(Input::VcDimension.name(), vc_dimension)?;
        Ok(Self {
            vc_dimension,
            lowest,
            highest,
            blocks: at_least_one("κ", blocks)?,
        })
    }

    /// M_Θ = sup |H|.
    pub(crate) fn bound(&self) -> f64 {
        self.lowest.abs().max(self.highest.abs())
    }

    /// R = sup H − inf H.
    pub(crate) fn range(&self) -> f64 {
        self.highest - self.lowest
    }

    /// V·log(1+κ), Sauer's bound on the logarithm of the number of ways to cut κ tuples.
    pub(crate) fn log_growth(&self) -> f64 {
        self.vc_dimension * self.blocks.ln_1p()
    }
}

/// A bound on the population excess risk L(θ) − min L, in its two parts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiskBound {
    /// What SGD leaves undone on the data. It falls with the steps.
    pub optimization: f64,
    /// What the data do not tell of the population. It falls with κ.
    pub estimation: f64,
}

impl RiskBound {
    pub(crate) fn new(optimization: f64, estimation: f64) -> Result<Self, Error> {
        finite(optimization + estimation)?;
        Ok(Self {
            optimization,
            estimation,
        })
    }

    /// The whole bound.
    pub fn total(&self) -> f64 {
        self.optimization + self.estimation
    }
}
