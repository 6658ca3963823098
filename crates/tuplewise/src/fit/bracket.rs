//! A search along a line on which each trial is dear, but gives the slope and the curvature too.
//!
//! A row far outside a sample puts a kink in the objective, with no curvature to either side. Halved
//! steps would jump over it for ever. The parabolas from its two sides cross at it.

/// A step is long enough once the slope has risen to this share of the first (Wolfe's condition).
const FLATTER: f64 = 0.9;
/// They find the least of two parabolas to the last digit, even very near one end.
const BISECTIONS: usize = 200;

/// The objective after some share of a step, with its two derivatives in that share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Parabola {
    pub(super) share: f64,
    pub(super) value: f64,
    pub(super) slope: f64,
    pub(super) curvature: f64,
}

impl Parabola {
    /// Its value and its slope at another `share`.
    fn at(&self, share: f64) -> [f64; 2] {
        let distance = share - self.share;
        let slope = self.slope + self.curvature * distance;
        [self.value + (self.slope + slope) / 2.0 * distance, slope]
    }
}

/// The shares between which the minimum along the line lies, once a step has been too long.
pub(super) struct Bracket {
    first_slope: f64,
    short: Parabola,
    long_share: f64,
    /// `None` if the scores are out of range there.
    long: Option<Parabola>,
}

impl Bracket {
    /// From the `start` to the whole step.
    pub(super) fn new(start: Parabola) -> Self {
        Self {
            first_slope: start.slope,
            short: start,
            long_share: 1.0,
            long: None,
        }
    }

    /// Whether a `trial` that has gained is far enough along to have met any kink.
    pub(super) fn is_far_enough(&self, trial: &Parabola) -> bool {
        trial.share == 1.0 || trial.slope >= FLATTER * self.first_slope
    }

    pub(super) fn raise(&mut self, too_short: Parabola) {
        self.short = too_short;
    }

    pub(super) fn lower(&mut self, share: f64, too_long: Option<Parabola>) {
        self.long_share = share;
        self.long = too_long;
    }

    /// Where the higher of the two ends' parabolas is least or, failing that, the middle.
    pub(super) fn next_share(&self) -> f64 {
        let middle = self.short.share.midpoint(self.long_share);
        let Some(long) = self.long else {
            return middle;
        };
        let [mut low, mut high] = [self.short.share, long.share];
        for _ in 0..BISECTIONS {
            let share = low.midpoint(high);
            let [one, other] = [self.short, long].map(|end| end.at(share));
            let [_, slope] = if one[0] > other[0] { one } else { other };
            *(if slope < 0.0 { &mut low } else { &mut high }) = share;
        }
        let is_inside = self.short.share < low && high < long.share;
        if is_inside { low } else { middle }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    /// It is (x − 1)², plus a steep line from the kink on.
    #[test]
    fn the_next_share_is_at_a_kink_however_near_the_start() {
        for kink in [0.7, 1e-6] {
            let at = |share: f64| Parabola {
                share,
                value: (share - 1.0).powi(2) + 50.0 * (share - kink).max(0.0),
                slope: 2.0 * (share - 1.0) + if share > kink { 50.0 } else { 0.0 },
                curvature: 2.0,
            };
            let mut bracket = Bracket::new(at(0.0));
            bracket.lower(1.0, Some(at(1.0)));
            assert_relative_eq!(bracket.next_share(), kink, max_relative = 1e-6);
        }
    }
}
