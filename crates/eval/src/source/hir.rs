//! Lowered statements. They point at their own tokens by index and hold no position in a file,
//! so that moving a statement, or editing its comments, changes nothing that was made from it.

use td_syntax::{TextRange, TextSize};

use crate::operators::Op;

/// A run of a statement's tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn token(index: u32) -> Span {
        Span { start: index, end: index + 1 }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// One token that is a name.
pub type Name = Span;

/// A top-level statement. Of a `let` or `defset` it is only the header.
#[derive(Debug)]
pub struct Statement {
    pub(super) text: Box<str>,
    pub(super) tokens: Box<[TextRange]>,
    /// Equal for statements with the same tokens.
    pub(crate) fingerprint: u64,
    /// Stays the same while the body of a named statement is edited.
    pub(crate) identity: u64,
    /// It holds a syntax error.
    pub(crate) damaged: bool,
    /// The includes in its blocks.
    pub(crate) includes: Box<[Span]>,
    pub stmt: Stmt,
}

impl Statement {
    /// The text of the span's first token.
    #[inline]
    pub fn word(&self, span: Span) -> &str {
        &self.text[self.tokens[span.start as usize]]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.text[self.range(span)]
    }

    /// The span's place in the statement's text.
    pub fn range(&self, span: Span) -> TextRange {
        let token = |index: u32| -> TextRange {
            self.tokens.get(index as usize).or(self.tokens.last()).copied().unwrap_or_default()
        };
        if span.start < span.end {
            token(span.start).cover(token(span.end - 1))
        } else {
            token(span.start.saturating_sub(1))
        }
    }

    /// The token that holds the byte at `offset`.
    pub fn token_at(&self, offset: TextSize) -> Option<Span> {
        let index: usize = self.tokens.partition_point(|token| token.end() <= offset);
        self.tokens.get(index).filter(|token| token.contains(offset)).map(|_| Span::token(index as u32))
    }

    /// The tokens that lie inside `range`.
    pub fn span_of(&self, range: TextRange) -> Span {
        let start: usize = self.tokens.partition_point(|token| token.start() < range.start());
        Span {
            start: start as u32,
            end: self.tokens.partition_point(|token| token.end() <= range.end()).max(start) as u32,
        }
    }

    pub fn text_len(&self) -> TextSize {
        TextSize::of(&*self.text)
    }

    /// The name that it declares, if that is written as one word.
    pub fn declared_name(&self) -> Option<&str> {
        self.stmt.name().map(|name| self.word(name))
    }
}

#[derive(Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug)]
pub enum StmtKind {
    Include,
    Class(Box<Template<Box<[Member]>>>),
    Multiclass(Box<Template<Block>>),
    Def(Box<Def>),
    Defm(Box<Def>),
    Defvar(Box<Defvar>),
    Deftype(Option<Name>, TypeRef),
    Defset(Box<Defset>),
    Let(Box<[Assignment]>, Block),
    Foreach(Box<Foreach>),
    If(Box<If>),
    Check(Box<Check>),
    /// Text between statements, with the first names in it: one of them may be what it meant to define.
    Junk(Box<[Name]>),
}

impl Stmt {
    pub fn name(&self) -> Option<Name> {
        match &self.kind {
            StmtKind::Class(class) => class.name,
            StmtKind::Multiclass(multiclass) => multiclass.name,
            StmtKind::Def(def) | StmtKind::Defm(def) => {
                def.name.as_ref().filter(|name| matches!(name.kind, ExprKind::Name)).map(|name| name.span)
            }
            StmtKind::Defvar(defvar) => defvar.name,
            StmtKind::Defset(defset) => defset.name,
            StmtKind::Deftype(name, _) => *name,
            _ => None,
        }
    }

    /// The statements directly inside it.
    pub fn nested(&self) -> impl Iterator<Item = &Stmt> {
        let blocks: [Option<&Block>; 2] = match &self.kind {
            StmtKind::Multiclass(multiclass) => [Some(&multiclass.body), None],
            StmtKind::Defset(defset) => [Some(&defset.body), None],
            StmtKind::Let(_, body) => [Some(body), None],
            StmtKind::Foreach(foreach) => [Some(&foreach.body), None],
            StmtKind::If(branch) => [Some(&branch.then), branch.otherwise.as_ref()],
            _ => [None, None],
        };
        blocks.into_iter().flatten().flat_map(|block| &block.stmts)
    }

