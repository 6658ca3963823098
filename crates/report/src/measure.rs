//! How wide text is, and how to fit it into a width.
//!
//! The reader's font is unknown, so a width is an estimate from above: it holds for Helvetica and
//! Arial, and for DejaVu Sans, which is the widest of the usual substitutes. Widths are in ems.

/// Bold letters are wider by at most this factor.
pub(crate) const BOLD_WIDENING: f64 = 1.15;
const ELLIPSIS: char = '…';

fn character_width(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '/' | '|' | 'i' | 'j' | 'l' | 'I' => 0.34,
        '(' | ')' | '[' | ']' | '-' | '!' | 'f' | 'r' | 't' => 0.42,
        '¹' | '²' | '³' | '⁰'..='₉' => 0.53,
        'w' | 'M' | '#' | '&' | '+' | '<' | '=' | '>' | '^' | '~' => 0.87,
        '±' | '×' | '−' | '≤' | '≥' | '≈' | '√' | '‖' => 0.87,
        'm' | 'W' | '%' | '@' | ELLIPSIS => 1.02,
        'æ' | 'œ' | 'ω' | 'ж' | 'ф' | 'ш' | 'щ' | 'ю' | 'љ' | 'њ' => 1.02,
        'A'..='Z' => 0.79,
        _ if character.is_ascii() => 0.64,
        _ if character.is_lowercase() => 0.8,
        // An emoji is the widest of the rest.
        _ => 1.3,
    }
}

pub(crate) fn width(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

pub(crate) fn widest_word(text: &str) -> f64 {
    text.split_whitespace().map(width).fold(0.0, f64::max)
}

/// The first of the `characters`, as many as fit.
fn fitting(characters: impl Iterator<Item = char>, room: f64) -> Vec<char> {
    let mut used = 0.0;
    let fits = |&character: &char| {
        used += character_width(character);
        used <= room
    };
    characters.take_while(fits).collect()
}

/// The name, without its middle if it is too wide. Related names often differ only at the end.
pub(crate) fn shorten(name: &str, room: f64) -> String {
    if width(name) <= room {
        return name.into();
    }
    let room = room - character_width(ELLIPSIS);
    let head = String::from_iter(fitting(name.chars(), room / 2.0));
    let tail = fitting(name.chars().rev(), room - width(&head));
    let tail: String = tail.into_iter().rev().collect();
    format!("{head}{ELLIPSIS}{tail}")
}

/// The text as lines, broken between words, and within a word that is wider than a line.
fn wrap(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for piece in text.split_whitespace().flat_map(|word| split(word, room)) {
        match lines.last_mut() {
            Some(line) if width(line) + width(" ") + width(&piece) <= room => {
                line.push(' ');
                line.push_str(&piece);
            }
            _ => lines.push(piece),
        }
    }
    lines
}

/// As many lines as [`wrap`] gives, but of like widths, so that the last is no lone word.
pub(crate) fn wrap_evenly(text: &str, room: f64) -> Vec<String> {
    let count = wrap(text, room).len();
    let least = widest_word(text).max(width(text) / count as f64);
    let narrower = (least.ceil() as u32..room as u32).map(f64::from);
    narrower
        .map(|room| wrap(text, room))
        .find(|lines| lines.len() == count)
        .unwrap_or_else(|| wrap(text, room))
}

/// A word in pieces that fit, each of at least one character.
fn split(word: &str, room: f64) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for character in word.chars() {
        match pieces.last_mut() {
            Some(piece) if width(piece) + character_width(character) <= room => {
                piece.push(character);
            }
            _ => pieces.push(character.into()),
        }
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_its_ends() {
        assert_eq!(shorten("0123456789", 6.5), "0123456789");
        assert_eq!(shorten("0123456789", 5.0), "012…789");
    }

    #[test]
    fn lines_break_between_words_if_they_can() {
        assert_eq!(wrap("12 34 56", 3.0), ["12 34", "56"]);
        assert_eq!(wrap("1234567890 1", 3.0), ["1234", "5678", "90 1"]);
        assert!(wrap("", 3.0).is_empty());
    }

    #[test]
    fn even_lines_leave_no_lone_word() {
        assert_eq!(wrap("12 34 56 78", 5.0), ["12 34 56", "78"]);
        assert_eq!(wrap_evenly("12 34 56 78", 5.0), ["12 34", "56 78"]);
    }
}
