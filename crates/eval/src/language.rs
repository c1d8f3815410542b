//! Where the same text means something else in another version of LLVM.

/// The first LLVM that takes `Class<name = value>`.
pub const NAMED_ARGUMENTS_SINCE: u32 = 17;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LanguageVersion {
    /// The major version of LLVM.
    pub version: u32,
    /// The arguments of a parent multiclass are checked and converted like any others.
    pub converts_parent_arguments: bool,
    /// A `!cond` or `!foldl` of type `bit` is its own bit 0, and so prints without `{0}`.
    pub bit_is_its_own_bit: bool,
    /// `!cond` leaves the cases after the chosen one alone.
    pub has_lazy_cond: bool,
}

impl LanguageVersion {
    pub(crate) fn of(llvm_version: u32) -> LanguageVersion {
        LanguageVersion {
            version: llvm_version,
            converts_parent_arguments: llvm_version >= 23,
            bit_is_its_own_bit: llvm_version >= 23,
            has_lazy_cond: llvm_version >= 24,
        }
    }
}
