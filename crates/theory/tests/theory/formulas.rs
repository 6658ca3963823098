//! Each formula against values computed elsewhere.

use approx::assert_relative_eq;
use tuplewise_theory::*;

use crate::{bounded, setting};

#[test]
fn the_bounds_match_the_reference_values() {
    for (symbols, batch, expected) in [
        (
            [1.0, 2.0, 0.25, 0.75],
            4,
            [
                0.3153361557,
                0.03437904253,
                6.389041853e-4,
                3.518381286e-4,
                1.241715342,
                5.730611121e-3,
            ],
        ),
        (
            [1.0, 1.5, 0.6, 1.0],
            1,
            [
                12.05090886,
                0.02650550005,
                3.791280098e-3,
                2.363815104e-3,
                0.865832773,
                8.208367056e-2,
            ],
        ),
    ] {
        let free = setting(symbols, 0.0, batch);
        let within = bounded(&free, 2.0, 1.5);
        let found = [
            published::rate_constant(&free),
            corrected::mean_squared_error(&free, 1000),
            corrected::recursion(&free, 1000),
            sharp::mean_squared_error(&free, 1000),
            corrected::deviation(&within, 1000, 0.05),
            sharp::deviation(&within, 1000, 0.05),
        ];
        assert_relative_eq!(
            &found.map(Result::unwrap)[..],
            &expected[..],
            max_relative = 1e-8
        );
    }
}

/// α, l, γ1 and β: one case with β < 1, then 4αγ1 under, at and over 3.
const CASES: [[f64; 4]; 4] = [
    [0.8, 1.9, 0.3, 0.7],
    [1.6, 2.1, 0.4, 1.0],
    [1.5, 1.9, 0.5, 1.0],
    [1.9, 2.1, 0.45, 1.0],
];

/// The formulas typed out a second time, with products for recursions, in 40-digit arithmetic.
#[rustfmt::skip]
const EXPECTED: [[f64; 20]; 4] = [
    [4.8729051888e-01, 1.6860437988e-02, 1.6953101321e-01, 8.0565262325e-02, 9.0822249246e-02,
     2.3397484255e+01, 3.5693094892e-01, 1.4500211012e-04, 2.9888335515e-01, 8.2793173172e-02,
     4.0901162973e-01, 1.4364017067e-02, 4.0490879305e-01, 7.4748948448e-05, 9.9435639831e-03,
     4.6384293512e+04, 1.6548610775e-02, 1.5344171444e+00, 3.8856104824e-01, 1.2355792633e+02],
    [5.4801679722e+00, 6.2493143543e-02, 1.1664960354e-01, 3.2911999689e-03, 4.6959371496e+00,
     1.3099335336e+01, 1.3805794219e+00, 4.6156587884e-04, 1.1560561249e+00, 2.6214424601e-01,
     1.4987983620e-01, 3.2911999689e-03, 4.6959371496e+00, 1.9325373591e-05, 2.6854973630e-03,
     2.9327679261e+04, 6.2493143543e-02, 9.4205546809e-01, 1.5737382801e-01, 5.6932000879e+01],
    [6.6430227347e+00, 7.5753768027e-02, 1.3140170258e-01, 1.2556978538e-02, 3.1459726418e+01,
     1.3452825145e+01, 1.6060474883e+00, 4.3737191947e-04, 1.3448563743e+00, 3.7253639178e-01,
     1.8576841408e-01, 1.2556978538e-02, 3.1459726418e+01, 1.6612343840e-05, 3.2965942611e-03,
     6.5921904429e+04, 7.5753768027e-02, 9.5531609258e-01, 1.7647999337e-01, 8.5355688734e+01],
    [5.4521122403e+00, 6.2173209758e-02, 9.4471128919e-02, 1.2217018518e-02, 6.0478542113e+01,
     1.1900065558e+01, 7.3551046413e+00, 5.5825515333e-04, 6.1589457550e+00, 1.3965863390e+00,
     1.4235982199e-01, 1.2217018518e-02, 6.0478542113e+01, 3.6274416751e-06, 2.2203717119e-03,
     1.0219865623e+05, 6.2173209758e-02, 9.4173553431e-01, 1.4947781309e-01, 1.0627722135e+02],
];
const ESTIMATION: [f64; 4] = [
    2.7312867519e+00,
    3.2259003515e+00,
    1.8080268711e+00,
    2.2292602263e+00,
];

