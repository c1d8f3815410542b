//! The grammar. Every rule consumes a token or reports an error, and leaves recovery to the list
//! of statements, members or operands that it stands in.

mod records;
mod statements;
mod values;

pub(crate) use statements::{at_block_end, statement_or_junk};

use crate::parser::{Parsed, Parser};
use crate::{SyntaxKind, TextRange, TextSize};

pub(crate) fn source_file(text: &str, inactive: &[TextRange]) -> Parsed {
    let parse = |close_by_indent: Option<(TextSize, u32)>| {
        let mut p = Parser::new(text, inactive, 0);
        p.close_by_indent = close_by_indent;
        p.expect_whole_text();
        while !p.at(SyntaxKind::Eof) {
            statement_or_junk(&mut p);
        }
        p.finish()
    };
    let plain = parse(None);
    match plain.first_unclosed {
        None => plain,
        // A missing `}` would swallow the statements after it; their indentation tells where it belongs.
        first_unclosed => Parsed {
            first_unclosed,
            ..parse(first_unclosed)
        },
    }
}

pub(crate) fn lone_value(text: &str) -> Parsed {
    let mut p = Parser::new(text, &[], 0);
    values::value(&mut p);
    p.eat(SyntaxKind::Semi);
    if !p.at(SyntaxKind::Eof) {
        p.unexpected("the end of the value");
        p.skip_until(|_| false);
    }
    p.finish()
}

fn name(p: &mut Parser, what: &str) {
    if p.at(SyntaxKind::Ident) {
        p.leaf(SyntaxKind::Name)
    } else {
        p.expected(what)
    }
}

fn name_ref(p: &mut Parser, what: &str) {
    if p.at(SyntaxKind::Ident) {
        p.leaf(SyntaxKind::NameRef)
    } else {
        p.expected(what)
    }
}

fn at_type(p: &Parser) -> bool {
    p.at(SyntaxKind::Ident) || p.current().is_type_keyword()
}

fn type_(p: &mut Parser) {
    if !at_type(p) {
        return p.expected("a type");
    }
    if !p.descend() {
        return;
    }
    let node = p.open();
    match p.current() {
        SyntaxKind::Ident => p.leaf(SyntaxKind::NameRef),
        SyntaxKind::BitsKw => {
            p.bump();
            if p.expect(SyntaxKind::Less, "`<` and a width")
                && p.expect(SyntaxKind::Int, "the number of bits")
            {
                p.expect(SyntaxKind::Greater, "`>`");
            }
        }
        SyntaxKind::ListKw => {
            p.bump();
            if p.expect(SyntaxKind::Less, "`<` and the elements' type") {
                type_(p);
                p.expect(SyntaxKind::Greater, "`>`");
            }
        }
        _ => p.bump(),
    }
    p.close(node, SyntaxKind::Type);
    p.depth -= 1;
}

/// How a bracketed list may be written.
#[derive(Clone, Copy, PartialEq)]
enum Items {
    Any,
    AtLeastOne,
    TrailingComma,
}

/// The items after an opening bracket, and its `closer`.
#[inline]
fn delimited(p: &mut Parser, closer: SyntaxKind, items: Items, item: impl Fn(&mut Parser)) {
    if items != Items::AtLeastOne && p.eat(closer) {
        return;
    }
    loop {
        item(p);
        if !p.at(SyntaxKind::Comma) && !p.at(closer) {
            recover_in_list(p, closer);
        }
        if !p.eat(SyntaxKind::Comma) || (items == Items::TrailingComma && p.at(closer)) {
            p.eat(closer);
            return;
        }
    }
}

#[cold]
fn recover_in_list(p: &mut Parser, closer: SyntaxKind) {
    use SyntaxKind::*;
    p.expected(match closer {
        Greater => "`,` or `>`",
        RParen => "`,` or `)`",
        RSquare => "`,` or `]`",
        _ => "`,` or `}`",
    });
    let mut nested = 0;
    p.skip_until(|p| {
        match p.current() {
            Semi | InKw | ThenKw => return true,
            kind if kind.starts_statement() => return true,
            Comma | LBrace | Greater | RParen | RSquare | RBrace if nested == 0 => return true,
            Less | LParen | LSquare | LBrace => nested += 1,
            Greater | RParen | RSquare | RBrace => nested -= 1,
            _ => {}
        }
        false
    });
}
