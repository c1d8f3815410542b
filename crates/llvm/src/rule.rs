//! The kinds of problem that a back end can have, and the generators that stop at them.

/// A problem of a back end.
pub type Problem = td_sema::problem::Problem<Rule>;
/// The problems that one part of the model has found.
pub type Report = td_sema::problem::Report<Rule>;

/// A kind of problem. Each has a lint, whose page gives the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Something in a pattern has too few or too many operands.
    OperandCount,
    /// A `$name` is no operand of its instruction.
    UnknownOperand,
    /// A pattern gives an operand another class than its list does.
    OperandMismatch,
    /// A name in a pattern is unbound, dead, repeated or missing.
    PatternName,
    /// No type fits a node.
    TypeContradiction,
    /// Several types fit a node.
    OpenType,
    /// Something stands where a pattern cannot have it.
    MisplacedNode,
    /// The tests that a fragment asks for do not go together.
    FragmentTest,
    /// `mayLoad`, `mayStore` or `hasSideEffects` disagrees with a pattern.
    PatternFlags,
    /// The generator leaves a pattern out.
    DroppedPattern,
    /// A pattern lacks a predicate that its instruction has.
    MissingPredicate,
    /// Another pattern always wins.
    ShadowedPattern,
    /// A class has no sub-register at an index.
    UnknownSubRegister,
    /// An encoding takes bits from a field that is no operand.
    UnknownEncodingOperand,
    /// An expression is no set of registers.
    RegisterSet,
    /// A register or a class is defined wrongly.
    RegisterDefinition,
}

/// The generators that refuse a thing, by the step of theirs that does.
pub mod generators {
    /// None: the build passes.
    pub const NONE: &[&str] = &[];
    /// Those that read patterns and infer their types.
    pub const PATTERNS: &[&str] = &[
        "gen-dag-isel",
        "gen-global-isel",
        "gen-fast-isel",
        "gen-instr-info",
        "gen-instr-docs",
    ];
    /// The one that makes a matcher of every pattern.
    pub const MATCHER: &[&str] = &["gen-dag-isel"];
    /// Those that read every instruction's operands and constraints.
    pub const INSTRUCTIONS: &[&str] = &[
        "gen-instr-info",
        "gen-asm-writer",
        "gen-asm-matcher",
        "gen-emitter",
        "gen-disassembler",
        "gen-dag-isel",
        "gen-global-isel",
        "gen-subtarget",
    ];
    /// Those that read assembly strings.
    pub const ASSEMBLY: &[&str] = &["gen-asm-writer", "gen-asm-matcher"];
    /// The one that makes the encoder.
    pub const EMITTER: &[&str] = &["gen-emitter"];
    /// Those that read the registers.
    pub const REGISTERS: &[&str] = &[
        "gen-register-info",
        "gen-register-bank",
        "gen-instr-info",
        "gen-dag-isel",
        "gen-global-isel",
    ];
}
