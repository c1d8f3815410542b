//! The text of an extraction: the new class, and what is left of the defs.

use td_eval::Unit;
use td_sema::words::joined;
use td_sema::{Call, Definition, Member, order};
use td_syntax::text::words_of;
use td_syntax::{FileLayout, TextEdit, TextRange, comments};

use super::extraction::{Extraction, Row};
use super::template::{Part, holes};
use crate::naming;
use crate::request::Request;
use crate::writing::{drop_members, start_of_paragraph};

/// The words that say what a number after them is, and the names of other numbers.
const MEASURES: [&str; 6] = ["scale", "shift", "width", "size", "align", "lanes"];
const NUMBERS: [&str; 3] = ["n", "m", "k"];

/// How many lines a class may stand above its first def, to be outside the `let`s around that.
const FARTHEST_LINES: usize = 12;

impl<'a> Extraction<'_, 'a> {
    /// The edit, for a class of this name.
    pub fn edit(&mut self, request: &Request<'a>, name: &str) -> Option<TextEdit> {
        self.name_arguments(request);
        let layout = &request.layout;
        let class = self.class(layout, name)?;
        let mut edit = TextEdit::default();
        let place = start_of_paragraph(request, self.place(layout), &class);
        layout.insert_above(&mut edit, place.range(), &class);
        for (index, def) in self.defs.iter().enumerate() {
            self.rewrite_parents(
                layout,
                &mut edit,
                def,
                &Call::spell(name, &self.arguments.given_by(index)),
                &class,
            );
            let members: Vec<_> = self.rows.iter().map(|row| row.members[index]).collect();
            drop_members(layout, &mut edit, def, &members, &class);
        }
        self.close_ranks(layout, &mut edit);
        Some(edit)
    }

    /// The statement that the class goes above: the outermost around the first def, unless that is far away and need not be left.
    fn place(&self, layout: &FileLayout) -> &'a Unit {
        let first = self.defs[0];
        let (own, outermost) = (first.code().unit, order::outermost_in_file(first.code()));
        let is_far = layout.text()[TextRange::new(outermost.offset, own.offset)]
            .lines()
            .count()
            > FARTHEST_LINES;
        let has_field = |item: &Member| {
            Definition::inherited(&first.parents[..self.parents.len()], item.field()).is_some()
        };
        let may_stay = self
            .defs
            .iter()
            .all(|def| def.statement.is_top_level() && def.code().unit.outer == own.outer);
        if is_far && may_stay && first.statement.outer_lets().iter().all(has_field) {
            own
        } else {
            outermost
        }
    }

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
        let spellings: Vec<_> = self.defs[0]
            .code()
            .words()
            .skip(2)
            .flat_map(|token| token.split(|c: char| !c.is_alphanumeric()))
            .flat_map(words_of)
            .collect();
        let shared: Vec<_> = naming::common_words(&names)
            .into_iter()
            .map(|word| naming::spelled_as(word, &spellings))
            .collect();
        let mut words: Vec<_> = shared.iter().map(String::as_str).collect();
        let mut ending = vec![if is_operand { "Operand" } else { "Base" }];
        if let Some(call) = self.defs[0].parents.first()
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
    fn name_arguments(&mut self, request: &Request) {
        let def = self.defs[0];
        let all_holes: Vec<_> = self
            .lines()
            .flat_map(|line| holes(line))
            .map(|(hole, _)| hole.clone())
            .collect();
        let mut taken: Vec<_> = self
            .lines()
            .flatten()
            .filter_map(|part| match part {
                Part::Source(source) => {
                    Some(td_syntax::tokens(source).map(|token| source[token.range].to_owned()))
                }
                _ => None,
            })
            .flatten()
            .chain(
                self.rows
                    .iter()
                    .map(|row| row.members[0].field().to_owned()),
            )
            .collect();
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

    fn class(&self, layout: &FileLayout, name: &str) -> Option<String> {
        let mut params = Vec::new();
        for argument in &self.arguments.all {
            let default = argument
                .default
                .as_ref()
                .map_or(String::new(), |default| format!(" = {default}"));
            params.push(format!(
                "{} {}{default}",
                argument.hole.ty.as_ref()?,
                argument.name
            ));
        }
        let mut text = format!("class {}", Call::spell(name, &params));
        let parents: Vec<_> = self
            .parents
            .iter()
            .map(|parent| self.arguments.spell(parent))
            .collect::<Option<_>>()?;
        if !parents.is_empty() {
            text += &format!(" : {}", joined(parents));
        }
        if self.rows.is_empty() {
            return Some(text + ";");
        }
        text += &format!(" {{{}", layout.eol);
        for row in &self.rows {
            let member = row.members[0];
            let line = match member.value.filter(|_| row.differs()) {
                Some(_) => format!(
                    "{} = {};",
                    member.head().text(),
                    self.arguments.spell(&row.value)?
                ),
                None => member.code.text().to_owned(),
            };
            let line = layout.shifted(
                &line,
                layout.indent(member.code.range().start()),
                layout.step(),
            );
            text += &commented(layout, row, &line);
        }
        Some(text + "}")
    }

    /// Puts `call` in the place of the parents that the class stands for.
    fn rewrite_parents(
        &self,
        layout: &FileLayout,
        edit: &mut TextEdit,
        def: &Definition,
        call: &str,
        class: &str,
    ) {
        let heading = def.statement.heading().range();
        let Some(last) = def.parents[..self.parents.len()].last() else {
            return edit.insert(heading.end(), format!(" : {call}"));
        };
        let first = def.parents[0].code.range();
        let is_broken = layout.line(heading.end()) != layout.line(first.start());
        let range = first.cover(last.code.range());
        let (range, text) = if is_broken {
            (range.cover_offset(heading.end()), format!(" : {call}"))
        } else {
            (range, call.to_owned())
        };
        layout.keep_comments(
            edit,
            range,
            &format!("{class}{call}"),
            def.code().range().start(),
        );
        edit.replace(range, text + layout.space_before_brace(range.end()));
    }

    /// Takes out the blank lines between defs that have each become one line.
    fn close_ranks(&self, layout: &FileLayout, edit: &mut TextEdit) {
        let is_one_line = |def: &Definition| {
            def.members.len() == self.rows.len() && def.parents.len() <= self.parents.len().max(1)
        };
        for pair in self
            .defs
            .windows(2)
            .filter(|pair| pair.iter().all(|def| is_one_line(def)))
        {
            let gap = TextRange::new(
                pair[0].code().range().end(),
                layout
                    .line(pair[1].code().range().start())
                    .start()
                    .max(pair[0].code().range().end()),
            );
            let text = &layout.text()[gap];
            if text.trim().is_empty() && text.len() > layout.eol.len() {
                edit.replace(gap, layout.eol);
            }
        }
    }
}

/// A line of the class. It takes over the comments that all defs have on it, and one at its end if the line is the same in all.
fn commented(layout: &FileLayout, row: &Row, line: &str) -> String {
    let first = |side: usize| {
        let all: Vec<_> = row
            .members
            .iter()
            .map(|member| layout.comments_of(member.code.range())[side])
            .collect();
        let is_shared =
            (side == 1 && !row.differs()) || all.iter().all(|comment| *comment == all[0]);
        all.into_iter()
            .find(|comment| is_shared && !comment.is_empty())
            .unwrap_or("")
    };
    let mut text = String::new();
    for line in comments::in_text(first(0)).chain([format!("{line} {}", first(1)).trim_end()]) {
        text += &format!("{}{line}{}", layout.step(), layout.eol);
    }
    text
}
