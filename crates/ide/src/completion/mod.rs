//! Completion, from the place in the tree and the statements before the cursor.

mod dialects;
mod includes;
mod names;
mod operands;
mod paths;
mod ranking;

use td_eval::{CompletionScope, Evaluation, File, Op, Text};
use td_sema::{Analysis, RootView};
use td_syntax::ast::AstNode;
use td_syntax::text::is_word;
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextEdit, TextRange, TextSize, ast};

pub use ranking::{NameMatch, fit_of_name};
use ranking::{OfferDetail, Offers, Tier};

/// What sort of thing a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    /// A class.
    Class,
    /// A multiclass.
    Multiclass,
    /// A def.
    Record,
    /// A field.
    Field,
    /// A template argument.
    Argument,
    /// A `defvar`, a defset or the variable of a loop.
    Variable,
    /// A `deftype`.
    Type,
    /// A bang operator.
    Operator,
    /// A keyword.
    Keyword,
    /// A `$name`.
    Operand,
    /// What a format prints as it is.
    Text,
    /// A file to include.
    File,
    /// A folder on the way to one.
    Folder,
}

/// One offer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The text that it puts in.
    pub label: String,
    /// What it is.
    pub kind: NameKind,
    /// Its type, parents or signature.
    pub detail: String,
    /// The description of an operator.
    pub doc: &'static str,
    /// The file that it is in, if that is not included yet, and the edit that includes it.
    pub include: Option<(String, TextEdit)>,
}

/// What can be written at a cursor.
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

/// The word before the cursor, with a `!` or `$` that starts it.
fn typed(before: &str) -> TextRange {
    let rest = before.trim_end_matches(is_word);
    TextRange::new(
        TextSize::of(rest.strip_suffix(['!', '$']).unwrap_or(rest)),
        TextSize::of(before),
    )
}

/// The `C` of `!cast<C>("…")` or `!exists<C>("…")`, if a string is its operand or the first piece of that.
fn class_looked_in(string: &SyntaxToken) -> Option<String> {
    let outer = string
        .parent_ancestors()
        .skip(1)
        .find(|node| node.kind() != SyntaxKind::Paste)?;
    let operation = ast::Operation::cast(outer)?;
    let is_lookup = matches!(
        Op::named(&operation.operator()?.text()[1..])?,
        Op::Cast | Op::Exists
    );
    if !is_lookup || operation.operands().next()?.syntax().first_token()? != *string {
        return None;
    }
    Some(
        operation
            .type_argument()?
            .name()?
            .ident()?
            .text()
            .to_owned(),
    )
}

/// What the string or code block at the cursor lacks, since not every editor closes one as it is opened.
fn missing_closer(tree: &SyntaxNode, before: &str) -> Option<&'static str> {
    let token = ast::tokens_at(tree, TextSize::of(before))
        .next()
        .filter(|token| token.kind() == SyntaxKind::Invalid)?;
    if token.text().starts_with("[{") {
        return Some("}]");
    }
    let is_operand = before[..token.text_range().start().into()].ends_with('(');
    token
        .text()
        .starts_with('"')
        .then_some(if is_operand { "\")" } else { "\"" })
}

/// What can be written at a cursor. It evaluates the root only as far as the cursor.
pub fn complete(view: &RootView, file: File, offset: TextSize) -> Completions {
    let text = view.db.borrow_text(file).as_str();
    let Some((before, after)) = text.split_at_checked(offset.into()) else {
        return Completions::default();
    };
    if let Some(completions) = paths::complete(view, before, after) {
        return completions;
    }
    let replaces = typed(before);
    let closed_with = |closing: &str| {
        let edited = Text::new([before, STAND_IN, closing, after].concat());
        let parse = view.db.parse_with(&view.walk().variant_of(file), &edited);
        (edited, parse.syntax())
    };
    let (mut edited, mut tree) = closed_with("");
    if let Some(closing) = missing_closer(&tree, before) {
        (edited, tree) = closed_with(closing);
    }
    let mut offers = Offers::new(&before[replaces]);
    offers.learn_habits(text, replaces);
    let Some(token) = ast::tokens_at(&tree, offset).next() else {
        return offers.finish(None, replaces);
    };
    if matches!(token.kind(), SyntaxKind::String | SyntaxKind::Code)
        && let Some(completions) = dialects::complete(view, file, &token, before)
    {
        return completions;
    }
    match token.kind() {
        SyntaxKind::Bang => operators(&mut offers),
        SyntaxKind::DagName => operands::written(&mut offers, &token, "$"),
        SyntaxKind::String if let Some(class) = class_looked_in(&token) => {
            let eval = view.evaluated_through(file, offset);
            names::records_of(&eval, &mut offers, &class);
            return offers.finish(Some(&eval), replaces);
        }
        SyntaxKind::String => {
            let is_braced = before[..replaces.start().into()].ends_with("${");
            if is_braced || before[replaces].starts_with('$') {
                let sigil = if is_braced { "" } else { "$" };
                operands::evaluated(view, &mut offers, file, &token, sigil);
                operands::written(&mut offers, &token, sigil);
            }
        }
        SyntaxKind::Ident => {
            return of_name(view, file, &edited, &token, offers, replaces);
        }
        _ => {}
    }
    offers.finish(None, replaces)
}

