//! Defining a name again: which statement goes, and where the new one can stand.

use td_eval::hir::StmtKind;
use td_eval::{Diagnostic, Evaluation, File, Location, RecordKind, Unit, UnitId};
use td_sema::place_label;
use td_syntax::SyntaxKind;

use super::Prompt;
use super::program::{Cut, Program, entry_file, pieces};
use crate::reply::Failure;

/// A statement that the new input replaces.
#[derive(Clone, PartialEq)]
pub struct Old {
    cut: Cut,
    /// Its input, if that holds nothing else.
    whole_entry: Option<usize>,
    /// Its place among all statements.
    position: usize,
    /// The statements before this one stay as they are when it goes.
    pub first_touched: usize,
    pub description: String,
}

/// The statement that declares `name` in the table in which `like` would.
fn holder(eval: &Evaluation, name: &str, like: &StmtKind) -> Option<UnitId> {
    let class = || Some(eval.class(name)?.signature.site.unit);
    let alias = || Some(eval.alias(eval.name(name)?)?.0.site.unit);
    let global = || Some(eval.global(eval.name(name)?)?.site.unit);
    match like {
        StmtKind::Class(_) | StmtKind::Deftype(..) => class().or_else(alias),
        StmtKind::Multiclass(_) => Some(eval.multiclass(name)?.site.unit),
        _ => eval
            .record(name)
            .map(|record| record.unit())
            .or_else(global),
    }
}

/// The names that the statements of `file` declare a second time, each with the clashing statement.
pub fn clashes(eval: &Evaluation, file: File, diagnostics: &[Diagnostic]) -> Vec<(String, Unit)> {
    let clash = |diagnostic: &Diagnostic| -> Option<(String, Unit)> {
        let unit = eval.unit_at(file, diagnostic.location.range.start())?;
        let td_eval::DiagnosticKind::AlreadyDefined(name) = &diagnostic.kind else {
            return None;
        };
        let is_own_name = unit.statement.declared_name() == Some(name);
        (is_own_name || diagnostic.code == "duplicate-def").then(|| (name.to_owned(), unit.clone()))
    };
    diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.location.file == file)
        .filter_map(clash)
        .collect()
}

/// The classes of `file` that fill a bare `class C;` from which a record was made. TableGen would
/// leave that record as it is, which is not what someone at a prompt means.
pub fn filled_classes(eval: &Evaluation, file: File) -> Vec<(String, Unit)> {
    let classes = eval
        .units_in(file)
        .filter(|unit| matches!(unit.statement.stmt.kind, StmtKind::Class(_)));
    let is_elsewhere = |unit: UnitId| eval.unit(unit).is_some_and(|unit| unit.file != file);
    let named =
        classes.filter_map(|unit| Some((unit.statement.declared_name()?.to_owned(), unit.clone())));
    named
        .filter(|(name, _)| {
            eval.derived_from(name)
                .any(|record| is_elsewhere(record.unit()))
        })
        .collect()
}

impl Prompt {
    /// The statements that hold these names, earliest first. The session must be without the new input.
    pub(super) fn holders(&self, names: &[(String, Unit)]) -> Result<Vec<Old>, Failure> {
        let mut olds = Vec::new();
        for (name, new) in names {
            let kind = &new.statement.stmt.kind;
            let Some(unit) =
                holder(&self.snapshot, name, kind).and_then(|id| self.snapshot.unit(id))
            else {
                continue;
            };
            let old = self.as_old(unit).filter(|old| !olds.contains(old));
            let made = self
                .snapshot
                .records_of(unit.id)
                .filter(|record| record.kind() == RecordKind::Named);
            if let (StmtKind::Def(_) | StmtKind::Defvar(_), Some(old), count @ 2..) =
                (kind, &old, made.count())
            {
                let statement = &old.description;
                let advice =
                    "define that statement or its multiclass again, or choose another name";
                return Err(format!(
                    "`{name}` is one of the {count} records of {statement}; {advice}"
                )
                .into());
            }
            olds.extend(old);
        }
        olds.sort_by_key(|old| old.position);
        Ok(olds)
    }

