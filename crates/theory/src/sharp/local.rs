//! The curvature of the logistic loss near θ*, which is far above the penalty's.

use nalgebra::{DMatrix, DVector};

use super::Radius;
use crate::{
    Error, Setting,
    error::{at_least_one, in_range, same_size},
    linearization::semidefinite,
    walk::Walk,
};

/// The table's first radius moves no margin by more than this, so its curvature is nearly Γ's.
const FIRST_MOVE: f64 = 1e-2;
/// Each radius is this many times the last. A curvature falls no faster than 1/R, so rounding R up
/// loses at most this factor.
const RATIO: f64 = 1.2;
/// The table ends where the loss adds under this share to λ, or with this many radii.
const LAST_GAIN: f64 = 1e-2;
const MOST_RADII: usize = 256;

/// For the logistic loss on the margins θᵀz with a ridge λ: a table of
///
/// ```text
/// α(R) = λ + λ_min( mean of zzᵀ·[s(|m| + ‖z‖R) − s(|m|)]/(‖z‖R) )
/// ```
///
/// where m = θ*ᵀz and s is the logistic function. Wherever ‖θ − θ*‖ ≤ R, the Hessian averaged along
/// the segment from θ* to θ is at least α(R).
#[derive(Clone, Debug, PartialEq)]
pub struct LocalCurvature {
    l2: f64,
    /// Rising radii, each with its α(R).
    table: Vec<(f64, f64)>,
}

impl LocalCurvature {
    /// From a column for each tuple's z, and a `minimizer` that is within `accuracy` of θ*. It costs
    /// O(N·q²) for each of about a hundred radii.
    ///
    /// # Errors
    /// Unless there is a tuple, the sizes agree, λ > 0, the accuracy is at least 0, and all is finite.
    pub fn logistic(
        differences: &DMatrix<f64>,
        minimizer: &[f64],
        accuracy: f64,
        l2: f64,
    ) -> Result<Self, Error> {
        in_range("the ridge penalty λ", l2, "positive", l2 > 0.0)?;
        let tuples = Tuples::new(differences, minimizer, accuracy)?;
        let mut table = Vec::new();
        let mut radius = FIRST_MOVE / tuples.norms.max();
        while radius.is_finite() && table.len() < MOST_RADII {
            let gain = tuples.least_curvature(radius)?;
            table.push((radius, l2 + gain));
            if gain < LAST_GAIN * l2 {
                break;
            }
            radius *= RATIO;
        }
        Ok(Self { l2, table })
    }

    /// α at the first radius of the table that is at least `radius`, or λ past the last.
    pub fn at(&self, radius: f64) -> f64 {
        let place = self.table.partition_point(|&(own, _)| !(own >= radius));
        self.table.get(place).map_or(self.l2, |&(_, alpha)| alpha)
    }

    /// [`deviation`](super::deviation) after each of `steps`, with α(R) in the contraction r of a
    /// step that starts within the envelope R. The setting must be that of the same problem.
    ///
    /// # Errors
    /// As [`deviation`](super::deviation), for all the steps or for one.
    pub fn deviation(
        &self,
        setting: &Setting,
        steps: &[u64],
        delta: f64,
    ) -> Result<Vec<Result<f64, Error>>, Error> {
        let walk = Radius::new(setting, delta)?.with_local_curvature(self);
        walk.along(setting, steps)
    }
}

struct Tuples<'a> {
    differences: &'a DMatrix<f64>,
    /// ‖z‖.
    norms: DVector<f64>,
    /// The most that |m| can be.
    margins: DVector<f64>,
}

impl<'a> Tuples<'a> {
    fn new(differences: &'a DMatrix<f64>, minimizer: &[f64], accuracy: f64) -> Result<Self, Error> {
        at_least_one("the number of tuples", differences.ncols() as u64)?;
        same_size("the length of θ*", minimizer.len(), differences.nrows())?;
        in_range(
            "the accuracy of θ*",
            accuracy,
            "at least 0",
            accuracy >= 0.0,
        )?;
        let norms: Vec<f64> = differences.column_iter().map(|z| z.norm()).collect();
        let norms = DVector::from_vec(norms);
        let margins = differences.tr_mul(&DVector::from_column_slice(minimizer));
        let margins = margins.abs() + &norms * accuracy;
        in_range("each margin", margins.sum(), "finite", true)?;
        Ok(Self {
            differences,
            norms,
            margins,
        })
    }

    /// α(R) − λ, less what rounding may have added to it.
    fn least_curvature(&self, radius: f64) -> Result<f64, Error> {
        let count = self.norms.len() as f64;
        let mut scaled = self.differences.transpose();
        let weights = self.margins.zip_map(&self.norms, |margin, norm| {
            mean_curvature(margin, norm * radius) / count
        });
        for mut feature in scaled.column_iter_mut() {
            feature.component_mul_assign(&weights);
        }
        let hessian = self.differences * scaled;
        let rounding = (count + hessian.len() as f64) * f64::EPSILON * hessian.trace();
        let least = semidefinite("the local Hessian", &hessian)?
            .eigenvalues
            .min();
        Ok((least - rounding).max(0.0))
    }
}

/// The mean of s′ from `margin` ≥ 0 to `margin` + `length`, without cancellation.
fn mean_curvature(margin: f64, length: f64) -> f64 {
    let logistic = |x: f64| (1.0 + (-x).exp()).recip();
    let shrinkage = if length > 0.0 {
        -(-length).exp_m1() / length
    } else {
        1.0
    };
    logistic(margin + length) * logistic(-margin) * shrinkage
}
