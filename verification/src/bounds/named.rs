//! The bounds on the squared error, as a report names and draws them.

use tuplewise_report::{Mark, Plot};
use tuplewise_theory::{Error, Guarantee, Setting};

use crate::{plots::curve, simulation::Cloud};

/// A bound, and its name in a report.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NamedBound {
    pub(crate) name: &'static str,
    guarantee: Guarantee,
}

impl NamedBound {
    pub(crate) const SHARP: Self = Self::new("sharp", Guarantee::SharpMean);
    pub(crate) const RECURSION: Self = Self::new("recursion (4)", Guarantee::RecursionMean);
    pub(crate) const CORRECTED: Self = Self::new("corrected", Guarantee::CorrectedMean);
    /// The bounds in mean, the tightest first.
    pub(crate) const IN_MEAN: [Self; 3] = [Self::SHARP, Self::RECURSION, Self::CORRECTED];

    /// The bounds that fail with probability at most δ, the tightest first.
    pub(crate) fn in_probability(delta: f64) -> [Self; 2] {
        [
            Self::new("sharp", Guarantee::SharpDeviation(delta)),
            Self::new("corrected (Azuma)", Guarantee::CorrectedDeviation(delta)),
        ]
    }

    const fn new(name: &'static str, guarantee: Guarantee) -> Self {
        Self { name, guarantee }
    }

    pub(crate) fn at(self, setting: &Setting, steps: u64) -> Result<f64, Error> {
        self.guarantee.at(setting, steps)
    }

    /// Adds the bound's line, at the steps of `clouds`, where it is under `ceiling`. A bound that is
    /// astronomically loose would flatten everything else.
    pub(super) fn draw(
        self,
        plot: Plot,
        setting: &Setting,
        clouds: &[Cloud],
        ceiling: f64,
    ) -> Plot {
        let checkpoints: Vec<u64> = clouds.iter().map(|cloud| cloud.steps).collect();
        let mut points = curve(&checkpoints, |steps| self.at(setting, steps));
        points.retain(|&[_, bound]| bound < ceiling);
        plot.with(self.name, Mark::Line, points)
    }
}
