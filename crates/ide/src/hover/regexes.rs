//! The hover of `instregex` and of its strings: the instructions that they match.

use td_eval::File;
use td_eval::hir::ExprKind;
use td_llvm::sched::REGEX;
use td_sema::{Analysis, Code, Expression};
use td_syntax::{SyntaxKind, SyntaxToken};

use crate::backend::regex_blocks;
use crate::doc::{Block, Doc};

/// How many of the values that a pasted expression takes are matched.
const MOST_VALUES: usize = 2000;

/// None unless the token is `instregex`, or a string in one of its arguments.
pub(super) fn at(analysis: &mut Analysis, file: File, token: &SyntaxToken) -> Option<Doc> {
    if token.kind() != SyntaxKind::String && token.text() != REGEX {
        return None;
    }
    let code = Code::token_at(&analysis.snapshot, file, token.text_range().start())?;
    let is_regex = |dag: &Expression| {
        dag.dag_parts()
            .next()
            .is_some_and(|operator| operator.value.code.text() == REGEX)
    };
    let mut arguments: Vec<_> = code
        .expressions_around()
        .find(is_regex)?
        .dag_parts()
        .skip(1)
        .map(|part| part.value)
        .collect();
    arguments.retain(|argument| token.text() == REGEX || argument.code.contains(code));
    let unit = code.unit.id;
    let mut regexes = Vec::new();
    let mut computed = Vec::new();
    for argument in arguments {
        if matches!(argument.syntax.kind, ExprKind::String) {
            regexes.push(
                argument
                    .code
                    .words()
                    .map(td_syntax::literal::string)
                    .collect(),
            );
        } else {
            computed.extend(argument.fact());
        }
    }
    let mut doc = Doc::default();
    for fact in computed {
        let taken = analysis.snapshot.values_taken(unit, fact, MOST_VALUES);
        let values: Vec<_> = taken.values.into_iter().map(|(value, _)| value).collect();
        super::values::list(&analysis.snapshot, &mut doc, &values, "", taken.partial);
        regexes.extend(
            values
                .into_iter()
                .filter_map(|value| analysis.snapshot.val(value).as_str())
                .map(String::from),
        );
    }
    if regexes.is_empty() {
        doc.push(Block::Prose(super::values::UNREACHED));
    } else {
        doc.extend(regex_blocks(analysis, &regexes));
    }
    Some(doc)
}
