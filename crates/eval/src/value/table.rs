//! The hash table behind interning. It holds only ids, and their hashes so that it can grow
//! without touching what they stand for.

use hashbrown::HashTable;

#[derive(Clone)]
pub(super) struct InternTable(HashTable<(u32, u32)>);

/// hashbrown takes its tag from the top bits and its bucket from the low ones.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl InternTable {
    pub(super) fn new(expected: usize) -> InternTable {
        InternTable(HashTable::with_capacity(expected))
    }

    #[inline]
    pub(super) fn find(&self, hash: u32, matches: impl Fn(u32) -> bool) -> Option<u32> {
        self.0
            .find(widen(hash), |&(own, id)| own == hash && matches(id))
            .map(|&(_, id)| id)
    }

    #[inline]
    pub(super) fn insert(&mut self, hash: u32, id: u32) {
        self.0
            .insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.allocation_size()
    }
}
