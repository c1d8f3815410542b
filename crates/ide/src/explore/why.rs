//! How a field got its value.

use rustc_hash::FxHashSet;
use serde::Serialize;
use td_eval::facts::CallFact;
use td_eval::hir::{LetMode, Span};
use td_eval::{Assigned, Database, Evaluation, Field, How, Record, Site, Val, Value, View, WrittenIn, spelling};

use super::iteration::loop_values;
use super::{Place, compact, one_line};

#[derive(Clone, Debug, Serialize)]
pub struct Why {
    /// `TYPE RECORD.FIELD = VALUE`.
    pub result: String,
    /// In the order in which they are carried out.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub place: Place,
    /// Where it is written, as in `class Instruction`.
    pub holder: String,
    pub source: String,
    /// Some of the final value comes from it.
    pub wins: bool,
    /// What its value is made from, followed outwards to the def or defm.
    pub inputs: Vec<Input>,
}

/// A template argument or a loop variable with the place that gives it, or another field.
#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub name: String,
    pub value: String,
    pub place: Option<Place>,
}

/// The history of a field of a record, or failing that of a class.
pub fn why(db: &Database, session: &Evaluation, owner: &str, field: &str) -> Result<Why, String> {
    let record: Option<Record> = session.record(owner);
    let fields: Vec<(Field, Val)> = match (record, session.class(owner)) {
        (Some(record), _) => record.fields().collect(),
        (None, Some(class)) => session.class_fields(class).collect(),
        (None, None) => return Err(super::unknown(session, owner)),
    };
    let &(found, val): &(Field, Val) = fields
        .iter()
        .find(|(other, _)| session.text(other.name) == field)
        .ok_or_else(|| no_field(session, owner, field, &fields))?;
    let history: Vec<Assigned> = match record {
        Some(record) => record.history(found.name),
        None => session.name(owner).map(|class| session.history_in_class(class, found.name)).unwrap_or_default(),
    };
    let number: String = super::number(val).map(|number| format!("  // {number}")).unwrap_or_default();
    Ok(Why {
        result: format!("{} {owner}.{field} = {}{number}", session.type_name(found.ty), compact(session, val)),
        steps: history.iter().filter_map(|assigned| step(db, session, record, assigned)).collect(),
    })
}

fn no_field(session: &Evaluation, owner: &str, field: &str, fields: &[(Field, Val)]) -> String {
    let names: Vec<std::borrow::Cow<str>> = fields.iter().map(|(field, _)| session.text(field.name)).collect();
    let near: Option<&std::borrow::Cow<str>> =
        spelling::closest(field, names.iter().map(|name| (name.as_bytes(), name)));
    format!(
        "`{owner}` has no field `{field}`{}",
        near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
    )
}

fn step(db: &Database, session: &Evaluation, record: Option<Record>, assigned: &Assigned) -> Option<Step> {
    let span: Span = Span { start: assigned.name.span.start, end: assigned.value.unwrap_or(assigned.name).span.end };
    let keyword: &str = match assigned.how {
        How::Declaration => "declares",
        How::Let(LetMode::Replace) => "let",
        How::Let(LetMode::Append) => "let append",
        How::Let(LetMode::Prepend) => "let prepend",
    };
    Some(Step {
        place: Place::of(db, session.locate(assigned.name)?),
        holder: match assigned.written_in {
            WrittenIn::Class(class) => format!("class {}", session.text(class)),
            WrittenIn::Def => "the def".to_owned(),
            WrittenIn::OuterLet => "outer let".to_owned(),
        },
        source: format!("{keyword} {}", one_line(session.source(Site { span, ..assigned.name }), usize::MAX)),
        wins: assigned.wins,
        inputs: inputs(db, session, record, assigned).unwrap_or_default(),
    })
}

/// Adds the variables in a value to `names`, each once.
fn add_variables(val: Val, names: &mut Vec<Value>) {
    let (mut pending, mut seen): (Vec<Val>, FxHashSet<Value>) = (vec![val], FxHashSet::default());
    while let Some(inner) = pending.pop() {
        match inner.view() {
            View::Var(name) if !names.contains(&name) => names.push(name),
            _ => pending.extend(inner.children().filter(|child| seen.insert(child.value))),
        }
    }
}

fn inputs(db: &Database, session: &Evaluation, record: Option<Record>, assigned: &Assigned) -> Option<Vec<Input>> {
    let written: Site = assigned.value?;
    let mut wanted: Vec<Value> = Vec::new();
    add_variables(session.val(session.facts(written.unit).value_at(written.span)?.value), &mut wanted);
    let mut outwards: Vec<Site> =
        record.iter().flat_map(|record| record.origin().links()).map(|link| link.site).collect();
    outwards.extend(&assigned.through);
    let mut inputs: Vec<Input> = Vec::new();
    for site in outwards.into_iter().rev() {
        let mut calls = session.facts(site.unit).calls.iter();
        let Some(call): Option<&CallFact> = calls.find(|call| call.span.start == site.span.start) else { continue };
        let given: Vec<(Value, Value)> =
            call.bindings.iter().copied().filter(|(name, _)| wanted.contains(name)).collect();
        wanted.retain(|name| given.iter().all(|(other, _)| other != name));
        for (name, value) in given {
            add_variables(session.val(value), &mut wanted);
            inputs.push(input(
                session,
                name,
                session.val(value),
                session.locate(site).map(|place| Place::of(db, place)),
            ));
        }
    }
    let loops: Vec<(Value, Val, Site)> =
        record.filter(|_| !wanted.is_empty()).and_then(loop_values).unwrap_or_default();
    for name in wanted {
        let is_field: bool = record.is_some_and(|record| record.field(name).is_some());
        match loops.iter().find(|&&(variable, ..)| !is_field && is_variable(session, variable, name)) {
            Some(&(_, val, site)) => {
                inputs.push(input(session, name, val, session.locate(site).map(|place| Place::of(db, place))))
            }
            None => inputs
                .extend(record.and_then(|record| record.field(name)).map(|(_, val)| input(session, name, val, None))),
        }
    }
    Some(inputs)
}

fn is_variable(session: &Evaluation, variable: Value, name: Value) -> bool {
    variable == name
        || (variable != Value::NONE && matches!(session.val(variable).view(), View::Var(own) if own == name))
}

fn input(session: &Evaluation, name: Value, val: Val, place: Option<Place>) -> Input {
    Input { name: session.text(name).into_owned(), value: one_line(&compact(session, val), usize::MAX), place }
}

impl Why {
    /// Sources and values are cut to about `width` bytes.
    pub fn text(&self, width: usize) -> String {
        let mut rows: Vec<Vec<String>> = Vec::new();
        for step in &self.steps {
            let mark: &str = if step.wins { "wins" } else { "" };
            rows.push(vec![
                mark.to_owned(),
                step.place.label.clone(),
                step.holder.clone(),
                one_line(&step.source, width),
            ]);
            rows.extend(step.inputs.iter().map(|input| {
                let (place, kind): (String, &str) = input
                    .place
                    .as_ref()
                    .map_or((String::new(), "  field"), |place| (format!("  {}", place.label), "  argument"));
                vec![
                    String::new(),
                    place,
                    kind.to_owned(),
                    format!("  {} = {}", input.name, one_line(&input.value, width)),
                ]
            }));
        }
        format!("{}\n{}", self.result, crate::doc::table(&rows))
    }
}
