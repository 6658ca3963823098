//! The objective, and its value at a point.

use std::{fmt, sync::Arc};

use tuplewise_core::{Constraint, Kernel, Loss, Problem, TupleSpace};

use super::{
    accuracy::{Accuracy, Summation, largest_score},
    centre::{Centre, Tilted},
    options::{ObjectiveOptions, Penalty},
};
use crate::{
    data::Features,
    dataset::Dataset,
    error::{Error, require_memory},
    linalg::{dot, minus, norm},
    preprocess::{Basis, Binding, Encoded, Expander, Pipeline, Precision, Scale},
    task::{Design, Labels, Output, SAMPLED_TUPLES, Target, Triplets, Tuples},
};

/// Past this size a score has too few digits left for its differences.
pub(crate) const MAX_SCORE: f64 = 1e12;
/// On more features than this, a Hessian costs as much as ten exact gradients.
const MOST_NARROW: usize = 256;
/// About what the vectors of a fit need for each feature.
const BYTES_PER_FEATURE: usize = 256;

/// The mean loss over all of a data set's tuples, plus (λ/2)‖θ‖², on the scaled features.
///
/// For a metric, θ is the [packed](crate::sgd::pack_symmetric) matrix. On over 50 features that is
/// c(I + D), with c the best multiple of the Euclidean distance, and the penalty is (λ/2)‖D‖².
///
/// A clone shares the rows.
#[derive(Clone)]
pub struct Objective {
    pub(crate) data: Arc<Prepared>,
    pub(super) terms: Arc<Terms>,
    pub(crate) loss: Loss,
    /// λ.
    pub(crate) penalty: f64,
    /// The penalty's curvature in θ, which is λ unless there is a centre.
    pub(crate) l2: f64,
    centre: Option<Arc<Centre>>,
    pub(crate) constraint: Constraint,
}

/// A data set that has passed a pipeline.
pub(crate) struct Prepared {
    pub(crate) target: Target,
    pub(crate) labels: Labels,
    pub(crate) pipeline: Arc<Pipeline>,
    pub(crate) design: Design,
    pub(crate) triplets: Triplets,
    notes: Vec<String>,
}

/// The tuples whose losses are averaged.
pub(super) struct Terms {
    tuples: Tuples,
    /// `None` if exact sums cost too much.
    pub(super) sums: Option<Summation>,
}

/// An objective at one θ.
#[derive(Clone, Debug)]
pub(crate) struct Point {
    pub(crate) theta: Vec<f64>,
    /// By position in the sums' rows. A kernel that has no scores leaves it empty.
    pub(crate) scores: Vec<f64>,
    pub(crate) value: f64,
    /// The most that the value is off. It is infinite for an estimate.
    pub(crate) value_error: f64,
}

impl Objective {
    /// Scales the features and forms the tuples.
    ///
    /// # Errors
    /// If an option does not suit the task, the penalty or the basis is not fixed, or memory is refused.
    pub fn new(data: Dataset, options: &ObjectiveOptions) -> Result<Self, Error> {
        options.check()?;
        if options.basis == Basis::Auto {
            let problem = "must be linear, additive or radial here; only a fit can choose it";
            return Err(Error::option("basis", problem));
        }
        let Penalty::Fixed(l2) = options.l2 else {
            return Err(Error::option(
                "l2",
                "must be given as a number here; only a fit can choose it",
            ));
        };
        let output = data.task().output();
        let constraint = output.constraint(options.for_design())?;
        output.check_triplets(options.triplets)?;
        let rows = data.rows();
        let features = data.features();
        let working_memory = output.bytes_per_row() * rows + BYTES_PER_FEATURE * features;
        require_memory(working_memory, rows, features)?;

        let mut notes = Vec::new();
        let pipeline = output.pipeline(
            &data.encoded,
            &data.labels.outcomes,
            options.for_design(),
            &mut notes,
        )?;
        let Encoded { table, binding, .. } = data.encoded;
        let design = Design::new(output, &pipeline, table, &binding)?;
        // The rows may have taken what was free.
        require_memory(working_memory, rows, features)?;

        let data = Prepared {
            target: data.target,
            labels: data.labels,
            pipeline: Arc::new(pipeline),
            design,
            triplets: options.triplets,
            notes,
        };
        let mut objective = Self::unpenalised(data, options.loss, constraint)?;
        if output.is_centred(features, options.for_design()) {
            objective.centre = Some(Arc::new(objective.best_multiple()?));
        }
        Ok(objective.with_l2(l2))
    }

