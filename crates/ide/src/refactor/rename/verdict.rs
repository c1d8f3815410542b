//! The proof of a rename in one root: every name means what it meant, there is no new error, and
//! the records differ only in the name.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::facts::{NameFact, Role, Target};
use td_eval::hir::Span;
use td_eval::{Class, Evaluation, Purpose, Record, RecordKind, Site, Unit, UnitId, Val, Value, View};
use td_isa::mentions::encodes_operand;
use td_isa::registers::Registers;

use super::declared::{is_free, label, taken_at};
use super::sameness::{Likeness, Sameness, defs};
use super::{Kind, Rename};
use crate::Analysis;
use crate::definition::{chain, declaration};
use crate::explore::one_line;
use crate::refactor::edit::Edit;
use crate::refactor::proof::{Refused, Trial};
use crate::subject::operands_in;

/// `passed` is the part of the edit that changes strings on their way to a look-up.
pub fn judge(a: &mut Analysis, rename: &Rename, edit: &Edit, passed: &Edit) -> Result<(), Refused> {
    let trial: Trial = Trial::for_purpose(a, edit, Purpose::Interactive)?;
    if a.session.walk().inclusion_of(rename.seed.file).is_some() {
        is_free(a, rename)?;
    }
    nothing_captured(a, rename, &trial.session)?;
    classes_keep_fields(a, rename, &trial.session)?;
    trial.adds_no_error(a, edit).map_err(|refused| match refused {
        Refused::Because(reason) if reason.contains("!cast") => Refused::Because(format!(
            "a `!cast` computes the name, or shares its string with other records, so {reason}"
        )),
        other => other,
    })?;
    records_stay(a, rename, &trial.session)?;
    if rename.kind == Kind::Record {
        sets_stay(a, &trial.session)?;
    }
    drop(trial);
    if passed.files().any(|file| a.session.walk().inclusion_of(file).is_some()) {
        only_looked_up(a, rename, passed)?;
    }
    Ok(())
}

fn because(reason: String) -> Result<(), Refused> {
    Err(Refused::Because(reason))
}

/// A record for a message, with its place.
fn describe(a: &Analysis, record: Record) -> String {
    let place: String = chain(record).pop().map(|site| label(a, site)).unwrap_or_default();
    match record.name_value() {
        Some(_) => format!("`{}` ({place})", record.name()),
        None => format!("the record at {place}"),
    }
}

fn nothing_captured(a: &Analysis, rename: &Rename, new: &Evaluation) -> Result<(), Refused> {
    let old: &Evaluation = a.session;
    let olds: FxHashMap<UnitId, UnitId> = new.units().zip(old.units()).map(|(new, old)| (new.id, old.id)).collect();
    for (before, after) in old.units().zip(new.units()) {
        let word = |fact: &NameFact| -> &str { after.statement.word(Span::token(fact.token)) };
        for fact in new.facts(after.id).names.iter().filter(|fact| word(fact).contains(rename.new)) {
            let Some(site) = declaration(new, fact.target) else { continue };
            let now: Site = Site { unit: olds.get(&site.unit).copied().unwrap_or_default(), ..site };
            let here: Site = before.site(Span::token(fact.token));
            if is_captured(old, before, fact.token, now) {
                if let (Role::Declares, Target::Field(..)) = (fact.role, fact.target) {
                    return Err(taken_at(
                        a,
                        "a field",
                        rename.new,
                        if old.source(here) == rename.new { here } else { now },
                    ));
                }
                let (place, other): (String, String) = (label(a, here), label(a, now));
                return because(format!("`{}` at {place} would come to mean the one declared at {other}", word(fact)));
            }
        }
    }
    Ok(())
}

fn is_captured(old: &Evaluation, unit: &Unit, token: u32, now: Site) -> bool {
    old.facts(unit.id).name_at(token).and_then(|fact| declaration(old, fact.target)) != Some(now)
}

/// Two fields that come to have one name become one, and nothing complains.
fn classes_keep_fields(a: &Analysis, rename: &Rename, new: &Evaluation) -> Result<(), Refused> {
    let old: &Evaluation = a.session;
    let has_fewer =
        |(before, after): &(Class, Class)| -> bool { new.class_fields(*after).len() < old.class_fields(*before).len() };
    let merged: Option<(Class, Class)> = old.classes().zip(new.classes()).find(has_fewer);
    let rival = merged
        .zip(old.name(rename.new))
        .and_then(|((class, _), name)| old.history_in_class(class.signature.name, name).into_iter().next());
    match rival.filter(|_| rename.kind == Kind::Member) {
        Some(rival) => Err(taken_at(a, "a field", rename.new, rival.name)),
        None => Ok(()),
    }
}

