//! Whether a class reads better than the defs that it is made of. Without a selection, only such a one is offered.
//!
//! A family is judged at each step of its growth, so most of this reads only the [`Extraction`].
//! [`Extraction::reads_better`] needs the text, and is asked once, at the end.

use td_eval::hir::ExprKind;
use td_sema::{Code, Definition, Member, OrderedSet};
use td_syntax::TextEdit;
use td_syntax::text::differ_only_in_numbers;

use super::arguments::Filler;
use super::extraction::{ClassLine, Extraction};
use super::name_of;
use super::template::TemplatePart;
use crate::request::Request;

/// What an argument costs a reader, at each def and in the class, and what a computed value or a `!cast` does, in characters.
const ARGUMENT_COST: isize = 6;
const DECLARATION_COST: isize = 25;
const INDIRECTION_COST: isize = 20;
/// How many values of a class may be computed, and how many defs found by their names.
const MOST_INDIRECTIONS: usize = 3;

/// A class stands for at least this many lines of each def.
const FEWEST_LINES: usize = 2;
/// How many shared lines it takes to outweigh a member or a parent that a def still has for itself.
const LEFT_MEMBER: usize = 2;
const LEFT_PARENT: usize = 3;
/// The least part of a def's body that the class must take, in percent, if the class is plain and if it is not.
const SHARE_IF_PLAIN: usize = 50;
const SHARE_IF_PASTED: usize = 60;
/// How many lines a class that is not plain must save, since a pasted text is harder to read than the one it stands for.
const LINES_FOR_A_PASTE: isize = 4;

fn is_cast(part: &TemplatePart) -> bool {
    matches!(part, TemplatePart::Pasted { cast: Some(_), .. })
}

impl Extraction<'_, '_> {
    /// Whether the class pastes nothing, or only strings and leaves nothing in the defs.
    fn is_plain(&self) -> bool {
        self.lines().flatten().all(|part| match part {
            TemplatePart::Pasted { is_code, cast, .. } => {
                !is_code && cast.is_none() && self.most_left() == 0
            }
            _ => true,
        })
    }

    /// Whether the class finds a def by its name.
    pub fn has_cast(&self) -> bool {
        self.lines().flatten().any(is_cast)
    }

    /// How many `!cast`s and different computed values the class has.
    fn indirections(&self) -> usize {
        let casts = self.lines().flatten().filter(|part| is_cast(part)).count();
        let fillers = self
            .lines()
            .filter_map(|line| self.arguments.fillers(line))
            .flatten();
        let computed: OrderedSet<_> = fillers.filter(|filler| filler.is_computed()).collect();
        casts + computed.len()
    }

    /// About how many characters a reader is spared.
    pub fn saving(&self) -> isize {
        let mut spared = 0;
        for (index, def) in self.defs.iter().enumerate().skip(1) {
            let parents = def.parents[..self.parents.len()]
                .iter()
                .skip(1)
                .map(|call| call.code);
            let members = self.rows.iter().map(|row| row.members[index].code);
            spared += parents
                .chain(members)
                .flat_map(Code::words)
                .map(str::len)
                .sum::<usize>();
        }
        let each_argument = DECLARATION_COST + ARGUMENT_COST * self.defs.len() as isize;
        spared as isize
            - each_argument * self.arguments.all.len() as isize
            - INDIRECTION_COST * self.indirections() as isize
    }

    /// The weight of what the def that keeps most still has for itself.
    pub fn most_left(&self) -> usize {
        let left = |def: &&Definition| {
            LEFT_MEMBER * (def.members.len() - self.rows.len())
                + LEFT_PARENT * (def.parents.len() - self.parents.len())
        };
        self.defs.iter().map(left).max().unwrap_or(0)
    }

