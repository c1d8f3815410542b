//! One statement's flat tree to its [`Statement`].

use std::hash::Hasher;

use td_syntax::{FlatNode, SyntaxKind as K, TextSize, Token, literal};

use super::hir::*;
use crate::operators::Op;

/// Whether the pass looks through this statement, and takes the ones inside it one by one.
pub(super) fn is_transparent(kind: K) -> bool {
    matches!(kind, K::Let | K::Defset)
}

pub(super) fn is_nested(kind: K) -> bool {
    kind == K::Block || kind.is_statement()
}

/// Lowers the top-level statement `node`, and says where in `text` it starts.
pub(super) fn statement(
    text: &str,
    tokens: &[Token],
    node: FlatNode,
    braces: bool,
) -> (TextSize, Statement) {
    let header_only = is_transparent(node.kind());
    let body = node
        .children()
        .find(|child| header_only && is_nested(child.kind()));
    let own = &tokens[node.tokens().start as usize
        ..body.map_or(node.tokens().end, |body| body.tokens().start) as usize];
    let whole = own[0].range.cover(own[own.len() - 1].range);
    let mut lower = Lower {
        text,
        tokens: own,
        first: node.tokens().start,
        header_only,
        braces,
        includes: Vec::new(),
    };
    let mut stmt = lower.stmt(node);
    stmt.span.end = own.len() as u32;
    let damaged = match body {
        Some(_) => node
            .children()
            .any(|child| !is_nested(child.kind()) && child.holds(K::Error)),
        None => node.holds(K::Error),
    };
    let digest = |tokens: &[Token], shape: u8| {
        let mut hasher = crate::hasher();
        hasher.write_u8(shape);
        for token in tokens.iter() {
            hasher.write(&text.as_bytes()[std::ops::Range::<usize>::from(token.range)]);
        }
        hasher.finish()
    };
    // Where a damaged statement's parts end can depend on its layout, not only on its tokens.
    let layout = if damaged {
        digest(
            &[Token {
                kind: K::Error,
                range: whole,
            }],
            0,
        )
    } else {
        0
    };
    let fingerprint = digest(own, u8::from(braces) | u8::from(damaged) << 1) ^ layout;
    let statement = Statement {
        text: text[whole].into(),
        tokens: own
            .iter()
            .map(|token| token.range - whole.start())
            .collect(),
        fingerprint,
        identity: stmt
            .name()
            .map_or(fingerprint, |name| digest(&own[..name.end as usize], 0)),
        damaged,
        includes: if node.kind() == K::Include {
            Box::default()
        } else {
            lower.includes.into()
        },
        stmt,
    };
    (whole.start(), statement)
}

/// Lowers a value on its own, as the message of a `dump`.
pub(super) fn lone_value(text: &str, tokens: &[Token], root: FlatNode) -> Statement {
    let mut lower = Lower {
        text,
        tokens,
        first: 0,
        header_only: false,
        braces: false,
        includes: Vec::new(),
    };
    let check = Check {
        span: lower.span(root),
        condition: None,
        message: lower.nth_value(root, 0),
    };
    Statement {
        text: text.into(),
        tokens: tokens.iter().map(|token| token.range).collect(),
        fingerprint: 0,
        identity: 0,
        damaged: root.holds(K::Error),
        includes: Box::default(),
        stmt: Stmt {
            span: lower.span(root),
            kind: StmtKind::Check(Box::new(check)),
        },
    }
}

struct Lower<'a> {
    text: &'a str,
    tokens: &'a [Token],
    first: u32,
    header_only: bool,
    braces: bool,
    includes: Vec<Span>,
}

fn values(node: FlatNode) -> impl Iterator<Item = FlatNode> + Clone {
    node.children()
        .filter(|child| child.kind().is_value() || matches!(child.kind(), K::Error | K::Case))
}

fn of_kind(node: Option<FlatNode>, kind: K) -> impl Iterator<Item = FlatNode> + Clone {
    node.into_iter()
        .flat_map(FlatNode::children)
        .filter(move |child| child.kind() == kind)
}

