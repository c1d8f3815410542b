//! Which values of the defs become arguments of the multiclass.

use rustc_hash::FxHashSet;
use td_sema::{Code, Definition, Reach};

use super::family::Family;
use crate::naming;

/// A value that can become an argument: one given to a parent, or to a field.
pub(super) struct VaryingValue<'a> {
    pub value: Code<'a>,
    pub ty: String,
    pub name: String,
    /// Which def of the family has it.
    pub def: usize,
}

/// An argument of the multiclass, and the slots that it fills.
pub(super) struct MulticlassArgument {
    pub name: String,
    pub slots: Vec<usize>,
}

/// The slots of a def, which has this `index` in its family.
pub(super) fn slots<'a>(def: &Definition<'a>, index: usize) -> Vec<VaryingValue<'a>> {
    let eval = def.code().eval;
    let mut slots = Vec::new();
    for call in &def.parents {
        let Some(callee) = call.callee() else {
            continue;
        };
        for (value, param) in call.given().into_iter().zip(&callee.params) {
            if let Some(value) = value {
                slots.push(VaryingValue {
                    value: value.code,
                    ty: eval.type_name(param.ty),
                    name: eval.text(param.name).into_owned(),
                    def: index,
                });
            }
        }
    }
    for member in &def.members {
        if let (Some(value), Some(ty)) = (member.value, def.value_type(member)) {
            slots.push(VaryingValue {
                value: value.code,
                ty,
                name: member.field().to_owned(),
                def: index,
            });
        }
    }
    slots.retain(|slot| slot.value.reach() == Reach::Anywhere);
    slots
}

/// What differs between the families. Of a single family, what all its defs repeat.
pub(super) fn arguments(families: &[Family]) -> Vec<MulticlassArgument> {
    let first = &families[0];
    let slots = &first.slots;
    let share_an_argument = |left: usize, right: usize| {
        slots[left].ty == slots[right].ty
            && (families.len() > 1 || slots[left].name == slots[right].name)
            && families.iter().all(|family| {
                family.slots[left]
                    .value
                    .reads_like(family.slots[right].value)
            })
    };
    let is_wanted = |&slot: &usize| {
        if families.len() > 1 {
            return families
                .iter()
                .any(|family| !family.slots[slot].value.reads_like(slots[slot].value));
        }
        let defs: FxHashSet<_> = (0..slots.len())
            .filter(|&other| share_an_argument(slot, other))
            .map(|other| slots[other].def)
            .collect();
        defs.len() == first.defs.len()
    };
    let mut arguments: Vec<MulticlassArgument> = Vec::new();
    for slot in (0..slots.len()).filter(is_wanted) {
        if let Some(known) = arguments
            .iter_mut()
            .find(|known| share_an_argument(known.slots[0], slot))
        {
            known.slots.push(slot);
            continue;
        }
        let has = |def: &Definition, name: &str| {
            Definition::inherited(&def.parents, name).is_some()
                || def.code().words().any(|word| word == name)
        };
        let is_taken = |name: &str| {
            arguments.iter().any(|known| known.name == name)
                || first.defs.iter().any(|def| has(def, name))
        };
        arguments.push(MulticlassArgument {
            name: naming::argument_name(&slots[slot].name, is_taken),
            slots: vec![slot],
        });
    }
    arguments
}
