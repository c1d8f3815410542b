//! What can be written in a dialect's strings: formats, the names in traits, and placeholders.

use td_eval::File;
use td_mlir::format::{FORMAT_FIELD, TokenKind, directives, tokens};
use td_mlir::{Entity, Sort};
use td_sema::{Code, Fields, RootView, operands};
use td_syntax::{SyntaxKind, SyntaxToken, TextRange, TextSize, ast};

use super::ranking::{OfferDetail, Offers, Tier};
use super::{Completions, NameKind, is_word};
use crate::dialect::formats::is_in_format;
use crate::dialect::is_dialect;
use crate::dialect::names::{self, records_at};

/// None if the token, a string or a code block, is none of those. `before` is the file's text up to the cursor.
pub(super) fn complete(
    view: &RootView,
    file: File,
    token: &SyntaxToken,
    before: &str,
) -> Option<Completions> {
    if !is_dialect(view) {
        return None;
    }
    let analysis = view.analysis();
    let code = Code::token_at(&analysis.snapshot, file, token.text_range().start());
    let entity = code.and_then(|code| records_at(code).find_map(Entity::of));
    let is_format = is_in_format(token);
    let rest = before.trim_end_matches(|c| is_word(c) || (is_format && c == '-'));
    let replaces = TextRange::new(
        TextSize::of(rest.strip_suffix('$').unwrap_or(rest)),
        TextSize::of(before),
    );
    let typed = &before[replaces];
    let mut offers = Offers::new(typed);
    let members = entity.map(Entity::members).unwrap_or_default();
    let mut add_members = |sigil: &str, used: &[&str]| {
        for member in members.iter().filter(|member| !member.name.is_empty()) {
            let label = format!("{sigil}{}", member.name);
            let tier = if used.contains(&&*label) {
                Tier::Possible
            } else {
                Tier::Near
            };
            offers.add(
                &label,
                tier,
                NameKind::Operand,
                OfferDetail::Words(format!(
                    "{} {}",
                    member.kind.noun(),
                    td_sema::display::label(member.value)
                )),
            );
        }
    };
    if is_format {
        // Between backticks stands what is printed.
        if before[token.text_range().start().into()..]
            .matches('`')
            .count()
            % 2
            == 1
        {
            return Some(Completions::default());
        }
        let format = entity
            .map(|entity| entity.record.text(FORMAT_FIELD))
            .unwrap_or_default();
        let written: Vec<_> = tokens(&format)
            .into_iter()
            .filter(|token| token.kind != TokenKind::Literal)
            .map(|token| &format[token.range])
            .collect();
        add_members("$", &written);
        if entity.is_none() {
            super::operands::written(&mut offers, token, "$");
        }
        for directive in directives(entity.map_or(Sort::Op, |entity| entity.sort)) {
            offers.add(
                directive,
                Tier::Fitting,
                NameKind::Keyword,
                OfferDetail::None,
            );
        }
    } else if typed.starts_with('$') {
        let field = token.parent().and_then(|node| ast::assigned_field(&node));
        for placeholder in td_mlir::placeholders(field.as_ref().map(SyntaxToken::text)) {
            offers.add(
                &format!("$_{placeholder}"),
                Tier::Fitting,
                NameKind::Operand,
                OfferDetail::None,
            );
        }
        super::operands::written(&mut offers, token, "$");
    } else if rest.ends_with('"') && code.is_some_and(operands::is_pasted_as_name) {
        add_members("", &[]);
    } else if let Some(words) = code
        .and_then(names::words_for)
        .filter(|_| token.kind() == SyntaxKind::String)
    {
        for word in words {
            offers.add(&word, Tier::Near, NameKind::Record, OfferDetail::None);
        }
    } else {
        return None;
    }
    Some(offers.finish(None, replaces))
}
