//! Classes, defs and defms: their arguments, parents and members.

use super::statements::{no_semicolon, semicolon, statement_or_member};
use super::{Items, at_type, delimited, name, name_ref, type_, values};
use crate::SyntaxKind::{self, *};
use crate::parser::Parser;

pub(super) fn class(p: &mut Parser) -> SyntaxKind {
    name(p, "the class's name");
    params(p);
    parents(p);
    body(p);
    Class
}

pub(super) fn def(p: &mut Parser) -> SyntaxKind {
    record_name(p);
    parents(p);
    body(p);
    Def
}

pub(super) fn defm(p: &mut Parser) -> SyntaxKind {
    record_name(p);
    if !parents(p) {
        p.expected("`:` and a multiclass");
    }
    semicolon(p);
    Defm
}

fn record_name(p: &mut Parser) {
    if !matches!(p.current(), Colon | Semi | LBrace) {
        values::name_value(p);
    }
}

pub(super) fn params(p: &mut Parser) {
    if p.at(Less) {
        let list = p.open();
        p.bump();
        delimited(p, Greater, Items::AtLeastOne, |p| {
            let param = p.open();
            declaration(p);
            p.close(param, Param);
        });
        p.close(list, ParamList);
    }
}

pub(super) fn parents(p: &mut Parser) -> bool {
    if !p.at(Colon) {
        return false;
    }
    let list = p.open();
    loop {
        p.bump();
        if p.at(Ident) {
            values::class_ref(p)
        } else {
            p.expected("the name of a class or multiclass")
        }
        if !p.at(Comma) {
            p.close(list, ParentList);
            return true;
        }
    }
}

pub(super) fn skip_to_body(p: &mut Parser) {
    p.skip_until(|p| {
        matches!(p.current(), LBrace | Semi | RBrace) || p.current().starts_statement()
    });
}

fn body(p: &mut Parser) {
    if !p.at(LBrace) && !p.at(Semi) {
        p.expected("`;` or `{`");
        skip_to_body(p);
    }
    if !p.at(LBrace) {
        p.eat(Semi);
        return;
    }
    let node = p.open();
    let brace = p.range();
    p.bump();
    while !at_body_end(p) {
        member(p);
    }
    let closed = p.eat(RBrace);
    if !closed {
        if p.at(IncludeKw) {
            p.report(
                p.range(),
                "an include must stand between statements, not in the body of a class or def",
            );
        }
        p.report(brace, "this `{` is never closed");
        p.mark_missing();
    }
    p.close(node, Body);
    if closed {
        no_semicolon(p);
    }
}

fn at_body_end(p: &mut Parser) -> bool {
    match p.current() {
        RBrace | Eof => true,
        LetKw => at_outer_let(p),
        DefvarKw | AssertKw | DumpKw => false,
        kind => kind.starts_statement(),
    }
}

/// Whether this `let` has an `in`, and so follows a body that lacks its `}`.
fn at_outer_let(p: &mut Parser) -> bool {
    let mut ahead = (1..).map(|distance| p.peek(distance));
    ahead.find(|&kind| matches!(kind, InKw | Semi | Eof) || kind.starts_statement()) == Some(InKw)
}

fn member(p: &mut Parser) {
    let node = p.open();
    let first = p.current();
    // After an error, a bare name is more likely the rest of that member than a new field's type.
    if first.is_keyword() || (first == Ident && p.peek(1) == Ident) {
        p.recovering = false;
    }
    let kind = match first {
        LetKw => {
            p.bump();
            assignment(p, false);
            semicolon(p);
            FieldLet
        }
        DefvarKw | AssertKw | DumpKw => {
            p.bump();
            statement_or_member(p, first)
        }
        Ident if matches!(p.peek(1), Equal | LBrace) => {
            p.report(
                p.range(),
                "write `let` before the field's name to set it, or a type to declare it",
            );
            p.bump();
            semicolon(p);
            Error
        }
        _ if first == FieldKw || at_type(p) => {
            declaration(p);
            semicolon(p);
            Field
        }
        _ => {
            p.unexpected("a field, `let` or `}`");
            p.bump();
            semicolon(p);
            Error
        }
    };
    p.close(node, kind);
}

fn declaration(p: &mut Parser) {
    p.eat(FieldKw);
    type_(p);
    name(p, "a name");
    if p.eat(Equal) {
        values::value(p);
    }
}

/// `F = v`, `F{3...0} = v` or `append F = v`. An outer `let` may also write `F<3...0>`.
pub(super) fn assignment(p: &mut Parser, outer: bool) {
    if p.at(Ident) && p.peek(1) == Ident && matches!(p.word(), "append" | "prepend") {
        p.bump();
    }
    name_ref(p, "a field's name");
    match p.current() {
        LBrace => values::range_list(p, RBrace),
        Less if outer => values::range_list(p, Greater),
        _ => {}
    }
    if p.expect(Equal, "`=`") {
        values::value(p);
    }
}
