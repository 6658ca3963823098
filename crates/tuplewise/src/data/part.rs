//! The random part of a large table on which a basis is placed and a penalty is chosen.
//!
//! Whether a row is in it depends on the row's number, its own outcome and a few totals. So the
//! part is the same on one machine and on a cluster, however the rows are cut. Its weights are too,
//! to the bit, as they must be: the least change can move a radial basis's centres.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tuplewise_core::{ROW_WEIGHTS, Stream};

use super::{outcomes::Outcomes, rank::Rank, standings::Standings, weights::Weights};
use crate::linalg::Total;

/// A part has about this many rows. More would not change a choice by enough to repay a wide
/// basis's cost. Unit tests take few.
const PART_ROWS: usize = if cfg!(test) { 640 } else { 1 << 16 };
/// It has more where that leaves a stratum under this many, as it can a rare class.
const STRATUM_ROWS: usize = PART_ROWS / 16;
/// Of a larger group it has about this many, so that it has many groups.
const GROUP_ROWS: usize = PART_ROWS / 128;
/// Of any group that it has, it has at least about this many, so that a rare row has partners.
const PARTNERS: usize = PART_ROWS / STRATUM_ROWS;
/// Up to this many ranks are a stratum each. Of more, the rows that lead are one, and the rest another.
const FEW_RANKS: usize = 32;
/// The seeds of the draws of rows and of groups. Fixed ones give one table one basis.
const ROW_SEED: u64 = 0;
const GROUP_SEED: u64 = 1;

/// The totals of a table's outcomes. Those of its pieces add up.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Strata {
    pub(crate) rows: usize,
    /// The weight of each rank, if they are few.
    by_rank: Option<BTreeMap<Rank, Total>>,
    /// That of the rows that do not lead, and of those that do.
    by_lead: [Total; 2],
}

/// A row that was drawn.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pick {
    pub(crate) row: usize,
    /// Its weight in the part, which makes up for a greater chance than the usual.
    weight: f64,
    chance: f64,
}

/// What the draw of a group depends on.
#[derive(Clone, Copy)]
struct Group {
    rows: usize,
    /// The least of their numbers in the whole table.
    number: usize,
    /// The greatest chance that one of them would have without groups.
    greatest_chance: f64,
}

/// Whether the row or the group of this `number` is drawn, at this `chance`.
fn is_drawn(seed: u64, number: usize, chance: f64) -> bool {
    Stream::numbered(seed, number as u64).unit() < chance
}

impl Strata {
    pub(crate) fn of(outcomes: &Outcomes) -> Self {
        let mut strata = Self {
            rows: outcomes.len(),
            by_rank: Some(BTreeMap::new()),
            by_lead: Default::default(),
        };
        for row in 0..outcomes.len() {
            let rank = outcomes.rank(row);
            let weight = outcomes.weights.of(row);
            strata.by_lead[usize::from(rank.leads)] += weight;
            strata.update(rank, |total| *total += weight);
        }
        strata
    }

    /// Makes a `change` to the weight of one rank, unless the ranks are many.
    fn update(&mut self, rank: Rank, change: impl FnOnce(&mut Total)) {
        if let Some(by_rank) = &mut self.by_rank {
            change(by_rank.entry(rank).or_default());
        }
        self.by_rank.take_if(|by_rank| by_rank.len() > FEW_RANKS);
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.rows += other.rows;
        self.by_lead = [0, 1].map(|leads| self.by_lead[leads] + other.by_lead[leads]);
        self.by_rank.take_if(|_| other.by_rank.is_none());
        for (rank, weight) in other.by_rank.into_iter().flatten() {
            self.update(rank, |total| *total = *total + weight);
        }
        self
    }

    pub(crate) fn total_weight(&self) -> f64 {
        (self.by_lead[0] + self.by_lead[1]).value()
    }

    /// All the ranks in order, if they are few.
    pub(crate) fn few_ranks(&self) -> Option<Vec<Rank>> {
        Some(self.by_rank.as_ref()?.keys().copied().collect())
    }

