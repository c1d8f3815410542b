//! The proof of a rename in one root: every name means what it meant, there is no new error, and
//! the records differ only in the name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use td_diff::{Change, Diff, FieldChange, Renaming};
use td_eval::facts::Template;
use td_eval::facts::{Role, Target};
use td_eval::{DiagnosticKind, Evaluation, Record, Site, Snapshot, Val};
use td_llvm::registers::Registers;
use td_sema::declarations::{declaration, outermost};
use td_sema::usages::SymbolKind;
use td_sema::{Analysis, Code, Statement, place_label};
use td_syntax::text::one_line;

use super::cpp::{self, Respelled};
use super::{Rename, operands};
use crate::Refused;
use crate::proof::{Edited, would_have_error};

/// How much of a value a message shows.
const VALUE_WIDTH: usize = 60;

/// The edits of one rename in `.td` files.
pub(super) struct Edits<'e> {
    /// That of the places which spell the name.
    pub names: Edited<'e>,
    /// The part of it that changes strings on their way to a look-up.
    pub passed: Edited<'e>,
    /// All of it, and the regular expressions that must follow.
    pub with_regexes: Edited<'e>,
}

/// What a rename that is sound in a root changes beyond it.
pub(super) struct Consequences {
    /// The names of C++.
    pub respelled: Vec<Respelled>,
    /// What the user must be told.
    pub note: Option<&'static str>,
}

pub(super) fn judge(
    analysis: &Analysis,
    rename: &Rename,
    edits: &Edits,
) -> Result<Consequences, Refused> {
    let Edits {
        names,
        passed,
        with_regexes,
    } = edits;
    let old = &analysis.snapshot;
    let kind = rename.symbol.kind;
    if old.walk().inclusion_of(rename.symbol.seed.file).is_some() {
        is_free(analysis, rename)?;
    }
    let trial = names.trial(analysis)?;
    nothing_captured(analysis, rename, &trial.snapshot)?;
    let renaming = Renaming {
        old: &rename.symbol.name,
        new: rename.new,
        is_pasted: matches!(kind, SymbolKind::Piece | SymbolKind::Member),
    };
    let diff = td_diff::compare_renamed(old, &trial.snapshot, renaming);
    no_fields_merged(analysis, rename, &diff)?;
    if let Some(error) = trial.new_error(analysis, names.edit, None) {
        let cause = match &error.kind {
            DiagnosticKind::Unknown(unknown) if unknown.is_computed => {
                "a `!cast` computes the name, or shares its string with other records, so "
            }
            _ => "",
        };
        return Err(Refused(format!(
            "{cause}{}",
            would_have_error(analysis, "add", &error)
        )));
    }
    only_renamed(analysis, &diff)?;
    match kind {
        SymbolKind::Member => operands::are_wholly_renamed(analysis, rename, &diff)?,
        SymbolKind::Piece => sets_stay(analysis, &trial.snapshot)?,
        _ => {}
    }
    if passed
        .edit
        .files()
        .any(|file| old.walk().inclusion_of(file).is_some())
    {
        only_looked_up(analysis, rename, passed)?;
    }
    let respelled = cpp::changed_names(analysis, rename, &trial.snapshot, &diff)?;
    let other = (with_regexes.edit != names.edit)
        .then(|| with_regexes.trial(analysis))
        .transpose()?;
    let last = other.as_ref().unwrap_or(&trial);
    if kind == SymbolKind::Piece {
        selections_stay(analysis, &last.snapshot)?;
    }
    // The generators see nothing of the other kinds of name.
    let is_seen = match kind {
        SymbolKind::Piece => other.is_some() || reaches_a_generator(analysis, &diff),
        _ => matches!(kind, SymbolKind::Member | SymbolKind::Class),
    };
    if is_seen {
        last.still_builds(analysis, with_regexes.edit, false)?;
    }
    let note = diff.changes.iter().find_map(|change| match change {
        Change::Renamed(pair) => {
            td_llvm::cpp::public_change(pair.old.as_record()?, pair.new.as_record()?)
        }
        _ => None,
    });
    Ok(Consequences { respelled, note })
}

/// Whether a generator may read one of the defs that a rename touches, by its name or in a value.
fn reaches_a_generator(analysis: &Analysis, diff: &Diff) -> bool {
    let mut classes = td_sema::OrderedSet::default();
    for change in &diff.changes {
        let Change::Renamed(pair) = change else {
            return true;
        };
        classes.extend(pair.old.ancestors());
    }
    let askers = td_checks::Askers::new(analysis);
    classes.into_iter().any(|class| askers.may_list(class))
}

