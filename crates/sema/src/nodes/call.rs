//! A use of a class or multiclass, and which value it gives to which argument.

use td_eval::facts::{CallFact, Template};
use td_eval::hir::ClassRef;
use td_eval::{Class, Evaluation, NAMED_ARGUMENTS_SINCE, Name, Signature, Site};
use td_syntax::TextEdit;

use super::{Code, Expression, Statement};
use crate::declarations::movable_default;
use crate::words::joined;

/// `C<a, name = b>`: a parent, a `defm`'s multiclass, or a class used as a value.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// Its tokens.
    pub code: Code<'a>,
    syntax: &'a ClassRef,
    /// The statement that it is a parent of, and its place among the parents. None for a class used as a value.
    pub heir: Option<(Statement<'a>, usize)>,
}

/// One argument as it is written.
#[derive(Clone, Copy)]
pub struct Argument<'a> {
    /// The `name` of `name = value`, without any quotes.
    pub name: Option<&'a str>,
    /// Its value.
    pub value: Expression<'a>,
}

impl<'a> Call<'a> {
    pub(super) fn of_parent(heir: Statement<'a>, position: usize) -> Call<'a> {
        let syntax = &heir.syntax.parents()[position];
        Call {
            code: heir.code.part(syntax.span),
            syntax,
            heir: Some((heir, position)),
        }
    }

    pub(super) fn of_instance(within: Code<'a>, syntax: &'a ClassRef) -> Call<'a> {
        Call {
            code: within.part(syntax.span),
            syntax,
            heir: None,
        }
    }

    /// The calls that hold `code`, outermost first.
    pub fn around(code: Code<'a>) -> impl Iterator<Item = Call<'a>> {
        let parent = code
            .statement()
            .parents()
            .find(|parent| parent.code.contains(code));
        parent
            .into_iter()
            .chain(code.expressions_around().filter_map(Expression::as_call))
    }

    /// The call whose name is the first token of `site`.
    pub fn at(eval: &'a Evaluation, site: Site) -> Option<Call<'a>> {
        let name = Code::at(eval, site)?.first();
        let is_it = |call: &Call| call.name() == name;
        name.statement()
            .parents()
            .find(is_it)
            .or_else(|| Call::around(name).find(is_it))
    }

    /// Every call of a class or multiclass.
    pub fn all_of(eval: &'a Evaluation, callee: Template) -> impl Iterator<Item = Call<'a>> {
        eval.calls_of(callee).filter_map(|(unit, fact)| {
            Call::at(
                eval,
                Site {
                    unit,
                    span: fact.span,
                },
            )
        })
    }

    /// The name of what it calls.
    pub fn name(self) -> Code<'a> {
        self.code.first()
    }

    /// What it calls. This holds in a statement that is half typed, too.
    pub fn callee(self) -> Option<&'a Signature> {
        match self.heir {
            Some((heir, position)) => self.code.eval.callee(self.code.unit, heir.syntax, position),
            None => self
                .code
                .eval
                .class(self.name().text())
                .map(|class| class.signature),
        }
    }

    /// The class of its name.
    pub fn class(self) -> Option<Class<'a>> {
        self.code
            .eval
            .class_named(self.callee()?.template().class()?)
    }

    /// The value that each argument of the callee got, before anything was put into those.
    pub fn fact(self) -> Option<&'a CallFact> {
        self.code
            .eval
            .facts(self.code.unit.id)
            .calls
            .iter()
            .find(|fact| fact.span == self.code.span)
    }

    /// Its arguments as they are written.
    pub fn arguments(
        self,
    ) -> impl DoubleEndedIterator<Item = Argument<'a>> + ExactSizeIterator + Clone {
        self.syntax.args.iter().map(move |arg| Argument {
            name: arg
                .name
                .as_ref()
                .map(|name| self.code.part(name.span).text().trim_matches('"')),
            value: Expression::new(self.code, &arg.value),
        })
    }

    /// The values that it gives by position.
    pub fn positional(self) -> impl Iterator<Item = Expression<'a>> {
        self.arguments()
            .take_while(|arg| arg.name.is_none())
            .map(|arg| arg.value)
    }

    /// What it gives for each argument of the callee. None stands for the default.
    pub fn given(self) -> Vec<Option<Expression<'a>>> {
        let Some(callee) = self.callee() else {
            return Vec::new();
        };
        let mut given: Vec<_> = self.positional().map(Some).collect();
        given.resize(callee.params.len(), None);
        for arg in self.arguments() {
            if let Some(position) = arg.name.and_then(|name| self.position_of(name)) {
                given[position].get_or_insert(arg.value);
            }
        }
        given
    }

    /// The place of the callee's argument of this name.
    pub fn position_of(self, name: &str) -> Option<usize> {
        self.callee()?.position_of(self.code.eval.name(name)?)
    }

    /// The place among the callee's arguments of the one that is written at `index`, or would be.
    pub fn position_of_written(self, index: usize) -> Option<usize> {
        match self
            .arguments()
            .nth(index)
            .and_then(|argument| argument.name)
        {
            Some(name) => self.position_of(name),
            None => Some(index),
        }
    }

    /// What it gives for one argument of the callee, unless it leaves that to the default.
    pub fn given_for(self, param: Name) -> Option<Expression<'a>> {
        self.given()[self.callee()?.position_of(param)?]
    }

    /// The arguments to append so that the callee's at some rising positions get these values. They are
    /// named unless they come next. In an LLVM without named arguments, the defaults before them are
    /// written out; None if one of those cannot be.
    pub fn spell_added(self, values: Vec<(usize, String)>) -> Option<Vec<String>> {
        let eval = self.code.eval;
        let callee = self.callee()?;
        let mut next =
            Some(self.arguments().len()).filter(|&count| count == self.positional().count());
        let mut added = Vec::new();
        for (position, value) in values {
            if next != Some(position) && eval.root().llvm_version >= NAMED_ARGUMENTS_SINCE {
                added.push(format!(
                    "{} = {value}",
                    eval.text(callee.params[position].name)
                ));
                next = None;
                continue;
            }
            for passed in next?..position {
                added.push(
                    movable_default(eval, callee, passed)?
                        .code
                        .text()
                        .to_owned(),
                );
            }
            added.push(value);
            next = Some(position + 1);
        }
        Some(added)
    }

    /// Adds arguments at its end.
    pub fn append(self, edit: &mut TextEdit, arguments: &[String]) {
        match self.arguments().next_back() {
            _ if arguments.is_empty() => {}
            Some(last) => edit.insert(
                last.value.code.range().end(),
                format!(", {}", joined(arguments)),
            ),
            None if self.code != self.name() => {
                edit.insert(self.code.last().range().start(), joined(arguments))
            }
            None => edit.insert(self.code.range().end(), format!("<{}>", joined(arguments))),
        }
    }

    /// `C<a, b>`, or `C` without arguments.
    pub fn spell(name: &str, arguments: &[impl AsRef<str>]) -> String {
        if arguments.is_empty() {
            name.to_owned()
        } else {
            format!("{name}<{}>", joined(arguments))
        }
    }
}