    /// Itself and the statements in it that hold `span`, outermost first.
    pub fn around(&self, span: Span) -> impl Iterator<Item = &Stmt> {
        std::iter::successors(Some(self), move |outer| outer.nested().find(|inner| inner.span.contains(span)))
    }
}

#[derive(Debug, Default)]
pub struct Block {
    pub braces: bool,
    pub stmts: Box<[Stmt]>,
}

/// A class or a multiclass.
#[derive(Debug)]
pub struct Template<Body> {
    pub name: Option<Name>,
    pub params: Box<[Declaration]>,
    /// There is a syntax error among them.
    pub(crate) params_damaged: bool,
    pub parents: Box<[ClassRef]>,
    pub body: Body,
}

/// A def or a defm.
#[derive(Debug)]
pub struct Def {
    pub name: Option<Expr>,
    pub parents: Box<[ClassRef]>,
    pub members: Box<[Member]>,
}

#[derive(Debug)]
pub enum Member {
    Field(Declaration),
    Let(Assignment),
    Defvar(Defvar),
    Check(Check),
}

#[derive(Debug)]
pub struct Declaration {
    /// Written with `field`, which lets the value stay unresolved.
    pub loose: bool,
    pub ty: TypeRef,
    pub name: Option<Name>,
    pub value: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LetMode {
    Replace,
    Append,
    Prepend,
}

#[derive(Debug)]
pub struct Assignment {
    pub span: Span,
    pub mode: LetMode,
    pub field: Option<Name>,
    pub bits: Box<[Range]>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Defvar {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Defset {
    pub ty: TypeRef,
    pub name: Option<Name>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Foreach {
    pub variable: Option<Name>,
    /// Whether the ranges stand in braces. If not, there is one, and it may be a list.
    pub braces: bool,
    pub ranges: Box<[Range]>,
    pub body: Block,
}

#[derive(Debug)]
pub struct If {
    pub condition: Expr,
    pub then: Block,
    pub otherwise: Option<Block>,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Debug)]
pub struct Check {
    pub condition: Option<Expr>,
    pub message: Expr,
}

#[derive(Debug)]
pub struct ClassRef {
    pub span: Span,
    pub args: Box<[Arg]>,
}

impl ClassRef {
    pub fn name(&self) -> Name {
        Span::token(self.span.start)
    }
}

#[derive(Debug)]
pub struct Arg {
    pub name: Option<Box<Expr>>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct TypeRef {
    pub span: Span,
    pub kind: TypeKind,
}

#[derive(Debug)]
pub enum TypeKind {
    Missing,
    Bit,
    Int,
    String,
    Code,
    Dag,
    Bits(i64),
    List(Box<TypeRef>),
    Named,
}

#[derive(Debug)]
pub struct Range {
    pub start: Expr,
    pub end: Option<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Missing,
    Unset,
    Int(i64),
    Binary(i64),
    /// One or more adjacent string tokens.
    String,
    Code,
    Name,
    Instance(Box<ClassRef>),
    Bits(Box<[Expr]>),
    List(Box<[Expr]>, Option<Box<TypeRef>>),
    /// The operator, then the arguments.
    Dag(Box<[DagArg]>),
    Operation(Box<Operation>),
    Case(Box<[Expr; 2]>),
    Field(Box<Expr>, Option<Name>),
    BitSlice(Box<Slice>),
    ListSlice(Box<Slice>),
    /// The pieces, and whether a last `#` has nothing after it.
    Paste(Box<[Expr]>, bool),
}

#[derive(Debug)]
pub struct Slice {
    pub value: Expr,
    pub ranges: Box<[Range]>,
    /// `l[0,]` is a list, where `l[0]` is an element.
    pub trailing_comma: bool,
}

#[derive(Debug)]
pub struct DagArg {
    pub value: Expr,
    pub name: Option<u32>,
}

#[derive(Debug)]
pub struct Operation {
    pub span: Span,
    /// `None` if there is no operator of this name.
    pub op: Option<Op>,
    pub ty: Option<TypeRef>,
    pub operands: Box<[Expr]>,
}
