//! Logistic sums by interpolation: each score is spread over its 8 nearest nodes of a grid, and
//! the loss is evaluated only between nodes.

use std::array::from_fn;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{
    bicliques::Side,
    profile::{Asymptote, Profile},
};
use crate::linalg::{add_combination, add_scaled, add_to_each, dot, vectorized};

/// Nodes in one unit of score. Node k is at the score k/DENSITY.
const DENSITY: f64 = 8.0;
/// The nodes of one score: these many below the start of its cell, that one, and these many above.
const BELOW: i64 = 3;
const ABOVE: i64 = 4;
pub(super) const STENCIL: usize = (BELOW + 1 + ABOVE) as usize;
/// Between nodes further apart than this, a margin of 30, the profile is its asymptote.
const REACH: i64 = 240;
/// Where scores are far apart, only pages of this many cells that hold one get nodes.
const PAGE: i64 = 8;
/// With this many scores for each cell between the least and the greatest, finding the empty pages
/// would cost more than they do.
const SCORES_PER_CELL: i64 = 128;

/// The profile at each difference of nodes.
pub(super) struct NodeProfile {
    /// From −[`REACH`] to [`REACH`].
    values: Vec<f64>,
    asymptote: Asymptote,
}

impl NodeProfile {
    pub(super) fn new(profile: Profile) -> Self {
        let value = |nodes: i64| profile.at(nodes as f64 / DENSITY);
        Self {
            values: (-REACH..=REACH).map(value).collect(),
            asymptote: profile.asymptote(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grid {
    /// In increasing order.
    nodes: Vec<i64>,
    runs: Vec<Run>,
}

/// The start of some consecutive nodes.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Run {
    node: i64,
    /// Its place in [`Grid::nodes`].
    place: usize,
}

/// The node at or below a score. `floor` would be a call on the baseline instruction set.
#[inline(always)]
fn cell(score: f64) -> i64 {
    let truncated = (score * DENSITY) as i64;
    truncated - i64::from(truncated as f64 > score * DENSITY)
}

/// The first and the last cell of each span that holds the scores, in order.
fn spans(scores: impl Iterator<Item = f64> + Clone) -> Vec<[i64; 2]> {
    let mut low = f64::MAX;
    let mut high = f64::MIN;
    let mut count = 0;
    for score in scores.clone() {
        count += 1;
        low = if score < low { score } else { low };
        high = if score > high { score } else { high };
    }
    if cell(high) - cell(low) <= REACH.max(count / SCORES_PER_CELL) {
        return vec![[cell(low), cell(high)]];
    }
    let pages: FxHashSet<i64> = scores.map(|score| cell(score).div_euclid(PAGE)).collect();
    let cells = |page: i64| [PAGE * page, PAGE * page + PAGE - 1];
    let mut spans: Vec<_> = pages.into_iter().map(cells).collect();
    spans.sort_unstable();
    spans
}

/// Lagrange's weights at `t`, for the nodes 0 to 7.
#[inline(always)]
fn lagrange_weights(t: f64) -> [f64; STENCIL] {
    /// 1/∏(k − j) over j ≠ k.
    const NORMS: [f64; STENCIL] = [
        -1. / 5040.,
        1. / 720.,
        -1. / 240.,
        1. / 144.,
        -1. / 144.,
        1. / 240.,
        -1. / 720.,
        1. / 5040.,
    ];
    // Weight k needs the product of all distances but its own. They are built in a tree, which
    // shares the products and divides by nothing.
    let distances: [f64; STENCIL] = from_fn(|k| t - k as f64);
    let twos: [f64; STENCIL] = from_fn(|k| distances[k] * distances[k ^ 1]);
    let fours: [f64; STENCIL] = from_fn(|k| twos[k] * twos[k ^ 2]);
    from_fn(|k| distances[k ^ 1] * (twos[k ^ 2] * fours[k ^ 4]) * NORMS[k])
}

impl Grid {
    /// The nodes that the given scores need.
    pub(super) fn covering(scores: impl Iterator<Item = f64> + Clone) -> Self {
        let mut nodes: Vec<i64> = Vec::new();
        for [first_cell, last_cell] in spans(scores) {
            let next = nodes.last().map_or(i64::MIN, |node| node + 1);
            nodes.extend(next.max(first_cell - BELOW)..=last_cell + ABOVE);
        }
        Self::of_nodes(nodes)
    }

    /// They must increase.
    fn of_nodes(nodes: Vec<i64>) -> Self {
        let starts_a_run = |&place: &usize| place == 0 || nodes[place - 1] + 1 < nodes[place];
        let run = |place: usize| Run {
            node: nodes[place],
            place,
        };
        let runs = (0..nodes.len()).filter(starts_a_run).map(run).collect();
        Self { nodes, runs }
    }

    /// The nodes of both.
    pub(super) fn joined(&self, other: &Self) -> Self {
        let mut nodes = [&self.nodes[..], &other.nodes].concat();
        nodes.sort();
        nodes.dedup();
        Self::of_nodes(nodes)
    }

    /// Where it has each node of a `part` of itself.
    pub(super) fn places_of(&self, part: &Self) -> Vec<usize> {
        let place = |node: &i64| self.nodes.partition_point(|own| own < node);
        part.nodes.iter().map(place).collect()
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The most nodes that this many scores can need, if none is over `largest_score` in size.
    pub(super) fn most_nodes(scores: usize, largest_score: f64) -> usize {
        let around_one = PAGE as usize + STENCIL;
        let in_range = (2.0 * DENSITY * largest_score) as usize + 2 * around_one;
        in_range.min(scores * around_one)
    }

    /// The most roundings in the sum that [`convolve`](Self::convolve) makes at one of these many
    /// `nodes`. A far term passes through its running total, and then every near one is added.
    pub(super) fn convolving_steps(nodes: usize) -> usize {
        nodes + nodes.min(2 * REACH as usize + 1)
    }

    /// At most how many pairs of its nodes and an `other`'s [`convolve`](Self::convolve) visits.
    pub(super) fn node_pairs(&self, other: &Self) -> usize {
        self.len() * other.len().min(2 * REACH as usize)
    }

    /// The place of the first of a score's nodes, and Lagrange's weights for them.
    #[inline(always)]
    fn stencil(&self, score: f64) -> (usize, [f64; STENCIL]) {
        let first = cell(score) - BELOW;
        let run = self.runs[self.runs.partition_point(|run| run.node <= first) - 1];
        let place = run.place + (first - run.node) as usize;
        (place, lagrange_weights(score * DENSITY - first as f64))
    }

    /// Adds a row's payload to the `values` at its nodes.
    #[inline(always)]
    pub(super) fn deposit(&self, score: f64, payload: &[f64], values: &mut [f64]) {
        let (place, weights) = self.stencil(score);
        if let [single] = payload {
            return add_scaled(&mut values[place..place + STENCIL], *single, &weights);
        }
        add_to_each(&weights, payload, &mut values[place * payload.len()..]);
    }

    /// Interpolates the `values` at a score, and adds the result to `out`.
    #[inline(always)]
    pub(super) fn read(&self, score: f64, values: &[f64], out: &mut [f64]) {
        let (place, weights) = self.stencil(score);
        if let [single] = out {
            *single += dot(&weights, &values[place..place + STENCIL]);
            return;
        }
        add_combination(&weights, &values[place * out.len()..], out);
    }

    /// For a row of `side` at each node: `sign` times the sum, over the nodes of its `partners`, of
    /// the profile of the margin times the `deposit` there.
    pub(super) fn convolve(
        &self,
        profile: &NodeProfile,
        partners: &Self,
        deposit: &[f64],
        side: Side,
        sign: f64,
    ) -> Vec<f64> {
        let width = deposit.len() / partners.len();
        let signed: Vec<f64> = deposit.iter().map(|x| sign * x).collect();
        match side {
            Side::Lower => convolve_from_below(&self.nodes, profile, &partners.nodes, &signed),
            // In a mirror, the upper row is the lower one.
            Side::Upper => {
                let [nodes, sources] = [self, partners].map(Self::mirrored_nodes);
                let deposit = reversed(&signed, width);
                reversed(
                    &convolve_from_below(&nodes, profile, &sources, &deposit),
                    width,
                )
            }
        }
    }

    fn mirrored_nodes(&self) -> Vec<i64> {
        self.nodes.iter().rev().map(|node| -node).collect()
    }
}

/// The same runs of `width` numbers, the last first.
fn reversed(values: &[f64], width: usize) -> Vec<f64> {
    let mut reversed = Vec::with_capacity(values.len());
    for run in values.rchunks_exact(width) {
        reversed.extend_from_slice(run);
    }
    reversed
}

/// At each of the increasing `nodes`, the sum of the profile times the `deposit` at the increasing
/// `sources`, where the margin is the source's score less the node's.
///
/// Deposits out of reach above count nothing. Those out of reach below are on the asymptote, which
/// is linear in the score, so two running totals stand for them all.
fn convolve_from_below(
    nodes: &[i64],
    profile: &NodeProfile,
    sources: &[i64],
    deposit: &[f64],
) -> Vec<f64> {
    let Asymptote { constant, slope } = profile.asymptote;
    let width = deposit.len() / sources.len();
    let is_at_most = |place: usize, node: i64| sources.get(place).is_some_and(|&at| at <= node);
    let mut sums = vec![0.0; nodes.len() * width];
    let mut far_total = vec![0.0; width];
    let mut far_moment = vec![0.0; width];
    let mut near = 0..0;
    vectorized!(
        for (&node, sum) in nodes.iter().zip(sums.chunks_exact_mut(width)) {
            while is_at_most(near.start, node - REACH - 1) {
                let leaving = &deposit[near.start * width..][..width];
                add_scaled(&mut far_total, 1.0, leaving);
                add_scaled(
                    &mut far_moment,
                    sources[near.start] as f64 / DENSITY,
                    leaving,
                );
                near.start += 1;
            }
            while is_at_most(near.end, node + REACH) {
                near.end += 1;
            }
            add_scaled(sum, constant - slope * node as f64 / DENSITY, &far_total);
            add_scaled(sum, slope, &far_moment);

            if !near.is_empty() {
                let near_deposit = &deposit[near.start * width..near.end * width];
                add_near(profile, node, &sources[near.clone()], near_deposit, sum);
            }
        }
    );
    sums
}

/// Adds the terms of the `sources`, which are all within reach of `node`.
#[inline(always)]
fn add_near(profile: &NodeProfile, node: i64, sources: &[i64], deposit: &[f64], sum: &mut [f64]) {
    let place = |source: i64| (source - node + REACH) as usize;
    let are_consecutive = (sources[sources.len() - 1] - sources[0]) as usize == sources.len() - 1;
    if let [single] = sum {
        if are_consecutive {
            *single += dot(deposit, &profile.values[place(sources[0])..]);
        } else {
            for (&source, payload) in sources.iter().zip(deposit) {
                *single += profile.values[place(source)] * payload;
            }
        }
        return;
    }
    // Several sources at a time, so that each sum is stored less often.
    let (runs, rest) = sources.as_chunks::<STENCIL>();
    let (of_runs, of_the_rest) = deposit.split_at(runs.len() * STENCIL * sum.len());
    for (run, payloads) in runs.iter().zip(of_runs.chunks_exact(STENCIL * sum.len())) {
        add_combination(
            &run.map(|source| profile.values[place(source)]),
            payloads,
            sum,
        );
    }
    for (&source, payload) in rest.iter().zip(of_the_rest.chunks_exact(sum.len())) {
        add_scaled(sum, profile.values[place(source)], payload);
    }
}
