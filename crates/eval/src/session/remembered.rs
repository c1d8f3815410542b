//! Results that outlast a pass, for as long as the records that they read stay the same.
//!
//! A check asks for each record's result by the values that it depends on. Equal values have equal
//! ids, so alike records share one result, an edit redoes only what it touched, and work that was
//! interrupted goes on where it stopped.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{Evaluation, Snapshot};
use crate::lock;

/// A question whose answer is remembered. It names all that the answer depends on, other than the
/// records and classes that are reached from there.
pub trait Question: Any + Clone + Eq + Hash + Send {
    /// It may hold values, names and [`crate::DefId`]s, but no [`crate::RecordId`] and no site.
    type Answer: Clone + Send + Sync;
}

/// What an answer was worked out from.
#[derive(Clone, Default)]
struct Reads {
    /// Each cell with what it held.
    cells: Vec<(u32, u64)>,
    /// Something was read that no cell holds, so the answer is good for this pass only.
    is_untracked: bool,
}

struct Entry<Answer> {
    answer: Answer,
    reads: Reads,
    generation: u64,
}

type Answers<Q> = FxHashMap<Q, Arc<Entry<<Q as Question>::Answer>>>;

trait AnyAnswers: Any + Send {
    fn copy(&self) -> Box<dyn AnyAnswers>;
}

impl<Q: Question> AnyAnswers for Answers<Q> {
    fn copy(&self) -> Box<dyn AnyAnswers> {
        Box::new(self.clone())
    }
}

/// The answers to each type of question.
#[derive(Default)]
pub(super) struct Remembered(Mutex<FxHashMap<TypeId, Box<dyn AnyAnswers>>>);

impl Clone for Remembered {
    fn clone(&self) -> Remembered {
        Remembered(Mutex::new(
            lock(&self.0)
                .iter()
                .map(|(&key, answers)| (key, (**answers).copy()))
                .collect(),
        ))
    }
}

impl Remembered {
    fn with<Q: Question, T>(&self, work: impl FnOnce(&mut Answers<Q>) -> T) -> T {
        let mut tables = lock(&self.0);
        let table: &mut dyn Any = &mut **tables
            .entry(TypeId::of::<Q>())
            .or_insert_with(|| Box::new(Answers::<Q>::default()));
        let Some(answers) = table.downcast_mut() else {
            unreachable!("a table is filed under its own type")
        };
        work(answers)
    }
}

thread_local! {
    /// The reads of the answers that this thread is working out, the innermost last.
    static OPEN: RefCell<Vec<Reads>> = const { RefCell::new(Vec::new()) };
}

/// Takes the innermost entry off [`OPEN`], also when an interrupt unwinds.
struct Recording;

impl Drop for Recording {
    fn drop(&mut self) {
        OPEN.with_borrow_mut(Vec::pop);
    }
}

fn note(change: impl FnOnce(&mut Reads)) {
    OPEN.with_borrow_mut(|open| {
        if let Some(reads) = open.last_mut() {
            change(reads);
        }
    });
}

pub(super) fn note_untracked_read() {
    note(|reads| reads.is_untracked = true);
}

impl Evaluation {
    #[inline]
    pub(super) fn note_read(&self, cell: u32) {
        note(|reads| reads.cells.push((cell, self.m.cells.peek(cell).value)));
    }
}

impl Snapshot {
    /// Returns the last answer to `question` if all that it read is unchanged, and else calls `work_out`.
    pub fn remember<Q: Question>(
        &self,
        question: Q,
        work_out: impl FnOnce() -> Q::Answer,
    ) -> Q::Answer {
        let holds = |entry: &Arc<Entry<Q::Answer>>| {
            entry.generation == self.generation
                || (!entry.reads.is_untracked
                    && entry
                        .reads
                        .cells
                        .iter()
                        .all(|&(cell, value)| self.m.cells.peek(cell).value == value))
        };
        let known = self
            .remembered
            .with(|answers: &mut Answers<Q>| answers.get(&question).cloned());
        let entry = known.filter(holds).unwrap_or_else(|| {
            OPEN.with_borrow_mut(|open| open.push(Reads::default()));
            let _recording = Recording;
            let answer = work_out();
            let mut reads = Reads::default();
            note(|open| reads = std::mem::take(open));
            reads.cells.sort_unstable();
            reads.cells.dedup();
            let entry = Arc::new(Entry {
                answer,
                reads,
                generation: self.generation,
            });
            self.remembered
                .with(|answers| answers.insert(question, entry.clone()));
            entry
        });
        note(|outer| {
            outer.cells.extend_from_slice(&entry.reads.cells);
            outer.is_untracked |= entry.reads.is_untracked;
        });
        entry.answer.clone()
    }
}
