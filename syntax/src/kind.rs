//! The kinds of token and node.

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        #[allow(missing_docs, reason = "each kind is named after its token or rule")]
        pub enum SyntaxKind { $($(#[$doc])* $kind),* }

        const ALL: &[SyntaxKind] = &[$(SyntaxKind::$kind),*];
    };
}

kinds! {
    Whitespace, LineComment, BlockComment,
    /// `#ifdef NAME` and the like.
    Directive,
    /// Text that a directive has switched off.
    Inactive,
    /// A line that a merge left behind.
    ConflictMarker,

    Ident, Int, BinaryInt, String, Code, DagName, Bang,
    Colon, Semi, Comma, Less, Greater, LSquare, RSquare, LBrace, RBrace, LParen, RParen,
    Equal, Question, Hash, Dot, Ellipsis, Minus,
    /// Text that is no token. The lexer has said why.
    Invalid,
    Eof,

    AssertKw, ClassKw, DefKw, DefmKw, DefsetKw, DeftypeKw, DefvarKw, DumpKw, ForeachKw, IfKw, IncludeKw, LetKw,
    MulticlassKw,
    BitKw, BitsKw, CodeKw, DagKw, IntKw, ListKw, StringKw,
    ElseKw, FalseKw, FieldKw, InKw, ThenKw, TrueKw,

    Assert, Class, Def, Defm, Defset, Deftype, Defvar, Dump, Foreach, If, Include, Let, Multiclass,

    Literal, NameRef, ClassRef, Bits, List, Dag, Operation, FieldAccess, BitSlice, ListSlice, Paste,

    SourceFile,
    /// Statements in braces.
    Block,
    Else, LetItem, ParamList, Param, ParentList, ArgList, Arg,
    /// The members of a class or def, in braces.
    Body,
    Field, FieldLet, Name, Type, RangeList, Range, DagArg,
    /// `condition: value` in `!cond` or `!switch`.
    Case,
    /// Tokens that were skipped, or an empty mark where something is missing.
    Error,
}

macro_rules! keywords {
    ($($word:literal => $kind:ident),* $(,)?) => {
        /// Each keyword with its kind.
        pub const KEYWORDS: &[(&str, SyntaxKind)] = &[$(($word, SyntaxKind::$kind)),*];

        pub(crate) fn keyword(word: &str) -> Option<SyntaxKind> {
            match word {
                $($word => Some(SyntaxKind::$kind),)*
                _ => None,
            }
        }
    };
}

keywords! {
    "assert" => AssertKw, "class" => ClassKw, "def" => DefKw, "defm" => DefmKw, "defset" => DefsetKw,
    "deftype" => DeftypeKw, "defvar" => DefvarKw, "dump" => DumpKw, "foreach" => ForeachKw, "if" => IfKw,
    "include" => IncludeKw, "let" => LetKw, "multiclass" => MulticlassKw,
    "bit" => BitKw, "bits" => BitsKw, "code" => CodeKw, "dag" => DagKw, "int" => IntKw, "list" => ListKw,
    "string" => StringKw,
    "else" => ElseKw, "false" => FalseKw, "field" => FieldKw, "in" => InKw, "then" => ThenKw, "true" => TrueKw,
}

impl SyntaxKind {
    /// Whether the parser skips it.
    pub fn is_trivia(self) -> bool {
        self <= SyntaxKind::ConflictMarker
    }

    /// Whether it is a comment of either sort.
    pub fn is_comment(self) -> bool {
        matches!(self, SyntaxKind::LineComment | SyntaxKind::BlockComment)
    }

    /// Whether it is a keyword.
    pub fn is_keyword(self) -> bool {
        (SyntaxKind::AssertKw..=SyntaxKind::TrueKw).contains(&self)
    }

    /// Whether it is the first keyword of a statement.
    pub fn starts_statement(self) -> bool {
        (SyntaxKind::AssertKw..=SyntaxKind::MulticlassKw).contains(&self)
    }

    /// Whether it names a built-in type.
    pub fn is_type_keyword(self) -> bool {
        (SyntaxKind::BitKw..=SyntaxKind::StringKw).contains(&self)
    }

    /// Whether it is the node of a statement.
    pub fn is_statement(self) -> bool {
        (SyntaxKind::Assert..=SyntaxKind::Multiclass).contains(&self)
    }

    /// Whether it is the node of a value.
    pub fn is_value(self) -> bool {
        (SyntaxKind::Literal..=SyntaxKind::Paste).contains(&self)
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> rowan::SyntaxKind {
        rowan::SyntaxKind(kind as u16)
    }
}

impl From<rowan::SyntaxKind> for SyntaxKind {
    fn from(raw: rowan::SyntaxKind) -> SyntaxKind {
        ALL[usize::from(raw.0)]
    }
}

/// The language, as rowan wants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TableGen {}

impl rowan::Language for TableGen {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        raw.into()
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}
