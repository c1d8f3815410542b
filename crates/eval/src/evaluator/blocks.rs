//! Statements, and those that hold others: `let`, `defset`, `foreach` and `if`.

use super::context::{Local, Scope, ScopeKind};
use super::{Evaluator, NestedStep, Opening};
use crate::facts::{Facts, LoopFact, Role, Target};
use crate::hir::{self, Block, Span, Stmt, StmtKind};
use crate::machine::expand::{BodyEntry, ExpandState, Loop};
use crate::machine::problem::ErrorDetail;
use crate::machine::records::PendingCheck;
use crate::machine::resolve::{Bindings, Current};
use crate::machine::symbols::{Declared, Global, NameTable};
use crate::operators::Op;
use crate::value::{Type, Value, ValueKind, mask};
use crate::{Name, Site};

impl Evaluator<'_> {
    /// Evaluates a statement, but not the body of a `let` or `defset`.
    pub(crate) fn statement(&mut self, stmt: &Stmt) -> Opening {
        self.at(Span::token(stmt.span.start));
        self.m
            .store
            .spend((stmt.span.end - stmt.span.start) as usize);
        if let Some(place) = self.forbidden_here(stmt) {
            self.m.fail(
                "misplaced",
                format!(
                    "`{}` is not allowed inside {place}",
                    self.source.word(stmt.span)
                ),
            );
            return if matches!(stmt.kind, StmtKind::Defset(_)) {
                Opening::Lets(Vec::new(), false)
            } else {
                Opening::Nothing
            };
        }
        match &stmt.kind {
            StmtKind::Let(items, body) => {
                return Opening::Lets(
                    items
                        .iter()
                        .filter_map(|item| self.outer_let(item))
                        .collect(),
                    body.braces,
                );
            }
            StmtKind::Defset(defset) => return self.defset(defset),
            StmtKind::Defvar(defvar) => return self.defvar(defvar),
            StmtKind::Class(class) => self.class(class),
            StmtKind::Multiclass(multiclass) => self.multiclass(multiclass),
            StmtKind::Def(def) => self.def(stmt.span, def),
            StmtKind::Defm(defm) => self.defm(defm),
            StmtKind::Deftype(name, ty) => self.deftype(*name, ty),
            StmtKind::Foreach(foreach) => self.foreach(stmt.span, foreach),
            StmtKind::If(branch) => self.branch(branch),
            StmtKind::Check(check) => self.lone_check(check),
            StmtKind::Include => self.nested_include(stmt.span),
            StmtKind::Junk(names) => {
                for &name in names {
                    let name = self.intern(name);
                    self.add_entry(BodyEntry::Gap(name));
                }
            }
        }
        Opening::Nothing
    }

    fn forbidden_here(&self, stmt: &Stmt) -> Option<&'static str> {
        let in_multiclass = self.multiclass.is_some();
        match stmt.kind {
            StmtKind::Class(_) | StmtKind::Multiclass(_) | StmtKind::Defset(_) if in_multiclass => {
                Some("a multiclass")
            }
            StmtKind::Deftype(..)
                if self
                    .context
                    .scopes
                    .last()
                    .is_some_and(|scope| scope.kind == ScopeKind::Multiclass) =>
            {
                Some("a multiclass")
            }
            StmtKind::Class(_) | StmtKind::Multiclass(_) if !self.loops.is_empty() => {
                Some("a `foreach` or an `if`")
            }
            _ => None,
        }
    }

    pub(super) fn block(&mut self, block: &Block) {
        for stmt in &block.stmts {
            let opening = crate::deeper(|| self.statement(stmt));
            self.context.enter(self.m, &opening);
            match &stmt.kind {
                StmtKind::Let(_, body) => self.block(body),
                StmtKind::Defset(defset) => self.block(&defset.body),
                _ => continue,
            }
            self.context.close(self.m);
        }
    }

    fn nested_include(&mut self, span: Span) {
        let outer = (self.unit, self.source, self.facts.take());
        for step in self
            .includes
            .get(&(self.unit, span.start))
            .into_iter()
            .flatten()
        {
            let NestedStep::Run(unit, statement) = step else {
                self.context.close(self.m);
                continue;
            };
            (self.unit, self.source, self.facts) =
                (*unit, statement, outer.2.as_ref().map(|_| Facts::default()));
            let within = self.within.take();
            let opening = crate::deeper(|| self.statement(&statement.stmt));
            self.context.enter(self.m, &opening);
            self.within = within;
            self.nested_facts
                .extend(self.facts.take().map(|facts| (*unit, facts)));
        }
        (self.unit, self.source, self.facts) = outer;
    }

    pub(super) fn scoped<T>(
        &mut self,
        kind: ScopeKind,
        locals: Vec<Local>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.context.scopes.push(Scope { kind, locals });
        let result = work(self);
        self.context.scopes.pop();
        result
    }

    /// Hands an entry to the innermost loop or the multiclass, or else carries it out.
    pub(super) fn add_entry(&mut self, entry: BodyEntry) {
        match (self.loops.last_mut(), &mut self.multiclass, entry) {
            (Some(inner), _, entry) => inner.entries.push(entry),
            (None, Some(multiclass), BodyEntry::Loop(inner)) => {
                let results = Some(&mut multiclass.entries);
                self.m.expand_loop(
                    &inner,
                    &mut ExpandState {
                        bindings: Bindings::default(),
                        through: None,
                        is_final: false,
                        results,
                    },
                );
            }
            (None, Some(multiclass), entry) => multiclass.entries.push(entry),
            (None, None, entry) => self.m.commit(entry),
        }
    }

    fn in_loop(&mut self, site: Site, variable: Option<Local>, list: Value, body: &Block) {
        let name = variable.map_or(Value::NONE, |local| local.name);
        let outer = self.within;
        if let Some(facts) = &mut self.facts {
            self.within = Some(facts.loops.len() as u32);
            facts.loops.push(LoopFact {
                variable: name,
                list,
                within: outer,
            });
        }
        if let Some(local) = variable {
            self.note_value(local.site.span, local.value);
        }
        self.loops.push(Loop {
            site,
            variable: name,
            list,
            entries: Vec::new(),
        });
        self.scoped(
            ScopeKind::LoopVariable,
            variable.into_iter().collect(),
            |e| e.scoped(ScopeKind::Block, Vec::new(), |e| e.block(body)),
        );
        self.within = outer;
        if let Some(inner) = self.loops.pop() {
            self.add_entry(BodyEntry::Loop(inner));
        }
    }

    fn foreach(&mut self, span: Span, foreach: &hir::Foreach) {
        let list = self.loop_values(foreach);
        let element = self
            .m
            .store
            .element_type(self.m.store.type_of(list))
            .unwrap_or_default();
        let variable = foreach.variable.map(|name| self.variable(name, element));
        let header = foreach
            .ranges
            .first()
            .map_or(Span::token(span.start), |range| range.start.span);
        self.in_loop(
            self.site(header),
            variable,
            if variable.is_some() {
                list
            } else {
                Value::POISON
            },
            &foreach.body,
        );
    }

    /// Declares the variable of a loop or an operator.
    pub(super) fn variable(&mut self, span: Span, ty: Type) -> Local {
        let name = self.intern(span);
        let site = self.site(span);
        self.note_name(span, Role::Declares, Target::Local(site));
        let value = self.var(name, ty, mask::plain(name));
        self.note_value(span, value);
        Local { name, value, site }
    }

    fn loop_values(&mut self, foreach: &hir::Foreach) -> Value {
        let numbers = match &*foreach.ranges {
            [only] if !foreach.braces => {
                let first = self.value(&only.start, None);
                if only.end.is_none()
                    && self
                        .m
                        .store
                        .element_type(self.m.store.type_of(first))
                        .is_some()
                {
                    return first;
                }
                let mut numbers = Vec::new();
                self.range_from(first, only, &mut numbers).map(|()| numbers)
            }
            ranges => self.numbers(ranges),
        };
        let Some(numbers) = numbers else {
            return Value::POISON;
        };
        let items: Vec<_> = numbers
            .into_iter()
            .map(|number| self.m.store.int(number.into()))
            .collect();
        self.m.store.list(Type::INT, &items)
    }

    fn branch(&mut self, branch: &hir::If) {
        let condition = self.value(&branch.condition, None);
        let once = self.m.store.list(Type::BIT, &[Value::TRUE]);
        let never = self.m.store.list(Type::BIT, &[]);
        for (body, arms) in [
            (Some(&branch.then), [once, never]),
            (branch.otherwise.as_ref(), [never, once]),
        ] {
            let Some(body) = body else { continue };
            let list = self.m.apply(
                Op::If,
                self.m.store.type_of(once),
                &[condition, arms[0], arms[1]],
                Current::NONE,
                false,
            );
            self.in_loop(self.site(branch.condition.span), None, list, body);
        }
    }

    fn defset(&mut self, defset: &hir::Defset) -> Opening {
        let ty = self.type_of(&defset.ty);
        let element = self.m.store.element_type(ty);
        if element.is_none() && ty != Type::NONE {
            self.fail(
                defset.ty.span,
                "type-mismatch",
                "a defset's type must be a list, as in `list<Instruction>`",
            );
        }
        let name = defset.name.and_then(|name| self.free_global(name));
        Opening::Defset(
            name,
            element.unwrap_or_default(),
            self.site(defset.name.unwrap_or(defset.ty.span)),
        )
    }

    /// The name, unless a def or another global has it.
    fn free_global(&mut self, span: Span) -> Option<Value> {
        let name = self.intern(span);
        self.note_name(span, Role::Declares, Target::Global(Name(name)));
        let def = self.m.def(name).map(ErrorDetail::Def);
        let Some(earlier) = def.or_else(|| {
            self.m
                .global(name)
                .map(|_| ErrorDetail::Declared(NameTable::Global, name))
        }) else {
            return Some(name);
        };
        self.at(span);
        self.m.fail_about(
            "duplicate-name",
            format!(
                "there is already a def or a global variable `{}`",
                self.source.word(span)
            ),
            earlier,
        );
        None
    }

    pub(super) fn defvar(&mut self, defvar: &hir::Defvar) -> Opening {
        let is_global = self.context.scopes.is_empty();
        let name = defvar.name.and_then(|name| {
            if is_global {
                self.free_global(name)
            } else {
                self.free_local(name)
            }
        });
        let value = self.value(&defvar.value, None);
        let Some((name, span)) = name.zip(defvar.name) else {
            return Opening::Nothing;
        };
        self.note_value(span, value);
        if is_global {
            self.m.declare(Declared::Global(Global {
                name: Name(name),
                value,
                site: self.site(span),
            }));
            return Opening::Nothing;
        }
        Opening::Local(Local {
            name,
            value,
            site: self.site(span),
        })
    }

    fn free_local(&mut self, span: Span) -> Option<Value> {
        let name = self.intern(span);
        self.note_name(span, Role::Declares, Target::Local(self.site(span)));
        let holder = match () {
            () if self.is_local_here(name) => "a variable",
            () if self.own_field(name).is_some() => "a field",
            () => return Some(name),
        };
        self.fail(
            span,
            "duplicate-name",
            format!(
                "there is already {holder} `{}` here",
                self.source.word(span)
            ),
        );
        None
    }

    pub(super) fn check(&mut self, check: &hir::Check) -> PendingCheck {
        let condition = check
            .condition
            .as_ref()
            .map_or(Value::NONE, |condition| self.value(condition, None));
        let mut message = self.value(&check.message, None);
        if check.condition.is_none() && self.m.store.kind(message) == ValueKind::Def {
            message = self
                .m
                .apply(Op::Repr, Type::STRING, &[message], self.current(), false);
        }
        PendingCheck {
            site: self.site(check.condition.as_ref().unwrap_or(&check.message).span),
            condition,
            message,
        }
    }

    fn lone_check(&mut self, check: &hir::Check) {
        let mut check = self.check(check);
        self.m.place = check.site;
        if check.condition == Value::NONE {
            check.message = self.m.settle(check.message, &mut Bindings::default());
        }
        self.add_entry(BodyEntry::Check(check));
    }
}
