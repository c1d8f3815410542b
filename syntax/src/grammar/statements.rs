//! Statements and the blocks that hold them.

use super::{name, records, type_, values};
use crate::SyntaxKind::{self, *};
use crate::TextSize;
use crate::parser::Parser;

/// A statement, or else the tokens up to the next one.
pub(crate) fn statement_or_junk(p: &mut Parser) {
    if p.current().starts_statement() {
        return statement(p, p.current());
    }
    if let Some(keyword) = misspelt_keyword(p) {
        return statement(p, keyword);
    }
    p.unexpected("a statement, such as `def`, `class` or `let`");
    let start = p.range().start();
    let mut braces = 0;
    p.skip_until(|p| {
        match p.current() {
            LBrace => braces += 1,
            RBrace if braces > 0 => braces -= 1,
            RBrace => return p.range().start() != start,
            LetKw | DefvarKw | AssertKw | DumpKw => return braces == 0,
            kind => return kind.starts_statement(),
        }
        false
    });
}

/// The keyword that the current word is a slip for, if a name follows it. The statement is then read as that.
fn misspelt_keyword(p: &mut Parser) -> Option<SyntaxKind> {
    if !p.at(Ident) || p.peek(1) != Ident {
        return None;
    }
    let mut openers = crate::KEYWORDS
        .iter()
        .filter(|(_, kind)| matches!(kind, MulticlassKw | ClassKw | ForeachKw | DefsetKw));
    let is_near =
        |word: &str| strsim::osa_distance(word, &p.word().to_ascii_lowercase()) <= word.len() / 4;
    openers
        .find(|(word, _)| word.len().abs_diff(p.word().len()) <= 2 && is_near(word))
        .map(|&(_, kind)| kind)
}

fn statement(p: &mut Parser, keyword: SyntaxKind) {
    p.recovering = false;
    if !p.descend() {
        return;
    }
    let node = p.open();
    let start = p.range().start();
    if !p.at(keyword)
        && let Some((word, _)) = crate::KEYWORDS.iter().find(|(_, kind)| *kind == keyword)
    {
        p.report(
            p.range(),
            format!("`{}` is no keyword; did you mean `{word}`?", p.word()),
        );
        p.mark_missing();
    }
    p.bump();
    let kind = match keyword {
        ClassKw => records::class(p),
        DefKw => records::def(p),
        DefmKw => records::defm(p),
        MulticlassKw => multiclass(p, start),
        LetKw => let_(p, start),
        ForeachKw => foreach(p, start),
        IfKw => if_(p, start),
        DefsetKw => defset(p, start),
        DeftypeKw => deftype(p),
        IncludeKw => include(p),
        _ => statement_or_member(p, keyword),
    };
    p.close(node, kind);
    p.depth -= 1;
}

/// The rest of a `defvar`, `assert` or `dump`.
pub(super) fn statement_or_member(p: &mut Parser, keyword: SyntaxKind) -> SyntaxKind {
    let kind = match keyword {
        DefvarKw => {
            name(p, "the variable's name");
            p.expect(Equal, "`=`");
            Defvar
        }
        AssertKw => {
            values::value(p);
            p.expect(Comma, "`,` and a message");
            Assert
        }
        _ => Dump,
    };
    values::value(p);
    semicolon(p);
    kind
}

/// Ends a statement or member, skipping what is left of it on its line.
pub(super) fn semicolon(p: &mut Parser) {
    if p.expect(Semi, "`;`") {
        p.recovering = false;
        return;
    }
    let mut braces = 0;
    p.skip_until(|p| {
        match p.current() {
            LBrace => braces += 1,
            RBrace if braces > 0 => braces -= 1,
            Semi | RBrace => return true,
            kind => return kind.starts_statement() || p.indent_at(p.range().start()).is_some(),
        }
        false
    });
    p.eat(Semi);
}

/// Steps over a `;` after a closing brace, which llvm-tblgen refuses.
pub(super) fn no_semicolon(p: &mut Parser) {
    if p.at(Semi) {
        p.report(p.range(), "a body in braces takes no `;`; remove it");
        p.bump();
    }
}

fn include(p: &mut Parser) -> SyntaxKind {
    if p.at(String) {
        p.leaf(Literal)
    } else {
        p.expected("a file's name in quotes")
    }
    Include
}

fn deftype(p: &mut Parser) -> SyntaxKind {
    name(p, "the type's name");
    p.expect(Equal, "`=`");
    type_(p);
    semicolon(p);
    Deftype
}

