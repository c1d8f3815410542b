//! The kinds of problem that a back end can have, and the generators that stop at them.

/// A problem of a back end.
pub type Problem = td_sema::problem::Problem<Rule>;
/// The problems that one part of the model has found.
pub type Report = td_sema::problem::Report<Rule>;

/// A part of the model that is checked as a whole.
pub trait CheckedPart: td_eval::Derived {
    /// The generators that read it. In a build that runs none of them, nothing in it matters.
    const GENERATORS: &[&[&str]];

    /// What is wrong in it.
    fn report(&self) -> &Report;
}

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
    /// An operand list is malformed.
    OperandList,
    /// A constraint is malformed, or ties what cannot be tied.
    OperandConstraint,
    /// A field that every instruction needs is `?`.
    UnsetField,
    /// The printer or the parser cannot read an asm string.
    AsmString,
    /// An alias does not fit its instruction.
    InstructionAlias,
    /// The expansion of a pseudo-instruction does not fit.
    PseudoExpansion,
    /// The two sides of a compression do not fit.
    Compression,
    /// The encoder or the disassembler cannot use an encoding.
    Encoding,
    /// The disassembler cannot tell two instructions apart.
    DecodingConflict,
    /// Nothing sets some bits of an encoding.
    UnsetBits,
    /// An operand has no bits.
    UnencodedOperand,
    /// `Size` does not fit the encoding.
    InstructionSize,
    /// An expression is no set of instructions.
    InstructionSet,
    /// Two `InstRW`s of a model have one instruction.
    OverlappingInstRw,
    /// A model lacks a write or a read.
    MissingResources,
    /// A model gives a write or a read twice.
    ResourcesTwice,
    /// A complete model lacks an instruction.
    IncompleteModel,
    /// A list of cycles does not fit its units.
    ResourceCycles,
    /// Something else is wrong in a model.
    SchedulingModel,
    /// Two processors or two features have one name.
    DuplicateName,
    /// A list has a feature twice.
    RepeatedFeature,
    /// A condition on features is malformed.
    FeatureCondition,
    /// A searchable table or its enum cannot be made.
    SearchableTable,
    /// An enumerator is no C++.
    EnumeratorName,
    /// A mapping between instructions cannot be made.
    InstructionMapping,
    /// C++ lacks a function or an enumerator that the generated code has.
    MissingCpp,
}

/// The generators that refuse a thing, by the step of theirs that does.
pub mod generators {
    use crate::instruction::Instruction;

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
    /// The one that makes the printer.
    pub const PRINTER: &[&str] = &["gen-asm-writer"];
    /// The one that makes the assembly parser.
    pub const PARSER: &[&str] = &["gen-asm-matcher"];
    /// The one that expands pseudo-instructions.
    pub const LOWERING: &[&str] = &["gen-pseudo-lowering"];
    /// The one that compresses instructions.
    pub const COMPRESSION: &[&str] = &["gen-compress-inst-emitter"];
    /// The one that makes the disassembler.
    pub const DISASSEMBLER: &[&str] = &["gen-disassembler"];
    /// Those that read encodings.
    pub const ENCODINGS: &[&str] = &["gen-emitter", "gen-disassembler"];
    /// The one that describes every instruction, and maps them to each other.
    pub const INSTRUCTION_INFO: &[&str] = &["gen-instr-info"];
    /// Those that read processors and their models.
    pub const SCHEDULES: &[&str] = &["gen-subtarget", "gen-instr-info"];
    /// The one that lists features.
    pub const SUBTARGET: &[&str] = &["gen-subtarget"];
    /// The one that makes searchable tables. It needs no back end.
    pub const TABLES: &[&str] = &["gen-searchable-tables"];
    /// The one that makes the opcodes of a back end's nodes.
    pub const NODE_INFO: &str = "gen-sd-node-info";
    /// Those that read the registers.
    pub const REGISTERS: &[&str] = &[
        "gen-register-info",
        "gen-register-bank",
        "gen-instr-info",
        "gen-dag-isel",
        "gen-global-isel",
    ];

    /// Whether a root that no build file names is taken to be built with a generator.
    pub fn is_usual(eval: &td_eval::Evaluation, generator: &str) -> bool {
        // A target in which nothing has a text has no parser.
        let has_text = |record| {
            Instruction::of(record)
                .is_some_and(|own| !own.is_built_in() && own.asm_string().is_some())
        };
        let may_run = !PARSER.contains(&generator) || crate::instruction::all(eval).any(has_text);
        TABLES.contains(&generator) || (crate::target(eval).is_some() && may_run)
    }
}
