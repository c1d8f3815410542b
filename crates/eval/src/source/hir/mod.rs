//! Lowered statements. They point at their own tokens by index and hold no position in a file,
//! so that moving a statement, or editing its comments, changes nothing that was made from it.

mod values;

use td_syntax::{TextRange, TextSize};
pub use values::*;

/// A run of a statement's tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The index of the first token.
    pub start: u32,
    /// The index after the last.
    pub end: u32,
}

impl Span {
    /// The span of one token.
    pub fn token(index: u32) -> Span {
        Span {
            start: index,
            end: index + 1,
        }
    }

    /// From its start to the end of `last`.
    pub fn through(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end,
        }
    }

    /// Whether it has no token, as where something is missing.
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// Each of its tokens.
    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Span> + ExactSizeIterator + Clone {
        (self.start..self.end).map(Span::token)
    }

    /// Whether all of `inner` lies in it.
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
    pub damaged: bool,
    /// The includes in its blocks.
    pub(crate) includes: Box<[Span]>,
    /// Its parts.
    pub stmt: Stmt,
}

impl Statement {
    /// The text of the span's first token.
    #[inline]
    pub fn word(&self, span: Span) -> &str {
        &self.text[self.tokens[span.start as usize]]
    }

    /// The text of some tokens, with what stands between them.
    pub fn text(&self, span: Span) -> &str {
        &self.text[self.range(span)]
    }

    /// The span's place in the statement's text.
    pub fn range(&self, span: Span) -> TextRange {
        let token = |index: u32| {
            self.tokens
                .get(index as usize)
                .or(self.tokens.last())
                .copied()
                .unwrap_or_default()
        };
        if span.start < span.end {
            token(span.start).cover(token(span.end - 1))
        } else {
            token(span.start.saturating_sub(1))
        }
    }

    /// The token that holds the byte at `offset`.
    pub fn token_at(&self, offset: TextSize) -> Option<Span> {
        let index = self.tokens.partition_point(|token| token.end() <= offset);
        self.tokens
            .get(index)
            .filter(|token| token.contains(offset))
            .map(|_| Span::token(index as u32))
    }

    /// The tokens that lie inside `range`.
    pub fn span_of(&self, range: TextRange) -> Span {
        let start = self
            .tokens
            .partition_point(|token| token.start() < range.start());
        Span {
            start: start as u32,
            end: self
                .tokens
                .partition_point(|token| token.end() <= range.end())
                .max(start) as u32,
        }
    }

    /// The length of its text.
    pub fn text_len(&self) -> TextSize {
        TextSize::of(&*self.text)
    }

    /// The name that it declares, if that is written as one word.
    pub fn declared_name(&self) -> Option<&str> {
        self.stmt.name().map(|name| self.word(name))
    }
}

/// A statement.
#[derive(Debug)]
pub struct Stmt {
    /// Its tokens.
    pub span: Span,
    /// Its parts.
    pub kind: StmtKind,
}

/// The parts of each sort of statement.
#[derive(Debug)]
pub enum StmtKind {
    /// `include`.
    Include,
    /// `class`.
    Class(Box<Template<Box<[Member]>>>),
    /// `multiclass`.
    Multiclass(Box<Template<Block>>),
    /// `def`.
    Def(Box<Def>),
    /// `defm`.
    Defm(Box<Def>),
    /// `defvar`.
    Defvar(Box<Defvar>),
    /// `deftype`.
    Deftype(Option<Name>, TypeRef),
    /// `defset`.
    Defset(Box<Defset>),
    /// `let ... in`.
    Let(Box<[Assignment]>, Block),
    /// `foreach`.
    Foreach(Box<Foreach>),
    /// `if`.
    If(Box<If>),
    /// `assert` or `dump`.
    Check(Box<Check>),
    /// Text between statements, with the first names in it: one of them may be what it meant to define.
    Junk(Box<[Name]>),
}

impl Stmt {
    /// Its name, if that is one word.
    pub fn name(&self) -> Option<Name> {
        match &self.kind {
            StmtKind::Class(class) => class.name,
            StmtKind::Multiclass(multiclass) => multiclass.name,
            StmtKind::Def(def) | StmtKind::Defm(def) => def
                .name
                .as_ref()
                .filter(|name| matches!(name.kind, ExprKind::Name))
                .map(|name| name.span),
            StmtKind::Defvar(defvar) => defvar.name,
            StmtKind::Defset(defset) => defset.name,
            StmtKind::Deftype(name, _) => *name,
            _ => None,
        }
    }

