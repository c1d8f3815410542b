//! What a root may cost. Each limit is far above anything in LLVM; docs/differences.md lists both.

/// The largest file.
pub const FILE_BYTES: usize = 64 << 20;
/// The most text in one root.
pub const ROOT_BYTES: usize = 256 << 20;
/// How deep includes may nest.
pub const INCLUDE_DEPTH: usize = 100;
/// How many includes one root may have.
pub const INCLUSIONS: usize = 50_000;
/// Class instances, one inside another.
pub const RECURSION: u32 = 20_000;
/// Levels of one value, or of fields that refer to each other.
pub const VALUE_DEPTH: u16 = 50_000;
/// The parts of one value, counted as it would be printed.
pub const VALUE_PARTS: u32 = 32_000_000;
/// The longest list.
pub const LIST_LENGTH: usize = 4_000_000;
/// The longest string.
pub const STRING_BYTES: usize = 32 << 20;
/// The widest `bits` type.
pub const BITS_WIDTH: u32 = 16_384;
/// The most records in one root.
pub const RECORDS: usize = 2_000_000;
/// Work is counted in steps, each of about one word read or written.
pub const STATEMENT_WORK: u64 = 400_000_000;
/// The most steps of work for one root.
pub const ROOT_WORK: u64 = 2_000_000_000;
/// The most memory that one statement may add.
pub const STATEMENT_BYTES: usize = 600 << 20;
/// The most memory for one root.
pub const ROOT_MEMORY_BYTES: usize = 1400 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Recursion,
    ValueDepth,
    ValueParts,
    ListLength,
    StringBytes,
    BitsWidth,
    Records,
    Work,
    Memory,
}

impl Limit {
    pub(crate) fn message(self) -> String {
        match self {
            Limit::Recursion => format!(
                "class instances nest deeper than the recursion limit of {RECURSION}; does this call ever end? A condition on a field stays open inside its class; test an argument or a `defvar`"
            ),
            Limit::ValueDepth => {
                format!("a value nests deeper than the limit of {VALUE_DEPTH} levels")
            }
            Limit::ValueParts => format!("a value is larger than the limit of {VALUE_PARTS} parts"),
            Limit::ListLength => {
                format!("a list or range is longer than the limit of {LIST_LENGTH} elements")
            }
            Limit::StringBytes => format!(
                "a string is longer than the limit of {} MB",
                STRING_BYTES >> 20
            ),
            Limit::BitsWidth => {
                format!("a `bits` value is wider than the limit of {BITS_WIDTH} bits")
            }
            Limit::Records => format!("this makes more than the limit of {RECORDS} records"),
            Limit::Work => format!(
                "this takes more work than the limit of {STATEMENT_WORK} steps for a statement and {ROOT_WORK} for a root"
            ),
            Limit::Memory => format!(
                "this takes more memory than the limit of {} MB for a statement and {} MB for a root",
                STATEMENT_BYTES >> 20,
                ROOT_MEMORY_BYTES >> 20
            ),
        }
    }
}

pub(crate) fn includes_exceeded() -> String {
    format!(
        "includes go past the limit of {INCLUDE_DEPTH} levels, {INCLUSIONS} files or {} MB",
        ROOT_BYTES >> 20
    )
}
