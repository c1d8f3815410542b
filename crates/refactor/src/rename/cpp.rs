//! The part of a rename that is in C++. Which names change is read off the two evaluations of its proof.

use rustc_hash::{FxHashMap, FxHashSet};
use td_checks::GENERATORS;
use td_cpp::{CppSearch, UseInFile, UseRole};
use td_diff::{Change, Diff};
use td_eval::{Location, Record, Snapshot};
use td_sema::usages::{CppForm, CppName, CppScope, SymbolKind};
use td_sema::{Analysis, Fields, OrderedMap, place_label};

use super::verdict::describe;
use super::{Rename, Renamed};
use crate::Refused;

/// A name of C++ that changes.
#[derive(Clone)]
pub(super) struct Respelled {
    old: CppName,
    new: String,
    /// A record that keeps its name has the old one too, so a use may be of that.
    is_shared: bool,
    /// What its generator makes of a def is not known.
    is_guess: bool,
}

fn names_of(record: Record, operand: Option<&str>) -> Vec<CppName> {
    let names = |generator: &&dyn td_sema::usages::Generators| match operand {
        Some(operand) => generator.cpp_names_of_operand(record, operand),
        None => generator
            .cpp_names(record)
            .into_iter()
            .filter(|name| name.operand.is_none())
            .collect(),
    };
    GENERATORS.iter().flat_map(names).collect()
}

/// The names of C++ that differ between a root and the same root after the rename.
pub(super) fn changed_names(
    analysis: &Analysis,
    rename: &Rename,
    after: &Snapshot,
    diff: &Diff,
) -> Result<Vec<Respelled>, Refused> {
    let mut pairs: Vec<_> = td_diff::partners(&analysis.snapshot, after)
        .filter(|(old, new)| rename.symbol.kind == SymbolKind::Piece && old.name() != new.name())
        .collect();
    for change in &diff.changes {
        if let Change::Renamed(pair) = change {
            pairs.extend(pair.old.as_record().zip(pair.new.as_record()));
        }
    }
    let mut changed = OrderedMap::default();
    let is_operand = rename.symbol.kind == SymbolKind::Member;
    // MLIR's generators make parameters and variables of the names in dags.
    let is_in_dialect = || td_mlir::has_dialects(after) && !diff.changes.is_empty();
    if is_operand && td_cpp::is_keyword(rename.new) && is_in_dialect() {
        return Err(Refused(format!(
            "`{}` is a keyword of C++, and the generated code would have it as a name",
            rename.new
        )));
    }
    for (old, new) in pairs
        .into_iter()
        .filter(|_| is_operand || rename.symbol.kind == SymbolKind::Piece)
    {
        td_eval::checkpoint();
        let mut before = names_of(old, is_operand.then_some(&rename.symbol.name));
        let mut now = names_of(new, is_operand.then_some(rename.new));
        if let Some(lost) = before.get(now.len()).filter(|_| !is_operand) {
            return Err(Refused(format!(
                "its generator makes `{lost}` only of a name that begins like `{}`",
                old.name()
            )));
        }
        let is_guess = !is_operand && before.is_empty() && is_for_unknown_generator(analysis);
        if is_guess {
            [before, now] = [old, new].map(|record| {
                [CppForm::Loose, CppForm::Joined]
                    .map(|form| CppName::new(CppScope::Includer, record.name()).written(form))
                    .to_vec()
            });
        }
        for (name, other) in before
            .into_iter()
            .zip(now)
            .filter(|(name, other)| name.word != other.word)
        {
            if td_cpp::is_keyword(&other.word) && other.form == CppForm::Generated {
                return Err(Refused(format!(
                    "`{}` is a keyword of C++, and would be the name of `{name}`",
                    other.word
                )));
            }
            if let Some(interface) =
                td_mlir::cpp::interface_needing(old, &name.word).filter(|_| is_operand)
            {
                return Err(Refused(format!(
                    "{} needs `{}()` for its interface `{}`",
                    describe(analysis, old),
                    name.word,
                    interface.text("cppInterfaceName")
                )));
            }
            changed
                .entry((name.scope.clone(), name.word.clone(), name.form))
                .or_insert(Respelled {
                    old: name,
                    new: other.word,
                    is_shared: false,
                    is_guess,
                });
        }
    }
    let mut changed: Vec<_> = changed.into_values().collect();
    if !is_operand && !changed.is_empty() {
        mark_shared(analysis, after, &mut changed)?;
    }
    Ok(changed)
}

/// Whether the build runs a generator on a root that is neither a back end nor a dialect.
fn is_for_unknown_generator(analysis: &Analysis) -> bool {
    let snapshot = &analysis.snapshot;
    td_llvm::target(snapshot).is_none()
        && !td_mlir::has_dialects_or_passes(snapshot)
        && analysis
            .project
            .generators(analysis.db, analysis.root_file())
            .is_some()
}

