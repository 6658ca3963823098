//! Any number of classes, and a distance that is smaller within one.

use tuplewise_io::Table;

use super::definition::{Definition, Measure, Names, Output, Role};
use crate::{
    data::{Level, Levels, Outcomes, Roles},
    error::{Error, count},
};

pub(super) struct Metric;

impl Definition for Metric {
    fn roles(&self) -> &'static [Role] {
        &[Role::Label]
    }

    fn output(&self) -> Output {
        Output::Transform
    }

    fn measure_name(&self) -> &'static str {
        "3-NN accuracy"
    }

    fn score_meaning(&self) -> Option<&'static str> {
        None
    }

    fn measures(&self, _: &Outcomes) -> &'static [Measure] {
        &[]
    }

    fn read(
        &self,
        table: &Table,
        roles: &Roles,
        names: &mut Names,
        _: &mut Vec<String>,
    ) -> Result<Outcomes, Error> {
        let mut classes = Levels::of(&names.classes);
        let numbers = names
            .matching
            .cells(table, roles.outcome)
            .filter_map(|value| classes.add(value));
        let numbers: Vec<usize> = numbers.collect();
        names.classes = classes.list;
        Ok(Outcomes::classes(numbers, |&class| {
            names.classes[class].key()
        }))
    }

    fn accept(&self, classes: Vec<f64>, _: Vec<bool>) -> Result<Outcomes, String> {
        if classes.iter().any(|class| class.is_nan()) {
            return Err("a class is NaN".into());
        }
        let bits = classes.iter().map(|class| (class + 0.0).to_bits());
        Ok(Outcomes::classes(bits, |&bits| {
            Level::Number(f64::from_bits(bits)).key()
        }))
    }

    fn describe(&self, outcomes: &Outcomes, _: &Names) -> String {
        let rows = count(outcomes.len(), "row");
        format!("{} classes in {rows}", outcomes.distinct_values())
    }

    fn lack_of_tuples(&self, outcomes: &Outcomes) -> Option<&'static str> {
        let has_triplet = (2..outcomes.len()).contains(&outcomes.distinct_values());
        let lack = "there are no triplets, which need two rows of one class and a row of another";
        (!has_triplet).then_some(lack)
    }
}
