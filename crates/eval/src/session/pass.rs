//! A pass: the walk through a root's statements, which can stop between any two.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use td_syntax::TextSize;

use super::Evaluation;
use super::units::Whereabouts;
use crate::evaluator::{Context, NestedIncludes, NestedStep, Opening};
use crate::hir::{Statement, StmtKind};
use crate::{
    Database, Diagnostic, File, FileStep, Inclusion, Interrupted, Lowered, Text, UnitId, Walk,
};

#[derive(Clone)]
pub(super) struct Frame {
    pub inclusion: usize,
    pub lowered: Arc<Lowered>,
    pub next: usize,
}

#[derive(Clone, Default)]
pub(super) struct Pass {
    pub frames: Vec<Frame>,
    pub next_top: usize,
    pub context: Context,
    /// The open `let`s and defsets.
    pub outers: Vec<UnitId>,
    /// For each inclusion, the offset before which its statements have been taken.
    pub progress: Vec<u32>,
    /// The files that have been entered, by inclusion.
    pub lowered: Vec<(usize, Arc<Lowered>)>,
    /// For each inclusion that has been entered, a digest of its file's path.
    pub file_keys: Vec<u64>,
    pub work: u64,
    pub callers: OnceLock<Arc<super::instantiations::Callers>>,
    pub evaluated: usize,
    /// The root has met a limit, and the rest of it is not evaluated.
    pub exhausted: bool,
    pub done: bool,
}

/// The statements of each file as it was last read, by a digest of its path and its answers to
/// `#ifdef`s. With them, a pass in another database parses only the files that differ.
#[derive(Clone, Default)]
pub(super) struct LoweredFiles(FxHashMap<u64, (Arc<Text>, Arc<Lowered>)>);

/// A digest of an inclusion's path, and one of that with its answers.
pub(super) fn keys(db: &Database, read: &Inclusion) -> (u64, u64) {
    let file_key = crate::digest(&db.path(read.variant.file).as_os_str());
    (file_key, crate::digest(&(file_key, &read.variant.answers)))
}

/// Parses and lowers a root's files on another thread, in the order in which they will be needed.
pub(super) fn lower_ahead(db: &Database, walk: &Walk, known: &LoweredFiles) {
    if walk.inclusions.len() > 1 {
        let db = db.clone();
        let variants: Vec<_> = walk.inclusions[1..]
            .iter()
            .filter(|read| !known.0.contains_key(&keys(&db, read).1))
            .map(|inclusion| inclusion.variant.clone())
            .collect();
        let lower = std::panic::AssertUnwindSafe(move || {
            for variant in &variants {
                db.lowered(variant);
            }
        });
        // Without the thread, the pass lowers each file itself.
        let _ = std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn(|| salsa::Cancelled::catch(lower));
    }
}

impl Evaluation {
    pub(super) fn restart(&mut self) {
        let inclusions = self.walk.inclusions.len();
        self.next_generation();
        self.m.restart();
        self.waypoints.clear();
        self.units.restart(inclusions);
        self.pass = Pass {
            progress: vec![0; inclusions],
            file_keys: vec![0; inclusions],
            ..Pass::default()
        };
    }

    /// Whether the pass is finished, or has gone past an offset in an inclusion.
    pub(super) fn has_passed(&self, stop: Option<(usize, u32)>) -> bool {
        self.pass.done
            || stop.is_some_and(|(inclusion, offset)| self.pass.progress[inclusion] > offset)
    }

    /// Takes a finished pass on through one more file, and returns what is wrong in that.
    pub(super) fn append(
        &mut self,
        db: &Database,
        file: File,
    ) -> Result<Vec<Diagnostic>, Interrupted> {
        self.next_generation();
        let before = self.extent();
        self.pass.next_top = self.walk.tops.len();
        self.pass.done = false;
        Arc::make_mut(&mut self.walk).append(db, &self.root, file, db.path(file));
        let inclusions = self.walk.inclusions.len();
        self.pass.progress.resize(inclusions, 0);
        self.pass.file_keys.resize(inclusions, 0);
        self.units.by_inclusion.resize(inclusions, Vec::new());
        self.advance(db, None)?;
        Ok(self.diagnostics_after(before))
    }

    /// Goes on until the end, or until the next statement of an inclusion starts at or after an offset.
    pub(super) fn advance(
        &mut self,
        db: &Database,
        until: Option<(usize, u32)>,
    ) -> Result<(), Interrupted> {
        while !self.has_passed(until) {
            self.set_waypoint_if_due();
            let Some(frame) = self.pass.frames.last_mut() else {
                self.next_top(db);
                continue;
            };
            let inclusion = frame.inclusion;
            match frame
                .lowered
                .steps
                .get(frame.next)
                .filter(|_| !self.pass.exhausted)
            {
                Some(&FileStep::Run(offset, _))
                    if until.is_some_and(|stop| stop.0 == inclusion && stop.1 <= offset.into()) =>
                {
                    break;
                }
                Some(FileStep::Run(..)) if crate::interrupt::is_raised() => {
                    return Err(Interrupted);
                }
                Some(FileStep::Run(offset, statement)) => {
                    frame.next += 1;
                    let offset = *offset;
                    let statement = statement.clone();
                    // The tables are in the middle of a statement.
                    self.take(db, inclusion, offset, statement)
                        .inspect_err(|_| self.rewind_to_last(|_| true))?;
                }
                Some(FileStep::Close) => {
                    frame.next += 1;
                    self.m.store.start_budget(u64::MAX);
                    self.pass.context.close(&mut self.m);
                    self.pass.outers.pop();
                }
                None => {
                    self.pass.progress[inclusion] = u32::MAX;
                    self.pass.frames.pop();
                }
            }
        }
        Ok(())
    }