    /// That of a score on some `features`, which a `pipeline` of other rows has made. It has no
    /// penalty.
    pub(crate) fn of_features(
        features: Arc<dyn Features>,
        labels: Labels,
        pipeline: Arc<Pipeline>,
        options: &ObjectiveOptions,
    ) -> Result<Self, Error> {
        let constraint = labels.task().output().constraint(options.for_design())?;
        let data = Prepared {
            target: Target::unnamed(labels.task()),
            labels,
            pipeline,
            design: Design::Score(features),
            triplets: options.triplets,
            notes: Vec::new(),
        };
        Self::unpenalised(data, options.loss, constraint)
    }

    /// That of a score on other `features` of the same rows.
    pub(super) fn with_features(&self, features: Arc<dyn Features>) -> Result<Self, Error> {
        let data = Prepared {
            target: self.data.target.clone(),
            labels: self.data.labels.clone(),
            pipeline: self.data.pipeline.clone(),
            design: Design::Score(features),
            triplets: self.data.triplets,
            notes: Vec::new(),
        };
        Ok(Self::unpenalised(data, self.loss, self.constraint)?.with_l2(self.penalty))
    }

    fn unpenalised(data: Prepared, loss: Loss, constraint: Constraint) -> Result<Self, Error> {
        data.require_room()?;
        Ok(Self {
            terms: data.all_terms()?,
            data: Arc::new(data),
            loss,
            penalty: 0.0,
            l2: 0.0,
            centre: None,
            constraint,
        })
    }

    fn best_multiple(&self) -> Result<Centre, Error> {
        let sums = self.require_exact()?.sums;
        let start = self.data.design.start();
        let scores = self.features().scores(&start, sums.rows());
        Ok(Centre::fit(sums, self.loss, &start, &scores))
    }

    /// The mean loss of the same θ on other rows, encoded and scaled as these were, with no penalty.
    ///
    /// # Errors
    /// If the data do not [match](Dataset::matching) these.
    pub fn on_test_data(&self, data: Dataset) -> Result<Self, Error> {
        self.on_rows(data, self.data.pipeline.clone())
    }

    /// The same, with outlying values pulled in towards their features' training ranges.
    pub(crate) fn on_clamped_test_data(&self, data: Dataset) -> Result<Self, Error> {
        self.on_rows(data, Arc::new(self.data.pipeline.clamping()))
    }

    /// How the features of this objective are found among the columns of other `data`.
    fn binding_of(&self, data: &Dataset) -> Result<Binding, Error> {
        let encoder = self.data.pipeline.encoder();
        let has_same_task = data.task() == self.data.labels.task();
        let is_linear = self.basis() == Basis::Linear;
        if has_same_task && data.encoded.suits(encoder) {
            Ok(data.encoded.binding_for(encoder)?.into_owned())
        } else if has_same_task && is_linear && data.features() == encoder.features() {
            // Features under other names are taken in their order.
            Ok(data.encoded.binding.clone())
        } else {
            let fault = "its features or task differ from the training data's";
            Err(Error::columns(&data.encoded.table, fault))
        }
    }

    fn on_rows(&self, data: Dataset, pipeline: Arc<Pipeline>) -> Result<Self, Error> {
        let binding = self.binding_of(&data)?;
        let output = data.task().output();
        let data = Prepared {
            design: Design::new(output, &pipeline, data.encoded.table, &binding)?,
            target: data.target,
            labels: data.labels,
            pipeline,
            triplets: self.data.triplets,
            notes: Vec::new(),
        };
        Ok(Self {
            terms: data.all_terms()?,
            data: Arc::new(data),
            penalty: 0.0,
            l2: 0.0,
            centre: self.centre.clone(),
            ..*self
        })
    }

    /// The objective on one row or group in this many, with the same pipeline. The rows are in order
    /// of their labels, so the part keeps each label's share.
    ///
    /// `None` if groups of very unequal sizes leave too few rows to learn from, or too many to save time.
    pub(crate) fn thinned(&self, thinning: usize) -> Option<Self> {
        let rows = self.exact()?.sums.rows();
        let groups = &self.data.labels.outcomes.groups;
        let unit = |position: usize| groups.get(rows[position]).copied().unwrap_or(position);
        let chosen = (0..rows.len()).filter(|&position| unit(position) % thinning == 0);
        let part: Vec<usize> = chosen.map(|position| rows[position]).collect();
        let is_useful = (rows.len() / thinning / 2..rows.len() / 2).contains(&part.len());
        Some(Self {
            terms: is_useful.then(|| self.data.terms(&part).ok())??,
            ..self.clone()
        })
    }

