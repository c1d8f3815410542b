//! Interned strings. They are bytes, since `!substr` may cut a character in two.

use std::borrow::Cow;
use std::hash::BuildHasher;

use super::table::InternTable;
use super::{Arena, STRING, Store, Value};
use crate::limits::{self, Limit};

#[derive(Clone, Copy)]
struct StringEntry {
    start: u32,
    len: u32,
    /// The cell of the def of this name, once something has asked for it.
    cell: u32,
}

#[derive(Clone)]
pub(super) struct Strings {
    bytes: Arena<u8>,
    entries: Arena<StringEntry>,
    table: InternTable,
}

impl Strings {
    pub(super) fn new(source_bytes: usize) -> Strings {
        let bytes = Arena::with_capacity(source_bytes * 4);
        let entries = Arena::with_capacity(source_bytes / 8);
        Strings {
            bytes,
            entries,
            table: InternTable::new(source_bytes / 40),
        }
    }

    #[inline]
    fn get(&self, string: Value) -> &[u8] {
        let entry = self.entries[string.index() / 2];
        &self.bytes[entry.start as usize..][..entry.len as usize]
    }

    /// The string, or else its hash.
    #[inline]
    fn find(&self, text: &[u8]) -> Result<Value, u32> {
        let hash = rustc_hash::FxBuildHasher.hash_one(text) as u32;
        self.table
            .find(hash, |id| self.get(Value(id)) == text)
            .map(Value)
            .ok_or(hash)
    }

    /// Interns the bytes from `start` on, which have just been appended.
    #[inline]
    fn add(&mut self, start: usize, hash: u32) -> Value {
        let string = Value(STRING | (self.entries.len() as u32 * 2));
        self.entries.push(StringEntry {
            start: start as u32,
            len: (self.bytes.len() - start) as u32,
            cell: 0,
        });
        self.table.insert(hash, string.0);
        string
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes.len() + self.entries.len() * size_of::<StringEntry>() + self.table.bytes()
    }
}

impl Store {
    #[inline]
    pub(crate) fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        let text = text.as_ref();
        if !self.afford_string(text.len()) {
            return Value::POISON;
        }
        self.strings.find(text).unwrap_or_else(|hash| {
            self.strings.bytes.extend_from_slice(text);
            self.strings
                .add(self.strings.bytes.len() - text.len(), hash)
        })
    }

    /// Interns a name. Unlike a computed string it is never refused.
    #[inline]
    pub(crate) fn name(&mut self, text: &str) -> Value {
        self.strings.find(text.as_bytes()).unwrap_or_else(|hash| {
            self.strings.bytes.extend_from_slice(text.as_bytes());
            self.strings
                .add(self.strings.bytes.len() - text.len(), hash)
        })
    }

    pub(crate) fn concat(&mut self, left: Value, right: Value) -> Value {
        let [first, second] = [left, right].map(|string| self.strings.entries[string.index() / 2]);
        let code = left.is_code() || right.is_code();
        if first.len == 0 || second.len == 0 {
            return if first.len == 0 { right } else { left }.formatted(code);
        }
        if !self.afford_string((first.len + second.len) as usize) {
            return Value::POISON;
        }
        let start = self.strings.bytes.len();
        for part in [first, second] {
            self.strings
                .bytes
                .extend_from_within(part.start as usize..(part.start + part.len) as usize);
        }
        match self.strings.find(&self.strings.bytes[start..]) {
            Ok(known) => {
                self.strings.bytes.truncate(start);
                known.formatted(code)
            }
            Err(hash) => self.strings.add(start, hash).formatted(code),
        }
    }

    #[inline]
    pub(crate) fn afford_string(&mut self, length: usize) -> bool {
        if length > limits::STRING_BYTES {
            self.exceed(Limit::StringBytes);
        }
        self.spend(4 + length / 4)
    }

    pub(crate) fn known_string(&self, text: &str) -> Option<Value> {
        self.strings.find(text.as_bytes()).ok()
    }

    #[inline]
    pub(crate) fn as_bytes(&self, value: Value) -> Option<&[u8]> {
        value.is_string().then(|| self.strings.get(value))
    }

    /// The bytes of a string, and none for any other value.
    #[inline]
    pub(crate) fn bytes(&self, string: Value) -> &[u8] {
        self.as_bytes(string).unwrap_or_default()
    }

    pub(crate) fn text(&self, string: Value) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(string))
    }

    #[inline]
    pub(crate) fn string_cell(&self, string: Value) -> u32 {
        self.strings.entries[string.index() / 2].cell
    }

    pub(crate) fn set_string_cell(&mut self, string: Value, cell: u32) {
        self.strings.entries[string.index() / 2].cell = cell;
    }
}
