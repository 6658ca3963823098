//! The function that a fit minimises.

use std::{fmt, sync::Arc};

use nalgebra::DMatrix;
use tuplewise_core::{Constraint, Kernel, Problem, TupleSpace};

use crate::{
    Dataset, Error, Labels, Loss, MAX_HESSIAN, ObjectiveOptions, Penalty, Scale, Triplets,
    dataset::Schema,
    error::require_memory,
    features::Features,
    numeric::{dot, norm, plus},
    preprocess::Scaling,
    sums::{PairSums, Profile, Term},
    task::{Design, SAMPLED_TUPLES, Tuples},
};

/// Past this size a score has too few digits left for its differences.
const MAX_SCORE: f64 = 1e12;

/// The mean loss over all of a data set's tuples, plus (λ/2)‖θ‖², on the scaled features.
///
/// For a metric, θ is the [packed](crate::sgd::pack_symmetric) matrix. A clone shares the rows.
#[derive(Clone)]
pub struct Objective {
    pub(crate) data: Arc<Prepared>,
    pub(crate) tuples: Arc<Tuples>,
    pub(crate) loss: Loss,
    pub(crate) l2: f64,
    pub(crate) constraint: Constraint,
}

pub(crate) struct Prepared {
    pub(crate) schema: Schema,
    pub(crate) labels: Labels,
    pub(crate) scaling: Arc<Scaling>,
    pub(crate) design: Design,
    triplets: Triplets,
    notes: Vec<String>,
}

/// The objective at one θ.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub(crate) theta: Vec<f64>,
    /// By position in the sums' rows.
    pub(crate) scores: Vec<f64>,
    pub(crate) value: f64,
}

impl Objective {
    /// Scales the features and forms the tuples.
    ///
    /// # Errors
    /// If an option does not suit the task, the penalty is not fixed, or memory is refused.
    pub fn new(data: Dataset, options: &ObjectiveOptions) -> Result<Self, Error> {
        options.check()?;
        let Penalty::Fixed(l2) = options.l2 else {
            return Err(Error::option(
                "l2",
                "must be a number here; only a fit can choose it",
            ));
        };
        let Dataset {
            table,
            mut schema,
            binding,
            labels,
            ..
        } = data;
        let (rows, features) = (table.rows(), binding.features);
        let check_memory = || {
            require_memory(
                Design::bytes_per_row(labels.task()) * rows + 256 * features,
                rows,
                features,
            )
        };
        check_memory()?;
        let (scaling, mut notes) = (
            Arc::new(Scaling::fit(&table, &binding, options.scale)?),
            Vec::new(),
        );
        schema.encoder.set_means(&scaling.means);
        let design = Design::new(
            labels.task(),
            table,
            &binding,
            &scaling,
            options,
            &mut notes,
        )?;
        check_memory()?;
        let constraint = design.constraint(options.radius);
        let data = Prepared {
            schema,
            labels,
            scaling,
            design,
            triplets: options.triplets,
            notes,
        };
        Ok(Self {
            tuples: data.all_tuples()?,
            data: Arc::new(data),
            loss: options.loss,
            l2,
            constraint,
        })
    }

    /// The mean loss of the same θ on other rows, scaled as these were, with no penalty.
    ///
    /// # Errors
    /// If the data do not [match](Dataset::matching) these.
    pub fn on_test_data(&self, data: Dataset) -> Result<Self, Error> {
        let Dataset {
            table,
            schema,
            binding,
            labels,
            ..
        } = data;
        let Prepared {
            scaling,
            design,
            triplets,
            ..
        } = &*self.data;
        if binding.features != scaling.factors.len() || labels.task() != self.data.labels.task() {
            return Err(Error::columns(
                &table,
                "its features or task differ from the training data's",
            ));
        }
        let design = design.like(table, &binding, scaling)?;
        let data = Prepared {
            schema,
            labels,
            scaling: scaling.clone(),
            design,
            triplets: *triplets,
            notes: Vec::new(),
        };
        Ok(Self {
            tuples: data.all_tuples()?,
            data: Arc::new(data),
            l2: 0.0,
            ..*self
        })
    }

    /// The objective on some of the rows.
    pub(crate) fn among(&self, rows: &[usize]) -> Result<Self, Error> {
        let tuples = Arc::new(self.data.design.tuples(
            &self.data.labels,
            rows,
            self.data.triplets,
        )?);
        Ok(Self {
            tuples,
            ..self.clone()
        })
    }

    pub(crate) fn with_l2(&self, l2: f64) -> Self {
        Self { l2, ..self.clone() }
    }

    /// The tuples.
    pub fn space(&self) -> &dyn TupleSpace {
        &*self.tuples.space
    }

