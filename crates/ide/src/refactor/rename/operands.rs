//! The places that spell a `$name`. It has no declaration: what makes two mentions the same
//! operand is a record that is built from both, by way of its parents, defms and outer lets.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{CallFact, Template};
use td_eval::hir::{Span, Stmt};
use td_eval::{Evaluation, Interrupted, Location, Record, RecordKind, Site, Unit, UnitId, Value};
use td_isa::mentions::encodes_operand;
use td_syntax::TextRange;

use super::Survey;
use super::declared::{field_of, letters};
use crate::refactor::flow::{self, Binding};
use crate::subject::operands_in;

struct Mentions<'a> {
    session: &'a Evaluation,
    name: &'a str,
    found: &'a mut Survey,
    /// For each stretch of source, one of its mentions. The others are tied to that one.
    regions: FxHashMap<Site, Option<Location>>,
    classes: FxHashMap<Value, Option<Location>>,
    pastes: FxHashMap<Template, bool>,
    /// The statements that spell the name, or may read a variable that does.
    spelling: FxHashSet<UnitId>,
}

pub fn survey(session: &Evaluation, name: &str, found: &mut Survey) -> Result<(), Interrupted> {
    let spells = |unit: &&Unit| -> bool { unit.statement.text(unit.statement.stmt.span).contains(name) };
    let spelling: FxHashSet<UnitId> = session.units().filter(spells).map(|unit| unit.id).collect();
    let (regions, classes, pastes) = Default::default();
    let mut mentions: Mentions = Mentions { session, name, found, regions, classes, pastes, spelling };
    session.classes().for_each(|class| _ = mentions.class(class.signature.name));
    for record in session.records().filter(|record| record.kind() != RecordKind::Instance) {
        session.check_interrupt()?;
        mentions.record(record);
    }
    // A multiclass that nothing uses has no record to speak for it.
    for unit in session.multiclasses().filter_map(|multiclass| session.unit(multiclass.site.unit)) {
        let mut pending: Vec<&Stmt> = vec![&unit.statement.stmt];
        while let Some(stmt) = pending.pop() {
            mentions.region(unit.site(header(stmt)));
            pending.extend(stmt.nested());
        }
    }
    Ok(())
}

/// A statement without those inside it.
fn header(stmt: &Stmt) -> Span {
    Span { end: stmt.nested().next().map_or(stmt.span.end, |first| first.span.start), ..stmt.span }
}

