//! Completion, from the place in the tree and the statements before the cursor.

mod names;
mod paths;
mod ranking;

use std::sync::Arc;

use td_eval::facts::CompletionScope;
use td_eval::{File, Interrupted, Op, Text};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize, ast};

pub use ranking::fit_of_name;
use ranking::{Offers, Tier};

use crate::Analysis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Class,
    Multiclass,
    Record,
    Field,
    Argument,
    Variable,
    Type,
    Operator,
    Keyword,
    Operand,
    File,
    Folder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The text that it puts in.
    pub label: String,
    pub kind: Kind,
    pub detail: String,
    pub doc: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// What has been typed of the word.
    pub replaces: TextRange,
    /// The best first.
    pub items: Vec<Completion>,
    /// There were more, so that a longer prefix may bring others.
    pub incomplete: bool,
}

/// What is put at the cursor, so that there is a name there whatever has been typed.
const STAND_IN: &str = "z";

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The word before the cursor, with a `!` or `$` that starts it.
fn typed(before: &str) -> TextRange {
    let rest: &str = before.trim_end_matches(is_word);
    TextRange::new(TextSize::of(rest.strip_suffix(['!', '$']).unwrap_or(rest)), TextSize::of(before))
}

pub fn complete(a: &mut Analysis, file: File, offset: TextSize) -> Result<Completions, Interrupted> {
    let text: Arc<Text> = a.db.text(file);
    let Some((before, after)) = text.as_str().split_at_checked(offset.into()) else {
        return Ok(Completions::default());
    };
    if let Some(completions) = paths::complete(a, before) {
        return Ok(completions);
    }
    let replaces: TextRange = typed(before);
    let edited: Text = Text::new([before, STAND_IN, after].concat());
    let tree: SyntaxNode = a.db.parse_with(&a.variant(file), &edited).syntax();
    let mut offers: Offers = Offers::new(&before[replaces]);
    offers.learn_habits(text.as_str(), replaces);
    if let Some(token) = ast::tokens_at(&tree, offset).next() {
        match token.kind() {
            SyntaxKind::Bang => operators(&mut offers),
            SyntaxKind::DagName | SyntaxKind::String if before[replaces].starts_with('$') => {
                names::operands(&mut offers, &token)
            }
            SyntaxKind::Ident => {
                let (eval, sight) =
                    a.db.session(a.session.root()).scope_at(a.db, a.session.root(), file, &edited, offset);
                let sight = sight.unwrap_or_default();
                by_place(&eval, &mut offers, &token, &sight);
                let is_typed = |kind: SyntaxKind| td_syntax::KEYWORDS.contains(&(&before[replaces], kind));
                keywords(&mut offers, is_typed);
                return Ok(offers.finish(&eval, replaces));
            }
            _ => {}
        }
    }
    Ok(offers.finish(a.session, replaces))
}

/// Completion at a prompt, where a line can be a value as well as a statement.
pub fn complete_value(a: &mut Analysis, before: &str) -> Result<Completions, Interrupted> {
    if let Some(completions) = paths::complete(a, before) {
        return Ok(completions);
    }
    let replaces: TextRange = typed(before);
    let starts_statement: bool = td_syntax::tokens(before)
        .find(|token| !token.kind.is_trivia())
        .is_some_and(|first| first.kind.starts_statement() && first.range != replaces);
    let lead: &str = if starts_statement { "" } else { "dump " };
    let (text, offset): (String, TextSize) =
        ([lead, before, STAND_IN].concat(), TextSize::of(lead) + TextSize::of(before));
    let mut offers: Offers = Offers::new(&before[replaces]);
    let tree: SyntaxNode = td_syntax::Parse::new(&text, &[]).syntax();
    match ast::tokens_at(&tree, offset).next() {
        Some(token) if token.kind() == SyntaxKind::Bang => operators(&mut offers),
        Some(token) if token.kind() == SyntaxKind::Ident => {
            let sight: CompletionScope =
                a.session.scope_at_end(a.db.file(&a.session.root().path), &text, offset).unwrap_or_default();
            by_place(a.session, &mut offers, &token, &sight);
            if before[..replaces.start().into()].trim().is_empty() {
                keywords(&mut offers, SyntaxKind::starts_statement);
            }
        }
        _ => {}
    }
    Ok(offers.finish(a.session, replaces))
}

fn by_place(
    eval: &td_eval::Evaluation,
    offers: &mut Offers,
    token: &SyntaxToken,
    sight: &CompletionScope,
) -> Option<()> {
    let node: SyntaxNode = token.parent()?;
    let (parent, is_first): (SyntaxNode, bool) = (node.parent()?, node.prev_sibling().is_none());
    match (node.kind(), parent.kind()) {
        (SyntaxKind::Error, SyntaxKind::SourceFile | SyntaxKind::Block) => {
            keywords(offers, SyntaxKind::starts_statement)
        }
        (SyntaxKind::Error, _) => keywords(offers, |kind| {
            matches!(kind, SyntaxKind::InKw | SyntaxKind::ThenKw | SyntaxKind::ElseKw) || kind.starts_statement()
        }),
        (SyntaxKind::NameRef, SyntaxKind::Type) => {
            names::types(eval, offers);
            if parent.parent()?.kind() == SyntaxKind::Field {
                use SyntaxKind::*;
                keywords(offers, |kind| matches!(kind, LetKw | DefvarKw | AssertKw | DumpKw | FieldKw));
            }
        }
        (SyntaxKind::NameRef, SyntaxKind::ClassRef) => {
            let owner: Option<SyntaxKind> = parent
                .parent()
                .filter(|list| list.kind() == SyntaxKind::ParentList)
                .and_then(|list| list.parent())
                .map(|owner| owner.kind());
            let multiclasses: bool = matches!(owner, Some(SyntaxKind::Defm | SyntaxKind::Multiclass));
            names::templates(
                eval,
                offers,
                multiclasses,
                !multiclasses || (owner == Some(SyntaxKind::Defm) && parent.prev_sibling().is_some()),
            );
        }
        (SyntaxKind::NameRef, SyntaxKind::LetItem) if is_first => {
            names::outer_let_fields(eval, offers, &parent.parent()?)
        }
        (SyntaxKind::NameRef, SyntaxKind::FieldLet) if is_first => names::visible(eval, offers, sight),
        (SyntaxKind::NameRef, SyntaxKind::FieldAccess) if !is_first => names::visible(eval, offers, sight),
        // A new record's name is the user's to choose.
        (SyntaxKind::NameRef, SyntaxKind::Def | SyntaxKind::Defm) => {}
        (SyntaxKind::NameRef, kind) => {
            names::visible(eval, offers, sight);
            if kind != SyntaxKind::Paste || is_first {
                names::globals(eval, offers, sight);
            }
            if kind == SyntaxKind::Arg && is_first {
                names::named_arguments(eval, offers, &parent);
            }
        }
        _ => {}
    }
    Some(())
}

fn keywords(offers: &mut Offers, wanted: impl Fn(SyntaxKind) -> bool) {
    td_syntax::KEYWORDS
        .iter()
        .filter(|&&(_, kind)| wanted(kind))
        .for_each(|&(word, _)| offers.add(word, Tier::Fitting, Kind::Keyword, ranking::Detail::None));
}

fn operators(offers: &mut Offers) {
    Op::all().for_each(|op| {
        offers.add(&format!("!{}", op.info().name), Tier::Fitting, Kind::Operator, ranking::Detail::Operator(op))
    });
}