    /// Whether the table is so small that its part is all of it.
    pub(crate) fn is_small(&self) -> bool {
        self.rows <= PART_ROWS
    }

    /// The chance of most rows.
    fn usual_chance(&self) -> f64 {
        (PART_ROWS as f64 / self.rows as f64).min(1.0)
    }

    /// Those of the part that are in one piece of the table, which splits no group. `number` gives
    /// a row's place in the whole.
    pub(crate) fn draw(&self, outcomes: &Outcomes, number: impl Fn(usize) -> usize) -> Vec<Pick> {
        let groups = self.groups(outcomes, &number);
        let pick = |row: usize| {
            let chance = self.chance(outcomes, row);
            let (chance, factor) = match groups.get(outcomes.group(row)) {
                Some(group) => self.draw_within(group, number(row), chance)?,
                None => is_drawn(ROW_SEED, number(row), chance)
                    .then(|| (chance, self.usual_chance() / chance))?,
            };
            let weight = outcomes.weights.of(row) * factor;
            Some(Pick {
                row,
                weight,
                chance,
            })
        };
        (0..outcomes.len()).filter_map(pick).collect()
    }

    /// That of a row. A heavy one has a greater chance, and so has one of a light stratum.
    fn chance(&self, outcomes: &Outcomes, row: usize) -> f64 {
        let rank = outcomes.rank(row);
        let of_its_rank = self.by_rank.as_ref().and_then(|all| all.get(&rank));
        let of_its_stratum = of_its_rank.unwrap_or(&self.by_lead[usize::from(rank.leads)]);
        let per_weight = f64::max(
            PART_ROWS as f64 / self.total_weight(),
            STRATUM_ROWS as f64 / of_its_stratum.value(),
        );
        (outcomes.weights.of(row) * per_weight).clamp(self.usual_chance(), 1.0)
    }

    fn groups(&self, outcomes: &Outcomes, number: impl Fn(usize) -> usize) -> Vec<Group> {
        let empty = Group {
            rows: 0,
            number: usize::MAX,
            greatest_chance: 0.0,
        };
        let mut groups = vec![empty; outcomes.group_count()];
        for (row, &group) in outcomes.groups.iter().enumerate() {
            let group = &mut groups[group];
            group.rows += 1;
            group.number = group.number.min(number(row));
            group.greatest_chance = group.greatest_chance.max(self.chance(outcomes, row));
        }
        groups
    }

    /// If the row of this `number` is drawn, its chance and the factor on its weight. It is `due` at
    /// least the chance that it would have without groups.
    ///
    /// A group that is large, or has a row that is due more, has a greater chance than the usual.
    /// Then only some of its rows are drawn. The factors leave each pair its usual share on average.
    fn draw_within(&self, group: &Group, number: usize, due: f64) -> Option<(f64, f64)> {
        let rows = group.rows as f64;
        let for_its_size = self.usual_chance() * rows / GROUP_ROWS as f64;
        let of_the_group = for_its_size.clamp(group.greatest_chance, 1.0);
        let within = (due / of_the_group).max(PARTNERS as f64 / rows).min(1.0);
        let factor = (self.usual_chance() / of_the_group).sqrt() / within;
        (is_drawn(GROUP_SEED, group.number, of_the_group) && is_drawn(ROW_SEED, number, within))
            .then_some((of_the_group * within, factor))
    }
}

/// The outcomes of a part, and what it stands for.
pub(crate) struct Part {
    /// Its rows in the outcomes from which it was made.
    pub(crate) rows: Vec<usize>,
    /// With the weights that make it stand for the whole.
    pub(crate) outcomes: Outcomes,
    /// About how much it knows of a concordance, as a share of what all the rows do.
    pub(crate) share: f64,
}

impl Part {
    /// That of a whole table. `None` if the table is small, or the part has no pair.
    pub(crate) fn of(outcomes: &Outcomes) -> Option<Self> {
        let strata = Some(Strata::of(outcomes)).filter(|strata| !strata.is_small())?;
        Self::of_picks(outcomes, &strata.draw(outcomes, |row| row))
    }