impl Mentions<'_> {
    fn tie(&mut self, mut group: Vec<Location>) -> Option<Location> {
        group.dedup();
        let first: Option<Location> = group.first().copied();
        self.found.groups.extend((group.len() > 1).then_some(group));
        first
    }

    fn record(&mut self, record: Record) {
        let mut group: Vec<Location> = record.parents().iter().filter_map(|&parent| self.class(parent)).collect();
        record.origin().links().for_each(|link| group.extend(self.around(link.site)));
        if let Some(field) =
            self.session.name(self.name).filter(|&field| !group.is_empty() && encodes_operand(record, field))
        {
            group.extend(field_of(record, field));
        }
        self.tie(group);
    }

    fn class(&mut self, name: Value) -> Option<Location> {
        if let Some(&known) = self.classes.get(&name) {
            return known;
        }
        let session: &Evaluation = self.session;
        let class: td_eval::Class = session.class_named(name)?;
        let mut group: Vec<Location> = self.around(class.signature.site);
        for &parent in session.class_parents(class) {
            group.extend(stacker::maybe_grow(128 << 10, 2 << 20, || self.class(parent)));
        }
        let first: Option<Location> = self.tie(group);
        *self.classes.entry(name).or_insert(first)
    }

    /// The mentions in the statement at `site`, and in the heads of those around it.
    fn around(&mut self, site: Site) -> Vec<Location> {
        let session: &Evaluation = self.session;
        let units = std::iter::successors(session.unit(site.unit), |inner| session.unit(inner.outer?));
        let mut found: Vec<Location> = Vec::new();
        for unit in units {
            let stmts = unit.statement.stmt.around(site.span).take(if unit.id == site.unit { usize::MAX } else { 1 });
            stmts.for_each(|stmt| found.extend(self.region(unit.site(header(stmt)))));
        }
        found
    }

    fn region(&mut self, site: Site) -> Option<Location> {
        if let Some(&known) = self.regions.get(&site) {
            return known;
        }
        self.regions.insert(site, None);
        let session: &Evaluation = self.session;
        let mut group: Vec<Location> = if self.spelling.contains(&site.unit) { self.written(site) } else { Vec::new() };
        let names: &[td_eval::facts::NameFact] = &session.facts(site.unit).names;
        let own = names[names.partition_point(|fact| fact.token < site.span.start)..].iter();
        for fact in own.take_while(|fact| fact.token < site.span.end) {
            if let Some(Binding::Value(value)) = flow::variable(session, fact.target) {
                group.extend(stacker::maybe_grow(128 << 10, 2 << 20, || self.region(value.site())));
            }
        }
        let first: Option<Location> = self.tie(group);
        self.regions.insert(site, first);
        first
    }

    fn written(&mut self, region: Site) -> Vec<Location> {
        let scopes: Vec<Span> = self.own_scopes(region);
        let mut groups: Vec<Vec<Location>> = vec![Vec::new(); scopes.len() + 1];
        for token in (region.span.start..region.span.end).map(Span::token) {
            let scope: usize = scopes.iter().position(|scope| scope.contains(token)).unwrap_or(scopes.len());
            groups[scope].extend(self.in_token(Site { span: token, ..region }));
        }
        let outer: Vec<Location> = groups.pop().unwrap_or_default();
        for (scope, group) in scopes.into_iter().zip(groups) {
            let lost: Option<Location> = self.in_code(Site { span: scope, ..region });
            self.found.lost.extend(group.first().copied().zip(lost));
            self.tie(group);
        }
        let lost: Option<Location> = self.with_typed_name(region).and_then(|call| self.in_code(call));
        self.found.lost.extend(outer.first().copied().zip(lost));
        outer
    }

    /// A parent that is given the name with a C++ type, as in `def B : OpBuilder<(ins "int":$n), [{ ... }]>`.
    fn with_typed_name(&self, region: Site) -> Option<Site> {
        let word = |token: u32| -> &str { self.session.source(Site { span: Span::token(token), ..region }) };
        let is_typed = |token: u32| -> bool {
            word(token + 2).strip_prefix('$') == Some(self.name) && word(token).starts_with('"')
        };
        let facts: &td_eval::facts::Facts = self.session.facts(region.unit);
        let mut parents = facts
            .calls
            .iter()
            .map(|call| call.span)
            .filter(|&span| region.span.contains(span) && facts.value_at(span).is_none());
        let scopes: Vec<Span> = self.own_scopes(region);
        let is_own = |token: &u32| -> bool { !scopes.iter().any(|scope| scope.contains(Span::token(*token))) };
        parents.find(|span| (span.start..span.end).filter(is_own).any(is_typed)).map(|span| Site { span, ..region })
    }

    /// The classes used as values that are given a dag with the name, as MLIR's `OpBuilder<(ins "int":$n)>`
    /// is. Unless a field is read off them, they keep the name to themselves.
    fn own_scopes(&self, region: Site) -> Vec<Span> {
        let word = |token: u32| -> &str { self.session.source(Site { span: Span::token(token), ..region }) };
        let declares = |span: &Span| -> bool {
            word(span.end) != "."
                && (span.start..span.end).any(|token| word(token).strip_prefix('$') == Some(self.name))
        };
        self.instances(region.unit)
            .map(|call| call.span)
            .filter(|&span| region.span.contains(span))
            .filter(declares)
            .collect()
    }

    fn instances(&self, unit: UnitId) -> impl Iterator<Item = &CallFact> {
        let facts: &td_eval::facts::Facts = self.session.facts(unit);
        facts.calls.iter().filter(|call| facts.value_at(call.span).is_some())
    }

    /// A piece of C++ that has the name as a bare word.
    fn in_code(&self, scope: Site) -> Option<Location> {
        let spells = |site: &Site| -> bool {
            let text: &str = self.session.source(*site);
            text.starts_with(['"', '['])
                && text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$".contains(c)).any(|word| word == self.name)
        };
        let tokens = (scope.span.start..scope.span.end).map(|token| Site { span: Span::token(token), ..scope });
        let after_dag = tokens.skip_while(|&site| self.session.source(site).strip_prefix('$') != Some(self.name));
        self.session.locate(after_dag.into_iter().find(spells)?)
    }

    fn in_token(&mut self, token: Site) -> Vec<Location> {
        let session: &Evaluation = self.session;
        let text: &str = session.source(token);
        let Some(place) = text.contains(self.name).then(|| session.locate(token)).flatten() else { return Vec::new() };
        if text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) == Some(self.name) {
            return letters(session, token).filter(|_| self.names_operand(token)).into_iter().collect();
        }
        let locate =
            |(range, _): (TextRange, &str)| -> Location { Location { range: range + place.range.start(), ..place } };
        operands_in(text).filter(|&(_, name)| name == self.name).map(locate).collect()
    }

    /// Whether a string without a `$` is an operand's name, as in `AllTypesMatch<["lhs", "rhs"]>`.
    fn names_operand(&mut self, token: Site) -> bool {
        let session: &Evaluation = self.session;
        let Some((_, stmt)) = crate::source::statement_at(session, token) else { return false };
        let operators = flow::around(stmt, token.span)
            .map(|expr| session.source(Site { span: Span::token(expr.span.start), ..token }));
        let takes_names: bool = operators.into_iter().any(|word| word.starts_with('!') && word.contains("dag"));
        let call = self.instances(token.unit).find(|call| call.span.contains(token.span)).map(|call| call.callee);
        takes_names || call.is_some_and(|callee| self.pastes_operand(callee))
    }

    /// Whether a class, or one that it uses, pastes something after a `$`.
    fn pastes_operand(&mut self, template: Template) -> bool {
        if let Some(&known) = self.pastes.get(&template) {
            return known;
        }
        self.pastes.insert(template, false);
        let session: &Evaluation = self.session;
        let Some(unit) = session.signature(template).and_then(|own| session.unit(own.site.unit)) else { return false };
        let span: Span = unit.statement.stmt.span;
        let mut words = (span.start..span.end).map(|token| unit.statement.word(Span::token(token)));
        let pastes: bool = words.any(|word| word.ends_with("$\"") || word.ends_with("${\"") || word.ends_with("$}]"))
            || (session.facts(unit.id).calls.iter())
                .any(|call| stacker::maybe_grow(128 << 10, 2 << 20, || self.pastes_operand(call.callee)));
        self.pastes.insert(template, pastes);
        pastes
    }
}
