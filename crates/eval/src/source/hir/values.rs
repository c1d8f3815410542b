//! Values, types and calls as they are written.

use super::{Name, Span};
use crate::operators::Op;

/// A class or multiclass with its arguments.
#[derive(Debug)]
pub struct ClassRef {
    /// Its tokens.
    pub span: Span,
    /// What stands between `<` and `>`.
    pub args: Box<[Arg]>,
}

impl ClassRef {
    /// Its first token.
    pub fn name(&self) -> Name {
        Span::token(self.span.start)
    }
}

/// One argument of a class or multiclass.
#[derive(Debug)]
pub struct Arg {
    /// What stands before the `=`, if it is given by name.
    pub name: Option<Box<Expr>>,
    /// Its value.
    pub value: Expr,
}

/// A type as it is written.
#[derive(Debug)]
pub struct TypeRef {
    /// Its tokens.
    pub span: Span,
    /// What it says.
    pub kind: TypeKind,
}

/// The forms of a written type.
#[derive(Debug)]
pub enum TypeKind {
    /// A syntax error has left none.
    Missing,
    /// `bit`.
    Bit,
    /// `int`.
    Int,
    /// `string`.
    String,
    /// `code`.
    Code,
    /// `dag`.
    Dag,
    /// `bits<N>`.
    Bits(i64),
    /// `list<T>`.
    List(Box<TypeRef>),
    /// A class or a `deftype`.
    Named,
}

/// `a`, `a-b` or `a...b`.
#[derive(Debug)]
pub struct Range {
    /// The first number.
    pub start: Expr,
    /// The last, unless there is only one.
    pub end: Option<Expr>,
}

/// A value as it is written.
#[derive(Debug)]
pub struct Expr {
    /// Its tokens.
    pub span: Span,
    /// Its parts.
    pub kind: ExprKind,
}

/// The forms of a written value.
#[derive(Debug)]
pub enum ExprKind {
    /// A syntax error has left none.
    Missing,
    /// `?`.
    Unset,
    /// A decimal or hexadecimal number.
    Int(i64),
    /// `0b101`, whose digits give its width.
    Binary(i64),
    /// One or more adjacent string tokens.
    String,
    /// `[{ ... }]`.
    Code,
    /// A word.
    Name,
    /// `C<args>`.
    Instance(Box<ClassRef>),
    /// `{a, b}`.
    Bits(Box<[Expr]>),
    /// `[a, b]`, perhaps with a type.
    List(Box<[Expr]>, Option<Box<TypeRef>>),
    /// The operator, then the arguments.
    Dag(Box<[DagArg]>),
    /// `!op(...)`.
    Operation(Box<Operation>),
    /// A condition or a key with its value.
    Case(Box<[Expr; 2]>),
    /// `value.field`.
    Field(Box<Expr>, Option<Name>),
    /// `value{ranges}`.
    BitSlice(Box<Slice>),
    /// `value[ranges]`.
    ListSlice(Box<Slice>),
    /// The pieces, and whether a last `#` has nothing after it.
    Paste(Box<[Expr]>, bool),
}

/// A part of some bits or of a list.
#[derive(Debug)]
pub struct Slice {
    /// What it is taken from.
    pub value: Expr,
    /// What stands between the brackets.
    pub ranges: Box<[Range]>,
    /// `l[0,]` is a list, where `l[0]` is an element.
    pub trailing_comma: bool,
}

/// The operator or an argument of a dag.
#[derive(Debug)]
pub struct DagArg {
    /// Its value.
    pub value: Expr,
    /// The token of its `$name`.
    pub name: Option<u32>,
}

/// A use of a bang operator.
#[derive(Debug)]
pub struct Operation {
    /// Its tokens.
    pub span: Span,
    /// `None` if there is no operator of this name.
    pub op: Option<Op>,
    /// What stands between `<` and `>`.
    pub ty: Option<TypeRef>,
    /// What stands between the parentheses.
    pub operands: Box<[Expr]>,
}

impl Range {
    pub(super) fn ends(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.start).chain(&self.end)
    }
}

impl Expr {
    /// The expressions directly inside it, in the order in which they are written.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Instance(call) => call.args.iter().map(|arg| &arg.value).collect(),
            ExprKind::Bits(parts) | ExprKind::List(parts, _) | ExprKind::Paste(parts, _) => {
                parts.iter().collect()
            }
            ExprKind::Dag(args) => args.iter().map(|arg| &arg.value).collect(),
            ExprKind::Operation(operation) => operation.operands.iter().collect(),
            ExprKind::Case(case) => case.iter().collect(),
            ExprKind::Field(record, _) => vec![record],
            ExprKind::BitSlice(slice) | ExprKind::ListSlice(slice) => std::iter::once(&slice.value)
                .chain(slice.ranges.iter().flat_map(Range::ends))
                .collect(),
            _ => Vec::new(),
        }
    }
}