    fn as_old(&self, unit: &Unit) -> Option<Old> {
        let original = self.program.original(self.db(), unit.file).ok()?;
        let now = self.db().text(unit.file);
        let key = pieces(now.as_str())
            .into_iter()
            .find(|piece| piece.own.start() == unit.offset)?
            .key;
        let all = pieces(original.as_str());
        let is_cut = |nth: usize| {
            self.program
                .cuts
                .iter()
                .any(|cut| (cut.file, &cut.key, cut.nth) == (unit.file, &key, nth))
        };
        let namesakes = all
            .iter()
            .filter(|piece| piece.key == key)
            .enumerate()
            .filter(|&(nth, _)| !is_cut(nth));
        let nth = namesakes
            .filter(|(_, piece)| original.line_of(piece.own.start()) == now.line_of(unit.offset))
            .last()?
            .0;
        let words = key
            .split(' ')
            .take(if key.starts_with("defset") { 1 } else { 2 })
            .collect::<Vec<&str>>()
            .join(" ");
        Some(Old {
            description: format!(
                "`{words}` at {}",
                place_label(
                    self.db(),
                    Location {
                        file: unit.file,
                        range: unit.range()
                    }
                )
            ),
            whole_entry: self
                .program
                .number_of(self.db(), unit.file)
                .filter(|_| all.len() == 1),
            position: self
                .snapshot
                .units()
                .position(|other| other.id == unit.id)?,
            first_touched: self
                .snapshot
                .units()
                .position(|other| other.file == unit.file)?
                .saturating_sub(1),
            cut: Cut {
                file: unit.file,
                key,
                nth,
                fill: Vec::new(),
            },
        })
    }

    /// Where the last input of `longer` might stand, best first: in the old statement's place, there
    /// after the later inputs that it names, or at the end.
    pub(super) fn arrangements(&self, longer: &Program, olds: &[Old]) -> Vec<Program> {
        let needed = self.needed(longer, olds.first().map_or(0, |old| old.position));
        let mut fills = vec![vec![longer.count], needed, Vec::new()];
        fills.dedup();
        fills
            .iter()
            .map(|fill| arranged(longer, olds, fill))
            .collect()
    }

    /// The last input, and before it the inputs after `position` that it names, directly or not.
    fn needed(&self, longer: &Program, position: usize) -> Vec<usize> {
        let mut needed = vec![longer.count];
        let later: Vec<_> = self.snapshot.units().skip(position + 1).collect();
        for unit in later
            .into_iter()
            .rev()
            .filter(|unit| self.db().path(unit.file).extension().is_none())
        {
            let Some(number) = longer
                .number_of(self.db(), unit.file)
                .filter(|number| !needed.contains(number))
            else {
                continue;
            };
            let is_named = |name: &str| {
                needed
                    .iter()
                    .any(|user| mentions(&longer.entries[user], name))
            };
            if unit.statement.declared_name().is_some_and(is_named)
                || self
                    .snapshot
                    .records_of(unit.id)
                    .any(|record| is_named(&record.name()))
            {
                needed.insert(0, number);
            }
        }
        if let Some(old) = self.snapshot.units().nth(position) {
            needed.retain(|&number| old.file != entry_file(self.db(), number));
        }
        needed
    }
}

fn mentions(text: &str, name: &str) -> bool {
    td_syntax::tokens(text)
        .any(|token| token.kind == SyntaxKind::Ident && &text[token.range] == name)
}

/// `program` without the old statements, and with `fill` moved to the place of the first.
fn arranged(program: &Program, olds: &[Old], fill: &[usize]) -> Program {
    let mut program = program.clone();
    for list in program.lists() {
        list.retain(|number| !fill.contains(number));
    }
    for (index, old) in olds.iter().enumerate() {
        let fill = if index == 0 {
            fill.to_vec()
        } else {
            Vec::new()
        };
        let Some(gone) = old.whole_entry else {
            program.cuts.push(Cut {
                fill,
                ..old.cut.clone()
            });
            continue;
        };
        program.entries.remove(&gone);
        for list in program.lists() {
            *list = list
                .iter()
                .flat_map(|&number| {
                    if number == gone {
                        fill.clone()
                    } else {
                        vec![number]
                    }
                })
                .collect();
        }
    }
    program
}