    /// What stands for it in a list or a message: its name, or else its keyword.
    pub fn heading(&self) -> Span {
        let computed_name = self
            .as_def()
            .and_then(|def| def.name.as_ref())
            .map(|name| name.span);
        computed_name
            .or(self.name())
            .unwrap_or(Span::token(self.span.start))
    }

    /// Its tokens without those of the statements inside it.
    pub fn header(&self) -> Span {
        Span {
            end: self
                .nested()
                .next()
                .map_or(self.span.end, |first| first.span.start),
            ..self.span
        }
    }

    /// The parts of a def or a defm.
    pub fn as_def(&self) -> Option<&Def> {
        if let StmtKind::Def(def) | StmtKind::Defm(def) = &self.kind {
            Some(def)
        } else {
            None
        }
    }

    /// The template arguments of a class or multiclass.
    pub fn params(&self) -> &[Declaration] {
        match &self.kind {
            StmtKind::Class(class) => &class.params,
            StmtKind::Multiclass(multiclass) => &multiclass.params,
            _ => &[],
        }
    }

    /// What stands after the `:` of a class, multiclass, def or defm.
    pub fn parents(&self) -> &[ClassRef] {
        match &self.kind {
            StmtKind::Class(class) => &class.parents,
            StmtKind::Multiclass(multiclass) => &multiclass.parents,
            StmtKind::Def(def) | StmtKind::Defm(def) => &def.parents,
            _ => &[],
        }
    }

    /// What the body of a class or def holds.
    pub fn members(&self) -> &[Member] {
        match &self.kind {
            StmtKind::Class(class) => &class.body,
            StmtKind::Def(def) => &def.members,
            _ => &[],
        }
    }

    /// The body of a class or def with its braces, or the `;` in their place.
    pub fn body(&self) -> Option<Span> {
        let braces = match &self.kind {
            StmtKind::Class(class) => class.braces,
            StmtKind::Def(def) => def.braces,
            _ => return None,
        };
        Some(braces.unwrap_or(Span::token(self.span.end - 1)))
    }

    /// The items of a `let ... in`.
    pub fn let_items(&self) -> &[Assignment] {
        if let StmtKind::Let(items, _) = &self.kind {
            items
        } else {
            &[]
        }
    }

    /// Its outermost expressions, without those of the statements inside it.
    pub fn expressions(&self) -> Vec<&Expr> {
        let mut found = match &self.kind {
            StmtKind::Def(def) | StmtKind::Defm(def) => def.name.iter().collect(),
            StmtKind::Defvar(defvar) => vec![&defvar.value],
            StmtKind::Let(items, _) => items.iter().map(|item| &item.value).collect(),
            StmtKind::Foreach(each) => each.ranges.iter().flat_map(Range::ends).collect(),
            StmtKind::If(branch) => vec![&branch.condition],
            StmtKind::Check(check) => check.expressions().collect(),
            _ => Vec::new(),
        };
        found.extend(self.params().iter().flat_map(|param| &param.value));
        found.extend(
            self.parents()
                .iter()
                .flat_map(|parent| &parent.args)
                .map(|arg| &arg.value),
        );
        for member in self.members() {
            match member {
                Member::Field(field) => found.extend(&field.value),
                Member::Let(item) => {
                    found.extend(item.bits.iter().flat_map(Range::ends).chain([&item.value]))
                }
                Member::Defvar(defvar) => found.push(&defvar.value),
                Member::Check(check) => found.extend(check.expressions()),
            }
        }
        found
    }

    /// Itself and all the statements inside it, in the order in which they are written.
    pub fn descendants(&self) -> impl Iterator<Item = &Stmt> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.nested().rev());
            Some(next)
        })
    }

    /// The statements directly inside it.
    pub fn nested(&self) -> impl DoubleEndedIterator<Item = &Stmt> {
        self.blocks().flat_map(|block| &block.stmts)
    }

    fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        let blocks = match &self.kind {
            StmtKind::Multiclass(multiclass) => [Some(&multiclass.body), None],
            StmtKind::Defset(defset) => [Some(&defset.body), None],
            StmtKind::Let(_, body) => [Some(body), None],
            StmtKind::Foreach(foreach) => [Some(&foreach.body), None],
            StmtKind::If(branch) => [Some(&branch.then), branch.otherwise.as_ref()],
            _ => [None, None],
        };
        blocks.into_iter().flatten()
    }

    /// Itself and the statements in it that hold `span`, outermost first.
    pub fn around(&self, span: Span) -> impl Iterator<Item = &Stmt> {
        std::iter::successors(Some(self), move |outer| {
            outer.blocks().find_map(|block| {
                let before = block
                    .stmts
                    .partition_point(|inner| inner.span.end < span.end);
                block
                    .stmts
                    .get(before)
                    .filter(|inner| inner.span.contains(span))
            })
        })
    }
}

