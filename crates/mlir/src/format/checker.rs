//! What the formats of ops and of types and attributes have in common: places, literals, names and groups.

use std::ops::Range;

use td_sema::Fields;
use td_sema::problem::{Spot, TextChange};
use td_sema::words::joined;

use super::{Element, FORMAT_FIELD, Form, Format, directives};
use crate::entity::{Entity, Sort};
use crate::member::OdsMember;
use crate::rule::{Problem, Rule, refused};

/// Since this version, `-` can be a literal.
const MINUS_SINCE: u32 = 22;

/// Where an element stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ElementContext {
    /// At the top, in an optional group or in a clause.
    Top,
    Custom,
    Type,
    Ref,
    Struct,
}

/// One format that is being checked.
pub(super) struct Checker<'c> {
    pub entity: Entity<'c>,
    pub members: &'c [OdsMember<'c>],
    pub format: &'c Format<'c>,
    /// For each member, the element that prints it.
    pub bound: Vec<Option<Range<usize>>>,
    /// The members that an unknown name was taken to mean.
    pub meant: Vec<usize>,
    pub problems: Vec<Problem>,
}

pub(super) fn spot(range: &Range<usize>) -> Spot {
    Spot::text(FORMAT_FIELD, range.clone())
}

impl<'c> Checker<'c> {
    /// Begins with the mistakes in the syntax.
    pub fn new(
        entity: Entity<'c>,
        members: &'c [OdsMember<'c>],
        format: &'c Format<'c>,
    ) -> Checker<'c> {
        let mut checker = Checker {
            entity,
            members,
            format,
            bound: vec![None; members.len()],
            meant: Vec::new(),
            problems: Vec::new(),
        };
        for mistake in &format.mistakes {
            let written = &format.text[mistake.range.clone()];
            let mut problem = checker.problem(&mistake.range, &*mistake.message);
            let mut meant = mistake.meant.clone();
            if members.iter().any(|member| member.name == written) {
                problem.message =
                    format!("`{written}` is no directive; did you mean `${written}`?");
                meant = Some(format!("${written}"));
            }
            if let Some(meant) = meant {
                let title = if meant.contains('`') {
                    "Put it between backticks".to_owned()
                } else {
                    format!("Change to `{meant}`")
                };
                let change = TextChange::Replace(written.to_owned(), meant);
                problem = problem.mended_by(title, spot(&mistake.range), change);
            }
            checker.problems.push(problem);
        }
        checker
    }

    pub fn version(&self) -> u32 {
        self.entity.record.eval().root().llvm_version
    }

    /// Whether what the format lacks can be told. After a mistake in the syntax, it may only not have been read.
    pub fn is_whole(&self) -> bool {
        self.format.mistakes.is_empty()
    }

    pub fn problem(&self, range: &Range<usize>, message: impl Into<String>) -> Problem {
        refused(Rule::AssemblyFormat, spot(range), message)
            .about_word(&self.format.text[range.clone()])
    }

    pub fn refuse(&mut self, element: &Element, message: impl Into<String>) {
        self.problems.push(self.problem(&element.head, message));
    }

    /// The same, where a member's declaration has a part in it.
    pub fn refuse_member(&mut self, element: &Element, member: usize, message: impl Into<String>) {
        self.problems.push(
            self.problem(&element.head, message)
                .because(self.members[member].spot.clone(), "it is declared here"),
        );
    }

    /// The problem of something that the format lacks, which is shown at its last element.
    pub fn lack(&self, name: &str, message: String) -> Problem {
        let problem = refused(Rule::AssemblyFormat, Spot::field(FORMAT_FIELD), message).about(name);
        match self.end() {
            Some(end) => problem.because(end, "the format ends here"),
            None => problem,
        }
    }

    /// The last token of the format, unless that is empty.
    pub fn end(&self) -> Option<Spot> {
        Some(spot(&self.format.tokens.last()?.range))
    }

    /// The member that an element is the variable of.
    pub fn member_of(&self, element: &Element) -> Option<usize> {
        let Form::Variable(name) = element.plain().form else {
            return None;
        };
        self.members.iter().position(|member| member.name == name)
    }

    /// The same, and it is reported if there is none. `is_wanted` says which members the format still lacks there.
    pub fn resolve(
        &mut self,
        element: &Element,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let Form::Variable(name) = element.form else {
            return None;
        };
        if let Some(member) = self.member_of(element) {
            return Some(member);
        }
        let named = || {
            self.members
                .iter()
                .enumerate()
                .filter(|(_, member)| !member.name.is_empty())
        };
        let near = td_eval::spelling::closest(
            name,
            named().map(|(index, member)| (member.name.as_bytes(), index)),
        );
        let wanted: Vec<_> = named()
            .filter(|&(index, member)| is_wanted(index) && !self.format.names(&member.name))
            .map(|(index, _)| index)
            .collect();
        let meant = match wanted[..] {
            [only] => near.or(Some(only)),
            _ => near,
        };
        let letters = spot(&(element.head.start + 1..element.head.end));
        let mut problem = refused(
            Rule::AssemblyFormat,
            letters.clone(),
            format!(
                "`{}` has nothing named `${name}`",
                self.entity.record.label()
            ),
        )
        .about(name);
        match meant {
            Some(meant) => {
                problem = problem
                    .meaning(letters, &self.members[meant].name)
                    .because(self.members[meant].spot.clone(), "it is declared here")
            }
            None if named().next().is_some() => {
                problem.message += &format!(
                    "; it has {}",
                    joined(named().map(|(_, member)| format!("`${}`", member.name)))
                )
            }
            None => {}
        }
        for &member in &wanted {
            problem = problem.because(self.members[member].spot.clone(), "the format lacks this");
        }
        self.meant.extend(meant.into_iter().chain(wanted));
        self.problems.push(problem);
        None
    }

    /// Notes that an element prints a member, which only one can.
    pub fn bind(&mut self, element: &Element, member: usize) {
        if let Some(first) = self.bound[member].replace(element.head.clone()) {
            let message = format!(
                "{} is in the format already; to pass it to `custom` again, write `ref(…)`",
                self.members[member].subject()
            );
            self.problems.push(
                self.problem(&element.head, message)
                    .because(spot(&first), "the first"),
            );
        }
    }

    /// The rules that hold for an element whatever is printed. Returns whether to go on into it.
    pub fn check_place(&mut self, element: &Element, context: ElementContext) -> bool {
        let Some(message) = self.misplacement(element, context) else {
            return true;
        };
        self.refuse(element, message);
        false
    }

    /// Why an element cannot stand where it does.
    fn misplacement(&self, element: &Element, context: ElementContext) -> Option<String> {
        let message = match (&element.form, context) {
            (Form::Literal(_), ElementContext::Top) if element.is_blank() => return None,
            (Form::Literal(text), ElementContext::Top) => {
                return literal_flaw(text, self.version());
            }
            (Form::Literal(_), _) => "a literal cannot be an argument of a directive",
            (Form::String | Form::Directive("ref", _), ElementContext::Custom)
            | (Form::Group(..), ElementContext::Top) => return None,
            (Form::String, _) => {
                "a string can only be an argument of `custom`; what is printed stands between backticks"
            }
            (Form::Group(..), _) => "an optional group cannot be an argument of a directive",
            (Form::Directive("ref", _), _) => "`ref` can only be an argument of `custom`",
            (Form::Directive(name, _), _) => return directive_flaw(name, self.entity.sort),
            (Form::Clauses(_), _) => return directive_flaw("oilist", self.entity.sort),
            (Form::Variable(_) | Form::Custom(..), _) => return None,
        };
        Some(message.to_owned())
    }

    /// Reports each `^` among some elements that are not those of a group.
    pub fn refuse_carets(&mut self, elements: &[Element]) {
        for caret in elements.iter().filter_map(|element| element.caret.as_ref()) {
            self.problems.push(self.problem(
                caret,
                "a `^` marks the anchor of an optional group, and this is not right inside one",
            ));
        }
    }

    /// A group has one anchor, and begins with something that shows whether it is there.
    pub fn check_group(&mut self, group: &Element, then: &[Element], otherwise: &[Element]) {
        let mut carets = then
            .iter()
            .chain(otherwise)
            .filter_map(|element| element.caret.as_ref());
        if carets.next().is_none() && self.is_whole() {
            let mut problem = self.problem(&group.head, "this optional group has no anchor; put a `^` after the element whose presence decides it");
            let is_optional = |element: &&Element| {
                matches!(element.form, Form::Variable(_))
                    && self
                        .member_of(element)
                        .is_some_and(|member| self.members[member].may_be_absent())
            };
            if let Some(anchor) = then.iter().find(is_optional) {
                let title = format!(
                    "Make `{}` the anchor",
                    &self.format.text[anchor.head.clone()]
                );
                problem = problem.mended_by(
                    title,
                    spot(&anchor.head),
                    TextChange::Wrap(String::new(), "^".to_owned()),
                );
            }
            self.problems.push(problem);
        }
        if let Some(second) = carets.next() {
            self.problems
                .push(self.problem(second, "an optional group has only one anchor"));
        }
        let first = then.iter().find(|element| !element.is_blank());
        if first.map_or(!then.is_empty(), |first| {
            !matches!(
                first.plain().form,
                Form::Literal(_) | Form::Variable(_) | Form::Custom(..)
            )
        }) {
            self.refuse(first.unwrap_or(group), "an optional group must begin with a literal, a variable or `custom`, which shows whether it is there");
        }
    }
}

/// Why the format of this sort of entity cannot have a directive.
fn directive_flaw(name: &str, sort: Sort) -> Option<String> {
    if directives(sort).any(|known| known == name) {
        return None;
    }
    let owner = if sort == Sort::Op {
        "types and attributes"
    } else {
        "ops"
    };
    Some(format!("only the formats of {owner} have `{name}`"))
}

/// Why a text cannot be a literal: it must be one keyword or one punctuation mark.
fn literal_flaw(text: &str, version: u32) -> Option<String> {
    let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    let minus = if version >= MINUS_SINCE { " -" } else { "" };
    let marks = format!(": , = < > ( ) [ ] {{ }} ? + *{minus} -> ...");
    if is_keyword || marks.split(' ').any(|mark| mark == text) {
        return None;
    }
    Some(format!("a literal is one keyword, or one of `{marks}`"))
}