#[test]
fn every_closed_form_matches_a_second_transcription() -> Result<(), Error> {
    let class = KernelClass::new(3, -2.5..=0.75, 500)?;
    for ([alpha, l, gamma, beta], expected) in CASES.into_iter().zip(EXPECTED) {
        let mut constants = Constants::new(alpha, l);
        (constants.variance, constants.initial_squared_error) = (1.3, 0.7);
        (constants.noise_bound, constants.error_bound) = (Some(2.2), Some(1.7));
        let s = &Setting::new(constants, Schedule::polynomial(gamma, beta, 0.0)?, 3)?;
        let (printed, mended) = (
            published::weight_sums(s, 37)?,
            corrected::closed_weight_sums(s, 37)?,
        );
        let exact = corrected::weight_sums(s, 37)?;
        let exponents = published::azuma_tails(s, 37, 0.05)?.map(|tail| -tail.ln());
        let risks = [
            published::mean_population_risk(s, &class, 37)?,
            published::population_risk(s, &class, 37, 0.03, 7.0)?,
            corrected::mean_population_risk(s, &class, 37)?,
            corrected::population_risk(s, &class, 37, 0.03)?,
        ];
        let mut found = vec![
            published::rate_constant(s)?,
            published::excess_risk_rate(s, 37)?,
            published::mean_squared_error(s, 37)?,
            printed.fourth,
            printed.second,
            published::deviation(s, 37, 0.03)?,
        ];
        found.extend(exponents);
        found.push(-corrected::azuma_tails(s, 37, 0.05)?[2].ln());
        found.push(corrected::mean_squared_error(s, 37)?);
        found.extend([mended.fourth, mended.second, exact.fourth, exact.second]);
        found.push(corrected::deviation_constant(s)?);
        found.extend(risks.map(|risk| risk.optimization));
        assert_relative_eq!(&found[..], &expected[..], max_relative = 1e-9);
        let estimation = risks.map(|risk| risk.total() - risk.optimization);
        assert_relative_eq!(&estimation[..], &ESTIMATION[..], max_relative = 1e-9);
    }
    Ok(())
}

#[test]
fn the_sharp_population_risks_join_their_two_parts() -> Result<(), Error> {
    let mut constants = *bounded(&setting([1.0, 4.0, 0.2, 0.75], 0.0, 2), 2.0, 1.5).constants();
    (constants.boundary_gradient, constants.risk_smoothness) = (0.3, 3.0);
    let s = &Setting::new(constants, Schedule::polynomial(0.2, 0.75, 0.0)?, 2)?;
    assert_relative_eq!(s.excess_risk(25.0)?, 0.3 * 5.0 + 1.5 * 25.0);
    let class = KernelClass::new(3, -2.5..=0.75, 500)?;
    let (mean, tail) = (
        sharp::mean_population_risk(s, &class, 50)?,
        sharp::population_risk(s, &class, 50, 0.03)?,
    );
    assert_eq!(
        mean.optimization,
        s.excess_risk(sharp::mean_squared_error(s, 50)?)?
    );
    assert_eq!(
        tail.optimization,
        s.excess_risk(sharp::deviation(s, 50, 0.015)?)?
    );
    assert_relative_eq!(mean.estimation, ESTIMATION[2], max_relative = 1e-9);
    assert_relative_eq!(tail.estimation, ESTIMATION[3], max_relative = 1e-9);
    Ok(())
}

#[test]
fn the_published_deviation_shares_delta_among_three_tails() -> Result<(), Error> {
    // Long steps and a large M make the three tails alike in size.
    let s = &bounded(&setting([1.0, 1.0, 0.6, 0.75], 0.0, 1), 2.0, 1.5);
    for delta in [0.9, 0.3, 1e-3] {
        let epsilon = published::deviation(s, 1, delta)? - corrected::recursion(s, 1)?;
        let tails = published::azuma_tails(s, 1, epsilon / 3.0)?;
        assert_relative_eq!(tails.iter().sum::<f64>(), delta, max_relative = 1e-10);
    }
    Ok(())
}

#[test]
fn kappa_counts_the_disjoint_tuples_of_the_scarcest_sample() -> Result<(), Error> {
    let samples = [SampleShape::new(100, 1)?, SampleShape::new(200, 3)?];
    assert_eq!(independent_blocks(&samples)?, 66);
    assert!(independent_blocks(&[]).is_err() && SampleShape::new(2, 3).is_err());
    Ok(())
}
