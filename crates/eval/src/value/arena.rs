//! A vector that is copied with room to grow.

use std::ops::{Deref, DerefMut};

/// A copy of an evaluation always adds to its tables, and growing would copy them once more.
/// Memory that is never touched costs nothing.
const ROOM: usize = 4;

#[derive(Debug)]
pub(crate) struct Arena<T>(Vec<T>);

impl<T> Arena<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Arena<T> {
        Arena(Vec::with_capacity(capacity))
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Arena<T> {
        Arena(Vec::new())
    }
}

impl<T: Clone> Clone for Arena<T> {
    fn clone(&self) -> Arena<T> {
        let mut copy = Vec::with_capacity(self.0.len() * ROOM);
        copy.extend_from_slice(&self.0);
        Arena(copy)
    }
}

impl<T> Deref for Arena<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Arena<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}
