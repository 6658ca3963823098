//! The partners that some rows have elsewhere, which are known by their deposits alone.

use std::ops::Range;

use super::{
    bicliques::Side,
    deposit::Deposit,
    field::{Field, Summand},
    sorted::Polynomial,
};
use crate::linalg::vectorized;

/// Those of one cohort of row.
#[derive(Clone, Default)]
pub(crate) struct Partners {
    /// The rows that it outranks.
    pub(crate) below: Deposit,
    /// Those that outrank it.
    pub(crate) above: Deposit,
}

impl Partners {
    fn of(&self, side: Side) -> &Deposit {
        match side {
            Side::Upper => &self.below,
            Side::Lower => &self.above,
        }
    }
}

#[derive(Default)]
pub(super) struct Outside {
    /// By position, the row's place in `partners`. It is empty if all the rows are at hand.
    pub(super) cohorts: Vec<usize>,
    pub(super) partners: Vec<Partners>,
}

impl Outside {
    /// One for each cohort of row.
    pub(super) fn fields(&self, summand: &Summand<'_>) -> Vec<Field> {
        let field = |partners: &Partners| field(summand, partners);
        self.partners.iter().map(field).collect()
    }

    /// Adds to `totals` the sum that each row of a `window` has in its field.
    pub(super) fn read(
        &self,
        summand: &Summand<'_>,
        fields: &[Field],
        window: &Range<usize>,
        totals: &mut [f64],
    ) {
        let Some(cohorts) = self.cohorts.get(window.clone()) else {
            return;
        };
        let width = summand.payload.width;
        let mut scratch = vec![0.0; width];
        let rows = cohorts.iter().zip(&summand.scores[window.clone()]);
        vectorized!(
            for ((&cohort, &score), total) in rows.zip(totals.chunks_exact_mut(width)) {
                for (part, &side) in summand.profile.sides().iter().enumerate() {
                    if self.partners[cohort].of(side).rows > 0 {
                        fields[cohort].read(part, score, &summand.payload, &mut scratch, total);
                    }
                }
            }
        );
    }
}

fn field(summand: &Summand<'_>, partners: &Partners) -> Field {
    let sides = summand.profile.sides().iter().copied();
    let width = summand.payload.width;
    let Some(own) = summand.grid_over(0..summand.scores.len()) else {
        let polynomial = |side: Side| {
            let totals = partners.of(side).values_on(None, width);
            Polynomial::of_powers(totals, summand.profile, side)
        };
        return Field::Polynomial(sides.map(polynomial).collect());
    };
    let part = |side: Side| {
        // Where there are no partners, any grid holds their zeros.
        let grid = partners.of(side).grid.as_ref().unwrap_or(&own);
        let deposit = partners.of(side).values_on(Some(grid), width);
        summand.convolved(&own, grid, &deposit, side)
    };
    Field::Grid(sides.map(part).collect())
}
