//! The schedule for rows that are kept elsewhere: Newton's method, from a point that is already near.
//!
//! Each pass over such rows is dear, so each gives a Hessian too, and the steps are few.

use tuplewise_core::Region;

use super::{
    bracket::{Bracket, Parabola},
    driver::{Idle, Look, Position, Schedule, Stride},
    landscape::Derivatives,
    line_search::Line,
    quasi_newton::LossCurvature,
    run::Run,
    secants::Secants,
};
use crate::{
    certificate::{Certificate, Gauge, Leverages, Premises},
    data::Sizes,
    error::Error,
    linalg::{DMatrix, DVector, Rounded, dot, least_in_a_ball, minus, plus, quadratic_form},
    objective::{Accuracy, Objective, Point, Steps},
};

/// Sampling the rows leaves a gap of about 1 over their number. On very many rows that is far under
/// the tolerance, so the first steps go on until the gap is estimated at this share of it.
const BESIDE_SAMPLING: f64 = 1e-3;
/// From the optimum of a sample, two steps nearly always get there.
const FIRST_STEPS: usize = 2;
/// A start whose loss is this far over that of θ = 0 has been misled by its sample. Noise leaves far less.
const WORSE_THAN_ZERO: f64 = 0.05;
/// The most points that are tried along one step. A kink takes two or three.
const MOST_TRIALS: usize = 12;
/// A step gains this share of the gap or more, as a rule: with a Hessian, and with its diagonal.
const SHARE_GAINED: f64 = 0.5;
const SHARE_GAINED_BY_DIAGONAL: f64 = 3e-3;

/// The sums over all the pairs at one θ, as means.
pub(crate) struct Reading {
    pub(crate) theta: Vec<f64>,
    pub(crate) loss: f64,
    pub(crate) loss_gradient: Vec<f64>,
    pub(crate) curvature: LossCurvature,
    /// The number of the pairs, and their total weight.
    pub(crate) pairs: f64,
    pub(crate) mass: f64,
    /// What the sums' errors depend on.
    pub(crate) sizes: Sizes,
    pub(crate) steps: Steps,
    pub(crate) largest_score: f64,
}

/// Rows that are not at hand.
pub(crate) trait Remote {
    /// `None` if the scores are out of range.
    fn read(&mut self, theta: Vec<f64>) -> Result<Option<Reading>, Error>;

    /// Makes the pass that ends a fit at a `reading`, which gives the leverages if it has a `gauge`.
    fn close(
        &mut self,
        reading: &Reading,
        gradient: &[f64],
        gauge: Option<&Gauge>,
    ) -> Result<Option<Leverages>, Error>;
}

/// A reading, under the penalty.
struct Station {
    reading: Reading,
    point: Point,
    gradient: Rounded,
    hessian: Option<DMatrix<f64>>,
}

impl Station {
    fn new(reading: Reading, objective: &Objective) -> Self {
        let accuracy = reading.accuracy(objective);
        let penalty = objective.penalty_at(&reading.theta);
        let of_the_loss = Rounded {
            values: reading.loss_gradient.clone(),
            errors: accuracy.gradient_entries(),
        };
        Self {
            point: Point {
                theta: reading.theta.clone(),
                scores: Vec::new(),
                value: reading.loss + penalty,
                value_error: accuracy.value(penalty),
            },
            gradient: of_the_loss.plus(objective.l2, &reading.theta),
            hessian: reading.curvature.hessian(objective.l2),
            reading,
        }
    }

    /// The step to the minimum of the objective's quadratic model, within the constraint.
    fn step(&self, objective: &Objective, secants: &Secants) -> Step {
        let theta = &self.point.theta;
        let gradient = &self.gradient.values;
        if let (Some(hessian), Region::Ball { radius }) =
            (&self.hessian, objective.constraint.region())
        {
            let pull = hessian * DVector::from_column_slice(theta);
            let best = least_in_a_ball(hessian, &minus(pull.as_slice(), gradient), radius);
            let direction = minus(&best, theta);
            let promise = -dot(gradient, &direction) - quadratic_form(hessian, &direction) / 2.0;
            return Step {
                direction,
                promise: promise.max(0.0),
            };
        }
        let factor = self.reading.curvature.factor(objective.l2);
        let uphill = secants.solve(gradient, objective.l2, &factor);
        Step {
            promise: dot(gradient, &uphill) / 2.0,
            direction: uphill.iter().map(|x| -x).collect(),
        }
    }
}