fn records_stay(a: &Analysis, rename: &Rename, new: &Evaluation) -> Result<(), Refused> {
    let mut sameness: Sameness = Sameness::new(rename, a.session, new);
    let mut operands: [Operands; 2] =
        [a.session, new].map(|session| Operands { session, rename, known: FxHashMap::default() });
    // The last record of each shape that was wholly the same. The next one mostly has its values.
    let mut last: FxHashMap<usize, Vec<(Value, Value)>> = FxHashMap::default();
    for (before, after) in defs(a.session).zip(defs(new)) {
        a.session.check_interrupt()?;
        same_head(a, rename, &sameness, before, after)?;
        let settled: &mut Vec<(Value, Value)> = last.entry(before.shape_id()).or_default();
        let likeness: Likeness = sameness.fields(before, after, settled);
        if let Some((record, field, [was, is])) = sameness.culprit {
            return Err(changed(a, a.session.by_id(record), field, a.session.val(was), new.val(is)));
        } else if likeness == Likeness::Renamed && rename.kind == Kind::Member {
            wholly_renamed(a, rename, [operands[0].of(before), operands[1].of(after)], before)?;
        }
    }
    match defs(a.session).count() == defs(new).count() {
        true => Ok(()),
        false => because("it would change which records are defined: a condition depends on the name".to_owned()),
    }
}

fn same_head(a: &Analysis, rename: &Rename, sameness: &Sameness, before: Record, after: Record) -> Result<(), Refused> {
    let names: Likeness = sameness.texts(before.name().as_bytes(), after.name().as_bytes());
    if names == Likeness::Different || before.kind() != after.kind() || before.parents().len() != after.parents().len()
    {
        return because(format!("it would put `{}` in the place of {}", after.name(), describe(a, before)));
    }
    if before.fields().len() == after.fields().len() {
        return Ok(());
    }
    Err(match a.session.name(rename.new).and_then(|name| before.history(name).into_iter().next()) {
        Some(rival) => taken_at(a, "a field", rename.new, rival.name),
        None => Refused::Because(format!("it would change which fields {} has", describe(a, before))),
    })
}

fn changed(a: &Analysis, record: Record, field: Value, old: Val, new: Val) -> Refused {
    let [old, new]: [String; 2] = [old, new].map(|val| one_line(&format!("{val:.400}"), 60));
    let set_at: Option<Site> = record.history(field).into_iter().rfind(|step| step.wins).map(|step| step.name);
    let place: String = set_at.map(|site| format!("; it is set at {}", label(a, site))).unwrap_or_default();
    Refused::Because(format!(
        "it would change `{}` of {} from {old} to {new}{place}",
        a.session.text(field),
        describe(a, record)
    ))
}

const OLD: u8 = 1;
const NEW: u8 = 2;
/// The bits for a `$name` in a string. Those for a name in a dag are above them.
const IN_TEXT: u8 = OLD | NEW;

/// Which of the two names a value has as an operand.
struct Operands<'a> {
    session: &'a Evaluation,
    rename: &'a Rename<'a>,
    known: FxHashMap<Value, u8>,
}

