//! Typed views of the tree. A part that the source lacks is `None`.

#![allow(missing_docs, reason = "each node and part is named after its rule")]

pub use rowan::ast::AstNode;
use rowan::ast::{AstChildren, support};

use crate::{SyntaxKind, SyntaxNode, SyntaxToken, TableGen};

macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident $(if $test:ident)? { $($part:ident: $how:ident $($of:ident)?),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name(SyntaxNode);

        impl AstNode for $name {
            type Language = TableGen;

            fn can_cast(kind: SyntaxKind) -> bool {
                nodes!(@test kind $name $($test)?)
            }

            fn cast(node: SyntaxNode) -> Option<$name> {
                $name::can_cast(node.kind()).then_some($name(node))
            }

            fn syntax(&self) -> &SyntaxNode {
                &self.0
            }
        }

        impl $name {
            $(nodes!(@part $part $how $($of)?);)*
        }
    )*};
    (@test $kind:ident $name:ident) => { $kind == SyntaxKind::$name };
    (@test $kind:ident $name:ident $test:ident) => { $kind.$test() };
    (@part $part:ident one $of:ident) => {
        pub fn $part(&self) -> Option<$of> { support::child(&self.0) }
    };
    (@part $part:ident second $of:ident) => {
        pub fn $part(&self) -> Option<$of> { support::children(&self.0).nth(1) }
    };
    (@part $part:ident many $of:ident) => {
        pub fn $part(&self) -> AstChildren<$of> { support::children(&self.0) }
    };
    (@part $part:ident token $of:ident) => {
        pub fn $part(&self) -> Option<SyntaxToken> { support::token(&self.0, SyntaxKind::$of) }
    };
    (@part $part:ident assigned) => {
        /// The value after `=`.
        pub fn $part(&self) -> Option<Value> {
            let equal = support::token(&self.0, SyntaxKind::Equal)?;
            support::children::<Value>(&self.0).find(|value| value.0.text_range().start() >= equal.text_range().end())
        }
    };
}

nodes! {
    /// Any statement.
    Statement if is_statement {}
    /// Any value.
    Value if is_value {}

    SourceFile { statements: many Statement }
    Block { statements: many Statement }
    Include { path: one Literal }
    Class { name: one Name, params: one ParamList, parents: one ParentList, body: one Body }
    Multiclass { name: one Name, params: one ParamList, parents: one ParentList, block: one Block }
    Def { name: one Value, parents: one ParentList, body: one Body }
    Defm { name: one Value, parents: one ParentList }
    Defset { ty: one Type, name: one Name, block: one Block }
    Deftype { name: one Name, ty: one Type }
    Defvar { name: one Name, value: one Value }
    Assert { condition: one Value, message: second Value }
    Dump { message: one Value }
    Foreach { name: one Name, range: one Range, ranges: one RangeList, block: one Block, statement: one Statement }
    If { condition: one Value, block: one Block, statement: one Statement, otherwise: one Else }
    Else { block: one Block, statement: one Statement }
    Let { items: many LetItem, block: one Block, statement: one Statement }
    /// `mode` is `append` or `prepend`.
    LetItem { mode: token Ident, field: one NameRef, bits: one RangeList, value: assigned }

    ParamList { params: many Param }
    Param { ty: one Type, name: one Name, default: assigned }
    ParentList { parents: many ClassRef }
    /// A parent, or a class used as a value.
    ClassRef { name: one NameRef, args: one ArgList }
    ArgList { args: many Arg }
    Arg { first: one Value, named_value: assigned }
    Body { fields: many Field, lets: many FieldLet, defvars: many Defvar }
    Field { ty: one Type, name: one Name, value: assigned }
    FieldLet { mode: token Ident, field: one NameRef, bits: one RangeList, value: assigned }
    Name { ident: token Ident }
    Type { name: one NameRef, element: one Type, width: token Int }
    RangeList { ranges: many Range }
    Range { start: one Value, end: second Value }

    Literal { string: token String }
    NameRef { ident: token Ident }
    Bits { elements: many Value }
    List { elements: many Value, element_type: one Type }
    /// The first part is the operator, the rest are the arguments.
    Dag { parts: many DagArg }
    DagArg { value: one Value, name: token DagName }
    Operation { operator: token Bang, type_argument: one Type, operands: many Value, cases: many Case }
    Case { condition: one Value, value: second Value }
    FieldAccess { record: one Value, field: second Value }
    BitSlice { value: one Value, bits: one RangeList }
    ListSlice { list: one Value, ranges: many Range }
    Paste { pieces: many Value }
}

impl Arg {
    /// The `name` of `name = value`.
    pub fn name(&self) -> Option<Value> {
        support::token(&self.0, SyntaxKind::Equal).and(self.first())
    }

    /// That name without any quotes.
    pub fn name_text(&self) -> Option<String> {
        Some(self.name()?.0.to_string().trim_matches('"').to_owned())
    }

    /// The value, after any name.
    pub fn value(&self) -> Option<Value> {
        if self.name().is_some() {
            self.named_value()
        } else {
            self.first()
        }
    }
}

impl ClassRef {
    /// The statement that it is a parent of.
    fn heir(&self) -> Option<SyntaxKind> {
        let list = self.0.parent().and_then(ParentList::cast)?;
        Some(list.0.parent()?.kind())
    }

    /// Whether a multiclass can stand in its place.
    pub fn may_name_multiclass(&self) -> bool {
        matches!(self.heir(), Some(SyntaxKind::Defm | SyntaxKind::Multiclass))
    }

    /// Whether a class can stand in its place, as one can after the first parent of a defm.
    pub fn may_name_class(&self) -> bool {
        match self.heir() {
            Some(SyntaxKind::Defm) => self.0.prev_sibling().is_some(),
            Some(SyntaxKind::Multiclass) => false,
            _ => true,
        }
    }
}

impl Value {
    /// Its token, if it is just a name.
    pub fn as_name(&self) -> Option<SyntaxToken> {
        NameRef::cast(self.0.clone())?.ident()
    }
}

impl DagArg {
    /// The two tokens of `GPR:$src`.
    pub fn class_and_name(&self) -> Option<(SyntaxToken, SyntaxToken)> {
        self.value()?.as_name().zip(self.name())
    }
}

/// The name of the field whose declaration or `let` a node is in.
pub fn assigned_field(node: &SyntaxNode) -> Option<SyntaxToken> {
    for outer in node.ancestors() {
        match outer.kind() {
            SyntaxKind::FieldLet => return FieldLet(outer).field()?.ident(),
            SyntaxKind::LetItem => return LetItem(outer).field()?.ident(),
            SyntaxKind::Field => return Field(outer).name()?.ident(),
            _ => {}
        }
    }
    None
}

/// The tokens that touch `offset`, the one after it first. Empty past the end of the text.
pub fn tokens_at(
    root: &SyntaxNode,
    offset: crate::TextSize,
) -> impl Iterator<Item = SyntaxToken> + use<> {
    let byte = |start: Option<crate::TextSize>| {
        let range = crate::TextRange::at(start?, 1.into());
        root.text_range()
            .contains_range(range)
            .then(|| root.covering_element(range).into_token())?
    };
    let after = byte(Some(offset));
    let before = byte(offset.checked_sub(1.into()));
    let before = before.filter(|before| Some(before) != after.as_ref());
    after.into_iter().chain(before)
}

/// The token before another. rowan's own `prev_token` stops at the empty node that marks an error.
pub fn token_before(root: &SyntaxNode, token: &SyntaxToken) -> Option<SyntaxToken> {
    tokens_at(root, token.text_range().start()).nth(1)
}
