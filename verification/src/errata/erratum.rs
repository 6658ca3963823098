//! One slip, with both sides of its counterexample.

/// A printed claim, and a case that shows what is wrong with it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Erratum {
    /// E1 to E11.
    pub id: &'static str,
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
    pub(super) fn erratum(self, id: &'static str, description: &'static str) -> Erratum {
        let Self {
            truth,
            printed,
            corrected,
        } = self;
        Erratum {
            id,
            description,
            truth,
            printed,
            corrected,
            confirmed: truth > printed && corrected.is_none_or(|bound| truth <= bound),
        }
    }
}
