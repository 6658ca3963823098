//! Bounds that are evaluated one step at a time, in constant memory.

use crate::{
    Error, Setting,
    error::at_least_one,
    magnitude::{Magnitude, power},
};

/// The most steps for which a step-by-step bound is evaluated. They take about ten seconds.
pub const MAX_STEPS: u64 = 100_000_000;

pub(crate) trait Walk: Sized {
    /// Takes step number `step`, of size `step_size`.
    fn step(&mut self, step: u64, step_size: f64);

    /// The bound after the steps so far.
    fn bound(&self) -> Result<f64, Error>;

    fn after(mut self, setting: &Setting, steps: u64) -> Result<Self, Error> {
        check_steps(steps)?;
        for step in 1..=steps {
            self.step(step, setting.schedule.at(step));
        }
        Ok(self)
    }

    /// The bound after each of `steps`, in any order, from one walk to the last of them.
    fn along(mut self, setting: &Setting, steps: &[u64]) -> Result<Vec<Result<f64, Error>>, Error> {
        steps.iter().copied().try_for_each(check_steps)?;
        let mut places: Vec<usize> = (0..steps.len()).collect();
        places.sort_by_key(|&place| steps[place]);
        let mut bounds = vec![Ok(0.0); steps.len()];
        let mut done = 0;
        for place in places {
            for step in done + 1..=steps[place] {
                self.step(step, setting.schedule.at(step));
            }
            done = steps[place];
            bounds[place] = self.bound();
        }
        Ok(bounds)
    }
}

fn check_steps(steps: u64) -> Result<(), Error> {
    at_least_one("the number of steps", steps)?;
    if steps > MAX_STEPS {
        return Err(Error::TooManySteps {
            steps,
            limit: MAX_STEPS,
        });
    }
    Ok(())
}

/// A bound on a_t that may pass 1e308 while the steps are too long, and come back afterwards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rescaled {
    /// The bound times `unit`.
    pub(crate) value: f64,
    /// What 1 has become: multiply each additive term by it.
    pub(crate) unit: f64,
    shifts: i32,
}

impl Rescaled {
    const SHIFT: f64 = 1e100;

    pub(crate) fn new(value: f64) -> Self {
        Self {
            value,
            unit: 1.0,
            shifts: 0,
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, value: f64) {
        self.value = value;
        let shift = i32::from(value > Self::SHIFT) - i32::from(self.shifts > 0 && value < 1.0);
        if shift != 0 {
            self.shifts += shift;
            self.value *= Self::SHIFT.powi(-shift);
            self.unit = Self::SHIFT.powi(-self.shifts);
        }
    }

    pub(crate) fn get(&self) -> Result<f64, Error> {
        if self.shifts == 0 && self.value.is_finite() {
            return Ok(self.value);
        }
        (Magnitude::of(self.value) * power(Self::SHIFT, self.shifts.into())).value()
    }
}

/// Recursion (4): a ← (1 − 2αγ(1 − lγ))·a + 2γ²σ².
pub(crate) struct Recursion<'a> {
    setting: &'a Setting,
    error: Rescaled,
}

impl<'a> Recursion<'a> {
    pub(crate) fn new(setting: &'a Setting) -> Self {
        Self {
            setting,
            error: Rescaled::new(setting.constants.initial_squared_error),
        }
    }
}

impl Walk for Recursion<'_> {
    #[inline]
    fn step(&mut self, _: u64, gamma: f64) {
        let constants = &self.setting.constants;
        let damped = gamma * (1.0 - constants.smoothness * gamma);
        // A negative γ̃ turns the inequality round, so the steepest direction is then the worst.
        let curvature = if damped >= 0.0 {
            constants.strong_convexity
        } else {
            constants.risk_smoothness
        };
        let noise = 2.0 * gamma * gamma * self.setting.gradient_variance();
        self.error
            .set((1.0 - 2.0 * curvature * damped) * self.error.value + noise * self.error.unit);
    }

    fn bound(&self) -> Result<f64, Error> {
        self.error.get()
    }
}