    /// `None` if they form no pair.
    pub(crate) fn of_picks(outcomes: &Outcomes, picks: &[Pick]) -> Option<Self> {
        let rows = Vec::from_iter(picks.iter().map(|pick| pick.row));
        let (least, most) = ROW_WEIGHTS.into_inner();
        let weights = picks.iter().map(|pick| pick.weight.clamp(least, most));
        let outcomes = Outcomes {
            weights: Weights::new(weights.collect()),
            ..outcomes.select(&rows)
        };

        // A concordance's variance goes with the sum of the rows' squared shares of the pairs.
        let degrees = Standings::of(&outcomes.pairs(0..rows.len()).ok()?).degrees;
        let squares = || degrees.iter().map(|degree| degree * degree);
        let of_the_whole = squares()
            .zip(picks)
            .map(|(square, pick)| square * pick.chance);
        Some(Self {
            share: of_the_whole.sum::<f64>() / squares().sum::<f64>(),
            rows,
            outcomes,
        })
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use tuplewise_core::TupleSpace;

    use super::*;

    const ROWS: usize = 100 * PART_ROWS;

    fn mass(outcomes: &Outcomes) -> f64 {
        outcomes.pairs(0..outcomes.len()).unwrap().mass()
    }

    #[test]
    fn a_rare_class_is_kept_whole_and_weighed_down() {
        let is_positive = |row: usize| row.is_multiple_of(ROWS / STRATUM_ROWS);
        let whole = Outcomes::graded((0..ROWS).map(|row| is_positive(row).into()).collect());
        let part = Part::of(&whole).unwrap();
        for (place, &row) in part.rows.iter().enumerate() {
            let due = if is_positive(row) { 0.01 } else { 1.0 };
            assert_relative_eq!(part.outcomes.weights.of(place), due);
        }
        let positives = part.outcomes.values.iter().sum::<f64>();
        assert_eq!(positives, STRATUM_ROWS as f64);

        // The variance of an AUC goes with the sum of the inverses of the classes' sizes.
        let variance = |rows: usize| positives.recip() + (rows as f64 - positives).recip();
        let share = variance(ROWS) / variance(part.rows.len());
        assert_relative_eq!(part.share, share, max_relative = 1e-3);
    }

    #[test]
    fn a_rare_click_is_drawn_with_partners_from_a_group_of_any_size() {
        for size in [4, ROWS / 8] {
            let is_click = |row: usize| row % (ROWS / 3) == 1;
            let mut whole = Outcomes::graded((0..ROWS).map(|row| is_click(row).into()).collect());
            whole.groups = (0..ROWS).map(|row| row / size).collect();
            let part = Part::of(&whole).unwrap().outcomes;
            let degrees = Standings::of(&part.pairs(0..part.len()).unwrap()).degrees;
            let paired_clicks =
                (0..part.len()).filter(|&row| part.values[row] * degrees[row] > 0.0);
            assert_eq!(paired_clicks.count(), 3);
            assert!(part.len() < 2 * PART_ROWS);
        }
    }

    /// Over many draws, a large group's pairs and a small one's each keep their usual share.
    #[test]
    fn the_pairs_of_each_size_of_group_keep_their_share() {
        const DRAWS: usize = 40;
        for size in [4, 10 * GROUP_ROWS, ROWS / 4] {
            let mut whole = Outcomes::graded((0..ROWS).map(|row| (row % 2) as f64).collect());
            whole.groups = (0..ROWS).map(|row| row / size).collect();
            let strata = Strata::of(&whole);
            let mass_of_a_draw = |draw: usize| {
                let picks = strata.draw(&whole, |row| draw * ROWS + row);
                mass(&Part::of_picks(&whole, &picks).unwrap().outcomes)
            };
            let mean = (0..DRAWS).map(mass_of_a_draw).sum::<f64>() / DRAWS as f64;
            // Its deviation is about 2% at each size.
            assert_relative_eq!(mean, 0.01 * mass(&whole), max_relative = 0.1);
        }
    }
}