fn defset(p: &mut Parser, start: TextSize) -> SyntaxKind {
    type_(p);
    name(p, "the set's name");
    p.expect(Equal, "`=`");
    if p.at(LBrace) {
        block(p, start)
    } else {
        p.expected("`{`")
    }
    Defset
}

fn multiclass(p: &mut Parser, start: TextSize) -> SyntaxKind {
    name(p, "the multiclass's name");
    records::params(p);
    let inherits = records::parents(p);
    if !(p.at(LBrace) || inherits && p.at(Semi)) {
        p.expected(if inherits { "`{` or `;`" } else { "`{`" });
        records::skip_to_body(p);
    }
    if p.at(LBrace) {
        if p.peek(1) == RBrace {
            p.report(
                p.range(),
                "a multiclass needs at least one statement in its body",
            );
        }
        let outer = std::mem::replace(&mut p.in_multiclass, true);
        block(p, start);
        p.in_multiclass = outer;
        no_semicolon(p);
    } else {
        p.eat(Semi);
    }
    Multiclass
}

fn let_(p: &mut Parser, start: TextSize) -> SyntaxKind {
    loop {
        let item = p.open();
        records::assignment(p, true);
        p.close(item, LetItem);
        if !p.eat(Comma) {
            break;
        }
    }
    body_after(p, InKw, "`,` or `in`", start);
    Let
}

fn foreach(p: &mut Parser, start: TextSize) -> SyntaxKind {
    name(p, "the loop variable's name");
    p.expect(Equal, "`=`");
    if p.at(LBrace) {
        values::range_list(p, RBrace)
    } else {
        values::range(p)
    }
    body_after(p, InKw, "`in`", start);
    Foreach
}

fn if_(p: &mut Parser, start: TextSize) -> SyntaxKind {
    values::value(p);
    body_after(p, ThenKw, "`then`", start);
    if p.at(ElseKw) {
        let node = p.open();
        body_after(p, ElseKw, "`else`", start);
        p.close(node, Else);
    }
    If
}

/// `keyword`, then one statement or a block.
fn body_after(p: &mut Parser, keyword: SyntaxKind, what: &str, start: TextSize) {
    if !p.expect(keyword, what) {
        p.skip_until(|p| {
            p.at(keyword) || matches!(p.current(), Semi | RBrace) || p.current().starts_statement()
        });
        if !p.eat(keyword) {
            p.eat(Semi);
            return;
        }
    }
    match p.current() {
        LBrace => block(p, start),
        IncludeKw => {
            p.report(p.range(), "put this include in braces; without them only its first statement would count here");
            p.mark_missing();
        }
        ClassKw | MulticlassKw if p.in_multiclass => p.expected("a statement or `{`"),
        kind if kind.starts_statement() => statement(p, p.current()),
        _ => p.expected("a statement or `{`"),
    }
}

/// Statements in braces, for the statement that starts at `owner`.
fn block(p: &mut Parser, owner: TextSize) {
    let node = p.open();
    let brace = p.range();
    p.bump();
    p.recovering = false;
    let margin = margin(p, owner);
    while !at_block_end(p) && !dedented(p, margin) {
        statement_or_junk(p);
    }
    if p.eat(RBrace) {
        p.recovering = false;
    } else {
        p.report(brace, "this `{` is never closed");
        p.mark_missing();
        let (first, count) = p.first_unclosed.unwrap_or((brace.start(), 0));
        p.first_unclosed = Some((first.min(brace.start()), count + 1));
    }
    p.close(node, Block);
}

pub(crate) fn at_block_end(p: &Parser) -> bool {
    matches!(p.current(), RBrace | Eof)
        || (p.in_multiclass && matches!(p.current(), ClassKw | MulticlassKw))
}

/// The owner's indentation, if the block may be the one without a `}` and its content stands deeper.
fn margin(p: &Parser, owner: TextSize) -> Option<usize> {
    p.close_by_indent
        .filter(|&(from, _)| p.range().start() > from)?;
    p.indent_at(owner).filter(|&margin| {
        p.indent_at(p.range().start())
            .is_some_and(|inner| inner > margin)
    })
}

fn dedented(p: &mut Parser, margin: Option<usize>) -> bool {
    let Some((from, left @ 1..)) = p.close_by_indent else {
        return false;
    };
    let dedented = p.current().starts_statement()
        && margin
            .zip(p.indent_at(p.range().start()))
            .is_some_and(|(margin, indent)| indent <= margin);
    p.close_by_indent = Some((from, left - u32::from(dedented)));
    dedented
}
