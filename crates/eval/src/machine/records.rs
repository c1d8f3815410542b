//! Records: as drafts, and once they are finished.

use std::sync::Arc;

use super::shapes::ShapeId;
use crate::value::{Arena, Value};
use crate::{Site, UnitId};

/// The part that one statement has in making a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    /// The `def`, or the `C<args>` of an instance.
    Def,
    /// The multiclass's name in a `defm`.
    Defm,
    /// The same, where llvm-tblgen loses the location because the def stands in a waiting loop.
    UnlistedDefm,
    /// A parent of a multiclass.
    Inherited,
}

/// Where a record comes from, outermost first.
#[derive(Debug, Hash)]
pub struct Origin {
    /// The def, or the multiclass that a defm names.
    pub site: Site,
    /// Its part.
    pub link: Link,
    pub(crate) inner: Option<Arc<Origin>>,
}

impl Origin {
    pub(crate) fn new(site: Site) -> Arc<Origin> {
        Arc::new(Origin {
            site,
            link: Link::Def,
            inner: None,
        })
    }

    /// From the outermost `defm` in to the `def`.
    pub fn links(&self) -> impl Iterator<Item = &Origin> {
        std::iter::successors(Some(self), |outer| outer.inner.as_deref())
    }

    /// From the `def` out to the outermost `defm`.
    pub fn outwards(&self) -> impl DoubleEndedIterator<Item = &Origin> + ExactSizeIterator {
        self.links()
            .collect::<smallvec::SmallVec<[&Origin; 8]>>()
            .into_iter()
            .rev()
    }

    /// The site of the `def`, or of the `C<args>` of an instance.
    pub fn def_site(&self) -> Site {
        self.links().last().unwrap_or(self).site
    }
}

impl Drop for Origin {
    /// A chain can be as long as the file, which is too long for recursion.
    fn drop(&mut self) {
        let mut next = self.inner.take();
        while let Some(mut inner) = next.and_then(Arc::into_inner) {
            next = inner.inner.take();
        }
    }
}

/// An `assert`, or without a condition a `dump`.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct PendingCheck {
    pub site: Site,
    pub condition: Value,
    pub message: Value,
}

/// A record that may still hold variables.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Draft {
    pub name: Value,
    pub kind: RecordKind,
    pub shape: ShapeId,
    pub values: Vec<Value>,
    pub checks: Vec<PendingCheck>,
    pub origin: Arc<Origin>,
}

impl Draft {
    pub(crate) fn new(name: Value, kind: RecordKind, site: Site) -> Draft {
        Draft {
            name,
            kind,
            shape: ShapeId::EMPTY,
            values: Vec::new(),
            checks: Vec::new(),
            origin: Origin::new(site),
        }
    }
}

/// How a record got its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordKind {
    /// It was given one.
    Named,
    /// A `def` without a name.
    Nameless,
    /// A class used as a value.
    Instance,
}

#[derive(Debug)]
pub(crate) struct Finished {
    /// A string, or an anonymous name.
    pub name: Value,
    pub def: Value,
    /// The class with its arguments, if it is a class used as a value.
    pub instance: Value,
    pub kind: RecordKind,
    pub shape: ShapeId,
    pub unit: UnitId,
    pub values: Vec<Value>,
    pub origin: Arc<Origin>,
}

impl Finished {
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Finished>() + size_of::<Origin>() + size_of_val(&self.values[..])
    }
}

/// A record of one evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RecordId(pub(crate) u32);

/// Finished records. They belong to their statement's memo, and outlive a pass.
#[derive(Clone, Default)]
pub(crate) struct Records {
    /// Copies of an evaluation share them.
    slab: Arena<Arc<Finished>>,
    /// The shape of each, side by side, for the many searches by class.
    shapes: Arena<ShapeId>,
    free: Vec<RecordId>,
    /// The records of this pass, in the order in which they were finished.
    pub order: Vec<RecordId>,
    pub unit: UnitId,
}

impl Records {
    pub(super) fn with_capacity(capacity: usize) -> Records {
        Records {
            slab: Arena::with_capacity(capacity),
            ..Records::default()
        }
    }

    pub(super) fn add(&mut self, record: Finished) -> RecordId {
        let id = self.free.pop().unwrap_or(RecordId(self.slab.len() as u32));
        match self.slab.get_mut(id.0 as usize) {
            Some(free) => {
                self.shapes[id.0 as usize] = record.shape;
                *free = Arc::new(record);
            }
            None => {
                self.shapes.push(record.shape);
                self.slab.push(Arc::new(record));
            }
        }
        self.order.push(id);
        id
    }

    /// Gives back the records' room, and says how many bytes that was.
    pub(crate) fn release(&mut self, ids: &[RecordId]) -> usize {
        self.free.extend(ids.iter().rev());
        let mut bytes = 0;
        for id in ids {
            let record = &mut self.slab[id.0 as usize];
            bytes += record.bytes();
            *record = Arc::new(Finished {
                values: Vec::new(),
                origin: record.origin.clone(),
                ..**record
            });
        }
        bytes
    }

    #[inline]
    pub(crate) fn shape(&self, id: RecordId) -> ShapeId {
        self.shapes[id.0 as usize]
    }

    /// Whether a copy of the evaluation has the very same record under this id.
    pub(crate) fn is_shared_with(&self, id: RecordId, copy: &Records) -> bool {
        let own = &self.slab[id.0 as usize];
        copy.slab
            .get(id.0 as usize)
            .is_some_and(|other| Arc::ptr_eq(own, other))
    }

    pub(super) fn instances_of_unit(&self, unit: UnitId) -> impl Iterator<Item = RecordId> {
        let others = move |id: &RecordId| self[*id].unit != unit;
        self.order
            .iter()
            .copied()
            .rev()
            .skip_while(others)
            .take_while(move |id| !others(id))
    }
}

impl std::ops::Index<RecordId> for Records {
    type Output = Finished;

    #[inline]
    fn index(&self, id: RecordId) -> &Finished {
        &self.slab[id.0 as usize]
    }
}