/// Refuses if an `InstRW` would have other instructions.
fn selections_stay(analysis: &Analysis, new: &Snapshot) -> Result<(), Refused> {
    let before = td_llvm::sched::selections(&analysis.snapshot);
    if before.is_empty() {
        return Ok(());
    }
    let partners: FxHashMap<_, _> = td_diff::partners(&analysis.snapshot, new)
        .map(|(old, new)| (old.id, new.id))
        .collect();
    for ((record, old), (_, new)) in before.into_iter().zip(td_llvm::sched::selections(new)) {
        let followed: FxHashSet<_> = old
            .iter()
            .filter_map(|member| partners.get(member))
            .collect();
        if followed != new.iter().collect() {
            return Err(Refused(format!(
                "an `instregex` of {} would match other instructions",
                describe(analysis, record)
            )));
        }
    }
    Ok(())
}

/// Refuses if one of the `renamed` records, each with its new name, would take the name of another.
pub(super) fn records_are_free(
    analysis: &Analysis,
    renamed: &BTreeMap<String, String>,
) -> Result<(), Refused> {
    for new in renamed.values() {
        if let Some(rival) = analysis
            .snapshot
            .record(new)
            .filter(|_| !renamed.contains_key(new))
            .and_then(outermost)
        {
            return Err(Refused(format!(
                "there is already a record `{new}`, at {}",
                analysis.label(rival)
            )));
        }
    }
    Ok(())
}

/// Refuses a name that another class, type, multiclass or global has.
pub(super) fn is_free(analysis: &Analysis, rename: &Rename) -> Result<(), Refused> {
    let Some(name) = analysis.snapshot.name(rename.new) else {
        return Ok(());
    };
    let rivals = match rename.symbol.kind {
        SymbolKind::Class | SymbolKind::Type => {
            let class = Template {
                name,
                is_multiclass: false,
            };
            vec![("a class", class.into()), ("a type", Target::Alias(name))]
        }
        SymbolKind::Multiclass => vec![("a multiclass", Target::Multiclass(name))],
        SymbolKind::Global => vec![("a variable", Target::Global(name))],
        _ => Vec::new(),
    };
    for (what, target) in rivals {
        if let Some(rival) = declaration(&analysis.snapshot, target) {
            return Err(taken(analysis, what, rename, rival));
        }
    }
    Ok(())
}

fn taken(analysis: &Analysis, what: &str, rename: &Rename, rival: Code) -> Refused {
    Refused(format!(
        "there is already {what} `{}`, at {}",
        rename.new,
        analysis.label(rival)
    ))
}

/// A record for a message, with its place.
pub(super) fn describe(analysis: &Analysis, record: Record) -> String {
    let place = outermost(record)
        .map(|code| analysis.label(code))
        .unwrap_or_default();
    match record.name_value() {
        Some(_) => format!("`{}` ({place})", record.name()),
        None => format!("the record at {place}"),
    }
}

/// Refuses if a name would lead to another declaration than it did.
fn nothing_captured(analysis: &Analysis, rename: &Rename, new: &Evaluation) -> Result<(), Refused> {
    let old = &*analysis.snapshot;
    // A rename adds no statement and no token, so the two sides are in step.
    let old_units: FxHashMap<_, _> = new
        .units()
        .zip(old.units())
        .map(|(new, old)| (new.id, old.id))
        .collect();
    let as_before = |code: Code| {
        Code::at(
            old,
            Site {
                unit: *old_units.get(&code.unit.id)?,
                span: code.span,
            },
        )
    };
    for unit in new.units() {
        td_eval::checkpoint();
        for (token, fact) in Statement::of(new, unit)
            .code
            .names()
            .filter(|(token, _)| token.text().contains(rename.new))
        {
            let (Some(here), Some(now)) = (
                as_before(token),
                declaration(new, fact.target).and_then(as_before),
            ) else {
                continue;
            };
            if here.target().and_then(|target| declaration(old, target)) == Some(now) {
                continue;
            }
            if let (Role::Declares, Target::Field(..)) = (fact.role, fact.target) {
                return Err(taken(
                    analysis,
                    "a field",
                    rename,
                    if here.text() == rename.new { here } else { now },
                ));
            }
            let [place, other] = [here, now].map(|code| analysis.label(code));
            return Err(Refused(format!(
                "`{}` at {place} would come to mean the one declared at {other}",
                token.text()
            )));
        }
    }
    Ok(())
}

/// Refuses if two fields would come to have one name. They would become one, and nothing would complain.
fn no_fields_merged(analysis: &Analysis, rename: &Rename, diff: &Diff) -> Result<(), Refused> {
    let Some(name) = analysis
        .snapshot
        .name(rename.new)
        .filter(|_| rename.symbol.kind == SymbolKind::Member)
    else {
        return Ok(());
    };
    // Classes come last in the diff, and are the better place to name.
    for change in diff.changes.iter().rev() {
        if let Change::Field(FieldChange {
            pair, new: None, ..
        }) = change
            && let Some(rival) = pair
                .old
                .history(name)
                .first()
                .and_then(|step| Code::at(&analysis.snapshot, step.name))
        {
            return Err(taken(analysis, "a field", rename, rival));
        }
    }
    Ok(())
}

