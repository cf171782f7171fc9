//! Text from a kernel or its source, on its way to a person.

use std::borrow::Cow;

/// Spells out each character that could steer a terminal, as in `\u{1b}`. Line breaks and tabs stay.
///
/// ```
/// assert_eq!(warpwise_emulator::printable("a\x1b[2J\n"), "a\\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let mut shown = String::new();
    for letter in text.chars() {
        if steers(letter) { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown.into()
}

fn steers(letter: char) -> bool {
    let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders || letter.is_control() && !matches!(letter, '\n' | '\t')
}
