//! The lexer, the preprocessor and the parser: the tree keeps the text, and a reparse equals a parse.

#![no_main]

use td_syntax::preprocess::{Directive, Host, Scanner};
use td_syntax::{Parse, TextRange};

struct ShortNamesAreDefined;

impl Host for ShortNamesAreDefined {
    fn is_defined(&mut self, name: &str) -> bool {
        name.len() < 3
    }

    fn define(&mut self, _: &str, _: Directive) {}

    fn include(&mut self, _: &str, _: Directive) {}
}

fn inactive(text: &str) -> Vec<TextRange> {
    Scanner::default()
        .run(text, &mut ShortNamesAreDefined)
        .inactive
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let parse = Parse::new(text, &inactive(text));
    assert_eq!(parse.syntax().to_string(), text);
    let start =
        text.floor_char_boundary(text.bytes().map(usize::from).sum::<usize>() % (text.len() + 1));
    let shorter = [
        &text[..start],
        &text[text.floor_char_boundary(start + 1 + text.len() % 7)..],
    ]
    .concat();
    let fresh = Parse::new(&shorter, &inactive(&shorter));
    assert!(parse.reparse(text, &shorter, &inactive(&shorter)) == fresh);
    assert!(fresh.reparse(&shorter, text, &inactive(text)) == parse);
});