    /// The same under the `penalty` λ.
    pub(crate) fn with_l2(&self, penalty: f64) -> Self {
        Self {
            penalty,
            l2: (self.centre.as_ref()).map_or(penalty, |centre| centre.curvature(penalty)),
            ..self.clone()
        }
    }

    /// The θ that the penalty pulls to, unless that is 0.
    pub(crate) fn centre(&self) -> Option<&[f64]> {
        Some(&self.centre.as_ref()?.theta)
    }

    pub(crate) fn penalty_at(&self, theta: &[f64]) -> f64 {
        let offset = self.centre().map(|centre| minus(theta, centre));
        let offset = offset.as_deref().unwrap_or(theta);
        0.5 * self.l2 * dot(offset, offset)
    }

    /// The tuples.
    pub fn space(&self) -> &dyn TupleSpace {
        &*self.terms.tuples.space
    }

    /// The loss of one tuple. For a wide metric it includes the part of the penalty that is linear
    /// in θ.
    pub fn kernel(&self) -> Box<dyn Kernel + '_> {
        let kernel = self.features().kernel(self.loss);
        match self.centre() {
            Some(centre) => Box::new(Tilted {
                kernel,
                centre,
                l2: self.l2,
            }),
            None => kernel,
        }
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
        (self.centre()).map_or_else(|| self.data.design.start(), <[f64]>::to_vec)
    }

    /// The features on which a score is linear.
    pub fn basis(&self) -> Basis {
        (self.data.pipeline.expander()).map_or(Basis::Linear, Expander::basis)
    }

    /// How the features were scaled.
    pub fn scale(&self) -> Scale {
        self.data.pipeline.scale()
    }

    /// What each feature is multiplied by.
    pub fn factors(&self) -> &[f64] {
        self.data.pipeline.factors()
    }

    /// How the features are stored. Under [`Precision::Single`] this objective, and so its
    /// certificate, is of the features rounded to `f32`. Only dense rows of a linear score are.
    pub fn precision(&self) -> Precision {
        if self.features().is_single() {
            Precision::Single
        } else {
            Precision::Double
        }
    }

    /// What was reduced or approximated.
    pub fn notes(&self) -> &[String] {
        &self.data.notes
    }

    /// Whether [`value`](Self::value) is a sum over all tuples. Only all class triplets of over
    /// 1,024 rows are too many, and give an estimate.
    pub fn is_exact(&self) -> bool {
        self.terms.sums.is_some()
    }

    /// The objective at `theta`, to within 2e-10 and rounding if it [`is_exact`](Self::is_exact).
    ///
    /// # Errors
    /// If `theta` has the wrong length, or gives scores past 1e12.
    pub fn value(&self, theta: &[f64]) -> Result<f64, Error> {
        Ok(self.checked_point(theta)?.value)
    }

    pub(crate) fn checked_point(&self, theta: &[f64]) -> Result<Point, Error> {
        if theta.len() != self.dimension() {
            return Err(Error::Sgd(tuplewise_core::Error::SizeMismatch {
                name: "the length of θ",
                expected: self.dimension(),
                found: theta.len(),
            }));
        }
        let too_large = || Error::Limit(format!("θ gives scores past the limit of {MAX_SCORE:e}"));
        self.point(theta.to_vec()).ok_or_else(too_large)
    }

    /// How far a `value` is under that at θ = 0, where every margin is 0.
    pub(crate) fn gain(&self, value: f64) -> f64 {
        self.loss.value(0.0) - value
    }

    /// About the memory that it holds, or a little more.
    pub(crate) fn bytes(&self) -> f64 {
        let labels = &self.data.labels;
        let of_features = size_of::<f64>() as f64 * self.data.design.numbers_per_row();
        labels.len() as f64 * (of_features + labels.task().output().bytes_per_row() as f64)
    }

    /// The features that some `coordinates` of θ are made of, unless those are principal components.
    pub(crate) fn names_of(&self, coordinates: &[usize]) -> Option<Vec<String>> {
        let names = self.data.pipeline.feature_names();
        let features = self.data.design.features_in(coordinates);
        let name = |&feature: &usize| format!("`{}`", names[feature]);
        (!self.data.pipeline.is_reduced()).then(|| features.iter().map(name).collect())
    }

    pub(crate) fn dimension(&self) -> usize {
        self.features().dimension()
    }

    /// Whether it is a linear score whose Hessian costs many passes over the rows, if it can have one.
    pub(crate) fn is_wide_and_linear(&self) -> bool {
        let is_score = self.data.labels.task().output() == Output::Score;
        let is_wide = self.features().is_sparse() || self.dimension() > MOST_NARROW;
        is_score && is_wide && self.basis() == Basis::Linear
    }

    pub(crate) fn features(&self) -> &(dyn Features + 'static) {
        &*self.terms.tuples.features
    }

    /// `None` if the scores are out of range.
    pub(crate) fn point(&self, theta: Vec<f64>) -> Option<Point> {
        let scores = match &self.terms.sums {
            Some(summation) if theta.iter().all(|&entry| entry == 0.0) => {
                vec![0.0; summation.sums.rows().len()]
            }
            Some(summation) => self.features().scores(&theta, summation.sums.rows()),
            None => self
                .features()
                .scores(&theta, &Vec::from_iter(0..2 * SAMPLED_TUPLES)),
        };
        self.point_with_scores(theta, scores)
    }

    /// The point at a start, whose scores can be out of range only if the features are unscaled.
    pub(crate) fn first_point(&self, start: Vec<f64>) -> Result<Point, Error> {
        self.point(start).ok_or_else(|| {
            let problem = format!("none leaves distances past the limit of {MAX_SCORE:e}");
            Error::option("scale", problem)
        })
    }

    /// The best of θ, θ/2, θ/4, …: a start may have the right direction but not the right size. A centre
    /// has both.
    pub(crate) fn shrunk(&self, mut point: Point) -> Point {
        let halved = |values: &[f64]| values.iter().map(|x| x / 2.0).collect();
        while self.centre.is_none()
            && norm(&point.theta) > 0.0
            && let Some(half) = self.point_with_scores(halved(&point.theta), halved(&point.scores))
            && half.value < point.value
        {
            point = half;
        }
        point
    }

    fn point_with_scores(&self, theta: Vec<f64>, scores: Vec<f64>) -> Option<Point> {
        if !scores.iter().all(|score| score.abs() <= MAX_SCORE) {
            return None;
        }
        let penalty = self.penalty_at(&theta);
        let value = self.mean_loss(&scores) + penalty;
        let value_error = self.terms.sums.as_ref().map_or(f64::INFINITY, |summation| {
            self.accuracy(summation, &theta, &scores).value(penalty)
        });
        Some(Point {
            theta,
            scores,
            value,
            value_error,
        })
    }

    pub(super) fn accuracy<'a>(
        &self,
        summation: &'a Summation,
        theta: &[f64],
        scores: &[f64],
    ) -> Accuracy<'a> {
        let largest = largest_score(scores);
        let steps = summation.sums.steps(self.features(), self.loss, largest);
        Accuracy::new(&summation.sizes, steps, self.loss, self.l2, theta, largest)
    }

    fn mean_loss(&self, scores: &[f64]) -> f64 {
        if let Some(summation) = &self.terms.sums {
            return summation.sums.loss(scores, self.loss);
        }
        let (sampled_pairs, _) = scores.as_chunks();
        let losses = sampled_pairs
            .iter()
            .map(|[upper, lower]| self.loss.value(upper - lower));
        losses.sum::<f64>() / SAMPLED_TUPLES as f64
    }
}

impl Prepared {
    fn terms(&self, rows: &[usize]) -> Result<Arc<Terms>, Error> {
        let tuples = self.design.tuples(&self.labels, rows, self.triplets)?;
        let sums = (tuples.pairs.clone()).map(|pairs| Summation::new(pairs, &*tuples.features));
        Ok(Arc::new(Terms { tuples, sums }))
    }

    fn all_terms(&self) -> Result<Arc<Terms>, Error> {
        self.terms(&Vec::from_iter(0..self.labels.len()))
    }
}

impl fmt::Debug for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Objective")
            .field("tuples", &self.space().count())
            .field("dimension", &self.dimension())
            .field("loss", &self.loss)
            .field("l2", &self.penalty)
            .finish_non_exhaustive()
    }
}
