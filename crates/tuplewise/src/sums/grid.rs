//! Logistic sums by interpolation: each score is spread over its 8 nearest nodes of a grid, and
//! the loss is evaluated only between nodes.

use rustc_hash::FxHashSet;

use super::Profile;
use crate::numeric::{add_scaled, vectorized};

/// Nodes in one unit of score.
const DENSITY: f64 = 8.0;
/// Between nodes further apart than this, a margin of 30, the profile is its asymptote.
const REACH: i64 = 240;
/// Where scores are far apart, only pages of this many cells that hold one get nodes.
const PAGE: i64 = 8;

/// The profile at each difference of nodes within reach.
pub(super) struct Table {
    values: Vec<f64>,
    asymptote: (f64, f64),
}

impl Table {
    pub(super) fn new(profile: Profile) -> Self {
        let values = (-REACH..=REACH)
            .map(|nodes| profile.at(nodes as f64 / DENSITY))
            .collect();
        Self {
            values,
            asymptote: profile.asymptote(),
        }
    }
}

pub(super) struct Grid {
    nodes: Vec<i64>,
    /// For each run of consecutive nodes, the first and its place in `nodes`.
    runs: Vec<(i64, usize)>,
}

#[inline(always)]
fn cell(score: f64) -> i64 {
    let truncated = (score * DENSITY) as i64;
    truncated - i64::from(truncated as f64 > score * DENSITY)
}

