//! Results that outlast a pass, for as long as the records that they read stay the same.
//!
//! A check asks for each record's result by the values that it depends on. Equal values have equal
//! ids, so alike records share one result, an edit redoes only what it touched, and work that was
//! interrupted goes on where it stopped.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::{Evaluation, Snapshot};
use crate::lock;

/// A question whose answer is remembered. It names all that the answer depends on, other than the
/// records and classes that are reached from there.
pub trait Question: Any + Clone + Eq + Hash + Send + Sync {
    /// It may hold values, names and [`crate::DefId`]s, but no [`crate::RecordId`] and no site.
    type Answer: Clone + Send + Sync;
}

/// How deep answers may rest on each other and still outlast their pass.
const DEEPEST: u32 = 100;

/// What an answer was worked out from.
#[derive(Default)]
struct Reads {
    /// Each cell with what it held.
    cells: Vec<(u32, u64)>,
    /// The other answers that it took.
    answers: Vec<Arc<Basis>>,
    /// Something was read that no cell holds, so the answer is good for this pass only.
    is_untracked: bool,
}

/// The reads of a finished answer. Those who took the answer share it, so it is checked once in a pass.
struct Basis {
    cells: Box<[(u32, u64)]>,
    answers: Box<[Arc<Basis>]>,
    is_untracked: bool,
    /// The longest chain of answers below it.
    depth: u32,
    /// The generation that it was made in.
    made_in: u64,
    /// The last generation in which it was found to hold.
    held_in: AtomicU64,
}

impl Basis {
    fn new(mut reads: Reads, generation: u64) -> Basis {
        reads.cells.sort_unstable();
        reads.cells.dedup();
        reads.answers.sort_unstable_by_key(Arc::as_ptr);
        reads.answers.dedup_by_key(|answer| Arc::as_ptr(answer));
        let depth = reads
            .answers
            .iter()
            .map(|answer| answer.depth + 1)
            .max()
            .unwrap_or(0);
        if depth > DEEPEST {
            return Basis::new(
                Reads {
                    is_untracked: true,
                    ..Reads::default()
                },
                generation,
            );
        }
        Basis {
            cells: reads.cells.into(),
            answers: reads.answers.into(),
            is_untracked: reads.is_untracked,
            depth,
            made_in: generation,
            held_in: AtomicU64::new(generation),
        }
    }

    fn holds_in(&self, eval: &Evaluation) -> bool {
        if self.made_in == eval.generation
            || self.held_in.load(Ordering::Relaxed) == eval.generation
        {
            return true;
        }
        let holds = !self.is_untracked
            && self
                .cells
                .iter()
                .all(|&(cell, value)| eval.m.cells.peek(cell).value == value)
            && self.answers.iter().all(|answer| answer.holds_in(eval));
        if holds {
            self.held_in.store(eval.generation, Ordering::Relaxed);
        }
        holds
    }
}

type Known<Q> = FxHashMap<Q, (<Q as Question>::Answer, Arc<Basis>)>;

/// The answers to one type of question.
#[derive(Clone)]
struct Answers<Q: Question> {
    premise: u64,
    /// Copies of an evaluation share it until one adds an answer.
    known: Arc<Known<Q>>,
}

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
    fn with<Q: Question, T>(&self, premise: u64, work: impl FnOnce(&mut Answers<Q>) -> T) -> T {
        let mut tables = lock(&self.0);
        let table: &mut dyn Any = &mut **tables.entry(TypeId::of::<Q>()).or_insert_with(|| {
            Box::new(Answers::<Q> {
                premise,
                known: Arc::default(),
            })
        });
        let Some(answers) = table.downcast_mut::<Answers<Q>>() else {
            unreachable!("a table is filed under its own type")
        };
        if std::mem::replace(&mut answers.premise, premise) != premise {
            answers.known = Arc::default();
        }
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
        self.remember_given(0, question, work_out)
    }

    /// The same, for an answer that depends on nothing but the defs of some classes. It may read them in any way.
    pub fn remember_for_classes<Q: Question>(
        &self,
        classes: &[&str],
        question: Q,
        work_out: impl FnOnce() -> Q::Answer,
    ) -> Q::Answer {
        let mut premise = 0;
        for record in classes.iter().flat_map(|class| self.derived_from(class)) {
            let def = record.def().value;
            let fields = self.m.cells.peek(self.m.store.words(def)[0].0 + 1).value;
            premise = crate::digest(&(premise, def, fields));
        }
        self.remember_given(premise, question, || {
            let answer = work_out();
            note(|reads| *reads = Reads::default());
            answer
        })
    }

    /// The same, for answers that also depend on something of the whole root, of which `premise` is
    /// a digest. When that changes, all answers to this type of question are dropped.
    pub fn remember_given<Q: Question>(
        &self,
        premise: u64,
        question: Q,
        work_out: impl FnOnce() -> Q::Answer,
    ) -> Q::Answer {
        let known = self.remembered.with(premise, |answers: &mut Answers<Q>| {
            answers
                .known
                .get(&question)
                .filter(|(_, basis)| basis.holds_in(self))
                .cloned()
        });
        let (answer, basis) = known.unwrap_or_else(|| {
            OPEN.with_borrow_mut(|open| open.push(Reads::default()));
            let _recording = Recording;
            let answer = work_out();
            let mut reads = Reads::default();
            note(|open| reads = std::mem::take(open));
            let entry = (answer, Arc::new(Basis::new(reads, self.generation)));
            self.remembered.with(premise, |answers| {
                Arc::make_mut(&mut answers.known).insert(question, entry.clone())
            });
            entry
        });
        note(|outer| outer.answers.push(basis));
        answer
    }
}
