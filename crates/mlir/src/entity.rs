//! An op, a type or an attribute: its names, members and traits.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use td_eval::{Evaluation, Record};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot};

use crate::member::{OdsMember, OdsMemberKind, members_in};

/// The class of all ops.
pub const OP: &str = "Op";
/// The class of all types and attributes that are generated.
pub const TYPE_OR_ATTRIBUTE: &str = "AttrOrTypeDef";
/// The field with an entity's traits, and with those of a list of them.
pub(crate) const TRAITS: &str = "traits";

/// What an entity is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// An operation.
    Op,
    /// A type.
    Type,
    /// An attribute.
    Attribute,
}

/// An op, a type or an attribute.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    /// Its def.
    pub record: Record<'a>,
    /// What it is.
    pub sort: Sort,
}

/// A trait that an entity has.
#[derive(Clone, Copy)]
pub struct Trait<'a> {
    /// The trait or interface. It is no list.
    pub record: Record<'a>,
    /// The place in the entity's own list of what brings it.
    pub position: usize,
}

impl<'a> Entity<'a> {
    /// None for any other record.
    pub fn of(record: Record<'a>) -> Option<Entity<'a>> {
        let sort = if record.is_a(OP) && record.get("opDialect").is_some() {
            Sort::Op
        } else if !record.is_a(TYPE_OR_ATTRIBUTE) {
            return None;
        } else if record.is_a("TypeDef") {
            Sort::Type
        } else {
            Sort::Attribute
        };
        Some(Entity { record, sort })
    }

    /// Those of a root: the ops, and then the others.
    pub fn all(eval: &'a Evaluation) -> impl Iterator<Item = Entity<'a>> {
        eval.derived_from(OP)
            .chain(eval.derived_from(TYPE_OR_ATTRIBUTE))
            .filter_map(Entity::of)
    }

    /// Its dialect.
    pub fn dialect(self) -> Option<Record<'a>> {
        self.record.record_in(if self.sort == Sort::Op {
            "opDialect"
        } else {
            "dialect"
        })
    }

    /// The field with its name in the dialect.
    pub(crate) fn mnemonic_field(self) -> &'static str {
        if self.sort == Sort::Op {
            "opName"
        } else {
            "mnemonic"
        }
    }

    /// As it is written in IR: `calc.add`, `!calc.fixed` or `#calc.range`. None without a mnemonic.
    pub fn ir_name(self) -> Option<String> {
        let mnemonic = self.record.get(self.mnemonic_field())?.as_str()?;
        let sigil = match self.sort {
            Sort::Op => "",
            Sort::Type => "!",
            Sort::Attribute => "#",
        };
        Some(match &*self.dialect()?.text("name") {
            "" => format!("{sigil}{mnemonic}"),
            dialect => format!("{sigil}{dialect}.{mnemonic}"),
        })
    }

    /// The name of its C++ class.
    pub fn cpp_class(self) -> String {
        if self.sort != Sort::Op {
            return self.record.text("cppClassName").into_owned();
        }
        class_of_op(&self.record.name()).to_owned()
    }

    /// The namespace of that class.
    pub fn cpp_namespace(self) -> Cow<'a, str> {
        let holder = if self.sort == Sort::Op {
            Some(self.record)
        } else {
            self.dialect()
        };
        holder
            .map(|holder| holder.text("cppNamespace"))
            .unwrap_or_default()
    }

    /// The class with its namespace.
    pub fn cpp_name(self) -> String {
        qualified(&self.cpp_namespace(), &self.cpp_class())
    }

    /// What a rewrite gives an op: its operands, attributes and properties, in order.
    pub fn arguments(self) -> Vec<OdsMember<'a>> {
        members_in(self.record, "arguments", None).collect()
    }

    /// An op's arguments, results, regions, successors and derived attributes, or else the parameters.
    pub fn members(self) -> Vec<OdsMember<'a>> {
        if self.sort != Sort::Op {
            return members_in(self.record, "parameters", Some(OdsMemberKind::Parameter)).collect();
        }
        let mut members = self.arguments();
        for (field, kind) in [
            ("results", OdsMemberKind::Result),
            ("regions", OdsMemberKind::Region),
            ("successors", OdsMemberKind::Successor),
        ] {
            members.extend(members_in(self.record, field, Some(kind)));
        }
        for (field, value) in self
            .record
            .fields()
            .filter(|(_, value)| value.as_record().is_some_and(|def| def.is_a("DerivedAttr")))
        {
            let name = self.record.eval().text(field.name);
            let spot = Spot::field(name.to_string()).only(Aspect::Declaration);
            members.push(OdsMember {
                kind: OdsMemberKind::Attribute,
                name,
                value,
                wrapper: None,
                spot,
            });
        }
        members
    }

    /// Its traits, each once, through lists. The bases of an interface come before it.
    pub fn traits(self) -> Vec<Trait<'a>> {
        let mut seen = FxHashSet::default();
        let mut all = Vec::new();
        for (position, listed) in self.record.records_in(TRAITS).enumerate() {
            flatten(listed, &mut seen, &mut |record| {
                all.push(Trait { record, position })
            });
        }
        all
    }
}

/// Gives each trait that one stands for, unless it has been `seen`.
pub(crate) fn flatten<'a>(
    listed: Record<'a>,
    seen: &mut FxHashSet<td_eval::RecordId>,
    give: &mut impl FnMut(Record<'a>),
) {
    if !seen.insert(listed.id) {
        return;
    }
    let is_list = listed.is_a("TraitList");
    for inner in listed.records_in(if is_list { TRAITS } else { "baseInterfaces" }) {
        td_eval::deeper(|| flatten(inner, seen, give));
    }
    if !is_list {
        give(listed);
    }
}

/// The C++ class of an op: the name of its def, from the first underscore on.
pub fn class_of_op(def: &str) -> &str {
    match def.split_once('_') {
        Some((prefix, "")) if !prefix.is_empty() => prefix,
        Some((prefix, rest)) if !prefix.is_empty() => rest,
        _ => def,
    }
}

/// A C++ name in a namespace, which may be empty.
pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() {
        name.to_owned()
    } else {
        format!("{namespace}::{name}")
    }
}

impl Trait<'_> {
    /// Whether it is the trait of MLIR's own that has this name in C++.
    pub(crate) fn is_named(self, name: &str) -> bool {
        qualified(
            &self.record.text("cppNamespace"),
            &self.record.text("trait"),
        )
        .strip_prefix("::mlir::OpTrait::")
            == Some(name)
    }

    /// What brings it, in the entity's list.
    pub fn spot(self) -> Spot {
        Spot::field(TRAITS).then(Step::Item(self.position))
    }
}