/// Collects with one allocation of the right size.
fn each<'a, T>(
    nodes: impl Iterator<Item = FlatNode<'a>> + Clone,
    lower: impl FnMut(FlatNode<'a>) -> T,
) -> Box<[T]> {
    let mut lowered = Vec::with_capacity(nodes.clone().count());
    lowered.extend(nodes.map(lower));
    lowered.into()
}

impl Lower<'_> {
    fn span(&self, node: FlatNode) -> Span {
        Span {
            start: node.tokens().start - self.first,
            end: node.tokens().end - self.first,
        }
    }

    fn kind_at(&self, index: u32) -> K {
        self.tokens
            .get(index as usize)
            .map_or(K::Eof, |token| token.kind)
    }

    fn word(&self, index: u32) -> &str {
        &self.text[self.tokens[index as usize].range]
    }

    fn name(&self, node: FlatNode) -> Option<Name> {
        node.child(K::Name).map(|name| self.span(name))
    }

    fn stmt(&mut self, node: FlatNode) -> Stmt {
        let span = self.span(node);
        let kind = match node.kind() {
            K::Include => {
                self.includes.push(span);
                StmtKind::Include
            }
            K::Class => StmtKind::Class(self.template(node, Self::members)),
            K::Multiclass => StmtKind::Multiclass(self.template(node, Self::block)),
            K::Def => StmtKind::Def(self.def(node)),
            K::Defm => StmtKind::Defm(self.def(node)),
            K::Defvar => StmtKind::Defvar(Box::new(self.defvar(node))),
            K::Deftype => StmtKind::Deftype(self.name(node), self.type_in(node)),
            K::Defset => StmtKind::Defset(Box::new(Defset {
                ty: self.type_in(node),
                name: self.name(node),
                body: self.block(node),
            })),
            K::Let => StmtKind::Let(
                each(of_kind(Some(node), K::LetItem), |item| {
                    self.assignment(item)
                }),
                self.block(node),
            ),
            K::Foreach => StmtKind::Foreach(Box::new(Foreach {
                variable: self.name(node),
                braces: node.child(K::RangeList).is_some(),
                ranges: self.ranges(node.child(K::RangeList).or(Some(node))),
                body: self.block(node),
            })),
            K::If => StmtKind::If(Box::new(If {
                condition: self.nth_value(node, 0),
                then: self.block(node),
                otherwise: node.child(K::Else).map(|otherwise| self.block(otherwise)),
            })),
            K::Assert | K::Dump => StmtKind::Check(Box::new(self.check(node))),
            _ => StmtKind::Junk(
                (span.start..span.end)
                    .take(2)
                    .filter(|&at| self.kind_at(at) == K::Ident)
                    .map(Span::token)
                    .collect(),
            ),
        };
        Stmt { span, kind }
    }

    fn block(&mut self, owner: FlatNode) -> Block {
        if self.header_only {
            return Block {
                braces: self.braces,
                stmts: Box::default(),
            };
        }
        let block = owner.child(K::Block);
        let wanted = |child: &FlatNode| child.kind().is_statement() || block.is_some();
        Block {
            braces: block.is_some(),
            stmts: each(block.unwrap_or(owner).children().filter(wanted), |stmt| {
                self.stmt(stmt)
            }),
        }
    }

    fn template<Body>(
        &mut self,
        node: FlatNode,
        body: fn(&mut Self, FlatNode) -> Body,
    ) -> Box<Template<Body>> {
        let params = each(of_kind(node.child(K::ParamList), K::Param), |param| {
            self.declaration(param)
        });
        let params_damaged = node
            .child(K::ParamList)
            .is_some_and(|list| list.holds(K::Error));
        Box::new(Template {
            name: self.name(node),
            params,
            params_damaged,
            parents: self.parents(node),
            body: body(self, node),
            braces: node.child(K::Body).map(|body| self.span(body)),
        })
    }

    fn def(&mut self, node: FlatNode) -> Box<Def> {
        let named = !matches!(
            self.kind_at(self.span(node).start + 1),
            K::Colon | K::Semi | K::LBrace
        );
        Box::new(Def {
            name: named.then(|| self.nth_value(node, 0)),
            parents: self.parents(node),
            members: self.members(node),
            braces: node.child(K::Body).map(|body| self.span(body)),
        })
    }

    fn parents(&mut self, node: FlatNode) -> Box<[ClassRef]> {
        each(of_kind(node.child(K::ParentList), K::ClassRef), |parent| {
            self.class_ref(parent)
        })
    }

    fn members(&mut self, node: FlatNode) -> Box<[Member]> {
        let members = node
            .child(K::Body)
            .into_iter()
            .flat_map(FlatNode::children)
            .filter(|member| member.kind() != K::Error);
        each(members, |member| match member.kind() {
            K::Field => Member::Field(self.declaration(member)),
            K::FieldLet => Member::Let(self.assignment(member)),
            K::Defvar => Member::Defvar(self.defvar(member)),
            _ => Member::Check(self.check(member)),
        })
    }

    fn declaration(&mut self, node: FlatNode) -> Declaration {
        let loose = self.kind_at(self.span(node).start) == K::FieldKw;
        Declaration {
            span: self.span(node),
            loose,
            ty: self.type_in(node),
            name: self.name(node),
            value: self.assigned(node),
        }
    }

    fn assignment(&mut self, node: FlatNode) -> Assignment {
        let span = self.span(node);
        let first = span.start + u32::from(node.kind() == K::FieldLet);
        let field = node
            .children()
            .next()
            .filter(|name| name.kind() == K::NameRef)
            .map(|name| self.span(name));
        let mode = match field {
            Some(field) if field.start > first && self.word(first) == "append" => LetMode::Append,
            Some(field) if field.start > first => LetMode::Prepend,
            _ => LetMode::Replace,
        };
        let value = self.assigned(node).unwrap_or_else(|| self.missing(node));
        Assignment {
            span,
            mode,
            field,
            bits: self.ranges(node.child(K::RangeList)),
            value,
        }
    }

    fn defvar(&mut self, node: FlatNode) -> Defvar {
        Defvar {
            span: self.span(node),
            name: self.name(node),
            value: self.assigned(node).unwrap_or_else(|| self.missing(node)),
        }
    }

    fn check(&mut self, node: FlatNode) -> Check {
        let asserts = node.kind() == K::Assert;
        Check {
            span: self.span(node),
            condition: asserts.then(|| self.nth_value(node, 0)),
            message: self.nth_value(node, usize::from(asserts)),
        }
    }

    fn type_in(&mut self, parent: FlatNode) -> TypeRef {
        let Some(node) = parent.child(K::Type) else {
            return TypeRef {
                span: self.span(parent),
                kind: TypeKind::Missing,
            };
        };
        let span = self.span(node);
        let kind = match self.kind_at(span.start) {
            K::BitKw => TypeKind::Bit,
            K::IntKw => TypeKind::Int,
            K::StringKw => TypeKind::String,
            K::CodeKw => TypeKind::Code,
            K::DagKw => TypeKind::Dag,
            K::BitsKw if span.end > span.start + 2 => literal::integer(self.word(span.start + 2))
                .map_or(TypeKind::Missing, TypeKind::Bits),
            K::ListKw => TypeKind::List(Box::new(self.type_in(node))),
            K::Ident => TypeKind::Named,
            _ => TypeKind::Missing,
        };
        TypeRef { span, kind }
    }

    fn ranges(&mut self, list: Option<FlatNode>) -> Box<[Range]> {
        each(of_kind(list, K::Range), |range| {
            let end = values(range).nth(1).map(|end| match self.expr(end) {
                Expr {
                    span,
                    kind: ExprKind::Int(signed),
                } if !matches!(self.kind_at(span.start - 1), K::Ellipsis | K::Minus) => Expr {
                    span,
                    kind: ExprKind::Int(signed.wrapping_neg()),
                },
                end => end,
            });
            Range {
                start: self.nth_value(range, 0),
                end,
            }
        })
    }

    fn class_ref(&mut self, node: FlatNode) -> ClassRef {
        let args = each(of_kind(node.child(K::ArgList), K::Arg), |arg| {
            let first = self.nth_value(arg, 0);
            match values(arg).nth(1) {
                Some(value) => Arg {
                    name: Some(Box::new(first)),
                    value: self.expr(value),
                },
                None => Arg {
                    name: None,
                    value: first,
                },
            }
        });
        ClassRef {
            span: self.span(node),
            args,
        }
    }

    /// The value after `=`.
    fn assigned(&mut self, node: FlatNode) -> Option<Expr> {
        let follows_equal =
            |value: &FlatNode| self.kind_at(self.span(*value).start.wrapping_sub(1)) == K::Equal;
        values(node)
            .find(follows_equal)
            .map(|value| self.expr(value))
    }

    fn missing(&self, parent: FlatNode) -> Expr {
        let end = self.span(parent).end;
        Expr {
            span: Span { start: end, end },
            kind: ExprKind::Missing,
        }
    }

    fn nth_value(&mut self, parent: FlatNode, index: usize) -> Expr {
        match values(parent).nth(index) {
            Some(node) => self.expr(node),
            None => self.missing(parent),
        }
    }

    fn exprs(&mut self, parent: FlatNode) -> Box<[Expr]> {
        each(values(parent), |value| self.expr(value))
    }

    fn expr(&mut self, node: FlatNode) -> Expr {
        let span = self.span(node);
        let kind = match node.kind() {
            K::NameRef => ExprKind::Name,
            K::Literal => self.literal(span.start),
            K::ClassRef => ExprKind::Instance(Box::new(self.class_ref(node))),
            K::Bits => ExprKind::Bits(self.exprs(node)),
            K::List => ExprKind::List(
                self.exprs(node),
                node.child(K::Type).map(|_| Box::new(self.type_in(node))),
            ),
            K::Dag => ExprKind::Dag(each(of_kind(Some(node), K::DagArg), |arg| {
                self.dag_arg(arg)
            })),
            K::Operation => ExprKind::Operation(Box::new(Operation {
                span,
                op: Op::named(&self.word(span.start)[1..]),
                ty: node.child(K::Type).map(|_| self.type_in(node)),
                operands: self.exprs(node),
            })),
            K::Case => ExprKind::Case(Box::new([self.nth_value(node, 0), self.nth_value(node, 1)])),
            K::FieldAccess => {
                let field = node
                    .children()
                    .nth(1)
                    .filter(|field| field.kind() == K::NameRef);
                ExprKind::Field(
                    Box::new(self.nth_value(node, 0)),
                    field.map(|field| self.span(field)),
                )
            }
            K::BitSlice => ExprKind::BitSlice(self.slice(node, node.child(K::RangeList))),
            K::ListSlice => ExprKind::ListSlice(self.slice(node, Some(node))),
            K::Paste => ExprKind::Paste(self.exprs(node), self.kind_at(span.end - 1) == K::Hash),
            _ => ExprKind::Missing,
        };
        Expr { span, kind }
    }

    fn literal(&self, token: u32) -> ExprKind {
        match self.kind_at(token) {
            K::Int => literal::integer(self.word(token)).map_or(ExprKind::Missing, ExprKind::Int),
            K::BinaryInt => {
                literal::integer(self.word(token)).map_or(ExprKind::Missing, ExprKind::Binary)
            }
            K::TrueKw => ExprKind::Int(1),
            K::FalseKw => ExprKind::Int(0),
            K::String => ExprKind::String,
            K::Code => ExprKind::Code,
            _ => ExprKind::Unset,
        }
    }

    fn dag_arg(&mut self, node: FlatNode) -> DagArg {
        let span = self.span(node);
        let name = (span.start..span.end)
            .next_back()
            .filter(|&last| self.kind_at(last) == K::DagName);
        let value = values(node).next().map_or(
            Expr {
                span,
                kind: ExprKind::Unset,
            },
            |value| self.expr(value),
        );
        DagArg { value, name }
    }

    fn slice(&mut self, node: FlatNode, ranges: Option<FlatNode>) -> Box<Slice> {
        let trailing_comma = self.kind_at(self.span(node).end.wrapping_sub(2)) == K::Comma;
        Box::new(Slice {
            value: self.nth_value(node, 0),
            ranges: self.ranges(ranges),
            trailing_comma,
        })
    }
}
