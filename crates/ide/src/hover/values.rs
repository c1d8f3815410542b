//! The hover of variables, arguments, operators and expressions: the values that they take.

use td_eval::facts::{Target, ValueFact};
use td_eval::hir::Span;
use td_eval::{Evaluation, Location, Op, Site, Taken, Value};

use super::{comment, place};
use crate::doc::{Block, Doc, text};
use crate::source::one_line;
use crate::{Analysis, definition, render, target};

/// How many values are worked out, and how many are shown.
const SEARCHED: usize = 300;
const SHOWN: usize = 16;

pub(super) fn variable(a: &mut Analysis, doc: &mut Doc, site: Site, target: Target) {
    let Some(declared) = definition::declaration(a.session, target) else { return };
    // The name of a named argument has no value of its own; its declaration has.
    let evaluated: Site = if a.session.facts(site.unit).value_at(site.span).is_some() { site } else { declared };
    let value: Option<Value> = a.session.facts(evaluated.unit).value_at(evaluated.span).map(|fact| fact.value);
    let (name, session): (&str, &Evaluation) = (a.session.source(site), a.session);
    let typed = |value: Option<Value>| -> String {
        format!("{} {name}", session.type_name(value.map(|value| session.val(value).ty()).unwrap_or_default()))
    };
    let (head, kind): (String, String) = match target {
        Target::Alias(alias) => {
            let ty: Option<td_eval::Type> =
                session.aliases().find(|(global, _)| global.name == alias).map(|(_, ty)| ty);
            (format!("deftype {name} = {}", session.type_name(ty.unwrap_or_default())), "type".to_owned())
        }
        Target::Param(template, own) => {
            let param = session
                .signature(template)
                .and_then(|signature| signature.params.iter().find(|param| param.name == own));
            let role: &str = if param.is_some() { "template argument of" } else { "the name given to a use of" };
            (
                param.map_or_else(|| typed(value), |param| render::param(session, param)),
                format!("{role} {}", session.text(template.name)),
            )
        }
        Target::Global(global) => (typed(session.global(global).map(|global| global.value)), "global".to_owned()),
        _ => (typed(value), "variable".to_owned()),
    };
    doc.push(Block::Source(head));
    if !matches!(target, Target::Param(..)) || a.session.locate(declared).is_some_and(|place| starts_its_line(a, place))
    {
        doc.push(comment(a, declared));
    }
    match target {
        Target::Global(global) => {
            list(a.session, doc, &Vec::from_iter(a.session.global(global).map(|global| global.value)), "", false)
        }
        _ => taken(a, doc, evaluated),
    }
    doc.push(Block::Lines(vec![vec![text(format!("{kind}, ")), place(a, declared)]]));
}

/// An argument on the first line of its class would get the class's comment.
fn starts_its_line(a: &Analysis, place: Location) -> bool {
    let text: std::sync::Arc<td_eval::Text> = a.db.text(place.file);
    !text.as_str()[text.line(text.line_of(place.range.start()))].contains("class ")
}

pub(super) fn operator(a: &mut Analysis, doc: &mut Doc, op: Op, site: Site) {
    doc.push(Block::Source(op.info().signature.to_owned()));
    doc.push(Block::Prose(op.info().doc));
    taken(a, doc, site);
}

pub(super) fn expression(a: &mut Analysis, doc: &mut Doc, site: Site) {
    if a.session.facts(site.unit).value_at(site.span).is_some() {
        doc.push(Block::Source(one_line(a.session.source(site), render::VALUE_WIDTH)));
        taken(a, doc, site);
    }
}

/// The values of an expression over all the instantiations of the template around it.
pub(super) fn taken(a: &mut Analysis, doc: &mut Doc, site: Site) {
    let Some(&fact): Option<&ValueFact> = a.session.facts(site.unit).value_at(site.span) else { return };
    let Taken { values, partial } = a.session.values_taken(site.unit, fact, SEARCHED);
    let values: Vec<Value> = values.into_iter().map(|(value, _)| value).collect();
    if values.is_empty() && fact.value != Value::POISON {
        doc.push(Block::Prose("It takes no value: nothing in this root reaches it."));
    }
    // An operator's variable, or a field, has no one value here.
    if let [only] = values[..]
        && !a.session.val(only).is_concrete()
        && render::value(a.session, a.session.val(only)) == a.session.source(site)
    {
        return;
    }
    list(a.session, doc, &values, "", partial);
    if let [only] = values[..] {
        target::value_blocks(a, only).into_iter().for_each(|block| doc.push(block));
    }
}

pub(super) fn list(session: &Evaluation, doc: &mut Doc, values: &[Value], context: &str, partial: bool) {
    let shown = values.iter().map(|&value| render::value(session, session.val(value)));
    if values.len() == 1 && !partial {
        return doc.push(Block::Source(format!("= {}", shown.collect::<String>())));
    }
    if !values.is_empty() {
        let amount: String = format!(
            "takes {}{} {context}",
            if partial { "at least " } else { "" },
            render::counted(values.len(), "value")
        );
        doc.push(Block::Lines(vec![vec![text(amount.trim_end())]]));
        doc.push(Block::Source(render::wrapped(shown, SHOWN)));
    }
}

pub(super) fn number(doc: &mut Doc, number: i64) {
    if !matches!(number, 0 | 1) {
        doc.push(Block::Source(format!("{number} = {number:#x} = {number:#b}")));
    }
}

/// An operand as its list declares it.
pub(super) fn operand(a: &Analysis, doc: &mut Doc, declared: Option<Location>) {
    let Some(site) = declared.and_then(|place| a.session.site_of(place)) else { return };
    let word = |token: u32| -> &str { a.session.source(Site { span: Span::token(token), ..site }) };
    let has_class: bool =
        site.span.start >= 2 && word(site.span.start - 1) == ":" && td_syntax::is_identifier(word(site.span.start - 2));
    doc.push(Block::Source(if has_class {
        format!("{}:{}", word(site.span.start - 2), word(site.span.start))
    } else {
        word(site.span.start).to_owned()
    }));
    doc.push(Block::Lines(vec![vec![text("operand, "), place(a, site)]]));
}