    fn next_top(&mut self, db: &Database) {
        self.pass.next_top += 1;
        match self.walk.tops.get(self.pass.next_top - 1) {
            Some(&top) => self.enter(db, top),
            None => {
                self.pass.done = true;
                self.units.sweep(&mut self.m);
                self.fresh_bytes = self.fresh_bytes.or(Some(self.bytes_used()));
            }
        }
    }

    fn load(&mut self, db: &Database, inclusion: usize) -> Arc<Lowered> {
        let lowered = self.lowered(db, inclusion);
        self.pass.file_keys[inclusion] = keys(db, &self.walk.inclusions[inclusion]).0;
        self.pass.lowered.push((inclusion, lowered.clone()));
        lowered
    }

    /// The statements of an inclusion.
    pub(super) fn lowered(&mut self, db: &Database, inclusion: usize) -> Arc<Lowered> {
        let read = &self.walk.inclusions[inclusion];
        let (_, key) = keys(db, read);
        let lowered = match self.lowered_files.0.get(&key) {
            Some((text, lowered)) if *text == read.text => lowered.clone(),
            _ => db.lowered(&read.variant),
        };
        self.lowered_files
            .0
            .insert(key, (read.text.clone(), lowered.clone()));
        lowered
    }

    fn enter(&mut self, db: &Database, inclusion: usize) {
        let lowered = self.load(db, inclusion);
        self.pass.frames.push(Frame {
            inclusion,
            lowered,
            next: 0,
        });
    }

    /// The inclusion that the `include` at `offset` reads.
    fn included(&self, inclusion: usize, offset: TextSize) -> Option<usize> {
        let includes = &self.walk.inclusions[inclusion].includes;
        includes[includes
            .binary_search_by_key(&offset, |include| include.range.start())
            .ok()?]
        .inclusion
    }

    fn place(&mut self, inclusion: usize, offset: TextSize, statement: &Arc<Statement>) -> UnitId {
        let file = self.walk.inclusions[inclusion].variant.file;
        let outer = self.pass.outers.last().copied();
        let at = Whereabouts {
            file,
            offset,
            outer,
            inclusion,
        };
        self.units
            .place(statement, at, self.pass.file_keys[inclusion])
    }

    fn take(
        &mut self,
        db: &Database,
        inclusion: usize,
        offset: TextSize,
        statement: Arc<Statement>,
    ) -> Result<(), Interrupted> {
        self.pass.progress[inclusion] = u32::from(offset) + 1;
        self.pass.callers.take();
        let id = self.place(inclusion, offset, &statement);
        if matches!(statement.stmt.kind, StmtKind::Include) {
            if let Some(included) = self.included(inclusion, offset) {
                self.enter(db, included);
            }
            return Ok(());
        }
        let mut includes = NestedIncludes::default();
        self.place_includes(db, id, inclusion, offset, &statement, &mut includes);
        self.bring_up_to_date(id, &statement, &includes)?;
        let opening = self.units.slots[id.index()]
            .memo
            .as_ref()
            .map_or(&Opening::Nothing, |memo| &memo.opening);
        self.pass.context.enter(&mut self.m, opening);
        if matches!(statement.stmt.kind, StmtKind::Let(..) | StmtKind::Defset(_)) {
            self.pass.outers.push(id);
        }
        Ok(())
    }

    /// Gives slots to the statements of the files that are included inside a statement.
    fn place_includes(
        &mut self,
        db: &Database,
        id: UnitId,
        inclusion: usize,
        offset: TextSize,
        statement: &Statement,
        all: &mut NestedIncludes,
    ) {
        for &span in &statement.includes {
            let mut steps = Vec::new();
            if let Some(included) = self.included(inclusion, offset + statement.range(span).start())
            {
                self.place_file(db, included, &mut steps, all);
            }
            all.insert((id, span.start), steps);
        }
    }

    fn place_file(
        &mut self,
        db: &Database,
        inclusion: usize,
        steps: &mut Vec<NestedStep>,
        all: &mut NestedIncludes,
    ) {
        self.pass.progress[inclusion] = u32::MAX;
        for step in &self.load(db, inclusion).steps {
            let FileStep::Run(offset, statement) = step else {
                steps.push(NestedStep::Close);
                continue;
            };
            let id = self.place(inclusion, *offset, statement);
            if let Some(memo) = self.units.slots[id.index()].memo.take() {
                memo.release(&mut self.m);
            }
            self.place_includes(db, id, inclusion, *offset, statement, all);
            match statement.stmt.kind {
                StmtKind::Include => {
                    if let Some(inner) = self.included(inclusion, *offset) {
                        self.place_file(db, inner, steps, all);
                    }
                }
                _ => steps.push(NestedStep::Run(id, statement.clone())),
            }
        }
    }
}