/// Completion at a prompt, where a line can be a value as well as a statement.
pub fn complete_value(analysis: &mut Analysis, before: &str) -> Completions {
    let view = analysis.view();
    if let Some(completions) = paths::complete(&view, before, "") {
        return completions;
    }
    let replaces = typed(before);
    let first = td_syntax::tokens(before).find(|token| !token.kind.is_trivia());
    let lead =
        if first.is_some_and(|first| first.kind.starts_statement() && first.range != replaces) {
            ""
        } else {
            "dump "
        };
    let text = [lead, before, STAND_IN].concat();
    let offset = TextSize::of(lead) + TextSize::of(before);
    let mut offers = Offers::new(&before[replaces]);
    let tree = td_syntax::Parse::new(&text, &[]).syntax();
    match ast::tokens_at(&tree, offset).next() {
        Some(token) if token.kind() == SyntaxKind::Bang => operators(&mut offers),
        Some(token) if token.kind() == SyntaxKind::Ident => {
            let file = analysis.root_file();
            let scope = analysis
                .snapshot
                .scope_at_end(file, &text, offset)
                .unwrap_or_default();
            by_place(&analysis.snapshot, &mut offers, &token, &scope);
            if before[..replaces.start().into()].trim().is_empty() {
                keywords(&mut offers, SyntaxKind::starts_statement);
            }
        }
        _ => {}
    }
    offers.finish(Some(&analysis.snapshot), replaces)
}

/// What can stand for a name, which is the `token` of the `edited` text. `replaces` is what has been typed of it.
fn of_name(
    view: &RootView,
    file: File,
    edited: &Text,
    token: &SyntaxToken,
    mut offers: Offers,
    replaces: TextRange,
) -> Completions {
    let typed = &edited.as_str()[replaces];
    let (eval, scope) =
        view.db
            .session(&view.root)
            .scope_at(view.db, &view.root, file, edited, replaces.end());
    by_place(&eval, &mut offers, token, &scope.unwrap_or_default());
    keywords(&mut offers, |kind| {
        td_syntax::KEYWORDS.contains(&(typed, kind))
    });
    let place = token
        .parent()
        .filter(|node| node.kind() == SyntaxKind::NameRef)
        .and_then(|name| name.parent())
        .map(|node| node.kind());
    if let Some(
        place @ (SyntaxKind::ClassRef | SyntaxKind::List | SyntaxKind::DagArg | SyntaxKind::Arg),
    ) = place
    {
        includes::offer(
            view,
            &eval,
            &mut offers,
            file,
            typed,
            place != SyntaxKind::ClassRef,
        );
    }
    let mut completions = offers.finish(Some(&eval), replaces);
    includes::add_edits(view, file, &mut completions);
    completions
}

/// Adds what suits the place of a word in the tree.
fn by_place(eval: &Evaluation, offers: &mut Offers, token: &SyntaxToken, scope: &CompletionScope) {
    use SyntaxKind::*;
    let Some(node) = token.parent() else { return };
    let Some(parent) = node.parent() else { return };
    if node.kind() == Error {
        let is_between_statements = matches!(parent.kind(), SourceFile | Block);
        let follows_an_if = node
            .prev_sibling()
            .is_some_and(|before| lacks_else(&before));
        keywords(offers, |kind| match kind {
            ElseKw => follows_an_if || !is_between_statements,
            InKw | ThenKw => !is_between_statements,
            _ => kind.starts_statement(),
        });
    }
    if node.kind() != NameRef {
        return;
    }
    let is_first = node.prev_sibling().is_none();
    match parent.kind() {
        Type => {
            names::types(eval, offers);
            if parent.parent().is_some_and(|member| member.kind() == Field) {
                keywords(offers, |kind| {
                    matches!(kind, LetKw | DefvarKw | AssertKw | DumpKw | FieldKw)
                });
            }
        }
        ClassRef => names::templates(eval, offers, &parent),
        LetItem if is_first => names::outer_let_fields(eval, offers, &parent),
        FieldLet if is_first => names::visible(eval, offers, scope, true),
        FieldAccess if !is_first => names::visible(eval, offers, scope, true),
        // A new record's name is the user's to choose.
        Def | Defm => {}
        kind => {
            let classes = if kind == DagArg {
                crate::dags::dialect_classes(eval, &parent)
            } else {
                Vec::new()
            };
            let slot = (kind == DagArg && classes.is_empty())
                .then(|| crate::dags::slot(eval, &parent))
                .flatten();
            if let Some(slot) = &slot {
                names::named_operands(eval, offers, token, slot);
            }
            names::visible(eval, offers, scope, classes.is_empty());
            if kind != Paste || is_first {
                names::globals(eval, offers, scope, slot.as_ref(), &classes);
            }
            if kind == Arg && is_first {
                names::named_arguments(eval, offers, &parent);
            }
        }
    }
}

fn keywords(offers: &mut Offers, wanted: impl Fn(SyntaxKind) -> bool) {
    for &(word, kind) in td_syntax::KEYWORDS {
        if wanted(kind) {
            offers.add(word, Tier::Fitting, NameKind::Keyword, OfferDetail::None);
        }
    }
}

fn operators(offers: &mut Offers) {
    for op in Op::all() {
        offers.add(
            &format!("!{}", op.info().name),
            Tier::Fitting,
            NameKind::Operator,
            OfferDetail::Operator(op),
        );
    }
}

/// Whether a statement ends in an `if` that an `else` could still follow.
fn lacks_else(statement: &SyntaxNode) -> bool {
    let mut last_parts = std::iter::successors(Some(statement.clone()), SyntaxNode::last_child);
    last_parts.any(|node| {
        let has_else = node.children().any(|part| part.kind() == SyntaxKind::Else);
        node.kind() == SyntaxKind::If
            && !has_else
            && node.text_range().end() == statement.text_range().end()
    })
}
