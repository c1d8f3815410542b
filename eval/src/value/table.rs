//! The hash table behind interning. It holds only ids, and their hashes so that it can grow
//! without touching what they stand for.

pub(super) struct Table {
    slots: Vec<u64>,
    len: usize,
}

impl Table {
    pub(super) fn new() -> Table {
        Table { slots: vec![0; 1 << 10], len: 0 }
    }

    /// The id with this hash that `matches`, or else the slot for [`Table::insert`].
    #[inline]
    pub(super) fn find(&self, hash: u32, matches: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mask: usize = self.slots.len() - 1;
        let mut index: usize = hash as usize & mask;
        loop {
            let slot: u64 = self.slots[index];
            if slot == 0 {
                return Err(index);
            }
            if (slot >> 32) as u32 == hash && matches(slot as u32) {
                return Ok(slot as u32);
            }
            index = (index + 1) & mask;
        }
    }

    /// `id` must not be 0.
    #[inline]
    pub(super) fn insert(&mut self, slot: usize, hash: u32, id: u32) {
        self.slots[slot] = u64::from(hash) << 32 | u64::from(id);
        self.len += 1;
        if self.len * 8 > self.slots.len() * 5 {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let larger: Vec<u64> = vec![0; self.slots.len() * if self.len < 1 << 16 { 4 } else { 2 }];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            if let Err(free) = self.find((slot >> 32) as u32, |_| false) {
                self.slots[free] = slot;
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.slots.len() * size_of::<u64>()
    }
}