/// Notes the old names that other records go on having, and refuses a new one that another has.
fn mark_shared(
    analysis: &Analysis,
    after: &Snapshot,
    changed: &mut [Respelled],
) -> Result<(), Refused> {
    // The names of instructions and registers are those of their defs, which the evaluator keeps apart.
    let is_back_end = td_llvm::target(after).is_some();
    let mut changed: Vec<_> = changed
        .iter_mut()
        .filter(|name| !is_back_end || !name.old.spot.field.is_empty())
        .collect();
    if changed.is_empty() {
        return Ok(());
    }
    // A back end has too many records to ask each. A rival has the same field, or its name after a prefix such as `MCK_`.
    let fields: FxHashSet<_> = changed
        .iter()
        .filter_map(|name| after.name(&name.old.spot.field))
        .collect();
    let words = changed.iter().flat_map(|name| [&name.old.word, &name.new]);
    let named: FxHashSet<_> = words
        .filter_map(|word| Some(after.record(word.split_once('_')?.1)?.id))
        .collect();
    let may_be_rival = |record: &Record| {
        !is_back_end
            || named.contains(&record.id)
            || fields.iter().any(|&field| record.field(field).is_some())
    };
    let mut records = FxHashMap::<_, Vec<_>>::default();
    for record in after.defs().filter(may_be_rival) {
        td_eval::checkpoint();
        for name in names_of(record, None) {
            records
                .entry((name.scope, name.word, name.form))
                .or_default()
                .push(record);
        }
    }
    for name in &mut changed {
        let records_named =
            |word: &str| records.get(&(name.old.scope.clone(), word.to_owned(), name.old.form));
        name.is_shared = records_named(&name.old.word).is_some();
        let rivals = records_named(&name.new)
            .filter(|records| records.len() > 1 && name.old.form == CppForm::Generated);
        if let Some(rival) = rivals
            .into_iter()
            .flatten()
            .find_map(|rival| analysis.snapshot.record(&rival.name()))
        {
            return Err(Refused(format!(
                "{} is `{}` in C++ already",
                describe(analysis, rival),
                name.new
            )));
        }
    }
    Ok(())
}

/// Adds the uses of the `changed` names to a rename.
pub(super) fn follow(
    analysis: &Analysis,
    rename: &Rename,
    mut changed: Vec<Respelled>,
    renamed: &mut Renamed,
) -> Result<(), Refused> {
    let mut seen = FxHashSet::default();
    changed
        .retain(|name| seen.insert((name.old.scope.clone(), name.old.word.clone(), name.old.form)));
    if changed.iter().any(|name| name.is_guess) {
        renamed.note = Some(
            "It is not known which names this file's generators make of a def, so C++ may have others with the old one in them.",
        );
    }
    let old_words: FxHashSet<_> = changed.iter().map(|name| &name.old.word).collect();
    let fresh = changed
        .iter()
        .filter(|name| name.old.form == CppForm::Generated && !old_words.contains(&name.new));
    let new_names = fresh.map(|name| CppName {
        word: name.new.clone(),
        ..name.old.clone()
    });
    let names: Vec<_> = changed
        .iter()
        .map(|name| name.old.clone())
        .chain(new_names)
        .collect();
    let found = CppSearch {
        analysis,
        origin: rename.symbol.seed.file,
        names: &names,
    }
    .everywhere(GENERATORS)?;
    let mut offered = FxHashSet::default();
    for found in found {
        let Some(name) = changed.get(found.usage.name) else {
            is_no_clash(analysis, &found, &names[found.usage.name])?;
            continue;
        };
        if td_project::is_installed(analysis.db, found.file) || is_other_def(analysis, &found, name)
        {
            continue;
        }
        let Some((range, text)) = found.usage.respelled(&name.old.word, &name.new) else {
            renamed.unfollowed.push(found.place());
            continue;
        };
        let place = Location {
            file: found.file,
            range,
        };
        let is_edited = renamed.edit.replacements(found.file).iter().any(|other| {
            other
                .range
                .intersect(range)
                .is_some_and(|common| !common.is_empty())
        });
        if is_edited || !offered.insert(place) {
            continue;
        }
        let edit = if found.is_certain() && !name.is_shared {
            &mut renamed.edit
        } else {
            &mut renamed.possible
        };
        edit.replace(place, text);
    }
    Ok(())
}

/// Whether a longer word that holds the old name is that of a def, as `X0_Pair` may be.
fn is_other_def(analysis: &Analysis, found: &UseInFile, name: &Respelled) -> bool {
    let text = analysis.db.borrow_text(found.file).as_str();
    let word = td_syntax::text::word_at(text, found.usage.range.start().into());
    name.old.form == CppForm::Joined
        && [word, td_llvm::cpp::without_class_ending(word)]
            .iter()
            .any(|stem| analysis.snapshot.record(stem).is_some())
}

/// Refuses a new name that the C++ has for something else.
fn is_no_clash(analysis: &Analysis, found: &UseInFile, name: &CppName) -> Result<(), Refused> {
    // An op may have a getter of the new name from a trait, which its own then hides.
    let is_taken =
        matches!(name.scope, CppScope::Namespace(_)) || found.usage.role >= UseRole::Declares;
    if found.is_certain() && is_taken {
        return Err(Refused(format!(
            "C++ has a `{name}` already, at {}",
            place_label(analysis.db, found.place())
        )));
    }
    Ok(())
}
