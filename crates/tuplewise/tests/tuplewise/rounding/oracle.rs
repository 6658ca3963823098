//! An objective's minimum in 237-bit arithmetic, by a method that shares no code with the crate.
//!
//! Newton's method follows the minima of F − t·log(slack) as t falls. Every point gives F as an
//! upper bound on the minimum, and F − 2t − ‖∇‖²/(2λ) as a lower one, so the oracle can go on until
//! it has decided any claim.

use f256::f256 as Wide;
use tuplewise::{Loss, sgd::Constraint};

/// The steps that go to finding a point near the minimum, and those in all.
const STEPS_FOR_A_POINT: usize = 400;
const MOST_STEPS: usize = 3_000;
/// The barrier's weight falls by this factor whenever its minimum has been found.
const FALL: f64 = 1e-3;
/// A rise this small is the oracle's own rounding.
const NOISE: f64 = 1e-55;
/// Past this margin e^−m is far under that noise.
const FLAT: f64 = 250.0;

pub(super) type Vector = Vec<Wide>;

pub(super) fn wide(number: f64) -> Wide {
    Wide::from(number)
}

pub(super) fn widened(numbers: &[f64]) -> Vector {
    numbers.iter().copied().map(wide).collect()
}

fn dot(a: &[Wide], b: &[Wide]) -> Wide {
    a.iter()
        .zip(b)
        .fold(Wide::ZERO, |sum, (&x, &y)| sum + x * y)
}

fn add_scaled(sum: &mut [Wide], factor: Wide, terms: &[Wide]) {
    sum.iter_mut()
        .zip(terms)
        .for_each(|(total, &term)| *total += factor * term);
}

/// The weighted mean of ℓ(θᵀz) over the `differences` z, plus the penalty.
pub(super) struct WideObjective {
    pub(super) differences: Vec<Vector>,
    pub(super) weights: Vector,
    pub(super) loss: Loss,
    pub(super) l2: Wide,
}

/// A gradient, and the rows of a Hessian.
struct Derivatives {
    gradient: Vector,
    hessian: Vec<Vector>,
}

impl Derivatives {
    /// Adds those of a function of `direction`ᵀθ that has this slope and this curvature.
    fn add(&mut self, direction: &[Wide], slope: Wide, curvature: Wide) {
        add_scaled(&mut self.gradient, slope, direction);
        for (row, &entry) in self.hessian.iter_mut().zip(direction) {
            add_scaled(row, curvature * entry, direction);
        }
    }

    /// H⁻¹g, by Gauss and Jordan. A positive definite matrix needs no pivots.
    fn newton_step(mut self) -> Vector {
        let side = self.gradient.len();
        for pivot in 0..side {
            let pivot_row = self.hessian[pivot].clone();
            for row in (0..side).filter(|&row| row != pivot) {
                let factor = -self.hessian[row][pivot] / pivot_row[pivot];
                add_scaled(&mut self.hessian[row], factor, &pivot_row);
                self.gradient[row] = self.gradient[row] + factor * self.gradient[pivot];
            }
        }
        (0..side)
            .map(|k| self.gradient[k] / self.hessian[k][k])
            .collect()
    }
}

impl WideObjective {
    fn decay(margin: Wide) -> Wide {
        if margin.abs() > wide(FLAT) {
            Wide::ZERO
        } else {
            (-margin.abs()).exp()
        }
    }

    fn mass(&self) -> Wide {
        self.weights
            .iter()
            .fold(Wide::ZERO, |sum, &weight| sum + weight)
    }

    pub(super) fn value(&self, theta: &[Wide]) -> Wide {
        let mut total = Wide::ZERO;
        // The logistic loss's logarithms are slow, so those of weight 1 are taken all at once.
        let mut product = Wide::ONE;
        for (difference, &weight) in self.differences.iter().zip(&self.weights) {
            let margin = dot(difference, theta);
            let shortfall = Wide::ONE - margin;
            match self.loss {
                Loss::Logistic => {
                    total += weight * (-margin).max(Wide::ZERO);
                    let factor = Wide::ONE + Self::decay(margin);
                    if weight == Wide::ONE {
                        product *= factor;
                    } else {
                        total += weight * factor.ln();
                    }
                }
                Loss::SquaredHinge if shortfall < Wide::ZERO => {}
                _ => total += weight * shortfall * shortfall,
            }
        }
        (total + product.ln()) / self.mass() + self.l2 * dot(theta, theta) / Wide::TWO
    }

    fn derivatives(&self, theta: &[Wide]) -> Derivatives {
        let mut sum = Derivatives {
            gradient: theta.iter().map(|&x| self.l2 * x).collect(),
            hessian: diagonal(&vec![self.l2; theta.len()]),
        };
        let mass = self.mass();
        for (difference, &weight) in self.differences.iter().zip(&self.weights) {
            let share = weight / mass;
            let margin = dot(difference, theta);
            let (slope, curvature) = match self.loss {
                Loss::Logistic => {
                    let decay = Self::decay(margin);
                    let larger = Wide::ONE / (Wide::ONE + decay);
                    let smaller = decay * larger;
                    let slope = if margin > Wide::ZERO {
                        -smaller
                    } else {
                        -larger
                    };
                    (slope, smaller * larger)
                }
                Loss::SquaredHinge if margin > Wide::ONE => continue,
                _ => (Wide::TWO * (margin - Wide::ONE), Wide::TWO),
            };
            sum.add(difference, share * slope, share * curvature);
        }
        sum
    }
}

