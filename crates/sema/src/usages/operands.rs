//! The places that spell a `$name`. It has no declaration: what makes two mentions the same
//! operand is a record that is built from both, by way of its parents, defms and outer lets.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{ClassId, Holder, Location, Op, Record, Site, Snapshot, UnitId};
use td_syntax::{TextRange, TextSize};

use super::declared::field_declaration;
use super::{CppScope, Search, Usages};
use crate::{Binding, Call, Code, Statement, operands};

/// The operators that take the name of an argument of a dag as a string.
const NAMING_OPERATORS: [Op; 9] = [
    Op::Dag,
    Op::GetDagArg,
    Op::SetDagArg,
    Op::GetDagName,
    Op::SetDagName,
    Op::GetDagOp,
    Op::SetDagOp,
    Op::GetDagOpName,
    Op::SetDagOpName,
];

/// Through how many of a statement's records a search near the cursor goes.
const RECORDS_NEAR: usize = 100;

struct Mentions<'a> {
    search: Search<'a>,
    snapshot: &'a Snapshot,
    found: &'a mut Usages,
    /// For each stretch of source, one of its mentions. The others are tied to that one.
    regions: FxHashMap<Site, Option<Location>>,
    /// The same for each class with its ancestors.
    classes: FxHashMap<ClassId, Option<Location>>,
    /// For each site, a mention of each statement around it.
    surroundings: FxHashMap<Site, Vec<Location>>,
    /// The groups that have been tied. Most records repeat one.
    tied: FxHashSet<Vec<Location>>,
    /// The statements that spell the name.
    spelling: FxHashSet<UnitId>,
    /// For each name that C++ has for the operand, one of its mentions.
    by_cpp_name: FxHashMap<(CppScope, String), Location>,
}

pub(super) fn survey(search: Search, snapshot: &Snapshot, found: &mut Usages) {
    let name = search.symbol.name.as_str();
    let spelling = snapshot
        .units()
        .filter(|unit| Statement::of(snapshot, unit).code.text().contains(name));
    let mut mentions = Mentions {
        search,
        snapshot,
        found,
        regions: FxHashMap::default(),
        classes: FxHashMap::default(),
        surroundings: FxHashMap::default(),
        tied: FxHashSet::default(),
        by_cpp_name: FxHashMap::default(),
        spelling: spelling.map(|unit| unit.id).collect(),
    };
    if let Some(near) = search.near {
        return mentions.of_statement_at(near);
    }
    // A template that nothing uses has no record to speak for it.
    for unit in mentions
        .spelling
        .clone()
        .into_iter()
        .filter_map(|unit| snapshot.unit(unit))
    {
        td_eval::checkpoint();
        for statement in Statement::of(snapshot, unit).descendants() {
            mentions.region(statement.header());
        }
    }
    if mentions.regions.values().all(Option::is_none) {
        return;
    }
    for class in snapshot.classes() {
        mentions.class(class.id());
    }
    for record in snapshot.defs() {
        td_eval::checkpoint();
        mentions.record(record);
    }
}

