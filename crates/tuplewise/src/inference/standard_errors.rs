//! Standard errors of the coefficients, as estimates of the penalised population minimiser.

use std::fmt;

use tuplewise_core::Region;

use super::{
    groups::{Evenness, FEWEST_GROUPS, ROUNDING},
    identification::{Identification, Pull},
    influence::Influences,
    spectrum::{Spectrum, is_curved_everywhere},
};
use crate::{
    certificate::is_at_the_edge,
    fit::{Derivatives, Solved},
    linalg::{DMatrix, DVector, product, regular_inverse, symmetric_product},
    objective::{Exact, MAX_HESSIAN, MAX_HESSIAN_OF_FEW_ROWS, Objective},
    preprocess::{Basis, Scale},
};

/// A basis has directions that only the penalty settles, and the sandwich divides their rounding by
/// its square. Under this share of the greatest curvature, that shows in the intervals.
const LEAST_PENALTY: f64 = 3e-9;

pub(crate) struct StandardErrors {
    /// In the file's units.
    pub(crate) values: Vec<f64>,
    /// The sandwich, with what the optimiser left, on the scaled features.
    pub(crate) covariance: DMatrix<f64>,
    /// With groups, those of Student's law for an interval.
    pub(crate) degrees_of_freedom: Option<f64>,
    /// For each coefficient, those that its estimated scale leaves.
    pub(crate) scale_degrees_of_freedom: Vec<f64>,
    /// The features whose coefficients the penalty settles.
    pub(crate) unidentified: Vec<String>,
    /// tr(Γ⁻¹V), by which the mean loss is expected to be higher on new rows.
    pub(crate) loss_optimism: f64,
}

/// Why a score has no standard errors.
enum Obstacle {
    Boundary,
    NoHessian,
    Interrupted,
    OneRowInEveryPair,
    FaintPenalty,
    FewGroups { effective: f64 },
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boundary => write!(f, "θ is on the boundary of the ball"),
            Self::NoHessian => {
                write!(
                    f,
                    "the data are sparse and wide, or have over {MAX_HESSIAN} features, or over \
                     {MAX_HESSIAN_OF_FEW_ROWS} and fewer rows than features"
                )
            }
            Self::Interrupted => write!(f, "the fit was interrupted"),
            Self::OneRowInEveryPair => write!(f, "one row is in every pair"),
            Self::FaintPenalty => write!(f, "the basis is collinear, and needs a larger penalty"),
            Self::FewGroups { effective } => {
                // Rounded down, so that too few never reads as enough.
                let shown = (10.0 * effective + ROUNDING).floor() / 10.0;
                write!(
                    f,
                    "they need {FEWEST_GROUPS} groups, and by their shares of the pairs these count as {shown}"
                )
            }
        }
    }
}

/// Those of a fit, with a note on whatever is missing from them. `measure` gives the rows'
/// influences, at a point with these derivatives.
pub(crate) fn standard_errors(
    objective: &Objective,
    solved: &Solved,
    measure: impl FnOnce(&Derivatives) -> Option<Influences>,
    notes: &mut Vec<String>,
) -> Option<StandardErrors> {
    let estimator = match objective.constraint.region() {
        // A metric has no coefficients, so nothing is missing.
        Region::Cone => return None,
        Region::Ball { radius } if is_at_the_edge(&solved.point.theta, radius) => {
            Err(Obstacle::Boundary)
        }
        Region::Everywhere | Region::Ball { .. } => Estimator::new(objective, solved, measure),
    };
    match estimator {
        Ok(estimator) => Some(estimator.estimate(notes)),
        Err(obstacle) => {
            notes.push(format!("there are no standard errors, since {obstacle}"));
            None
        }
    }
}

/// A fit at an interior point, with enough independent units to show their variance.
struct Estimator<'a> {
    objective: &'a Objective,
    derivatives: &'a Derivatives,
    influences: Influences,
}

