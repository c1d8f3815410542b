//! Reads a statement once, and turns its source into values, drafts and entries.

mod arguments;
mod blocks;
mod bodies;
mod context;
mod defs;
mod literals;
mod names;
mod operands;
mod suffixes;
mod templates;
mod types;
mod values;

use std::sync::Arc;

pub(crate) use context::{Context, Opening};
pub(crate) use operands::{Want, WrittenOperation};

use crate::facts::{CompletionScope, Facts, NameFact, Role, Target, Within};
use crate::hir::{Span, Statement};
use crate::machine::Machine;
use crate::machine::expand::Loop;
use crate::machine::records::Draft;
use crate::machine::resolve::Current;
use crate::machine::symbols::{Multiclass, Signature};
use crate::value::Value;
use crate::{Site, UnitId};

/// A step of a file that is included inside a loop, an `if` or a multiclass.
pub(crate) enum NestedStep {
    Run(UnitId, Arc<Statement>),
    Close,
}

/// The steps of each such include, by the statement and the token where it stands.
pub(crate) type NestedIncludes = rustc_hash::FxHashMap<(UnitId, u32), Vec<NestedStep>>;

/// The class or def whose parents and body are being read.
struct OpenRecord {
    draft: Draft,
    /// The signature, if it is a class.
    class: Option<Signature>,
}

pub(crate) struct Evaluator<'a> {
    pub m: &'a mut Machine,
    context: &'a mut Context,
    source: &'a Statement,
    unit: UnitId,
    includes: &'a NestedIncludes,
    record: Option<OpenRecord>,
    multiclass: Option<Multiclass>,
    /// The open class or multiclass has a name of its own, under which it can be declared.
    declares: bool,
    loops: Vec<Loop>,
    within: Within,
    /// The variables of the enclosing operators.
    bound: Vec<context::Local>,
    pub facts: Option<Facts>,
    /// The facts of statements from nested includes.
    pub nested_facts: Vec<(UnitId, Facts)>,
    /// The token at which to take a [`CompletionScope`].
    pub probe: Option<u32>,
    pub scope: Option<CompletionScope>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(
        m: &'a mut Machine,
        context: &'a mut Context,
        source: &'a Statement,
        unit: UnitId,
        includes: &'a NestedIncludes,
    ) -> Evaluator<'a> {
        Evaluator {
            facts: m.cells.tracking.then(Facts::default),
            m,
            context,
            source,
            unit,
            includes,
            record: None,
            multiclass: None,
            declares: false,
            loops: Vec::new(),
            within: None,
            bound: Vec::new(),
            nested_facts: Vec::new(),
            probe: None,
            scope: None,
        }
    }

    /// Evaluates a value on its own. With `class`, that class's fields and `NAME` are variables in it.
    pub(crate) fn lone_value(
        &mut self,
        expr: &crate::hir::Expr,
        class: Option<&crate::machine::symbols::ClassData>,
    ) -> Value {
        if let Some(class) = class {
            let draft = Draft {
                shape: class.shape,
                ..Draft::new(Value::UNSET, crate::RecordKind::Named, self.site(expr.span))
            };
            self.record = Some(OpenRecord { draft, class: None });
        }
        let name = self.m.own_name;
        let value = self.var(name, crate::Type::STRING, crate::value::mask::plain(name));
        let locals: Vec<_> = class
            .map(|_| context::Local {
                name,
                value,
                site: self.site(expr.span),
            })
            .into_iter()
            .collect();
        self.scoped(context::ScopeKind::Record, locals, |e| e.value(expr, None))
    }

    fn site(&self, span: Span) -> Site {
        Site {
            unit: self.unit,
            span,
        }
    }

    /// Makes `span` the place of the errors that follow.
    #[inline]
    pub(crate) fn at(&mut self, span: Span) {
        self.m.place = self.site(span);
    }

    #[cold]
    pub(crate) fn fail(
        &mut self,
        span: Span,
        code: &'static str,
        message: impl Into<String>,
    ) -> Value {
        self.at(span);
        self.m.fail(code, message)
    }

    /// Fails at a word that names nothing, for which `meant` may stand.
    #[cold]
    fn fail_misspelt(
        &mut self,
        span: Span,
        code: &'static str,
        message: String,
        meant: Option<&str>,
    ) -> Value {
        let about = crate::machine::problem::ErrorDetail::Misspelt(
            self.intern(span),
            meant.map(|meant| self.m.store.name(meant)),
        );
        self.at(span);
        self.m.fail_about(code, message, about)
    }

    #[inline]
    fn intern(&mut self, name: Span) -> Value {
        self.m.store.name(self.source.word(name))
    }

    #[inline]
    fn note_name(&mut self, name: Span, role: Role, target: Target) {
        if let Some(facts) = &mut self.facts {
            facts.names.push(NameFact {
                token: name.start,
                role,
                target,
            });
        }
    }

    pub(crate) fn current(&self) -> Current {
        match &self.record {
            Some(record) => self.m.current(&record.draft),
            None if self.bound.is_empty() => Current::NONE,
            None => Current::UNNAMED,
        }
    }
}
