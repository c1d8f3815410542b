//! The state that statements share, as numbered cells, and the trace of what one statement reads
//! and writes. A statement need not run again while every cell that it read holds the same value.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::value::Arena;

/// Whether some def is named `anonymous_N` for an N that had not been given out.
pub(crate) const RESERVED_NAMES: u32 = 1;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell {
    /// 0 for "absent".
    pub value: u64,
    /// Where to find what the value stands for. No statement depends on it.
    pub index: u32,
    stamp: u32,
}

#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(crate) struct Read {
    cell: u32,
    value: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    cell: u32,
    index: u32,
    value: u64,
}

/// A flag that printing can set, which has the cells only to read.
#[derive(Default)]
pub(crate) struct Flag(AtomicBool);

impl Flag {
    pub(crate) fn set(&self, value: bool) {
        self.0.store(value, Ordering::Relaxed);
    }

    pub(crate) fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Clone for Flag {
    fn clone(&self) -> Flag {
        Flag(self.get().into())
    }
}

#[derive(Clone)]
pub(crate) struct Cells {
    cells: Arena<Cell>,
    stamp: u32,
    pub tracking: bool,
    reads: Vec<Read>,
    /// What the current statement has overwritten.
    undo: Vec<Write>,
    /// The cell of each write of this pass, so that the pass can be taken back.
    journal: Arena<u32>,
    /// What the few writes to a cell that was not empty replaced, by their places in the journal.
    replaced: Vec<(usize, Write)>,
    /// The statement depends on something that no cell holds, and runs in every pass.
    pub volatile: Flag,
}

impl Cells {
    pub(crate) fn new(tracking: bool, capacity: usize) -> Cells {
        let mut cells = Arena::with_capacity(capacity);
        cells.resize(2, Cell::default());
        Cells {
            cells,
            stamp: 0,
            tracking,
            reads: Vec::new(),
            undo: Vec::new(),
            journal: Arena::default(),
            replaced: Vec::new(),
            volatile: Flag::default(),
        }
    }

    /// The first of `count` new cells. It is never 0.
    pub(crate) fn allocate(&mut self, count: usize) -> u32 {
        let first = self.cells.len();
        self.cells.resize(first + count, Cell::default());
        first as u32
    }

    pub(crate) fn bytes_used(&self) -> usize {
        self.cells.len() * size_of::<Cell>()
    }

    pub(crate) fn clear(&mut self) {
        for cell in self.cells.iter_mut() {
            cell.value = 0;
            cell.stamp = 0;
        }
        self.stamp = 0;
        self.journal.clear();
        self.replaced.clear();
    }

    /// How many writes this pass has made.
    pub(crate) fn writes(&self) -> usize {
        self.journal.len()
    }

    /// Takes back all writes but the first `kept`. An emptied cell keeps its index, as in [`Cells::clear`].
    pub(crate) fn rewind(&mut self, kept: usize) {
        for position in (kept..self.journal.len()).rev() {
            let cell = self.journal[position] as usize;
            let cell = &mut self.cells[cell];
            match self.replaced.pop_if(|(own, _)| *own == position) {
                Some((_, old)) => {
                    cell.value = old.value;
                    cell.index = old.index;
                }
                None => cell.value = 0,
            }
        }
        self.journal.truncate(kept);
    }

    #[inline]
    fn set(&mut self, cell: u32, new: Cell) -> Write {
        let Cell { value, index, .. } = std::mem::replace(&mut self.cells[cell as usize], new);
        let old = Write { cell, index, value };
        if self.tracking {
            if value != 0 {
                self.replaced.push((self.journal.len(), old));
            }
            self.journal.push(cell);
        }
        old
    }

    pub(crate) fn begin(&mut self) {
        if self.stamp == u32::MAX {
            for cell in self.cells.iter_mut() {
                cell.stamp = 0;
            }
            self.stamp = 0;
        }
        self.stamp += 1;
        self.reads.clear();
        self.undo.clear();
        self.volatile.set(false);
    }

    #[inline]
    pub(crate) fn peek(&self, cell: u32) -> Cell {
        self.cells[cell as usize]
    }

    #[inline]
    pub(crate) fn read(&mut self, cell: u32) -> Cell {
        let found = &mut self.cells[cell as usize];
        if self.tracking && found.stamp != self.stamp {
            found.stamp = self.stamp;
            self.reads.push(Read {
                cell,
                value: found.value,
            });
        }
        *found
    }

    #[inline]
    pub(crate) fn write(&mut self, cell: u32, value: u64, index: u32) {
        let stamp = self.stamp;
        let old = self.set(
            cell,
            Cell {
                value,
                index,
                stamp,
            },
        );
        self.undo.push(old);
    }

    /// What the statement read, and what it left in the cells that it wrote.
    pub(crate) fn trace(&self) -> (Box<[Read]>, Box<[Write]>) {
        let writes = self.undo.iter().map(|&Write { cell, .. }| Write {
            cell,
            index: self.peek(cell).index,
            value: self.peek(cell).value,
        });
        (self.reads[..].into(), writes.collect())
    }

    pub(crate) fn undo(&mut self) {
        let undo: Vec<_> = self.undo.drain(..).rev().collect();
        self.replay(&undo);
    }

    pub(crate) fn hold(&self, reads: &[Read]) -> bool {
        reads
            .iter()
            .all(|&Read { cell, value }| self.cells[cell as usize].value == value)
    }

    pub(crate) fn replay(&mut self, writes: &[Write]) {
        for &Write { cell, index, value } in writes {
            self.set(
                cell,
                Cell {
                    value,
                    index,
                    stamp: 0,
                },
            );
        }
    }
}