/// The statements under a `let`, a loop, an `if` or a multiclass.
#[derive(Debug, Default)]
pub struct Block {
    /// If not, it is one statement without braces.
    pub braces: bool,
    /// The statements.
    pub stmts: Box<[Stmt]>,
}

/// A class or a multiclass.
#[derive(Debug)]
pub struct Template<Body> {
    /// Its name.
    pub name: Option<Name>,
    /// Its template arguments.
    pub params: Box<[Declaration]>,
    /// There is a syntax error among them.
    pub(crate) params_damaged: bool,
    /// What stands after its `:`.
    pub parents: Box<[ClassRef]>,
    /// Its members or statements.
    pub body: Body,
    /// A class's body, with its braces.
    pub(super) braces: Option<Span>,
}

/// A def or a defm.
#[derive(Debug)]
pub struct Def {
    /// Its name, which may be computed.
    pub name: Option<Expr>,
    /// What stands after its `:`.
    pub parents: Box<[ClassRef]>,
    /// What its body holds.
    pub members: Box<[Member]>,
    pub(super) braces: Option<Span>,
}

/// A line of a body.
#[derive(Debug)]
pub enum Member {
    /// The declaration of a field.
    Field(Declaration),
    /// `let`.
    Let(Assignment),
    /// `defvar`.
    Defvar(Defvar),
    /// `assert` or `dump`.
    Check(Check),
}

/// A field or a template argument.
#[derive(Debug)]
pub struct Declaration {
    /// Its tokens.
    pub span: Span,
    /// Written with `field`, which lets the value stay unresolved.
    pub loose: bool,
    /// Its type.
    pub ty: TypeRef,
    /// Its name.
    pub name: Option<Name>,
    /// What stands after the `=`.
    pub value: Option<Expr>,
}

/// What a `let` does with the old value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LetMode {
    /// It drops it.
    Replace,
    /// It adds to its end.
    Append,
    /// It adds to its start.
    Prepend,
}

/// A `let` in a body, or one item of a `let ... in`.
#[derive(Debug)]
pub struct Assignment {
    /// Its tokens.
    pub span: Span,
    /// What it does with the old value.
    pub mode: LetMode,
    /// The field's name.
    pub field: Option<Name>,
    /// The ranges in `F{7-4}`; none for the whole field.
    pub bits: Box<[Range]>,
    /// What stands after the `=`.
    pub value: Expr,
}

/// `defvar name = value;`.
#[derive(Debug)]
pub struct Defvar {
    /// Its tokens.
    pub span: Span,
    /// Its name.
    pub name: Option<Name>,
    /// Its value.
    pub value: Expr,
}

/// `defset type name = { ... }`.
#[derive(Debug)]
pub struct Defset {
    /// The type of the list.
    pub ty: TypeRef,
    /// Its name.
    pub name: Option<Name>,
    /// The statements whose defs it lists.
    pub body: Block,
}

/// A loop.
#[derive(Debug)]
pub struct Foreach {
    /// The name of its variable.
    pub variable: Option<Name>,
    /// Whether the ranges stand in braces. If not, there is one, and it may be a list.
    pub braces: bool,
    /// The ranges that it runs over, or its one list.
    pub ranges: Box<[Range]>,
    /// What it repeats.
    pub body: Block,
}

/// `if ... then ... else ...`.
#[derive(Debug)]
pub struct If {
    /// What is tested.
    pub condition: Expr,
    /// What stands after `then`.
    pub then: Block,
    /// What stands after `else`.
    pub otherwise: Option<Block>,
}

/// An `assert`, or without a condition a `dump`.
#[derive(Debug)]
pub struct Check {
    /// Its tokens.
    pub span: Span,
    /// None for a `dump`.
    pub condition: Option<Expr>,
    /// What it says.
    pub message: Expr,
}

impl Member {
    /// Its tokens, with the `;`.
    pub fn span(&self) -> Span {
        match self {
            Member::Field(field) => field.span,
            Member::Let(item) => item.span,
            Member::Defvar(defvar) => defvar.span,
            Member::Check(check) => check.span,
        }
    }
}

impl Check {
    fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.condition.iter().chain([&self.message])
    }
}
