//! The names of the new class and of its arguments.

use td_sema::{Code, Definition};
use td_syntax::text::words_of;

use super::extraction::Extraction;
use super::template::{TemplatePart, holes};
use crate::naming;
use crate::request::Request;

/// The words that say what a number after them is, and the names of other numbers.
const MEASURES: [&str; 6] = ["scale", "shift", "width", "size", "align", "lanes"];
const NUMBERS: [&str; 3] = ["n", "m", "k"];

impl Extraction<'_, '_> {
    /// A name from the words that the defs' names share.
    pub fn name(&self, request: &Request, is_operand: bool) -> String {
        let names: Vec<_> = self
            .defs
            .iter()
            .map(|def| {
                def.statement
                    .record_name()
                    .map_or("", |name| name.code.text())
            })
            .collect();
        let first = self.defs[0];
        let spellings: Vec<_> = first
            .parents
            .iter()
            .map(|call| call.code)
            .chain([first.body])
            .flat_map(Code::words)
            .flat_map(|token| token.split(|c: char| !c.is_alphanumeric()))
            .flat_map(words_of)
            .collect();
        let shared: Vec<_> = naming::common_words(&names)
            .into_iter()
            .map(|word| naming::spelled_as(word, &spellings))
            .collect();
        let mut words: Vec<_> = shared.iter().map(String::as_str).collect();
        let mut ending = vec![if is_operand { "Operand" } else { "Base" }];
        if let Some(call) = first.parents.first()
            && !is_operand
            && words.is_empty()
        {
            ending.splice(0..0, words_of(call.name().text()));
        }
        words.retain(|word| !ending.iter().any(|last| last.eq_ignore_ascii_case(word)));
        let name = naming::template_name(request, &[&words[..], &ending].concat(), false);
        if is_operand && !words.is_empty() && name.ends_with(|c: char| c.is_ascii_digit()) {
            // Often the class in the assembly parser has that name.
            return naming::template_name(request, &[&words[..], &["Op"]].concat(), false);
        }
        name
    }

    /// An argument is named as the one that it is given for, or after the measure before it, or else `n`.
    pub fn name_arguments(&mut self, request: &Request) {
        let def = self.defs[0];
        let all_holes: Vec<_> = self
            .lines()
            .flat_map(|line| holes(line))
            .map(|(hole, _)| hole.clone())
            .collect();
        let mut taken = self.spelled_words();
        let numbers = self
            .arguments
            .all
            .iter()
            .filter(|own| own.hole.numbers().is_some())
            .count();
        for argument in &mut self.arguments.all {
            let uses = || {
                all_holes
                    .iter()
                    .filter(|hole| hole.values == argument.hole.values)
            };
            let is_number = argument.hole.ty.as_deref() == Some("int");
            let is_taken = |name: &str| {
                taken.iter().any(|own| own == name)
                    || Definition::inherited(&def.parents, name).is_some()
                    || request.eval.record(name).is_some()
            };
            let words = uses()
                .flat_map(|hole| [&hole.given_for, &hole.after_word])
                .flatten();
            let word = words
                .map(String::as_str)
                .find(|word| MEASURES.contains(&&*word.to_lowercase()));
            // The `High` of a range says nothing without its `Low`.
            let is_telling = !is_number || numbers > 1 || argument.hole.after_word.is_none();
            let letter = NUMBERS
                .into_iter()
                .find(|letter| is_number && !is_taken(letter));
            let wanted = uses()
                .find_map(|hole| hole.given_for.as_deref().filter(|_| is_telling))
                .or(word)
                .or(letter)
                .unwrap_or("name");
            argument.name = naming::argument_name(wanted, is_taken);
            taken.push(argument.name.clone());
        }
    }

    /// The words that the class spells besides its arguments.
    fn spelled_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for part in self.lines().flatten() {
            if let TemplatePart::Source(source) = part {
                words.extend(td_syntax::tokens(source).map(|token| source[token.range].to_owned()));
            }
        }
        words.extend(
            self.rows
                .iter()
                .map(|row| row.members[0].field().to_owned()),
        );
        words
    }
}