impl<'a> Estimator<'a> {
    fn new(
        objective: &'a Objective,
        solved: &'a Solved,
        measure: impl FnOnce(&Derivatives) -> Option<Influences>,
    ) -> Result<Self, Obstacle> {
        if !objective.exact().is_some_and(Exact::has_hessian) {
            return Err(Obstacle::NoHessian);
        }
        let derivatives = solved.derivatives.as_ref().ok_or(Obstacle::Interrupted)?;
        let least_penalty = LEAST_PENALTY * derivatives.hessian.diagonal().max();
        if objective.basis() != Basis::Linear && objective.l2 < least_penalty {
            return Err(Obstacle::FaintPenalty);
        }
        let influences = measure(derivatives).ok_or(Obstacle::NoHessian)?;
        if influences.greatest_degree >= (1.0 - ROUNDING) * influences.background.mass {
            return Err(Obstacle::OneRowInEveryPair);
        }
        if let Some(groups) = influences.groups
            && groups.degrees_of_freedom().is_none()
        {
            let effective = groups.effective_groups();
            return Err(Obstacle::FewGroups { effective });
        }
        Ok(Self {
            objective,
            derivatives,
            influences,
        })
    }

    fn estimate(&self, notes: &mut Vec<String>) -> StandardErrors {
        let Self {
            objective,
            derivatives: Derivatives { gradient, hessian },
            influences,
        } = self;
        let pipeline = &objective.data.pipeline;

        // An expanded basis leaves many coefficients to the penalty by design.
        let is_linear = objective.basis() == Basis::Linear;
        let has_flats = is_linear && !is_curved_everywhere(hessian, objective.l2);
        let spectrum = has_flats.then(|| Spectrum::of(hessian));
        let inverse =
            (spectrum.as_ref()).map_or_else(|| regular_inverse(hessian), Spectrum::inverse);
        let filling = influences.covariance();
        let covariance = covariance(&inverse, &filling, gradient);
        let on_scaled_features = Vec::from_iter(covariance.diagonal().iter().map(|v| v.sqrt()));
        let freedom = |(k, deviation): (usize, &f64)| {
            influences
                .of_scales
                .degrees_of_freedom(k, inverse[(k, k)], deviation * deviation)
        };

        let identification = is_linear.then(|| self.identify(spectrum.as_ref()));
        notes.extend(identification.iter().flat_map(Identification::notes));
        if objective.scale() == Scale::MaxAbs && objective.l2 > 0.0 {
            let note = "the intervals take the max-abs scales as fixed, though they come from the \
                        same rows, and so can be too narrow under a large penalty";
            notes.push(note.into());
        }

        StandardErrors {
            values: pipeline.before_scaling(&on_scaled_features),
            degrees_of_freedom: influences.groups.and_then(Evenness::degrees_of_freedom),
            scale_degrees_of_freedom: on_scaled_features.iter().enumerate().map(freedom).collect(),
            unidentified: identification.map_or_else(Vec::new, |known| known.unidentified()),
            loss_optimism: inverse.dot(&filling),
            covariance,
        }
    }

    fn identify(&self, spectrum: Option<&Spectrum>) -> Identification {
        let Influences {
            background, pulls, ..
        } = &self.influences;
        let pull = |(mean, &total): (&f64, &f64)| Pull {
            // Each pair pulls through both of its rows.
            net: 2.0 * background.mass * mean.abs(),
            total,
        };
        let pulls = background.mean.iter().zip(pulls.iter()).map(pull);
        let objective = self.objective;
        let names = objective.data.pipeline.feature_names();
        Identification::new(spectrum, objective.l2, names, pulls)
    }
}

/// The coefficients' covariance has two parts. The sandwich Γ⁻¹VΓ⁻¹ is the noise of sampling the
/// rows, and the square of Newton's step Γ⁻¹g estimates what the optimiser has left.
fn covariance(inverse: &DMatrix<f64>, filling: &DMatrix<f64>, gradient: &[f64]) -> DMatrix<f64> {
    let mut sandwich = symmetric_product(&product(inverse, filling), inverse);
    sandwich.set_diagonal(&sandwich.diagonal().map(|variance| variance.max(0.0)));
    let step = inverse * DVector::from_column_slice(gradient);
    sandwich.ger(1.0, &step, &step, 1.0);
    sandwich
}