/// Refuses the first change that the new name does not explain.
fn only_renamed(analysis: &Analysis, diff: &Diff) -> Result<(), Refused> {
    let mut changes = diff
        .changes
        .iter()
        .filter(|change| !matches!(change, Change::Renamed(_)));
    let reason = match (changes.next(), changes.next()) {
        (None, _) => return Ok(()),
        (Some(&Change::Field(change)), _) => changed(analysis, change),
        (Some(Change::Removed(old)), Some(Change::Added(new))) => {
            let old = old
                .holder
                .as_record()
                .map(|record| describe(analysis, record))
                .unwrap_or_default();
            format!("it would put `{}` in the place of {old}", new.holder.name())
        }
        _ => {
            "it would change which records are defined: a condition depends on the name".to_owned()
        }
    };
    Err(Refused(reason))
}

fn changed(analysis: &Analysis, change: FieldChange) -> String {
    let holder = change.pair.old;
    let subject = holder.as_record().map_or_else(
        || format!("`{}`", holder.name()),
        |record| describe(analysis, record),
    );
    let (Some((field, old)), Some((_, new))) = (change.old, change.new) else {
        return format!("it would change which fields {subject} has");
    };
    let [old, new] = [old, new].map(|val: Val| one_line(&format!("{val:.400}"), VALUE_WIDTH));
    let mut reason = format!(
        "it would change `{}` of {subject} from {old} to {new}",
        holder.eval().text(field.name)
    );
    if let Some(place) = holder
        .history(field.name)
        .iter()
        .rfind(|step| step.wins)
        .and_then(|step| holder.eval().locate(step.name))
    {
        reason += &format!("; it is set at {}", place_label(analysis.db, place));
    }
    reason
}

/// Refuses if a set of registers would change. A `sequence` finds them by name, but only once a generator runs.
fn sets_stay(analysis: &Analysis, new: &Snapshot) -> Result<(), Refused> {
    let before = analysis.snapshot.derived::<Registers>();
    let after = new.derived::<Registers>();
    for (record, partner) in td_diff::partners(&analysis.snapshot, new) {
        if let Some(Ok(members)) = before.members(record.id)
            && after
                .members(partner.id)
                .is_none_or(|set| set.as_ref() != Ok(members))
        {
            return Err(Refused(format!(
                "{} would lose a register: a `sequence` or a tuple computes its name, which cannot change for one alone",
                describe(analysis, record)
            )));
        }
    }
    Ok(())
}

/// Refuses if a string that is passed to a look-up has another use. With only those strings changed,
/// the look-ups fail, and any other use shows as a new text.
fn only_looked_up(analysis: &Analysis, rename: &Rename, passed: &Edited) -> Result<(), Refused> {
    let trial = passed.trial(analysis)?;
    let known: FxHashSet<_> = texts_with(&analysis.snapshot, rename.new)
        .into_iter()
        .map(|(text, _)| text)
        .collect();
    let Some((text, record)) = texts_with(&trial.snapshot, rename.new)
        .into_iter()
        .find(|(text, _)| !known.contains(text))
    else {
        return Ok(());
    };
    let place = outermost(record)
        .map(|code| place_label(&trial.db, code.location()))
        .unwrap_or_default();
    Err(Refused(format!(
        "a string that spells `{}` for a `!cast` has another use as well: the record at {place} would get \"{}\"",
        rename.symbol.name,
        one_line(&text, VALUE_WIDTH)
    )))
}

/// The names and strings that hold `word`, each with a record that has it.
fn texts_with<'a>(eval: &'a Evaluation, word: &str) -> Vec<(Cow<'a, str>, Record<'a>)> {
    let mut has_word = td_eval::Fold::new(|val: Val, inside| {
        inside || val.as_str().is_some_and(|text| text.contains(word))
    });
    let mut found = Vec::new();
    for record in eval.records() {
        td_eval::checkpoint();
        let values = record
            .fields()
            .zip(has_word.of_fields(record))
            .filter(|&(_, has_word)| has_word);
        let strings = values
            .flat_map(|((_, val), _)| val.descendants())
            .filter_map(Val::as_str);
        let name = record.name_value().map(|name| eval.text(name));
        found.extend(
            strings
                .chain(name)
                .filter(|text| text.contains(word))
                .map(|text| (text, record)),
        );
    }
    found
}