    /// The loss of one tuple.
    pub fn kernel(&self) -> Box<dyn Kernel + '_> {
        self.tuples.features.kernel(self.loss)
    }

    /// This objective as a problem for [`Sgd`](crate::sgd::Sgd), given its [`kernel`](Self::kernel).
    ///
    /// # Errors
    /// If the kernel is another that does not suit these tuples.
    pub fn problem<'a>(&'a self, kernel: &'a dyn Kernel) -> Result<Problem<'a>, Error> {
        Ok(Problem::new(self.space(), kernel)?
            .with_l2(self.l2)?
            .with_constraint(self.constraint)?)
    }

    /// Where a fit starts: a zero score, or the Euclidean distance.
    pub fn start(&self) -> Vec<f64> {
        self.data.design.start()
    }

    /// How the features were scaled.
    pub fn scale(&self) -> Scale {
        self.data.scaling.scale
    }

    /// What was reduced or approximated.
    pub fn notes(&self) -> &[String] {
        &self.data.notes
    }

    /// Whether [`value`](Self::value) is a sum over all tuples. Only all class triplets of over
    /// 1,024 rows are too many, and give an estimate.
    pub fn is_exact(&self) -> bool {
        self.tuples.sums.is_some()
    }

    /// The objective at `theta`, to within 2e-10 and rounding if it [`is_exact`](Self::is_exact).
    ///
    /// # Errors
    /// If `theta` has the wrong length, or gives scores past 1e12.
    pub fn value(&self, theta: &[f64]) -> Result<f64, Error> {
        if theta.len() != self.dimension() {
            let (name, expected, found) = ("the length of θ", self.dimension(), theta.len());
            return Err(tuplewise_core::Error::SizeMismatch {
                name,
                expected,
                found,
            }
            .into());
        }
        self.point(theta.to_vec())
            .map(|point| point.value)
            .ok_or_else(|| Error::Limit("θ gives scores past the limit of 1e12".into()))
    }

    pub(crate) fn dimension(&self) -> usize {
        self.tuples.features.dimension()
    }

    pub(crate) fn features(&self) -> &(dyn Features + 'static) {
        &*self.tuples.features
    }

    /// `None` if the scores are out of range.
    pub(crate) fn point(&self, theta: Vec<f64>) -> Option<Point> {
        let scores = match &self.tuples.sums {
            Some(sums) => self.features().scores(&theta, sums.rows()),
            None => self
                .features()
                .scores(&theta, &(0..2 * SAMPLED_TUPLES).collect::<Vec<_>>()),
        };
        self.scored(theta, scores)
    }

    /// The best of θ, θ/2, θ/4, …: a start may have the right direction but not the right size.
    pub(crate) fn shrunk(&self, mut point: Point) -> Point {
        let halved = |values: &[f64]| values.iter().map(|x| x / 2.0).collect();
        while norm(&point.theta) > 0.0
            && let Some(half) = self.scored(halved(&point.theta), halved(&point.scores))
            && half.value < point.value
        {
            point = half;
        }
        point
    }

    fn scored(&self, theta: Vec<f64>, scores: Vec<f64>) -> Option<Point> {
        let sums = self.tuples.sums.as_ref();
        scores
            .iter()
            .all(|score| score.abs() <= MAX_SCORE)
            .then(|| {
                let sampled = scores
                    .chunks_exact(2)
                    .map(|pair| self.loss.value(pair[0] - pair[1]));
                let loss = sums.map_or_else(
                    || sampled.sum::<f64>() / SAMPLED_TUPLES as f64,
                    |sums| sums.loss(&scores, self.loss),
                );
                Point {
                    value: loss + 0.5 * self.l2 * dot(&theta, &theta),
                    theta,
                    scores,
                }
            })
    }

    pub(crate) fn first_point(&self, start: Vec<f64>) -> Result<Point, Error> {
        self.point(start)
            .ok_or_else(|| Error::option("scale", "none leaves distances past the limit of 1e12"))
    }

    pub(crate) fn exact(&self) -> Option<Exact<'_>> {
        self.tuples.sums.as_ref().map(|sums| Exact {
            objective: self,
            sums,
        })
    }
}

impl Prepared {
    fn all_tuples(&self) -> Result<Arc<Tuples>, Error> {
        let rows: Vec<usize> = (0..self.labels.len()).collect();
        Ok(Arc::new(self.design.tuples(
            &self.labels,
            &rows,
            self.triplets,
        )?))
    }
}

/// An objective whose derivatives are exact sums.
#[derive(Clone, Copy)]
pub(crate) struct Exact<'a> {
    pub(crate) objective: &'a Objective,
    pub(crate) sums: &'a PairSums,
}

impl Exact<'_> {
    pub(crate) fn profile(self, term: Term) -> Profile {
        Profile {
            loss: self.objective.loss,
            term,
        }
    }

    /// The gradient of the mean loss, without the penalty.
    pub(crate) fn loss_gradient(self, point: &Point) -> Vec<f64> {
        self.objective.features().combine(
            self.sums.rows(),
            &self.sums.slopes(&point.scores, self.objective.loss),
        )
    }

    pub(crate) fn gradient(self, point: &Point) -> Vec<f64> {
        plus(&self.loss_gradient(point), self.objective.l2, &point.theta)
    }

    pub(crate) fn has_hessian(self) -> bool {
        self.objective.dimension() <= MAX_HESSIAN && !self.objective.features().is_sparse()
    }

    /// The Hessian, with each pair's curvature times the `weights` of its rows, and the penalty whole.
    pub(crate) fn hessian(self, point: &Point, weights: Option<&[f64]>) -> DMatrix<f64> {
        let mut hessian = self.sums.moment(
            self.objective.features(),
            &point.scores,
            self.profile(Term::Curvature),
            weights,
        );
        (0..hessian.nrows()).for_each(|k| hessian[(k, k)] += self.objective.l2);
        hessian
    }
}

impl fmt::Debug for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Objective")
            .field("tuples", &self.space().count())
            .field("dimension", &self.dimension())
            .field("loss", &self.loss)
            .field("l2", &self.l2)
            .finish_non_exhaustive()
    }
}
