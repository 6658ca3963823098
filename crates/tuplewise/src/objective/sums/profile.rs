//! The function of a pair's margin that is summed.

use tuplewise_core::Loss;

use super::bicliques::Side;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Term {
    Value,
    Slope,
    Curvature,
    SlopeSquared,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Profile {
    pub(crate) loss: Loss,
    pub(crate) term: Term,
}

/// The line constant + slope·m.
#[derive(Clone, Copy)]
pub(super) struct Asymptote {
    pub(super) constant: f64,
    pub(super) slope: f64,
}

/// The polynomial coefficient·(1 − m)^degree.
#[derive(Clone, Copy)]
pub(super) struct Power {
    pub(super) coefficient: f64,
    pub(super) degree: usize,
}

impl Profile {
    #[inline]
    pub(super) fn at(self, margin: f64) -> f64 {
        match self.term {
            Term::Value => self.loss.value(margin),
            Term::Slope => self.loss.slope(margin),
            Term::Curvature => self.loss.curvature(margin),
            Term::SlopeSquared => self.loss.slope(margin).powi(2),
        }
    }

    /// The factor with which a pair counts for its row on `side`. The value counts once for each
    /// pair, and the slope changes sign because the lower row's score is subtracted.
    pub(super) fn sign(self, side: Side) -> f64 {
        match (side, self.term) {
            (Side::Lower, Term::Value) => 0.0,
            (Side::Lower, Term::Slope) => -1.0,
            (Side::Lower, Term::Curvature | Term::SlopeSquared) | (Side::Upper, _) => 1.0,
        }
    }

    /// The sides for whose rows a pair counts.
    pub(super) fn sides(self) -> &'static [Side] {
        if self.sign(Side::Lower) == 0.0 {
            &[Side::Upper]
        } else {
            &[Side::Upper, Side::Lower]
        }
    }

    /// For the logistic loss, what the profile tends to as m → −∞. As m → ∞ it tends to 0.
    pub(super) fn asymptote(self) -> Asymptote {
        let (constant, slope) = match self.term {
            Term::Value => (0.0, -1.0),
            Term::Slope => (-1.0, 0.0),
            Term::Curvature => (0.0, 0.0),
            Term::SlopeSquared => (1.0, 0.0),
        };
        Asymptote { constant, slope }
    }

    /// For the squared losses, the profile where it is not zero.
    pub(super) fn power(self) -> Power {
        let (coefficient, degree) = match self.term {
            Term::Value => (1.0, 2),
            Term::Slope => (-2.0, 1),
            Term::Curvature => (2.0, 0),
            Term::SlopeSquared => (4.0, 2),
        };
        Power {
            coefficient,
            degree,
        }
    }

    /// A bound on the error in one pair's value, in its slope (ε₁) or in its curvature (ε₂).
    ///
    /// Lagrange's remainder on 8 nodes ⅛ apart is at most 6.37e-11·sup|f⁽⁸⁾| in the middle cell.
    /// Interpolating both scores multiplies that by 2.49, one more than Lebesgue's constant there.
    /// The logistic function's poles at odd multiples of iπ give sup|σ⁽ᵏ⁾| ≤ 2.001·k!/π^(k+1):
    /// 1.07, 2.71 and 7.76 for k = 7, 8 and 9. Each figure is then rounded up, by far more than
    /// the tails cut at e^−30. The rest is room for the rounding of `f64`, which is all that the
    /// squared losses have. It lasts for scores up to about 1e6, or 1e4 for those losses.
    pub(crate) fn error(self) -> f64 {
        match (self.loss, self.term) {
            (Loss::Logistic, Term::Value) => 2e-10,
            (Loss::Logistic, Term::Slope) => 5e-10,
            (Loss::Logistic, _) => 1.5e-9,
            _ => 1e-11,
        }
    }
}
