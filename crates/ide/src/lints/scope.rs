//! The files that lints are run for, and what lies beyond their root.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use td_eval::hir::{Assignment, Span, Stmt};
use td_eval::{Evaluation, File, Interrupted, Site, Text, Unit};
use td_syntax::{SyntaxKind, TextRange};

use crate::Analysis;
use crate::source::statements_in;

pub(super) struct Scope(Vec<File>);

impl Scope {
    pub fn new(a: &Analysis, files: &[File]) -> Scope {
        let is_linted = |&file: &File| -> bool {
            a.session.walk().inclusion_of(file).is_some() && !td_project::is_installed(a.db, file)
        };
        Scope(files.iter().copied().filter(is_linted).collect())
    }

    pub fn files(&self) -> impl Iterator<Item = File> {
        self.0.iter().copied()
    }

    pub fn holds(&self, file: File) -> bool {
        self.0.contains(&file)
    }

    /// Visits each statement of the files, also the nested ones.
    pub fn each_statement<'a>(
        &self,
        session: &'a Evaluation,
        mut visit: impl FnMut(&'a Unit, &'a Stmt),
    ) -> Result<(), Interrupted> {
        for unit in self.files().flat_map(|file| session.units_in(file)) {
            session.check_interrupt()?;
            statements_in(unit).for_each(|stmt| visit(unit, stmt));
        }
        Ok(())
    }
}

/// A file in an `include` folder serves roots that may be in no workspace.
pub(super) fn is_library(a: &Analysis, file: File) -> bool {
    a.db.path(file).iter().any(|part| part == "include")
}

/// Those of `names` that are spelled in text which this root does not evaluate, but which another
/// root that includes `file` may. A name that is not spelled there cannot be used there.
pub(crate) fn spelled_elsewhere<'n>(
    a: &Analysis,
    file: File,
    names: &FxHashSet<&'n str>,
) -> Result<FxHashSet<&'n str>, Interrupted> {
    let mut spelled: FxHashSet<&str> = FxHashSet::default();
    if names.is_empty() {
        return Ok(spelled);
    }
    // Where not every root can be found, any name may be used in one.
    let Ok(relatives) = crate::interim(a.db, |db| a.project.relatives(db, file))? else {
        return Ok(names.clone());
    };
    let own = a.session.walk().inclusions.iter().map(|inclusion| inclusion.variant.file);
    for other in relatives.into_iter().chain(own).collect::<FxHashSet<File>>() {
        let text: Arc<Text> = other.skim(a.db).unwrap_or_default();
        let unread: Vec<TextRange> = match a.session.walk().inclusion_of(other) {
            Some(inclusion) => a.db.regions(&inclusion.variant).inactive,
            None => vec![TextRange::up_to(td_syntax::TextSize::of(text.as_str()))],
        };
        for part in unread.into_iter().map(|range| &text.as_str()[range]) {
            for token in td_syntax::tokens(part).filter(|token| token.kind == SyntaxKind::Ident) {
                a.session.check_interrupt()?;
                spelled.extend(names.get(&part[token.range]));
            }
        }
    }
    Ok(spelled)
}

/// The statements around a site, from the outermost `let` or defset in.
pub(super) fn enclosing(session: &Evaluation, site: Site) -> Vec<(&Unit, &Stmt)> {
    let Some(unit) = session.unit(site.unit) else { return Vec::new() };
    let outers = std::iter::successors(Some(unit), |inner| session.unit(inner.outer?)).skip(1);
    let mut all: Vec<(&Unit, &Stmt)> = outers.map(|outer| (outer, &outer.statement.stmt)).collect();
    all.reverse();
    all.extend(unit.statement.stmt.around(site.span).map(|stmt| (unit, stmt)));
    all
}

/// The bits that a `let` sets, in rising order; none for the whole field. None unless all are known.
pub(super) fn bits_of(session: &Evaluation, unit: &Unit, item: &Assignment) -> Option<Vec<u32>> {
    let mut bits: Vec<u32> = Vec::new();
    for range in item.bits.chunks(1) {
        bits.extend(Some(session.range_numbers(unit, range)).filter(|numbers| !numbers.is_empty())?);
    }
    bits.sort_unstable();
    bits.dedup();
    Some(bits)
}

/// `Inst{7-4}`, as the `let` spells it.
pub(super) fn target_of(item: &Assignment) -> Span {
    Span { start: item.field.unwrap_or(item.span).start, end: item.value.span.start.saturating_sub(1) }
}