impl Reading {
    fn accuracy(&self, objective: &Objective) -> Accuracy<'_> {
        let Objective { loss, l2, .. } = *objective;
        Accuracy::new(
            &self.sizes,
            self.steps,
            loss,
            l2,
            &self.theta,
            self.largest_score,
        )
    }
}

struct Step {
    direction: Vec<f64>,
    /// How far the quadratic model falls along it.
    promise: f64,
}

/// What the last step did.
#[derive(Clone, Copy, PartialEq)]
enum Headway {
    /// The objective has fallen, or else the estimate of its gap.
    Gaining,
    /// Neither has, but the secants may yet learn better.
    Idle,
    /// Another step would gain nothing either.
    Stuck,
}

pub(super) struct Newton<'a> {
    /// It has the loss, the penalty and the constraint, but only a sample of the rows.
    objective: &'a Objective,
    remote: &'a mut dyn Remote,
    station: Station,
    step: Step,
    /// They are kept only where there is no Hessian.
    secants: Secants,
    headway: Headway,
}

impl<'a> Newton<'a> {
    /// Reads the `remote` rows at `start`, or at 0 if that is far better. If a sample of fewer than all the
    /// `rows` gave that start, it takes the first steps.
    pub(super) fn new(
        objective: &'a Objective,
        remote: &'a mut dyn Remote,
        rows: usize,
        start: Vec<f64>,
        run: &mut Run<'_, '_>,
    ) -> Result<Self, Error> {
        let is_of_use = |reading: &Reading| objective.gain(reading.loss) >= -WORSE_THAN_ZERO;
        let reading = match remote.read(start)?.filter(is_of_use) {
            Some(reading) => Some(reading),
            None => remote.read(objective.start())?,
        };
        let reading = reading.ok_or_else(|| Error::Limit("a score is not finite".into()))?;
        run.visit_all(reading.pairs as u128);
        let station = Station::new(reading, objective);
        run.record(&station.point);
        let secants = Secants::default();
        let mut newton = Self {
            objective,
            remote,
            step: station.step(objective, &secants),
            station,
            secants,
            headway: Headway::Gaining,
        };

        let is_of_a_sample = objective.data.labels.len() < rows;
        for _ in 0..FIRST_STEPS {
            let is_near = newton.step.promise * rows as f64 <= BESIDE_SAMPLING;
            // One step of the budget is left for the driver.
            let may_step = run.whole_steps_left() > 1 && !run.is_interrupted();
            if is_of_a_sample && !is_near && may_step && newton.headway == Headway::Gaining {
                newton.advance(run)?;
            }
        }
        Ok(newton)
    }

    /// The objective along the step, at a `station` that is this `share` of the way.
    fn parabola(&self, share: f64, station: &Station) -> Parabola {
        let direction = &self.step.direction;
        let along = |hessian| quadratic_form(hessian, direction);
        Parabola {
            share,
            value: station.point.value,
            slope: dot(&station.gradient.values, direction),
            curvature: station.hessian.as_ref().map_or(0.0, along),
        }
    }

    /// The end of the step or else of a share of it that gains enough, as far as the errors of the
    /// sums can tell.
    fn search_line(&mut self) -> Result<Option<Station>, Error> {
        let start = self.parabola(0.0, &self.station);
        let from = &self.station.point;
        let line = Line {
            theta: &from.theta,
            direction: &self.step.direction,
            slope: start.slope,
        };
        let mut bracket = Bracket::new(start);
        let mut best = None;
        let mut share = 1.0;
        for _ in 0..MOST_TRIALS {
            let mut theta = plus(line.theta, share, line.direction);
            self.objective.constraint.project(&mut theta);
            let reading = self.remote.read(theta)?;
            let station = reading.map(|reading| Station::new(reading, self.objective));
            match station.as_ref().map(|to| self.parabola(share, to)) {
                Some(trial) if line.gains(share, trial.value, from.value + from.value_error) => {
                    best = station;
                    if bracket.is_far_enough(&trial) {
                        break;
                    }
                    bracket.raise(trial);
                }
                too_long => bracket.lower(share, too_long),
            }
            share = bracket.next_share();
        }
        Ok(best)
    }

