//! Which record of the old side is which of the new.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::side::DigestedItem;

#[derive(Default)]
pub(crate) struct Pairing<'s, 'a> {
    pub pairs: Vec<(&'s DigestedItem<'a>, &'s DigestedItem<'a>)>,
    pub added: Vec<&'s DigestedItem<'a>>,
    pub removed: Vec<&'s DigestedItem<'a>>,
    /// The places in `pairs` of those that are one of several alike, of which some came or went.
    guessed: FxHashSet<usize>,
}

pub(crate) fn by_name<'s, 'a>(
    old: &'s [DigestedItem<'a>],
    new: &'s [DigestedItem<'a>],
) -> Pairing<'s, 'a> {
    let mut unpaired: FxHashMap<_, _> = old.iter().map(|entry| (&*entry.name, entry)).collect();
    let mut pairing = Pairing::default();
    for entry in new {
        match unpaired.remove(&*entry.name) {
            Some(before) => pairing.pairs.push((before, entry)),
            None => pairing.added.push(entry),
        }
    }
    pairing.removed = old
        .iter()
        .filter(|entry| unpaired.contains_key(&*entry.name))
        .collect();
    pairing
}

/// For the old and the new side, each record's partner on the other.
struct Matcher<'s, 'a> {
    entries: [&'s [DigestedItem<'a>]; 2],
    partners: [Vec<Option<usize>>; 2],
    /// New records that are one of several alike, of which some came or went. Which is which is a guess.
    guessed: FxHashSet<usize>,
}

/// Adds the anonymous records to `pairing`, and gives those that have moved.
pub(crate) fn by_content<'s, 'a>(
    old: &'s [DigestedItem<'a>],
    new: &'s [DigestedItem<'a>],
    pairing: &mut Pairing<'s, 'a>,
) -> Vec<&'s DigestedItem<'a>> {
    let mut matcher = Matcher {
        entries: [old, new],
        partners: [vec![None; old.len()], vec![None; new.len()]],
        guessed: FxHashSet::default(),
    };
    let content = |entry: &DigestedItem| {
        td_eval::digest(&(entry.label, entry.parts.fields, entry.parts.parents))
    };
    matcher.pair_ends(content);
    matcher.pair_alike(true, |entry, _| content(entry));
    matcher.pair_alike(true, |entry, _| {
        td_eval::digest(&(entry.label, entry.parts.fields, entry.item.is_instance()))
    });
    // What is left has changed, if it comes from the same text or stands in the same place.
    matcher.pair_alike(false, |entry, _| {
        td_eval::digest(&(entry.label, entry.parts.parents, entry.item.statement()))
    });
    matcher.pair_alike(false, |entry, after| {
        td_eval::digest(&(entry.label, entry.parts.parents, after))
    });
    let [of_old, of_new] = &matcher.partners;
    pairing.removed.extend(
        old.iter()
            .zip(of_old)
            .filter(|(_, partner)| partner.is_none())
            .map(|(entry, _)| entry),
    );
    for (place, (entry, partner)) in new.iter().zip(of_new).enumerate() {
        if matcher.guessed.contains(&place) {
            pairing.guessed.insert(pairing.pairs.len());
        }
        match partner {
            Some(index) => pairing.pairs.push((&old[*index], entry)),
            None => pairing.added.push(entry),
        }
    }
    matcher.moved()
}

impl<'s, 'a> Matcher<'s, 'a> {
    fn pair(&mut self, old: usize, new: usize) {
        self.partners[0][old] = Some(new);
        self.partners[1][new] = Some(old);
    }

    /// Pairs the equal start and the equal end.
    fn pair_ends(&mut self, key: impl Fn(&DigestedItem) -> u64) {
        let [old, new] = self.entries;
        let is_equal = |&(left, right): &(usize, usize)| key(&old[left]) == key(&new[right]);
        let start = (0..old.len())
            .zip(0..new.len())
            .take_while(is_equal)
            .count();
        let end = (start..old.len())
            .rev()
            .zip((start..new.len()).rev())
            .take_while(is_equal);
        for (left, right) in (0..start).zip(0..start).chain(end) {
            self.pair(left, right);
        }
    }

    /// Pairs in order the unpaired records with equal keys; unless `uneven`, only where both sides
    /// have as many. `key` is also told the last paired record before, by its place on the old side.
    fn pair_alike(&mut self, uneven: bool, key: impl Fn(&DigestedItem, Option<usize>) -> u64) {
        let mut groups = FxHashMap::<_, [Vec<usize>; 2]>::default();
        for side in 0..2 {
            let mut after = None;
            for (index, entry) in self.entries[side].iter().enumerate() {
                match self.partners[side][index] {
                    Some(partner) => after = Some(if side == 0 { index } else { partner }),
                    None => groups.entry(key(entry, after)).or_default()[side].push(index),
                }
            }
        }
        for [old, new] in groups
            .into_values()
            .filter(|[old, new]| uneven || old.len() == new.len())
        {
            if old.len() != new.len() {
                self.guessed.extend(new.iter().take(old.len()));
            }
            for (left, right) in old.into_iter().zip(new) {
                self.pair(left, right);
            }
        }
    }

    fn moved(&self) -> Vec<&'s DigestedItem<'a>> {
        let sure = self.partners[1]
            .iter()
            .enumerate()
            .filter(|(new, _)| !self.guessed.contains(new));
        out_of_order(
            sure.filter_map(|(new, old)| Some((&self.entries[1][new], (*old)?)))
                .collect(),
        )
    }
}

impl<'s, 'a> Pairing<'s, 'a> {
    /// Of the defs whose order shows in generated code, the fewest whose moves explain their new order.
    pub(crate) fn moved_in_significant_order(&self) -> Vec<&'s DigestedItem<'a>> {
        let sure = self
            .pairs
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.guessed.contains(index));
        let mut ranked: Vec<_> = sure
            .filter_map(|(_, &(old, new))| Some((new, new.rank.and(old.rank)?)))
            .collect();
        ranked.sort_by_key(|(new, _)| new.rank);
        out_of_order(ranked)
    }
}

/// Of items in their new order, each with its old place, those outside the longest run that has kept its order.
fn out_of_order<T>(items: Vec<(T, usize)>) -> Vec<T> {
    // For each length, the item that ends the best run of that length; and for each item, the one before it.
    let mut ends = Vec::<usize>::new();
    let mut before = Vec::new();
    for (index, &(_, old)) in items.iter().enumerate() {
        let length = ends.partition_point(|&end| items[end].1 < old);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        if length == ends.len() {
            ends.push(index)
        } else {
            ends[length] = index
        }
    }
    let kept: FxHashSet<_> =
        std::iter::successors(ends.last().copied(), |&index| before[index]).collect();
    items
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !kept.contains(index))
        .map(|(_, (item, _))| item)
        .collect()
}
