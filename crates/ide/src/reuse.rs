//! The parts of a whole file's answer that each statement gives, kept for the next version of the file.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use td_syntax::{GreenNode, SyntaxKind, SyntaxNode};

/// What each statement gave last time, with ranges that count from its start.
pub struct Reuse<Key, Part> {
    last: FxHashMap<Key, Part>,
    next: FxHashMap<Key, Part>,
}

impl<Key, Part> Default for Reuse<Key, Part> {
    fn default() -> Self {
        Reuse {
            last: FxHashMap::default(),
            next: FxHashMap::default(),
        }
    }
}

impl<Key: Eq + Hash, Part> Reuse<Key, Part> {
    /// The part for a statement, which `make` works out unless it is known.
    pub(crate) fn part(&mut self, key: Key, make: impl FnOnce() -> Part) -> &Part {
        let known = self.last.remove(&key);
        self.next
            .entry(key)
            .or_insert_with(|| known.unwrap_or_else(make))
    }

    /// Ends an answer, and forgets the statements that it did not have.
    pub(crate) fn finish(&mut self) {
        self.last.clear();
        std::mem::swap(&mut self.last, &mut self.next);
    }
}

/// A node by its address. A reparse keeps the nodes that an edit has not touched.
pub struct SameNode(GreenNode);

impl SameNode {
    /// None for what is no statement, or holds top-level ones.
    pub(crate) fn of(node: &SyntaxNode) -> Option<SameNode> {
        let is_whole = node.kind().is_statement()
            && !matches!(
                node.kind(),
                SyntaxKind::Let | SyntaxKind::Defset | SyntaxKind::Include
            );
        is_whole.then(|| SameNode(node.green().to_owned()))
    }
}

impl PartialEq for SameNode {
    fn eq(&self, other: &SameNode) -> bool {
        std::ptr::eq(&*self.0, &*other.0)
    }
}

impl Eq for SameNode {}

impl Hash for SameNode {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(&*self.0, state);
    }
}