    fn move_to(&mut self, next: Station) -> Headway {
        let [from, to] = [&self.station.reading, &next.reading];
        if next.hessian.is_none() {
            let change = minus(&to.loss_gradient, &from.loss_gradient);
            self.secants.push(minus(&to.theta, &from.theta), change);
        }
        let step = next.step(self.objective, &self.secants);
        let has_fallen = next.point.value + next.point.value_error < self.station.point.value;
        let has_hessian = next.hessian.is_some();
        let share_left = if has_hessian { 1.0 - SHARE_GAINED } else { 1.0 };
        let is_nearer = step.promise < share_left * self.step.promise;
        self.station = next;
        self.step = step;
        match (has_fallen || is_nearer, has_hessian) {
            (true, _) => Headway::Gaining,
            (false, false) => Headway::Idle,
            (false, true) => Headway::Stuck,
        }
    }

    fn estimated_gap(&self) -> f64 {
        match self.station.hessian {
            Some(_) => self.step.promise / SHARE_GAINED,
            None => self.step.promise / SHARE_GAINED_BY_DIAGONAL,
        }
    }

    fn premises(&self) -> Premises<'_> {
        Premises {
            theta: &self.station.point.theta,
            gradient: &self.station.gradient,
            accuracy: self.station.reading.accuracy(self.objective),
            constraint: self.objective.constraint,
        }
    }

    /// Makes the closing pass. The leverages are dear, and are left out if the gradient alone proves
    /// the `tolerance`.
    fn close(&mut self, tolerance: f64) -> Result<Certificate, Error> {
        let is_needed = self.premises().by_strong_convexity().gap() > tolerance;
        let hessian = self.station.hessian.as_ref().filter(|_| is_needed);
        let proof = hessian.and_then(|hessian| self.premises().begin_proof(hessian));
        let gauge = proof.as_ref().map(|proof| proof.gauge());
        let Station {
            reading, gradient, ..
        } = &self.station;
        let leverages = self.remote.close(reading, &gradient.values, gauge)?;
        Ok(match proof.zip(leverages) {
            Some((proof, leverages)) => {
                self.premises()
                    .finish_proof(&proof, leverages, reading.mass)
            }
            None => self.premises().by_strong_convexity(),
        })
    }
}

impl Schedule for Newton<'_> {
    fn advance(&mut self, run: &mut Run<'_, '_>) -> Result<Stride, Error> {
        self.headway = Headway::Stuck;
        if let Some(next) = self.search_line()? {
            self.headway = self.move_to(next);
            run.count_whole_steps(1, &self.station.point, self.estimated_gap());
        }
        Ok(Stride {
            is_worth_a_look: true,
            has_steps_left: run.whole_steps_left() > 0,
            idle: (self.headway != Headway::Gaining).then_some(Idle {
                estimated_gap: None,
            }),
        })
    }

    /// A look that may end the run makes the closing pass.
    fn look(&mut self, run: &mut Run<'_, '_>, is_last: bool) -> Result<Look, Error> {
        let tolerance = run.options.tolerance;
        let mut certificate = self.premises().by_strong_convexity();
        let is_certified = certificate.gap() <= tolerance;
        let has_hessian = self.station.hessian.is_some();
        let is_hopeless = self.headway == Headway::Stuck;
        let can_end_so = has_hessian || self.objective.l2 == 0.0;
        let seems_near = can_end_so && self.estimated_gap() <= tolerance;
        if is_certified || seems_near || is_hopeless || is_last {
            certificate = self.close(tolerance)?;
        }
        Ok(Look {
            certificate,
            estimated_gap: Some(self.estimated_gap()),
            is_hopeless,
        })
    }

    fn finish(self, _: &mut Run<'_, '_>) -> Position {
        let Station {
            point,
            gradient,
            hessian,
            ..
        } = self.station;
        Position {
            point,
            derivatives: hessian.map(|hessian| Derivatives {
                gradient: gradient.values,
                hessian,
            }),
            settings: None,
        }
    }
}
