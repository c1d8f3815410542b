//! The places that spell a class, a multiclass, a field, an argument, a variable or a type.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{Role, Target};
use td_eval::{ClassId, Derived, Holder, Location, Name, Snapshot, UnitId};

use super::{Generators, Mention, Search, SymbolKind, Usages};
use crate::declarations::{declaration, field_target, outermost};
use crate::origin::Source;
use crate::{Code, OrderedSet, Statement};

/// For each target, the top-level statements that name it, in order.
struct NameIndex(FxHashMap<Target, Vec<UnitId>>);

impl NameIndex {
    fn units(&self, target: Target) -> &[UnitId] {
        self.0.get(&target).map_or(&[], Vec::as_slice)
    }
}

impl Derived for NameIndex {
    fn derive(snapshot: &Snapshot) -> NameIndex {
        let mut index: FxHashMap<Target, Vec<UnitId>> = FxHashMap::default();
        for unit in snapshot.units() {
            td_eval::checkpoint();
            let facts = snapshot.facts(unit.id);
            let own = facts.names.iter().map(|fact| (unit.id, fact.target));
            for (unit, target) in own.chain(
                facts
                    .outer_lets
                    .iter()
                    .map(|&(site, target)| (site.unit, target)),
            ) {
                let units = index.entry(target).or_default();
                if units.last() != Some(&unit) {
                    units.push(unit);
                }
            }
        }
        NameIndex(index)
    }
}

/// The top-level statements that name a target, or that give it a value by position, in order.
pub fn statements_naming(snapshot: &Snapshot, target: Target) -> Vec<Statement<'_>> {
    let mut units = snapshot.derived::<NameIndex>().units(target).to_vec();
    if let Target::Param(template, _) = target {
        units.extend(snapshot.calls_of(template).map(|(unit, _)| unit));
    }
    units.sort_by_key(|&unit| snapshot.rank(unit));
    units.dedup();
    units
        .into_iter()
        .filter_map(|unit| snapshot.unit(unit))
        .map(|unit| Statement::of(snapshot, unit))
        .collect()
}

/// Whether this root uses a class or multiclass anywhere but in its own declaration.
pub fn is_used(snapshot: &Snapshot, generators: &[&dyn Generators], target: Target) -> bool {
    let Some(declared) = declaration(snapshot, target) else {
        return false;
    };
    let index = snapshot.derived::<NameIndex>();
    let reads_it = |&unit: &UnitId| {
        unit != declared.unit.id
            && snapshot
                .facts(unit)
                .names
                .iter()
                .any(|fact| fact.target == target && fact.role == Role::Reads)
    };
    let mut mentions = generators
        .iter()
        .flat_map(|generator| generator.mentions(snapshot, declared.text()));
    index.units(target).iter().any(reads_it)
        || mentions.any(|mention| mention.targets.contains(&target))
}

/// Ties each use of the symbol's name to its declaration, whatever that is.
pub(super) fn survey(search: Search, snapshot: &Snapshot, found: &mut Usages) {
    let name = search.symbol.name.as_str();
    let Some(interned) = snapshot.name(name) else {
        return;
    };
    let has_the_name = |&target: &Target| match target {
        Target::Def(_) | Target::OwnDef(_) => false,
        Target::Local(site) => snapshot.source(site) == name,
        Target::Class(class) => snapshot.text(class.name()) == name,
        Target::Multiclass(own)
        | Target::Global(own)
        | Target::Alias(own)
        | Target::Param(_, own)
        | Target::Field(_, own) => own == interned,
    };
    let index = snapshot.derived::<NameIndex>();
    let targets: FxHashSet<_> = index.0.keys().copied().filter(has_the_name).collect();
    let units: OrderedSet<_> = targets
        .iter()
        .flat_map(|&target| index.units(target))
        .filter_map(|&unit| snapshot.unit(unit))
        .map(|unit| unit.id)
        .collect();
    let mut groups: FxHashMap<Target, Vec<Location>> = FxHashMap::default();
    let mut add = |token: Code, role: Role, target: Target| {
        if targets.contains(&target) && token.text().trim_matches('"') == name {
            let declared = || {
                declaration(snapshot, target)
                    .filter(|_| name != "NAME")
                    .map(Code::location)
                    .into_iter()
                    .collect()
            };
            groups
                .entry(target)
                .or_insert_with(declared)
                .push(token.letters());
            if role != Role::Reads {
                found.roles.insert(token.letters(), role);
            }
        }
    };
    for unit in units.iter().filter_map(|&unit| snapshot.unit(unit)) {
        td_eval::checkpoint();
        for (token, fact) in Statement::of(snapshot, unit).code.names() {
            add(token, fact.role, fact.target);
        }
    }
    if search.symbol.kind == SymbolKind::Member {
        for &(site, target) in snapshot
            .units()
            .flat_map(|unit| &snapshot.facts(unit.id).outer_lets)
        {
            if let Some(token) = Code::at(snapshot, site) {
                add(token, Role::Sets, target);
            }
        }
        tie_merged_fields(snapshot, interned, found);
    }
    found.groups.extend(groups.into_values());
    for mention in search
        .generators
        .iter()
        .flat_map(|generator| generator.mentions(snapshot, name))
    {
        tie_mention(&mention, name, found);
    }
}

/// Where a field of a class or record is first declared.
pub(super) fn field_declaration(holder: Holder, name: Name) -> Option<Location> {
    Some(declaration(holder.eval(), field_target(holder, name)?)?.location())
}

/// Fields of one name from several parents are one field, so their declarations go together.
fn tie_merged_fields(snapshot: &Snapshot, name: Name, found: &mut Usages) {
    let mut in_class = FxHashMap::default();
    let mut among = |parents: &[ClassId]| -> Vec<Location> {
        let declared = |&parent: &ClassId| {
            *in_class.entry(parent).or_insert_with(|| {
                field_declaration(Holder::Class(snapshot.class_named(parent)?), name)
            })
        };
        parents.iter().filter_map(declared).collect()
    };
    for class in snapshot.classes().filter(|class| class.parents().len() > 1) {
        found.groups.push(among(class.parents()));
    }
    let mut shapes = FxHashSet::default();
    for record in snapshot.records() {
        if let Some((field, _)) = record.field(name)
            && (field.owner.is_none() || shapes.insert(record.shape_id()))
        {
            let mut group = among(record.parents());
            group.extend(field_declaration(Holder::Record(record), name));
            found.groups.push(group);
        }
    }
}

/// Ties the strings that a mention is written as to the declarations of what it names.
fn tie_mention(mention: &Mention, name: &str, found: &mut Usages) {
    let eval = mention.record.eval();
    let declared: Vec<_> = mention
        .targets
        .iter()
        .filter_map(|&target| declaration(eval, target))
        .map(Code::location)
        .collect();
    let quoted = format!("\"{name}\"");
    let sources = Source::of_field(Holder::Record(mention.record), mention.field);
    let written = sources
        .iter()
        .flat_map(Source::contributors)
        .map(|source| source.expr.code);
    let strings: Vec<_> = written
        .filter(|code| code.text() == quoted)
        .map(Code::letters)
        .collect();
    if strings.is_empty()
        && let Some(record) = outermost(mention.record)
    {
        found.lost.extend(
            declared
                .iter()
                .map(|&declared| (declared, record.location())),
        );
    }
    found.groups.push([declared, strings].concat());
}
