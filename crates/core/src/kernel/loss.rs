//! Convex losses of a margin.

/// A convex loss ℓ(m) of the margin m by which a tuple is rightly ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// log(1 + e^−m).
    #[default]
    Logistic,
    /// (1 − m)².
    Squared,
    /// max(1 − m, 0)².
    SquaredHinge,
}

impl Loss {
    /// ℓ(m). The logistic loss keeps full relative precision at any margin.
    #[inline]
    pub fn value(self, margin: f64) -> f64 {
        match self {
            Self::Logistic => (-margin).max(0.0) + (-margin.abs()).exp().ln_1p(),
            Self::Squared => (1.0 - margin).powi(2),
            Self::SquaredHinge => (1.0 - margin).max(0.0).powi(2),
        }
    }

    /// ℓ′(m).
    #[inline]
    pub fn slope(self, margin: f64) -> f64 {
        match self {
            Self::Logistic => {
                let small = (-margin.abs()).exp();
                -(if margin > 0.0 { small } else { 1.0 }) / (1.0 + small)
            }
            Self::Squared => 2.0 * (margin - 1.0),
            Self::SquaredHinge => 2.0 * (margin - 1.0).min(0.0),
        }
    }

    /// ℓ″(m). At the squared hinge's kink, m = 1, it is taken as 0.
    #[inline]
    pub fn curvature(self, margin: f64) -> f64 {
        match self {
            Self::Logistic => {
                let small = (-margin.abs()).exp();
                small / (1.0 + small).powi(2)
            }
            Self::SquaredHinge if margin >= 1.0 => 0.0,
            Self::Squared | Self::SquaredHinge => 2.0,
        }
    }

    /// The supremum of ℓ″.
    pub fn max_curvature(self) -> f64 {
        self.curvature(0.0)
    }
}