fn diagonal(entries: &[Wide]) -> Vec<Vector> {
    let mut rows = vec![vec![Wide::ZERO; entries.len()]; entries.len()];
    for (k, &entry) in entries.iter().enumerate() {
        rows[k][k] = entry;
    }
    rows
}

/// A set, as where the slack c + θᵀQθ is positive.
struct Wall {
    constant: Wide,
    form: Vec<Vector>,
    is_cone: bool,
}

impl Wall {
    /// The cone is that of 2 × 2 matrices, whose slack is the determinant.
    fn new(constraint: Constraint, dimension: usize) -> Option<Self> {
        match constraint {
            Constraint::None => None,
            Constraint::Ball(radius) => Some(Self {
                constant: wide(radius) * wide(radius),
                form: diagonal(&vec![-Wide::ONE; dimension]),
                is_cone: false,
            }),
            _ => Some(Self {
                constant: Wide::ZERO,
                form: [[0.0, 0.0, 0.5], [0.0, -0.5, 0.0], [0.5, 0.0, 0.0]]
                    .map(|row| row.map(wide).to_vec())
                    .to_vec(),
                is_cone: true,
            }),
        }
    }

    fn image(&self, theta: &[Wide]) -> Vector {
        self.form.iter().map(|row| dot(row, theta)).collect()
    }

    /// `None` outside the set. A negative definite matrix has a positive determinant too.
    fn slack(&self, theta: &[Wide]) -> Option<Wide> {
        let slack = self.constant + dot(theta, &self.image(theta));
        (slack > Wide::ZERO && (!self.is_cone || theta[0] > Wide::ZERO)).then_some(slack)
    }

    /// Adds the derivatives of −weight·log(slack).
    fn add_barrier(&self, theta: &[Wide], weight: Wide, sum: &mut Derivatives) {
        let rate = Wide::TWO / self.slack(theta).unwrap();
        sum.add(&self.image(theta), -weight * rate, weight * rate * rate);
        for (row, form) in sum.hessian.iter_mut().zip(&self.form) {
            add_scaled(row, -weight * rate, form);
        }
    }
}

pub(super) struct Oracle {
    objective: WideObjective,
    wall: Option<Wall>,
    /// The barrier's t, which is 0 without a wall.
    weight: Wide,
    theta: Vector,
    /// The objective at θ.
    value: Wide,
    /// The minimum lies between these.
    lower: Wide,
    upper: Wide,
    steps: usize,
}

impl Oracle {
    pub(super) fn new(objective: WideObjective, constraint: Constraint) -> Self {
        let dimension = objective.differences[0].len();
        let wall = Wall::new(constraint, dimension);
        let mut theta = vec![Wide::ZERO; dimension];
        if constraint == Constraint::PositiveSemidefinite {
            let entries = objective.differences.iter().flatten();
            let small = Wide::ONE / entries.fold(Wide::ONE, |most, x| most.max(x.abs()));
            theta = vec![small, Wide::ZERO, small];
        }
        let value = objective.value(&theta);
        Self {
            weight: if wall.is_some() {
                Wide::ONE
            } else {
                Wide::ZERO
            },
            objective,
            wall,
            theta,
            value,
            lower: Wide::ZERO,
            upper: value,
            steps: 0,
        }
    }

    /// A point that is within `gap` of the minimum unless that is slow to show, rounded to `f64`.
    pub(super) fn minimizer(&mut self, gap: f64) -> Vec<f64> {
        while self.value - self.lower > wide(gap) && self.steps < STEPS_FOR_A_POINT {
            self.step();
        }
        let narrow = |x: &Wide| format!("{x:e}").parse().unwrap();
        self.theta.iter().map(narrow).collect()
    }

    /// Whether the objective at `theta` is truly within `bound` of the minimum. `None` if the steps
    /// run out first.
    pub(super) fn confirms(&mut self, theta: &[Wide], bound: f64) -> Option<bool> {
        let claimed_lower = self.objective.value(theta) - wide(bound);
        while self.steps < MOST_STEPS {
            if claimed_lower <= self.lower + wide(NOISE) {
                return Some(true);
            }
            if claimed_lower > self.upper {
                return Some(false);
            }
            self.step();
        }
        None
    }

    fn step(&mut self) {
        self.steps += 1;
        let mut derivatives = self.objective.derivatives(&self.theta);
        if let Some(wall) = &self.wall {
            wall.add_barrier(&self.theta, self.weight, &mut derivatives);
        }
        let gradient = &derivatives.gradient;
        let depth = dot(gradient, gradient) / (Wide::TWO * self.objective.l2);
        self.lower = self.lower.max(self.value - Wide::TWO * self.weight - depth);
        if depth < self.weight {
            self.weight *= wide(FALL);
        } else {
            self.descend(&derivatives.newton_step());
        }
    }

    /// Takes the longest of `step`, its half, its quarter, … that does not go up.
    fn descend(&mut self, step: &[Wide]) {
        let before = self.value + self.barrier(&self.theta).unwrap();
        let mut share = Wide::ONE;
        loop {
            let mut moved = self.theta.clone();
            add_scaled(&mut moved, -share, step);
            if let Some(barrier) = self.barrier(&moved) {
                let value = self.objective.value(&moved);
                if value + barrier <= before + wide(NOISE) {
                    self.theta = moved;
                    self.value = value;
                    self.upper = self.upper.min(value);
                    return;
                }
            }
            share /= Wide::TWO;
        }
    }

    /// `None` outside the set.
    fn barrier(&self, theta: &[Wide]) -> Option<Wide> {
        match &self.wall {
            Some(wall) => Some(-self.weight * wall.slack(theta)?.ln()),
            None => Some(Wide::ZERO),
        }
    }
}
