//! The text of an extraction: the new class, and what is left of the defs.

use td_eval::Unit;
use td_sema::words::joined;
use td_sema::{Call, Definition, Member, order};
use td_syntax::{FileLayout, TextEdit, TextRange, comments};

use super::extraction::{ClassLine, Extraction};
use crate::request::Request;
use crate::writing::{drop_members, start_of_paragraph};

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
        let own = first.code().unit;
        let outermost = order::outermost_in_file(first.code());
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
fn commented(layout: &FileLayout, row: &ClassLine, line: &str) -> String {
    let mut above = Vec::new();
    let mut after = Vec::new();
    for member in &row.members {
        let [own_above, own_after] = layout.comments_of(member.code.range());
        above.push(own_above);
        after.push(own_after);
    }
    let is_shared = |all: &[&str]| all.iter().all(|comment| *comment == all[0]);
    let mut text = String::new();
    if is_shared(&above) {
        for comment in comments::in_text(above[0]) {
            text += &format!("{}{comment}{}", layout.step(), layout.eol);
        }
    }
    text += layout.step();
    text += line;
    if (is_shared(&after) || !row.differs())
        && let Some(comment) = after.iter().find(|comment| !comment.is_empty())
    {
        text += &format!(" {}", comment.trim_end());
    }
    text + layout.eol
}
