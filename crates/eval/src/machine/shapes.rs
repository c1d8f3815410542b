//! Shapes: the fields and parents that records share, worked out once for each list of parents.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::value::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldSlot {
    pub name: Value,
    pub ty: Type,
    /// The class that first declared it, or none if the def did.
    pub owner: Value,
    /// Declared with `field`: it prints first, and may stay unresolved.
    pub loose: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FieldLayout {
    pub fields: Vec<FieldSlot>,
    /// An open hash table of names, each with its position.
    index: Vec<(Value, u32)>,
}

impl FieldLayout {
    /// The slot of `name`, or the free one where it would go.
    #[inline]
    fn slot(&self, name: Value) -> usize {
        let mask = self.index.len() - 1;
        let mut slot = (name.0.wrapping_mul(0x9e37_79b9) >> 8) as usize & mask;
        while self.index[slot].0 != name && self.index[slot].0 != Value::NONE {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[inline]
    pub(crate) fn position(&self, name: Value) -> Option<usize> {
        if self.index.is_empty() {
            return None;
        }
        let (found, position) = self.index[self.slot(name)];
        (found == name).then_some(position as usize)
    }

    pub(crate) fn field(&self, name: Value) -> Option<FieldSlot> {
        self.position(name).map(|position| self.fields[position])
    }

    fn push(&mut self, field: FieldSlot) {
        self.fields.push(field);
        let mut first = self.fields.len() - 1;
        if self.fields.len() * 3 > self.index.len() * 2 {
            self.index = vec![(Value::NONE, 0); (self.index.len() * 2).max(8)];
            first = 0;
        }
        for position in first..self.fields.len() {
            let slot = self.slot(self.fields[position].name);
            self.index[slot] = (self.fields[position].name, position as u32);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeId(pub(crate) u32);

impl ShapeId {
    pub(crate) const EMPTY: ShapeId = ShapeId(0);
    /// The shape of the one record whose body is adding fields.
    const GROWING: ShapeId = ShapeId(1);
}

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub layout: Arc<FieldLayout>,
    pub parents: Vec<Value>,
    pub ty: Type,
}

/// A shape with one more parent, and the position in it of each of that parent's fields.
#[derive(Clone)]
pub(super) struct Merge {
    pub shape: ShapeId,
    /// `None` if they simply follow the fields that were there.
    pub positions: Option<Arc<[u32]>>,
}

#[derive(Clone)]
pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    merges: FxHashMap<(ShapeId, ShapeId, Value), Merge>,
    extensions: FxHashMap<(ShapeId, Vec<FieldSlot>), ShapeId>,
    /// What `GROWING` started from.
    base: ShapeId,
}

impl Shapes {
    pub(super) fn new() -> Shapes {
        let empty = Shape {
            layout: Arc::default(),
            parents: Vec::new(),
            ty: Type::RECORD,
        };
        Shapes {
            shapes: vec![empty; 2],
            merges: FxHashMap::default(),
            extensions: FxHashMap::default(),
            base: ShapeId::EMPTY,
        }
    }

    /// Adds a field to the record whose body is being read.
    pub(crate) fn extend(&mut self, shape: &mut ShapeId, field: FieldSlot) {
        if *shape != ShapeId::GROWING {
            self.shapes[1] = self[*shape].clone();
            self.base = std::mem::replace(shape, ShapeId::GROWING);
        }
        Arc::make_mut(&mut self.shapes[1].layout).push(field);
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    #[inline]
    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}

impl Machine {
    fn add_shape(&mut self, shape: Shape) -> ShapeId {
        if Arc::strong_count(&shape.layout) <= 2 {
            self.store.budget.record_bytes +=
                size_of_val(&shape.layout.fields[..]) + size_of_val(&shape.layout.index[..]);
        }
        self.shapes.shapes.push(shape);
        ShapeId(self.shapes.shapes.len() as u32 - 1)
    }

    /// The lasting id of a shape that [`Shapes::extend`] may have grown.
    pub(crate) fn seal(&mut self, shape: ShapeId) -> ShapeId {
        if shape != ShapeId::GROWING {
            return shape;
        }
        let base = self.shapes.base;
        let key = (
            base,
            self.shapes[shape].layout.fields[self.shapes[base].layout.fields.len()..].to_vec(),
        );
        self.shapes
            .extensions
            .get(&key)
            .copied()
            .unwrap_or_else(|| {
                let sealed = self.add_shape(self.shapes[shape].clone());
                self.shapes.extensions.insert(key, sealed);
                sealed
            })
    }

    /// `shape` with the parent `name`, whose own shape is `parent`.
    pub(super) fn merge(&mut self, shape: ShapeId, parent: ShapeId, name: Value) -> Merge {
        if let Some(merge) = self.shapes.merges.get(&(shape, parent, name)) {
            return merge.clone();
        }
        let mut merged = self.shapes[shape].clone();
        let added = self.shapes[parent].layout.clone();
        let before = merged.layout.fields.len();
        let mut positions = Vec::new();
        if before == 0 {
            merged.layout = added;
        } else {
            for &field in &added.fields {
                positions.push(merged.layout.position(field.name).unwrap_or_else(|| {
                    Arc::make_mut(&mut merged.layout).push(field);
                    merged.layout.fields.len() - 1
                }) as u32);
            }
        }
        merged.parents.push(name);
        merged.ty = self.store.record_type(&mut merged.parents.clone());
        let overlaps = positions
            .iter()
            .any(|&position| (position as usize) < before);
        let merge = Merge {
            shape: self.add_shape(merged),
            positions: overlaps.then(|| positions.into()),
        };
        self.shapes
            .merges
            .insert((shape, parent, name), merge.clone());
        merge
    }

    /// The shape of a record that an error has left incomplete.
    pub(crate) fn break_shape(&mut self, shape: ShapeId) -> ShapeId {
        let shape = self.seal(shape);
        if self.is_broken(self.shapes[shape].ty) {
            shape
        } else {
            self.merge(shape, ShapeId::EMPTY, self.broken).shape
        }
    }
}
