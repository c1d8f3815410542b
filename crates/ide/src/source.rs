//! The tree of a file, and what can be read off the source around a site.

use std::sync::Arc;

use td_eval::hir::{Member, Span, Stmt, StmtKind};
use td_eval::{Database, Evaluation, File, Location, Site, Text, Unit, Variant};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize, ast};

use crate::Analysis;

impl Analysis<'_> {
    /// The file as this root reads it.
    pub fn variant(&self, file: File) -> Variant {
        let walk: Arc<td_eval::Walk> = self.db.walk(self.session.root());
        walk.inclusion_of(file).map_or(Variant { file, answers: Vec::new() }, |inclusion| inclusion.variant.clone())
    }

    pub fn tree(&self, file: File) -> SyntaxNode {
        self.db.parse(&self.variant(file)).syntax()
    }

    /// The token at a cursor. Between two, a word beats punctuation.
    pub fn token_at(&self, file: File, offset: TextSize) -> Option<SyntaxToken> {
        let interest = |token: &SyntaxToken| -> u8 {
            match token.kind() {
                SyntaxKind::Ident | SyntaxKind::DagName | SyntaxKind::Bang | SyntaxKind::Directive => 0,
                SyntaxKind::String | SyntaxKind::Code | SyntaxKind::Int | SyntaxKind::BinaryInt => 1,
                kind if kind.is_keyword() => 1,
                kind => 2 + u8::from(kind.is_trivia()),
            }
        };
        ast::tokens_at(&self.tree(file), offset).min_by_key(interest)
    }
}

/// The innermost statement around a site.
pub fn statement_at(session: &Evaluation, site: Site) -> Option<(&Unit, &Stmt)> {
    let unit: &Unit = session.unit(site.unit)?;
    Some((unit, unit.statement.stmt.around(site.span).last()?))
}

/// The name of the def or defm at `site`, or its keyword if it has none. For an instance, `site` itself.
pub fn name_site(session: &Evaluation, site: Site) -> Site {
    let span: Option<Span> = statement_at(session, site).and_then(|(_, stmt)| match &stmt.kind {
        StmtKind::Def(def) if site.span.start <= stmt.span.start + 1 => {
            Some(def.name.as_ref().map_or(Span::token(stmt.span.start), |name| name.span))
        }
        StmtKind::Defm(defm) if defm.parents.iter().any(|parent| parent.name() == site.span) => {
            Some(defm.name.as_ref().map_or(Span::token(stmt.span.start), |name| name.span))
        }
        _ => None,
    });
    Site { span: span.unwrap_or(site.span), ..site }
}

/// A unit's statement and all that are nested in it, in no order.
pub fn statements_in(unit: &Unit) -> impl Iterator<Item = &Stmt> {
    let mut pending: Vec<&Stmt> = vec![&unit.statement.stmt];
    std::iter::from_fn(move || pending.pop().inspect(|stmt| pending.extend(stmt.nested())))
}

/// The members of a class or def.
pub fn members(stmt: &Stmt) -> &[Member] {
    match &stmt.kind {
        StmtKind::Class(class) => &class.body,
        StmtKind::Def(def) => &def.members,
        _ => &[],
    }
}

/// Source on one line, without comments, and cut to about `limit` bytes.
pub fn one_line(source: &str, limit: usize) -> String {
    let mut line: String = String::new();
    for token in td_syntax::tokens(source) {
        if line.len() > limit {
            break;
        } else if !token.kind.is_trivia() {
            line += &source[token.range].replace(['\n', '\r'], " ");
        } else if !line.ends_with([' ', '<', '(', '[']) {
            line.push(' ');
        }
    }
    if line.len() > limit {
        format!("{}…", &line[..line.floor_char_boundary(limit)])
    } else {
        line.trim_end().to_owned()
    }
}

/// The comment that documents what is declared at `place`: the lines just above it, or else the
/// comment at the end of its own line.
pub fn doc_comment(db: &Database, place: Location) -> String {
    let text: Arc<Text> = db.text(place.file);
    let code = |number: u32| -> &str { text.as_str()[text.line(number)].split("//").next().unwrap_or_default().trim() };
    let own: u32 = text.line_of(place.range.start());
    // A `let ... in` or `foreach ... in` for this def alone stands between it and its comment.
    let has_header: bool = own > 0 && code(own - 1).ends_with(" in");
    let in_header = |&above: &u32| -> bool {
        has_header && !code(above).is_empty() && !code(above).ends_with([';', '{', '}', '/'])
    };
    let opens = |&above: &u32| -> bool { code(above).starts_with("let ") || code(above).starts_with("foreach ") };
    let first: u32 = (own.saturating_sub(12)..own).rev().take_while(in_header).filter(opens).last().unwrap_or(own);
    let above: String = comment_above(&text, first);
    if above.is_empty() {
        trailing_comment(
            &text.as_str()[TextRange::new(place.range.start(), text.line(own).end().max(place.range.start()))],
        )
    } else {
        above
    }
}

fn comment_above(text: &Text, line: u32) -> String {
    let lines = (0..line).rev().map(|number| &text.as_str()[text.line(number)]);
    let mut found: Vec<&str> = match lines.clone().next().map(str::trim) {
        Some(last) if last.ends_with("*/") => {
            let opening: Option<usize> = lines.clone().take(40).position(|line| line.contains("/*"));
            let block: Vec<&str> = lines.take(opening.map_or(0, |opening| opening + 1)).collect();
            if block.last().is_some_and(|first| first.trim_start().starts_with("/*")) { block } else { Vec::new() }
        }
        _ => lines.take_while(|line| line.trim_start().starts_with("//") && !is_ruler(line)).collect(),
    };
    // Deeply indented lines carry on the comment at the end of the line before them.
    let indent = |line: &str| -> usize { line.len() - line.trim_start().len() };
    found.retain(|above| indent(above) <= indent(&text.as_str()[text.line(line)]) + 4);
    found
        .iter()
        .rev()
        .take(30)
        .map(|line| without_markers(line))
        .collect::<Vec<&str>>()
        .join("\n")
        .trim_matches('\n')
        .to_owned()
}

fn is_ruler(line: &str) -> bool {
    line.contains("===") || line.contains("-----") || line.contains("/////")
}

fn without_markers(line: &str) -> &str {
    let line: &str = line.trim().trim_end_matches("*/").trim_start_matches('/').trim_start_matches('*');
    line.strip_prefix(' ').unwrap_or(line).trim_end()
}

fn trailing_comment(rest_of_line: &str) -> String {
    let comment: Option<td_syntax::Token> =
        td_syntax::tokens(rest_of_line).find(|token| token.kind == SyntaxKind::LineComment);
    comment.map_or("", |comment| without_markers(&rest_of_line[comment.range])).to_owned()
}
