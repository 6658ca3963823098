//! What the training data tell a reader of another file, so that it need not guess.

use tuplewise_io::ReadOptions;

use crate::{
    data::{FileColumn, Level},
    preprocess::Encoder,
    task::Target,
};

/// Adds to `reading` the names, the levels and the marks of missing values that training met.
pub(crate) fn reading_like(
    target: &Target,
    encoder: &Encoder,
    mut reading: ReadOptions,
) -> ReadOptions {
    let layout = &encoder.layout;
    reading.na = reading.na.or_else(|| layout.na.clone());
    reading.expects_decimal_comma |= layout.decimal_comma;
    if layout.header {
        // A file to predict may lack all names but the features'.
        reading.known_names = encoder
            .columns()
            .map(|column| column.name.clone())
            .collect();
        let numbers = encoder.columns_of_numbers().chain(target.outcome());
        let numbers = numbers.chain(&target.weight);
        let only_numbers = reading.only_numbers.get_or_insert_default();
        only_numbers.extend(numbers.map(|column| column.name.clone()));
        let needed = encoder.columns().chain(target.all_columns());
        reading
            .needed
            .extend(needed.map(|column| column.name.clone()));
        reading.needs_no_others = true;
    }
    let levels = encoder.levels().chain(target.levels());
    let texts = levels.filter(|level| matches!(level, Level::Text(_)));
    reading.known_levels.extend(texts.map(Level::to_string));

    // Without a header, a column moves up past the targets that a file lacks, or past all but the
    // features.
    let place_among_features =
        |column: &FileColumn| encoder.columns().position(|other| other == column);
    for column in encoder.columns_of_codes().chain(target.columns()) {
        let targets_before = layout
            .targets
            .iter()
            .filter(|&&at| at < column.position)
            .count();
        let places = [column.position, column.position - targets_before];
        let places = places.into_iter().chain(place_among_features(column));
        reading
            .verbatim
            .extend(places.map(|place| (place + 1).to_string()));
        reading.verbatim.push(column.name.clone());
    }
    reading
}
