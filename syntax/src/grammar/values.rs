//! Values.

use super::{Items, delimited, name_ref, type_};
use crate::SyntaxKind::{self, *};
use crate::parser::Parser;

pub(super) fn value(p: &mut Parser) {
    pasted(p, true);
}

/// A value in a def's name, where `{` starts the body.
pub(super) fn name_value(p: &mut Parser) {
    pasted(p, false);
}

/// A paste is one node however many pieces it has, so that a long one is not deep.
#[inline]
fn pasted(p: &mut Parser, bit_slices: bool) {
    let first = p.checkpoint();
    suffixed(p, bit_slices);
    if p.at(Hash) {
        let paste = p.wrap(first);
        while p.eat(Hash) && !matches!(p.current(), Colon | Semi | LBrace) {
            suffixed(p, false);
        }
        p.close(paste, Paste);
        if bit_slices && p.at(LBrace) {
            p.report(
                p.range(),
                "a bit range cannot follow `#`; wrap it, as in `!cast<string>(x{1...0})`",
            );
        }
    }
}

fn suffixed(p: &mut Parser, bit_slices: bool) {
    let first = p.checkpoint();
    let depth = p.depth;
    if p.descend() && simple(p) {
        while (matches!(p.current(), Dot | LSquare) || (bit_slices && p.at(LBrace))) && p.descend()
        {
            let node = p.wrap(first);
            let kind = suffix(p);
            p.close(node, kind);
        }
    }
    p.depth = depth;
}

fn suffix(p: &mut Parser) -> SyntaxKind {
    match p.current() {
        Dot => {
            p.bump();
            name_ref(p, "a field's name");
            FieldAccess
        }
        LBrace => {
            range_list(p, RBrace);
            BitSlice
        }
        _ => {
            if p.peek(1) == RSquare {
                p.report(p.range(), "expected an index in these brackets");
                p.mark_missing();
            }
            p.bump();
            delimited(p, RSquare, Items::TrailingComma, range);
            ListSlice
        }
    }
}

pub(super) fn range_list(p: &mut Parser, closer: SyntaxKind) {
    let list = p.open();
    p.bump();
    delimited(p, closer, Items::AtLeastOne, range);
    p.close(list, RangeList);
}

/// `a`, `a...b` or `a - b`. In `3-0` the lexer takes the dash as the second number's sign.
pub(super) fn range(p: &mut Parser) {
    let node = p.open();
    value(p);
    if p.eat(Ellipsis) || p.eat(Minus) {
        value(p);
    } else if p.at(Int) {
        // llvm-tblgen negates the number, and so takes `5 0` for `5-0`.
        if crate::literal::integer(p.word()).is_some_and(|number| number > 0) {
            p.report(p.range(), "expected `,` or `...` before this number");
        }
        p.leaf(Literal);
    }
    p.close(node, Range);
}

#[inline]
fn simple(p: &mut Parser) -> bool {
    match p.current() {
        Ident if p.peek(1) == Less => class_ref(p),
        Ident => p.leaf(NameRef),
        Int | BinaryInt | Code | TrueKw | FalseKw | Question => p.leaf(Literal),
        String => {
            let node = p.open();
            while p.eat(String) {}
            p.close(node, Literal);
        }
        LBrace => {
            let node = p.open();
            p.bump();
            delimited(p, RBrace, Items::Any, value);
            p.close(node, Bits);
        }
        LSquare => list(p),
        LParen => dag(p),
        Bang => operation(p),
        Invalid => {
            p.recovering = true;
            p.leaf(Error);
        }
        _ => {
            p.expected("a value");
            return false;
        }
    }
    true
}

pub(super) fn class_ref(p: &mut Parser) {
    let node = p.open();
    p.leaf(NameRef);
    if p.at(Less) {
        let list = p.open();
        p.bump();
        delimited(p, Greater, Items::Any, |p| {
            let arg = p.open();
            value(p);
            if p.eat(Equal) {
                value(p);
            }
            p.close(arg, Arg);
        });
        p.close(list, ArgList);
    }
    p.close(node, ClassRef);
}

fn type_argument(p: &mut Parser) {
    if p.eat(Less) {
        type_(p);
        p.expect(Greater, "`>`");
    }
}

fn list(p: &mut Parser) {
    let node = p.open();
    p.bump();
    delimited(p, RSquare, Items::TrailingComma, value);
    type_argument(p);
    p.close(node, List);
}

/// The operator is the dag's first `DagArg`.
fn dag(p: &mut Parser) {
    let node = p.open();
    p.bump();
    let valid = match p.current() {
        Bang => matches!(p.word(), "!cast" | "!getdagop" | "!getop"),
        kind => matches!(kind, Ident | Question | LSquare),
    };
    if !valid {
        p.expected("a dag's operator: a name, `?`, a list, `!cast` or `!getdagop`");
    }
    if p.at(Ident) && p.peek(1) == Colon && p.peek(2) == Ident {
        typed_operator(p);
    } else {
        dag_arg(p);
    }
    delimited(p, RParen, Items::Any, dag_arg);
    p.close(node, Dag);
}

/// `(i32:shl a, b)`, which is how llvm-tblgen's messages print a type, and no way to write one.
fn typed_operator(p: &mut Parser) {
    let node = p.open();
    let ty = p.word();
    value(p);
    p.bump();
    let operator = p.word();
    p.report(p.range(), format!("expected a `$name`, found `{operator}`; to give a node a type, write `({ty} ({operator} ...))`"));
    p.leaf(Error);
    p.close(node, DagArg);
}

fn dag_arg(p: &mut Parser) {
    let node = p.open();
    if !p.eat(DagName) {
        value(p);
        if p.eat(Colon) {
            p.expect(DagName, "a `$name`");
        }
    }
    p.close(node, DagArg);
}

fn operation(p: &mut Parser) {
    let node = p.open();
    let has_cases = matches!(p.word(), "!cond" | "!switch");
    p.bump();
    type_argument(p);
    if p.expect(LParen, "`(`") {
        if has_cases {
            delimited(p, RParen, Items::TrailingComma, case)
        } else {
            delimited(p, RParen, Items::Any, value)
        }
    }
    p.close(node, Operation);
}

fn case(p: &mut Parser) {
    let first = p.checkpoint();
    value(p);
    if p.at(Colon) {
        let node = p.wrap(first);
        p.bump();
        value(p);
        p.close(node, Case);
    }
}
