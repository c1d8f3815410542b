//! The kinds of problem that a dialect can have, and the generators that stop at them.

use td_sema::problem::Spot;

/// A problem of a dialect.
pub type Problem = td_sema::problem::Problem<Rule>;
/// The problems that one part of the model has found.
pub type Report = td_sema::problem::Report<Rule>;

/// A kind of problem. Each has a lint, whose page gives the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// An `assemblyFormat` is malformed, or does not fit what it prints.
    AssemblyFormat,
    /// The variadic operands or results of an op cannot be told apart.
    VariadicSegments,
    /// A name is used twice, or its accessor is taken.
    MemberName,
    /// Something else is wrong in an op, a type, an attribute or an interface.
    Definition,
    /// A rewrite does not fit its ops, or its symbols are unbound or bound twice.
    Rewrite,
    /// A rewrite gives an operand for an attribute, or the other way round.
    RewriteArgument,
    /// A trait names nothing of its op.
    TraitName,
    /// A trait names a parent or a terminator that the dialect lacks.
    UnknownOp,
    /// An op asks to override a method that its interface lacks.
    UnknownMethod,
    /// A mnemonic, a flag or a case of an enum is there twice.
    RepeatedSpelling,
    /// A placeholder lacks its underscore.
    Placeholder,
    /// C++ lacks a method or a function that the generated code needs.
    MissingCpp,
}

/// The generators of ODS. Each def is made by them in some root, so it does not matter which of them a root's own build runs.
pub const GENERATORS: &[&str] = &["mlir-tblgen"];

/// A problem that mlir-tblgen stops at.
pub(crate) fn refused(rule: Rule, spot: Spot, message: impl Into<String>) -> Problem {
    Problem::new(rule, GENERATORS, spot, message)
}

/// A problem that only the C++ compiler would find, or nobody.
pub(crate) fn doubted(rule: Rule, spot: Spot, message: impl Into<String>) -> Problem {
    Problem::new(rule, &[], spot, message)
}
