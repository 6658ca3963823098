//! How values are typed and shown, here and in the other commands.

use tuplewise_theory::DMatrix;

/// Just under 2^64, past which a float is no `u64`.
const LARGEST_WHOLE: f64 = 1.8e19;

/// A whole number, also as `1e6` or `1_000_000`.
pub fn whole<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let text = text.trim().replace('_', "");
    let from_float = || {
        let float: f64 = text.parse().ok()?;
        let is_whole = float.fract() == 0.0 && (0.0..LARGEST_WHOLE).contains(&float);
        is_whole.then_some(float as u64)
    };
    let number = text.parse::<u64>().ok().or_else(from_float);
    let number = number.ok_or("it must be a whole number, not negative")?;
    number.try_into().map_err(|_| "it is too large".into())
}

/// The constant of Proposition 2 that goes with this β.
pub fn rate_symbol(decay: f64) -> &'static str {
    if decay < 1.0 { "C₁" } else { "C₂" }
}

/// A matrix as JSON holds it.
pub fn matrix_rows(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix
        .row_iter()
        .map(|row| row.iter().copied().collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_may_follow_a_space_and_must_fit_its_type() {
        assert_eq!(whole::<u32>(" 1e3"), Ok(1_000));
        assert_eq!(whole::<u32>("8e9"), Err("it is too large".into()));
    }
}
