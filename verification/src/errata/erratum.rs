//! One slip, with both sides of its counterexample.

use std::fmt;

/// What is the matter with a printed claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErratumKind {
    /// It has a counterexample that meets its hypotheses.
    FalseAsPrinted,
    /// It is true, but under a hypothesis that rules out problems of interest.
    RestrictiveHypothesis,
}

impl fmt::Display for ErratumKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FalseAsPrinted => "false as printed",
            Self::RestrictiveHypothesis => "restrictive hypothesis",
        })
    }
}

/// A printed claim, and a case that shows what is wrong with it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Erratum {
    /// E1 to E11.
    pub id: &'static str,
    /// Its name in words.
    pub title: &'static str,
    /// Whether the claim is false, or only asks for much.
    pub kind: ErratumKind,
    /// The fault, and the quantity compared.
    pub description: &'static str,
    /// The quantity's true value.
    pub truth: f64,
    /// What the printed claim says of it.
    pub printed: f64,
    /// What the mended claim says, if there is one.
    pub corrected: Option<f64>,
    /// Whether the printed claim fails here, and the mended one holds.
    pub confirmed: bool,
}

/// The two sides of a claim that the truth is at most a bound.
pub(super) struct UpperBound {
    pub(super) truth: f64,
    pub(super) printed: f64,
    pub(super) corrected: Option<f64>,
}

impl UpperBound {
    pub(super) fn erratum(
        self,
        id: &'static str,
        title: &'static str,
        kind: ErratumKind,
        description: &'static str,
    ) -> Erratum {
        let Self {
            truth,
            printed,
            corrected,
        } = self;
        Erratum {
            id,
            title,
            kind,
            description,
            truth,
            printed,
            corrected,
            confirmed: truth > printed && corrected.is_none_or(|bound| truth <= bound),
        }
    }
}
