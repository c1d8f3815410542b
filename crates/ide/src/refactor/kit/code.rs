//! A run of a statement's tokens, with what evaluation found out about the names in it.

use td_eval::facts::{NameFact, Role, Target};
use td_eval::hir::{Span, StmtKind};
use td_eval::{Evaluation, Location, Signature, Site, Unit};
use td_syntax::TextRange;

use crate::source::statement_at;

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub session: &'a Evaluation,
    pub unit: &'a Unit,
    pub span: Span,
}

/// How far a piece of code can be moved before one of its names loses its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Anywhere,
    /// A template argument, `NAME`, or the variable of a loop or block: anywhere in its scope.
    Scope,
    /// A field: into any body that has it.
    Fields,
    /// The def's own name, or a `defvar` of its body.
    Body,
}

/// `C<a, name = b>`.
#[derive(Clone)]
pub struct Call<'a> {
    pub code: Code<'a>,
    pub name: &'a str,
    /// Each value, with its name if it is given by name.
    pub args: Vec<(Option<&'a str>, Code<'a>)>,
}

impl<'a> Code<'a> {
    pub fn at(session: &'a Evaluation, site: Site) -> Option<Code<'a>> {
        Some(Code { session, unit: session.unit(site.unit)?, span: site.span })
    }

    pub fn whole(session: &'a Evaluation, unit: &'a Unit) -> Code<'a> {
        Code { session, unit, span: unit.statement.stmt.span }
    }

    /// Other tokens of the same statement.
    pub fn part(self, span: Span) -> Code<'a> {
        Code { span, ..self }
    }

    pub fn between(self, start: u32, end: u32) -> Code<'a> {
        self.part(Span { start, end })
    }

    pub fn token(self, index: u32) -> Code<'a> {
        self.part(Span::token(index))
    }

    pub fn first(self) -> Code<'a> {
        self.token(self.span.start)
    }

    pub fn last(self) -> Code<'a> {
        self.token(self.span.end.saturating_sub(1))
    }

    pub fn is_empty(self) -> bool {
        self.span.start >= self.span.end
    }

    pub fn tokens(self) -> std::ops::Range<u32> {
        self.span.start..self.span.end
    }

    pub fn word(self, index: u32) -> &'a str {
        self.token(index).text()
    }

    pub fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        self.tokens().map(move |index| self.word(index))
    }

    pub fn text(self) -> &'a str {
        self.unit.statement.text(self.span)
    }

    /// With the comment before it that labels an argument, as in `/*width=*/8`.
    pub fn labelled(self) -> &'a str {
        let before: Code = self.token(self.span.start.saturating_sub(1));
        let wider: &str = self.between(before.span.start, self.span.end).text()[before.text().len()..].trim_start();
        if wider.starts_with("/*") && self.span.start > 0 { wider } else { self.text() }
    }

    pub fn location(self) -> Location {
        self.unit.locate(self.span)
    }

    pub fn range(self) -> TextRange {
        self.location().range
    }

    /// Whether the tokens are the same, whatever the layout.
    pub fn same(self, other: Code) -> bool {
        self.words().eq(other.words())
    }

    pub fn names(self) -> &'a [NameFact] {
        let names: &[NameFact] = &self.session.facts(self.unit.id).names;
        let from: &[NameFact] = &names[names.partition_point(|name| name.token < self.span.start)..];
        &from[..from.partition_point(|name| name.token < self.span.end)]
    }

    pub fn target(self, token: u32) -> Option<Target> {
        self.session.facts(self.unit.id).name_at(token).map(|name| name.target)
    }

    pub fn reach(self) -> Reach {
        self.names().iter().map(|name| self.reach_of(name.token)).max().unwrap_or(Reach::Anywhere)
    }

    pub fn reach_of(self, token: u32) -> Reach {
        let name: Option<&NameFact> = self.session.facts(self.unit.id).name_at(token);
        match name.filter(|name| name.role == Role::Reads).map(|name| name.target) {
            Some(Target::Field(..)) if self.word(token.saturating_sub(1)) != "." => Reach::Fields,
            Some(Target::Local(site)) if site.unit == self.unit.id && self.span.contains(site.span) => Reach::Anywhere,
            Some(Target::Local(site)) => match statement_at(self.session, site).map(|(_, stmt)| &stmt.kind) {
                Some(StmtKind::Def(_) | StmtKind::Class(_)) => Reach::Body,
                _ => Reach::Scope,
            },
            Some(Target::Param(..)) => Reach::Scope,
            Some(Target::OwnDef(_)) => Reach::Body,
            _ => Reach::Anywhere,
        }
    }

    /// The parts between the separators that no bracket encloses. Empty parts are left out.
    pub fn split(self, separator: &str) -> Vec<Code<'a>> {
        let (mut parts, mut start, mut depth): (Vec<Code>, u32, i32) = (Vec::new(), self.span.start, 0);
        for index in self.tokens() {
            match self.word(index) {
                "<" | "(" | "[" | "{" => depth += 1,
                ">" | ")" | "]" | "}" => depth -= 1,
                word if word == separator && depth == 0 => {
                    parts.push(self.between(std::mem::replace(&mut start, index + 1), index))
                }
                _ => {}
            }
        }
        parts.push(self.between(start, self.span.end));
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// The text with some tokens written otherwise.
    pub fn rewritten(self, mut instead: impl FnMut(u32) -> Option<String>) -> String {
        let mut text: String = String::new();
        for index in self.tokens() {
            if index > self.span.start {
                let pair: &str = self.between(index - 1, index + 1).text();
                text += &pair[self.word(index - 1).len()..pair.len() - self.word(index).len()];
            }
            text += instead(index).as_deref().unwrap_or(self.word(index));
        }
        text
    }

    pub fn as_call(self) -> Call<'a> {
        let argument = |arg: Code<'a>| -> (Option<&'a str>, Code<'a>) {
            match arg.split("=")[..] {
                [name, value] => (Some(name.text().trim_matches('"')), value),
                _ => (None, arg),
            }
        };
        let inside: Code = self.between(self.span.start + 2, self.span.end.saturating_sub(1));
        Call { code: self, name: self.first().text(), args: inside.split(",").into_iter().map(argument).collect() }
    }

    /// Of the calls in it that evaluation knows, each with its callee's signature.
    pub fn calls(self) -> impl Iterator<Item = (Code<'a>, &'a Signature)> {
        let inside = self.session.facts(self.unit.id).calls.iter().filter(move |call| self.span.contains(call.span));
        inside.filter_map(move |call| Some((self.part(call.span), self.session.signature(call.callee)?)))
    }
}

impl<'a> Call<'a> {
    /// What is given for each of the callee's arguments.
    pub fn given(&self, callee: &Signature) -> Vec<Option<Code<'a>>> {
        let value = |(position, param): (usize, &td_eval::Param)| -> Option<Code<'a>> {
            let name: &str = &self.code.session.text(param.name);
            let by_name = || -> Option<&(Option<&str>, Code<'a>)> { self.args.iter().find(|arg| arg.0 == Some(name)) };
            self.args.get(position).filter(|arg| arg.0.is_none()).or_else(by_name).map(|arg| arg.1)
        };
        callee.params.iter().enumerate().map(value).collect()
    }

    pub fn positional(&self) -> usize {
        self.args.iter().take_while(|arg| arg.0.is_none()).count()
    }

    /// `C<a, b>`, or `C` without arguments.
    pub fn spell(name: &str, args: &[impl AsRef<str>]) -> String {
        let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
        if args.is_empty() { name.to_owned() } else { format!("{name}<{}>", args.join(", ")) }
    }
}