impl Operands<'_> {
    fn bit(&self, name: &str) -> u8 {
        (u8::from(name == self.rename.old) * OLD) | (u8::from(name == self.rename.new) * NEW)
    }

    /// The names in a record's values, and the names of its fields that encode an operand.
    fn of(&mut self, record: Record) -> (u8, u8) {
        let bits: u8 = record.fields().fold(0, |bits, (_, val)| bits | self.value(val));
        let encodes =
            |name: &&str| -> bool { self.session.name(name).is_some_and(|field| encodes_operand(record, field)) };
        let fields = [self.rename.old, self.rename.new].into_iter().filter(encodes);
        ((bits | bits >> 2) & IN_TEXT, fields.fold(0, |bits, name| bits | self.bit(name)))
    }

    fn value(&mut self, val: Val) -> u8 {
        if let Some(&known) = self.known.get(&val.value) {
            return known;
        }
        self.known.insert(val.value, 0);
        let bits: u8 = stacker::maybe_grow(256 << 10, 4 << 20, || match val.view() {
            View::String { .. } => {
                operands_in(&self.session.text(val.value)).fold(0, |bits, (_, name)| bits | self.bit(name))
            }
            View::List(_) => val.items().fold(0, |bits, item| bits | self.value(item)),
            View::Dag(dag) => (dag.args().chain([(dag.operator(), dag.operator_name())]))
                .fold(0, |bits, (arg, name)| bits | self.value(arg) | name.map_or(0, |name| self.bit(&name) << 2)),
            View::Def(inner) if inner.kind() == RecordKind::Instance => self.instance(inner),
            _ => 0,
        });
        self.known.insert(val.value, bits);
        bits
    }

    /// A class used as a value speaks of its user's operands, unless it has one of that name itself.
    fn instance(&mut self, instance: Record) -> u8 {
        let bits: u8 = instance.fields().fold(0, |bits, (_, val)| bits | self.value(val));
        bits & IN_TEXT & !(bits >> 2)
    }
}

fn wholly_renamed(
    a: &Analysis,
    rename: &Rename,
    [before, after]: [(u8, u8); 2],
    record: Record,
) -> Result<(), Refused> {
    let (old, new): (&str, &str) = (rename.old, rename.new);
    // Otherwise only a field, or the operand of a class used as a value, has changed.
    let has_changed: bool = before.0 != after.0 || before.1 != after.1 || before.0 == OLD | NEW;
    if before.0 & OLD == 0 || !has_changed {
        Ok(())
    } else if before.0 & NEW != 0 {
        because(format!("{} already has an operand `${new}`", describe(a, record)))
    } else if (after.0 | after.1) & OLD != 0 {
        because(format!("{} also has `${old}` from a place that cannot be followed", describe(a, record)))
    } else {
        Ok(())
    }
}

/// A `sequence` finds registers by name, but only once a back end runs.
fn sets_stay(a: &Analysis, new: &Evaluation) -> Result<(), Refused> {
    let (before, after): (std::sync::Arc<Registers>, Registers) = (crate::target::registers(a)?, Registers::of(new)?);
    for (record, partner) in defs(a.session).zip(defs(new)) {
        if let Some(Ok(members)) = before.members(record.id)
            && after.members(partner.id).is_none_or(|set| set.as_ref() != Ok(members))
        {
            return because(format!("{} finds a register by a name that cannot be followed", describe(a, record)));
        }
    }
    Ok(())
}

/// With only the passed strings changed, the look-ups fail, and any other use of them shows as a new text.
fn only_looked_up(a: &mut Analysis, rename: &Rename, passed: &Edit) -> Result<(), Refused> {
    let trial: Trial = Trial::of(a, passed)?;
    let known: FxHashSet<Cow<str>> = texts_with(a.session, rename.new).into_iter().map(|(text, _)| text).collect();
    let Some((text, record)) =
        texts_with(&trial.session, rename.new).into_iter().find(|(text, _)| !known.contains(text))
    else {
        return Ok(());
    };
    let place = chain(record).pop().and_then(|site| trial.session.locate(site));
    let place: String = place.map(|place| crate::doc::place_label(&trial.db, place)).unwrap_or_default();
    because(format!(
        "a string that spells `{}` for a `!cast` has another use as well: the record at {place} would get \"{}\"",
        rename.old,
        one_line(&text, 60)
    ))
}

/// The names and strings that hold `word`, each with a record that has it.
fn texts_with<'a>(session: &'a Evaluation, word: &str) -> Vec<(Cow<'a, str>, Record<'a>)> {
    let (mut seen, mut found): (FxHashSet<Value>, Vec<(Cow<str>, Record)>) = Default::default();
    for record in session.records() {
        let mut pending: Vec<Value> = record.fields().map(|(_, val)| val.value).chain(record.name_value()).collect();
        while let Some(val) = pending.pop().map(|value| session.val(value)) {
            match val.view() {
                View::String { .. } | View::List(_) | View::Dag(_) if !seen.insert(val.value) => {}
                View::String { .. } => {
                    found.extend(val.as_str().filter(|text| text.contains(word)).map(|text| (text, record)))
                }
                View::List(_) | View::Dag(_) => pending.extend(val.children().map(|child| child.value)),
                _ => {}
            }
        }
    }
    found
}