impl Grid {
    /// The nodes that the given scores need.
    pub(super) fn covering(scores: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = scores.clone().fold((f64::MAX, f64::MIN), |(low, high), s| {
            (
                if s < low { s } else { low },
                if s > high { s } else { high },
            )
        });
        let mut spans = vec![(cell(low), cell(high))];
        if cell(high) - cell(low) > REACH {
            let pages: FxHashSet<i64> = scores.map(|score| cell(score).div_euclid(PAGE)).collect();
            spans = pages
                .into_iter()
                .map(|page| (PAGE * page, PAGE * page + PAGE - 1))
                .collect();
            spans.sort_unstable();
        }
        let mut grid = Self {
            nodes: Vec::new(),
            runs: Vec::new(),
        };
        for (first, last) in spans {
            let next = grid.nodes.last().map_or(i64::MIN, |node| node + 1);
            if next < first - 3 {
                grid.runs.push((first - 3, grid.nodes.len()));
            }
            grid.nodes.extend(next.max(first - 3)..=last + 4);
        }
        grid
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// About how many pairs of nodes [`convolve`](Self::convolve) visits.
    pub(super) fn work(&self) -> usize {
        self.len() * self.len().min(2 * REACH as usize)
    }

    /// The place of the first of a score's 8 nodes, and Lagrange's weights for them.
    #[inline(always)]
    fn stencil(&self, score: f64) -> (usize, [f64; 8]) {
        /// 1/∏(k − j) over j ≠ k.
        const NORMS: [f64; 8] = [
            -1. / 5040.,
            1. / 720.,
            -1. / 240.,
            1. / 144.,
            -1. / 144.,
            1. / 240.,
            -1. / 720.,
            1. / 5040.,
        ];
        let first = cell(score) - 3;
        let (start, place) = self.runs[self.runs.partition_point(|run| run.0 <= first) - 1];
        let t = score * DENSITY - first as f64;
        let [d0, d1, d2, d3, d4, d5, d6, d7] =
            [t, t - 1., t - 2., t - 3., t - 4., t - 5., t - 6., t - 7.];
        let [p01, p23, p45, p67] = [d0 * d1, d2 * d3, d4 * d5, d6 * d7];
        let (low, high) = (p01 * p23, p45 * p67);
        let [a, b, c, d] = [p23 * high, p01 * high, p67 * low, p45 * low];
        let mut weights = [
            d1 * a,
            d0 * a,
            d3 * b,
            d2 * b,
            d5 * c,
            d4 * c,
            d7 * d,
            d6 * d,
        ];
        weights
            .iter_mut()
            .zip(NORMS)
            .for_each(|(weight, norm)| *weight *= norm);
        (place + (first - start) as usize, weights)
    }

    /// Adds a row's payload to its nodes.
    #[inline(always)]
    pub(super) fn spread(&self, score: f64, payload: &[f64], values: &mut [f64]) {
        let ((place, weights), width) = (self.stencil(score), payload.len());
        if let [single] = payload {
            return add_scaled(&mut values[place..place + 8], *single, &weights);
        }
        for (node, weight) in values[place * width..].chunks_exact_mut(width).zip(weights) {
            for (sum, terms) in node
                .as_chunks_mut::<4>()
                .0
                .iter_mut()
                .zip(payload.as_chunks::<4>().0)
            {
                *sum = std::array::from_fn(|lane| sum[lane] + weight * terms[lane]);
            }
        }
    }

    /// Adds the value at a score to `out`.
    #[inline(always)]
    pub(super) fn read(&self, score: f64, values: &[f64], out: &mut [f64]) {
        let (place, weights) = self.stencil(score);
        if let [single] = out {
            return *single += crate::numeric::dot(&weights, &values[place..place + 8]);
        }
        let (out, values) = (out.as_chunks_mut::<4>().0, values.as_chunks::<4>().0);
        let nodes: [&[[f64; 4]]; 8] =
            std::array::from_fn(|k| &values[(place + k) * out.len()..][..out.len()]);
        for (column, out) in out.iter_mut().enumerate() {
            let mut sum = *out;
            for (node, weight) in nodes.iter().zip(weights) {
                sum = std::array::from_fn(|lane| sum[lane] + weight * node[column][lane]);
            }
            *out = sum;
        }
    }

    /// At each node, `sign` times the sum over the nodes of the profile times `spread`. The
    /// margin is the node's score less the source's if `upper`, and otherwise the reverse.
    pub(super) fn convolve(
        &self,
        table: &Table,
        spread: &[f64],
        upper: bool,
        sign: f64,
    ) -> Vec<f64> {
        let (count, width) = (self.len(), spread.len() / self.len());
        // The nodes in an order in which the sources of very negative margins come first.
        let place = |k: usize| if upper { count - 1 - k } else { k };
        let nodes: Vec<i64> = (0..count)
            .map(|k| self.nodes[place(k)] * if upper { -1 } else { 1 })
            .collect();
        let sources: Vec<f64> = (0..count)
            .flat_map(|k| &spread[place(k) * width..][..width])
            .map(|x| sign * x)
            .collect();
        let (mut out, mut far, mut far_moment) =
            (vec![0.0; spread.len()], vec![0.0; width], vec![0.0; width]);
        let (mut from, mut to, (constant, slope)) = (0, 0, table.asymptote);
        vectorized!(for (k, &node) in nodes.iter().enumerate() {
            while nodes[from] < node - REACH {
                add_scaled(&mut far, 1.0, &sources[from * width..][..width]);
                add_scaled(
                    &mut far_moment,
                    nodes[from] as f64 / DENSITY,
                    &sources[from * width..][..width],
                );
                from += 1;
            }
            to += nodes[to..]
                .iter()
                .take_while(|&&source| source <= node + REACH)
                .count();
            let out = &mut out[place(k) * width..][..width];
            add_scaled(out, constant - slope * node as f64 / DENSITY, &far);
            add_scaled(out, slope, &far_moment);
            let first = (nodes[from] - node + REACH) as usize;
            if width == 1 && (nodes[to - 1] - nodes[from]) as usize == to - 1 - from {
                out[0] += crate::numeric::dot(&sources[from..to], &table.values[first..]);
                continue;
            }
            for (source, payload) in nodes[from..to]
                .iter()
                .zip(sources[from * width..].chunks_exact(width))
            {
                add_scaled(out, table.values[(source - node + REACH) as usize], payload);
            }
        });
        out
    }
}