    /// Whether the class holds most of what each def says, and not just a few flags.
    pub fn is_what_the_defs_are(&self) -> bool {
        let most_left = self.most_left();
        if most_left == 0 {
            return true;
        }
        let is_flag = |row: &ClassLine| {
            row.members[0]
                .value
                .is_none_or(|value| matches!(value.syntax.kind, ExprKind::Int(0 | 1)))
        };
        let says_something = self.parents.len() > 1 || !self.rows.iter().all(is_flag);
        let least = if self.is_plain() {
            SHARE_IF_PLAIN
        } else {
            SHARE_IF_PASTED
        };
        let length = |member: &Member| member.code.text().len();
        let is_mostly_shared = self.defs.iter().enumerate().all(|(index, def)| {
            let shared: usize = self.rows.iter().map(|row| length(row.members[index])).sum();
            let all: usize = def.members.iter().map(length).sum();
            100 * shared >= least * all
        });
        says_something && is_mostly_shared && most_left <= self.shared_lines()
    }

    /// Whether the defs share enough, and are enough for the arguments and the indirections that a reader must follow.
    pub fn is_worth_it(&self) -> bool {
        let allowed = (self.defs.len() - 1).min(MOST_INDIRECTIONS);
        let arguments = &self.arguments.all;
        let cut_out = arguments
            .iter()
            .filter(|own| own.hole.after_word.is_some())
            .count();
        self.shared_lines() >= FEWEST_LINES
            && !self.is_chance()
            && self.indirections() <= allowed
            && arguments.len() <= allowed + 1
            && (cut_out < 2 || self.most_left() == 0)
            && self.casts_pay()
    }

    /// Whether it is of two defs that only happen to share some lines. A pair is a family if the class
    /// says all of both or their names differ only in numbers, and if it takes a whole body or more
    /// than the fewest lines.
    fn is_chance(&self) -> bool {
        let [first, second] = self.defs[..] else {
            return false;
        };
        let is_emptied =
            |def: &Definition| !self.rows.is_empty() && def.members.len() == self.rows.len();
        let are_alike =
            self.most_left() == 0 || differ_only_in_numbers(name_of(first), name_of(second));
        let takes_enough =
            is_emptied(first) || is_emptied(second) || self.shared_lines() > FEWEST_LINES;
        !(are_alike && takes_enough)
    }

    /// Whether its `!cast`s pay, if it has any. One hides a name from a search, so it takes more than
    /// a pair of defs, and must be made of arguments that they need anyway.
    fn casts_pay(&self) -> bool {
        let (casts, others): (Vec<_>, Vec<_>) =
            self.lines().flatten().partition(|part| is_cast(part));
        let arguments = |parts: &[&TemplatePart]| {
            let fillers = parts
                .iter()
                .filter_map(|part| self.arguments.fillers(std::slice::from_ref(part)))
                .flatten();
            fillers.filter_map(Filler::argument).collect::<Vec<_>>()
        };
        let needed = arguments(&others);
        casts.is_empty()
            || (self.defs.len() > 2 && arguments(&casts).iter().all(|own| needed.contains(own)))
    }

    /// Whether its edit, once that is laid out, gives what a reviewer would rather read than the defs.
    pub fn reads_better(&self, request: &Request, edit: &TextEdit) -> bool {
        let layout = &request.layout;
        let fitted = layout.fitted(edit);
        let mut lines = fitted
            .replacements()
            .iter()
            .flat_map(|each| each.text.lines());
        // The C++ of one line would be pasted together over several.
        let is_torn = lines.any(|line| line.ends_with('#') && line.contains("}]"));
        // A comment that one def has on a line would lose that line.
        let strands_comment = self.rows.iter().any(|row| {
            let above = |member: &Member| layout.comments_of(member.code.range())[0];
            row.members
                .iter()
                .any(|member| above(member) != above(row.members[0]))
        });
        let pays = if self.is_plain() {
            request.is_no_longer(&fitted, self.defs.iter().copied())
        } else {
            request.lines_saved(&fitted) >= LINES_FOR_A_PASTE
        };
        pays && !is_torn && !strands_comment
    }
}