impl<'a> Mentions<'a> {
    fn name(&self) -> &'a str {
        &self.search.symbol.name
    }

    fn of_statement_at(&mut self, place: Location) {
        let Some(unit) = self.snapshot.unit_at(place.file, place.range.start()) else {
            return;
        };
        let top = Statement::of(self.snapshot, unit);
        for statement in top.descendants() {
            self.region(statement.header());
        }
        match top.template().and_then(|template| template.class()) {
            Some(class) => _ = self.class(class),
            None => {
                for record in top.records().into_iter().take(RECORDS_NEAR) {
                    self.record(record);
                }
            }
        }
    }

    /// Ties places together, and returns one of them.
    fn tie(&mut self, mut group: Vec<Location>) -> Option<Location> {
        group.dedup();
        let first = group.first().copied();
        if group.len() > 1 && self.tied.insert(group.clone()) {
            self.found.groups.push(group);
        }
        first
    }

    fn record(&mut self, record: Record) {
        let mut group: Vec<_> = record
            .parents()
            .iter()
            .filter_map(|&parent| self.class(parent))
            .collect();
        for link in record.origin().links() {
            group.extend_from_slice(self.around(link.site));
        }
        if !group.is_empty()
            && let Some(field) = self.snapshot.name(self.name())
            && self
                .search
                .generators
                .iter()
                .any(|generator| generator.fills_from_operand(record, field))
        {
            group.extend(field_declaration(Holder::Record(record), field));
        }
        // Two operands that C++ knows by one name, as it does `OpName::x`, are one.
        if let Some(&first) = group.first().filter(|_| self.search.near.is_none()) {
            for generator in self.search.generators {
                for name in generator.cpp_names_of_operand(record, self.name()) {
                    match self
                        .by_cpp_name
                        .entry((name.scope.clone(), name.word.clone()))
                    {
                        Entry::Occupied(known) => group.push(*known.get()),
                        Entry::Vacant(new) => self.found.cpp_names.push((*new.insert(first), name)),
                    }
                }
            }
        }
        self.tie(group);
    }

    fn class(&mut self, id: ClassId) -> Option<Location> {
        if let Some(&known) = self.classes.get(&id) {
            return known;
        }
        let class = self.snapshot.class_named(id)?;
        let mut group = self.around(class.signature.site).to_vec();
        for &parent in class.parents() {
            group.extend(td_eval::deeper(|| self.class(parent)));
        }
        let first = self.tie(group);
        self.classes.insert(id, first);
        first
    }

    /// The mentions in the statement at `site`, and in the heads of those around it.
    fn around(&mut self, site: Site) -> &[Location] {
        if !self.surroundings.contains_key(&site) {
            let enclosing = Statement::around(self.snapshot, site)
                .map(Statement::enclosing)
                .unwrap_or_default();
            let found = enclosing
                .into_iter()
                .filter_map(|statement| self.region(statement.header()))
                .collect();
            self.surroundings.insert(site, found);
        }
        &self.surroundings[&site]
    }

    /// A mention in some code, or in the variables that it reads.
    fn region(&mut self, code: Code<'a>) -> Option<Location> {
        if let Some(&known) = self.regions.get(&code.site()) {
            return known;
        }
        self.regions.insert(code.site(), None);
        let mut group = if self.spelling.contains(&code.unit.id) {
            self.written(code)
        } else {
            Vec::new()
        };
        for (_, fact) in code.names() {
            if let Binding::Value(value) = Binding::of(code.eval, fact.target) {
                group.extend(td_eval::deeper(|| self.region(value.code)));
            }
        }
        let first = self.tie(group);
        self.regions.insert(code.site(), first);
        first
    }

    /// The mentions in some code. Those of a part that keeps the name to itself are tied apart.
    fn written(&mut self, region: Code<'a>) -> Vec<Location> {
        let name = self.name();
        let generators = self.search.generators;
        let mut scopes: Vec<_> = generators
            .iter()
            .flat_map(|generator| generator.operand_scopes(region, name))
            .collect();
        scopes.push(region);
        let mut groups = vec![Vec::new(); scopes.len()];
        for token in region.tokens().filter(|token| token.text().contains(name)) {
            if let Some(scope) = scopes.iter().position(|scope| scope.contains(token)) {
                groups[scope].extend(self.in_token(token));
            }
        }
        for (&scope, group) in scopes.iter().zip(&groups) {
            if let Some(&first) = group.first()
                && let Some(hidden) = generators
                    .iter()
                    .find_map(|generator| generator.hidden_operand_use(scope, name))
            {
                self.found.lost.push((first, hidden.location()));
            }
        }
        let outer = groups.pop().unwrap_or_default();
        for group in groups {
            self.tie(group);
        }
        outer
    }

    fn in_token(&self, token: Code) -> Vec<Location> {
        let generators = || self.search.generators.iter();
        if token
            .text()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            != Some(self.name())
        {
            return operands::in_token(token)
                .filter(|&(_, name)| {
                    name == self.name()
                        || generators().any(|generator| generator.operand_stem(name) == self.name())
                })
                .map(|(place, _)| Location {
                    range: TextRange::at(place.range.start(), TextSize::of(self.name())),
                    ..place
                })
                .collect();
        }
        let is_operand = token
            .expressions_around()
            .any(|outer| outer.op().is_some_and(|op| NAMING_OPERATORS.contains(&op)))
            || operands::is_pasted_as_name(token)
            || Call::around(token)
                .filter_map(Call::class)
                .any(|class| generators().any(|generator| generator.takes_operand_name(class)));
        if is_operand {
            vec![token.letters()]
        } else {
            Vec::new()
        }
    }
}
