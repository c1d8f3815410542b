//! The hover of variables, arguments, operands and expressions: the values that they take.

use td_eval::facts::Target;
use td_eval::{Evaluation, Site, Taken, Value};
use td_sema::declarations::declaration;
use td_sema::operands::dag_part_named_by;
use td_sema::words::counted;
use td_sema::{Analysis, Code};

use super::{comment, place};
use crate::doc::{Block, Doc, Line, text};
use crate::{backend, render};

/// How much is shown of what stands before a `$name`.
const LONGEST_CLASS: usize = 60;

/// How many values are worked out, and how many are shown.
const MOST_SEARCHED: usize = 300;
const MOST_SHOWN: usize = 16;

/// What is said of an expression in a template that nothing uses.
pub(super) const UNREACHED: &str = "It takes no value: nothing in this root reaches it.";

/// Describes a variable, an argument or a type. Returns the expression whose values are to follow.
pub(super) fn variable(
    analysis: &Analysis,
    doc: &mut Doc,
    footer: &mut Vec<Line>,
    token: Code,
    target: Target,
) -> Option<Site> {
    let eval = token.eval;
    let declared = declaration(eval, target)?;
    let value_at = |code: Code| {
        eval.facts(code.unit.id)
            .value_at(code.span)
            .map(|fact| fact.value)
    };
    // The name of a named argument has no value of its own; its declaration has.
    let evaluated = if value_at(token).is_some() {
        token
    } else {
        declared
    };
    let name = token.text();
    let typed = |value: Option<Value>| {
        format!(
            "{} {name}",
            eval.type_name(value.map(|value| eval.val(value).ty()).unwrap_or_default())
        )
    };
    let (head, role) = match target {
        Target::Alias(alias) => (
            format!("deftype {name} = {}", eval.type_name(eval.alias(alias)?.1)),
            "type".to_owned(),
        ),
        Target::Param(template, own) => {
            let signature = eval.signature(template)?;
            let owner = eval.text(template.name);
            match signature.position_of(own) {
                Some(position) => (
                    render::param(eval, signature, position),
                    format!("template argument of {owner}"),
                ),
                None => (
                    typed(value_at(evaluated)),
                    format!("the name given to a use of {owner}"),
                ),
            }
        }
        Target::Global(global) => (typed(Some(eval.global(global)?.value)), "global".to_owned()),
        _ => (typed(value_at(evaluated)), "variable".to_owned()),
    };
    doc.push(Block::Source(head));
    // `NAME` is declared by its class, whose comment is not about it.
    if declared.text() == name {
        doc.push(comment(analysis, declared));
    }
    footer.push(vec![text(format!("{role}, ")), place(declared)]);
    if let Target::Global(global) = target {
        list(eval, doc, &[eval.global(global)?.value], "", false);
        return None;
    }
    Some(evaluated.site())
}

/// The values of an expression over all the instantiations of the template around it.
pub(super) fn taken(analysis: &mut Analysis, doc: &mut Doc, site: Site) {
    let Some(&fact) = analysis.snapshot.facts(site.unit).value_at(site.span) else {
        return;
    };
    let Taken { values, partial } = analysis
        .snapshot
        .values_taken(site.unit, fact, MOST_SEARCHED);
    let eval = &*analysis.snapshot;
    let values: Vec<_> = values.into_iter().map(|(value, _)| value).collect();
    let only = if let [only] = values[..] {
        Some(eval.val(only))
    } else {
        None
    };
    if values.is_empty() && fact.value != Value::POISON {
        doc.push(Block::Prose(UNREACHED));
    }
    // An operator's variable, or a field, has no one value here.
    if only.is_some_and(|only| !only.is_concrete() && render::value(only) == eval.source(site)) {
        return;
    }
    list(eval, doc, &values, "", partial);
    if let Some(only) = only {
        doc.extend(backend::value_blocks(analysis, only));
    }
}

pub(super) fn list(
    eval: &Evaluation,
    doc: &mut Doc,
    values: &[Value],
    context: &str,
    is_partial: bool,
) {
    match values {
        [] => {}
        [only] if !is_partial => doc.push(Block::Source(format!(
            "= {}",
            render::value(eval.val(*only))
        ))),
        _ => {
            let bound = if is_partial { "at least " } else { "" };
            let amount = format!("takes {bound}{} {context}", counted(values.len(), "value"));
            doc.push(Block::Lines(vec![vec![text(amount.trim_end())]]));
            doc.push(Block::Source(render::wrapped(
                values.iter().map(|&value| render::value(eval.val(value))),
                MOST_SHOWN,
            )));
        }
    }
}

/// An operand as its list declares it.
pub(super) fn operand(doc: &mut Doc, name: Code) {
    doc.push(Block::Source(
        match dag_part_named_by(name)
            .map(|(_, part)| part.value.code)
            .filter(|&value| value != name)
        {
            Some(class) => format!("{}:{}", class.one_line(LONGEST_CLASS), name.text()),
            None => name.text().to_owned(),
        },
    ));
    doc.push(Block::Lines(vec![vec![text("operand, "), place(name)]]));
}
