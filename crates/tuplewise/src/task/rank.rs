//! Grades, and a score that is higher for a better one.

use tuplewise_io::Table;

use super::definition::{Definition, Measure, Names, Role, read_numbers};
use crate::{
    data::{Outcomes, Roles},
    error::{Error, count},
};

pub(super) struct Rank;

impl Definition for Rank {
    fn roles(&self) -> &'static [Role] {
        &[Role::Label, Role::Group, Role::Weight]
    }

    fn measure_name(&self) -> &'static str {
        "concordance"
    }

    fn score_meaning(&self) -> Option<&'static str> {
        Some("a higher label, and so a place nearer the top")
    }

    fn measures(&self, outcomes: &Outcomes) -> &'static [Measure] {
        if outcomes.has_groups() {
            &[Measure::Retrieval]
        } else {
            &[Measure::VolumeUnderSurface]
        }
    }

    fn read(
        &self,
        table: &Table,
        roles: &Roles,
        _: &mut Names,
        _: &mut Vec<String>,
    ) -> Result<Outcomes, Error> {
        let grades = read_numbers(
            table,
            roles.outcome,
            f64::MIN,
            "a number, as a grade must be",
        )?;
        Ok(Outcomes::graded(grades))
    }

    fn accept(&self, grades: Vec<f64>, _: Vec<bool>) -> Result<Outcomes, String> {
        match grades.iter().find(|grade| !grade.is_finite()) {
            Some(grade) => Err(format!("a grade is {grade}")),
            None => Ok(Outcomes::graded(grades)),
        }
    }

    fn describe(&self, outcomes: &Outcomes, _: &Names) -> String {
        count(outcomes.distinct_values(), "grade")
    }
}
