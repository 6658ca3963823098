//! The schedule for a metric: projected steps along the whole gradient, whose lengths come from the
//! last step's curvature (Barzilai and Borwein, 1988).
//!
//! No Hessian can precondition SGD on the cone, so it would draw each triplet many times over. And on
//! wide data one projection costs about as much as a sum over them all.

use tuplewise_core::{pack_symmetric, unpack_symmetric};

use super::{
    driver::{Idle, Look, Position, Schedule, Stride},
    line_search::Line,
    run::Run,
};
use crate::{
    certificate::{Certifier, Evidence},
    error::Error,
    linalg::{Rounded, dot, minus, norm, plus, without_negative_part},
    objective::{Exact, Point},
};

/// The first step is this share of the length of θ, or of one that gives margins of about 1.
const FIRST_STEP: f64 = 0.03;
/// A step must end under the highest of this many last objectives. Such steps gain most if they may
/// sometimes climb (Birgin, Martínez and Raydan, 2000).
const REMEMBERED: usize = 5;
/// A certificate costs two projections, so it waits for an estimate within this many tolerances.
const WORTH_PROVING: f64 = 1.0;
/// On few triplets the default budget has more steps: as many as would read this many numbers.
const WORK: f64 = 2e11;
/// On the fewest, a step's fixed costs count instead.
const MOST_STEPS: f64 = 3e4;

pub(super) struct Projected<'a> {
    exact: Exact<'a>,
    point: Point,
    gradient: Rounded,
    step_size: f64,
    /// The objective at each point so far.
    values: Vec<f64>,
    /// From the point to the projection of the next step.
    direction: Vec<f64>,
}

impl<'a> Projected<'a> {
    pub(super) fn new(exact: Exact<'a>, start: Point, run: &mut Run<'_, '_>) -> Self {
        let tuples = exact.objective.space().count();
        run.visit_all(tuples);
        let affordable = WORK / tuples as f64 / exact.objective.dimension() as f64;
        run.allow_whole_steps(affordable.min(MOST_STEPS) as u64);

        let length = norm(&start.theta).max(exact.sizes().mean_length.recip());
        let gradient = exact.gradient(&start);
        let mut schedule = Self {
            exact,
            step_size: FIRST_STEP * length / norm(&gradient.values),
            gradient,
            values: vec![start.value],
            point: start,
            direction: Vec::new(),
        };
        schedule.aim();
        schedule
    }

    /// Sets the direction. No curvature is under the penalty's, which limits the step.
    fn aim(&mut self) {
        let longest = self.exact.objective.l2.recip().min(f64::MAX.sqrt());
        self.step_size = self.step_size.min(longest);
        let target = plus(&self.point.theta, -self.step_size, &self.gradient.values);
        let projected = without_negative_part(&unpack_symmetric(&target));
        self.direction = minus(&pack_symmetric(&projected), &self.point.theta);
    }

    /// How far the bowl whose curvature is the inverse of the step size falls, within the cone.
    fn promise(&self) -> f64 {
        let squared_length = dot(&self.direction, &self.direction);
        -dot(&self.gradient.values, &self.direction) - squared_length / (2.0 * self.step_size)
    }

    /// At least the bound from strong convexity: a flatter bowl is deeper, at most in proportion.
    fn expected_bound(&self) -> f64 {
        self.promise().abs() / (self.step_size * self.exact.objective.l2)
    }

    fn search_line(&self) -> Option<Point> {
        let recent = self.values.iter().rev().take(REMEMBERED);
        let highest = recent.copied().fold(f64::MIN, f64::max);
        let line = Line {
            theta: &self.point.theta,
            direction: &self.direction,
            slope: dot(&self.gradient.values, &self.direction),
        };
        let trial = (line.slope < 0.0).then(|| line.search(self.exact.objective, highest))??;
        Some(trial.point)
    }

    fn move_to(&mut self, point: Point) {
        let gradient = self.exact.gradient(&point);
        let step = minus(&point.theta, &self.point.theta);
        let change = minus(&gradient.values, &self.gradient.values);
        let step_size = dot(&step, &change) / dot(&change, &change);
        if step_size > 0.0 {
            self.step_size = step_size;
        }
        self.values.push(point.value);
        self.point = point;
        self.gradient = gradient;
        self.aim();
    }
}

impl Schedule for Projected<'_> {
    fn advance(&mut self, run: &mut Run<'_, '_>) -> Result<Stride, Error> {
        let next = self.search_line();
        let is_idle = next.is_none();
        if let Some(point) = next {
            self.move_to(point);
            run.count_whole_steps(1, &self.point, self.expected_bound());
        }
        let is_settling = self.exact.objective.l2 == 0.0;
        Ok(Stride {
            is_worth_a_look: is_idle
                || is_settling
                || self.expected_bound() <= WORTH_PROVING * run.options.tolerance,
            has_steps_left: run.whole_steps_left() > 0,
            idle: is_idle.then_some(Idle {
                estimated_gap: None,
            }),
        })
    }

    fn look(&mut self, run: &mut Run<'_, '_>, is_last: bool) -> Result<Look, Error> {
        let certifier = Certifier::new(self.exact, &self.point, &self.gradient);
        let earlier = self.values.iter().rev().nth(REMEMBERED);
        let hessian = is_last
            .then(|| run.hessian_unless_interrupted(self.exact, &self.point))
            .flatten();
        Ok(Look {
            certificate: run.timed(|| certifier.certify(Evidence::fullest(hessian.as_ref()))),
            estimated_gap: earlier.map(|value| (value - self.point.value).abs()),
            is_hopeless: false,
        })
    }

    fn finish(self, _: &mut Run<'_, '_>) -> Position {
        Position {
            point: self.point,
            derivatives: None,
            settings: None,
        }
    }
}
