//! What a `defm` makes: a count for its lens, and the records in full.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use td_eval::facts::{Role, Target};
use td_eval::hir::StmtKind;
use td_eval::{Evaluation, File, Link, Location, Site, Snapshot, Unit, UnitId};
use td_sema::words::counted;
use td_sema::{Analysis, Code, Statement, Subject, token_at};
use td_syntax::{TextRange, TextSize};

use crate::reuse::Reuse;

/// About how much text an expansion may have.
const MOST_BYTES: usize = 4 << 20;

/// Records in full, for an editor to show beside their source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expansion {
    /// The name of what was expanded.
    pub title: String,
    /// As `--print-records` prints them.
    pub text: String,
    /// The name in the source that it is the expansion of.
    pub anchor: TextRange,
    /// What [`follow`] finds it again by.
    pub key: ExpansionKey,
}

/// What an expansion is of, in terms that outlast edits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ExpansionKey {
    /// A record or a class.
    Name(String),
    /// A statement.
    Statement {
        /// The template that it is in, with its own keyword and name.
        label: String,
        /// A digest of all its text.
        digest: String,
    },
}

/// How many of a top-level statement's records come through each multiclass that a `defm` names.
fn counts_in(snapshot: &Snapshot, unit: UnitId) -> Vec<(Site, usize)> {
    let mut counts = FxHashMap::default();
    for link in snapshot
        .records_of(unit)
        .flat_map(|record| record.origin().links())
    {
        if matches!(link.link, Link::Defm | Link::UnlistedDefm) {
            *counts.entry(link.site).or_default() += 1;
        }
    }
    Vec::from_iter(counts)
}

/// What [`defm_counts`] keeps, by the version of each statement's evaluation.
pub type KeptCounts = Reuse<u64, Vec<(Site, usize)>>;

/// The keyword of each `defm` in the file, with the number of records that come from it.
pub fn defm_counts(
    snapshot: &Snapshot,
    file: File,
    kept: &mut KeptCounts,
) -> Vec<(TextRange, usize)> {
    let mut counts = FxHashMap::<Site, usize>::default();
    // A `defm` in a multiclass makes records wherever that is used, but never before its file.
    let may_expand = |unit: &&Unit| {
        unit.statement.stmt.as_def().is_none()
            || matches!(unit.statement.stmt.kind, StmtKind::Defm(_))
    };
    for unit in snapshot
        .units()
        .skip_while(|unit| unit.file != file)
        .filter(may_expand)
    {
        for &(site, count) in kept.part(snapshot.version_of(unit.id), || {
            counts_in(snapshot, unit.id)
        }) {
            *counts.entry(site).or_default() += count;
        }
    }
    kept.finish();
    let defms = Statement::all_in(snapshot, file)
        .filter(|statement| matches!(statement.syntax.kind, StmtKind::Defm(_)));
    defms
        .map(|defm| {
            (
                defm.code.first().range(),
                defm.parents()
                    .filter_map(|parent| counts.get(&parent.name().site()))
                    .sum(),
            )
        })
        .collect()
}

/// The record or class that is named at `offset`, or else the records of the statement around it.
pub fn expand(analysis: &Analysis, file: File, offset: TextSize) -> Option<Expansion> {
    let eval = &*analysis.snapshot;
    match token_at(&analysis.tree(file), offset)
        .and_then(|token| Subject::at(eval, file, &token, offset))
    {
        Some((Subject::Name(_, _, Target::Def(def)), anchor)) => {
            named(eval, &eval.def(def)?.name(), anchor)
        }
        Some((Subject::Name(name, Role::Declares, Target::Class(_)), anchor)) => {
            class(eval, name.text(), anchor)
        }
        Some((Subject::DefiningStatement(statement), _)) => of_statement(statement),
        _ => of_statement(
            Code::inside(
                eval,
                Location {
                    file,
                    range: TextRange::empty(offset),
                },
            )?
            .statement(),
        ),
    }
}

/// The expansion that `key` came from, as it is now. `offset` is where its anchor has moved to, unless that was deleted.
pub fn follow(
    eval: &Evaluation,
    file: File,
    offset: Option<TextSize>,
    key: &ExpansionKey,
) -> Option<Expansion> {
    let wanted = match key {
        ExpansionKey::Name(name) => {
            return named(eval, name, TextRange::empty(offset.unwrap_or_default()));
        }
        ExpansionKey::Statement { label, .. } => label,
    };
    let alike: Vec<_> = Statement::all_in(eval, file)
        .filter(|&statement| label_of(statement) == *wanted)
        .collect();
    let start = |statement: &&Statement| u32::from(statement.code.range().start());
    let unchanged = alike.iter().filter(|&&statement| key_of(statement) == *key);
    let nearest =
        unchanged.min_by_key(|found| start(found).abs_diff(offset.unwrap_or_default().into()));
    let at_anchor = || {
        alike
            .iter()
            .filter(|statement| offset.is_some_and(|at| statement.code.range().contains(at)))
            .max_by_key(start)
    };
    let only_named = || {
        alike
            .first()
            .filter(|statement| alike.len() == 1 && statement.syntax.name().is_some())
    };
    of_statement(*nearest.or_else(at_anchor).or_else(only_named)?)
}

fn label_of(statement: Statement) -> String {
    let template = statement
        .code
        .unit
        .statement
        .declared_name()
        .unwrap_or_default();
    format!(
        "{template} {} {}",
        statement.keyword(),
        statement.heading().text()
    )
}

fn key_of(statement: Statement) -> ExpansionKey {
    ExpansionKey::Statement {
        label: label_of(statement),
        digest: td_eval::digest(&statement.code.text()).to_string(),
    }
}

/// The record, or else the class, of this name.
pub fn named(eval: &Evaluation, name: &str, anchor: TextRange) -> Option<Expansion> {
    let Some(record) = eval.record(name) else {
        return class(eval, name, anchor);
    };
    Some(Expansion {
        title: name.to_owned(),
        text: record.to_string(),
        anchor,
        key: ExpansionKey::Name(name.to_owned()),
    })
}

fn class(eval: &Evaluation, name: &str, anchor: TextRange) -> Option<Expansion> {
    Some(Expansion {
        title: name.to_owned(),
        text: eval.class(name)?.to_string(),
        anchor,
        key: ExpansionKey::Name(name.to_owned()),
    })
}

fn of_statement(statement: Statement) -> Option<Expansion> {
    let name = statement.heading();
    if statement.is_class() {
        return class(name.eval, name.text(), name.range());
    }
    let made = statement.records();
    let mut text = format!("// {}\n", counted(made.len(), "record"));
    for (position, record) in made.iter().enumerate() {
        if text.len() > MOST_BYTES {
            text += &format!(
                "\n// and {} more; `:expand` in tdrepl shows them all\n",
                made.len() - position
            );
            break;
        }
        text += &format!("\n{record}");
    }
    Some(Expansion {
        title: name.one_line(crate::render::PART_WIDTH),
        text,
        anchor: name.range(),
        key: key_of(statement),
    })
}
