//! How a field got its value.

use serde::Serialize;
use td_eval::{Assigned, Database, Evaluation, Holder, Name, Val, WrittenIn};
use td_sema::display::compact;
use td_sema::origin::Source;
use td_sema::{Code, OrderedSet, Place};
use td_syntax::text::one_line;

use super::iteration::loop_values;

/// One assignment to a field.
#[derive(Clone, Debug, Serialize)]
pub struct WhyStep {
    /// Where it is.
    pub place: Place,
    /// What it is written in, as in `class Instruction`.
    pub holder: String,
    /// Its text.
    pub source: String,
    /// Some of the final value comes from it.
    pub wins: bool,
    /// What its value is made from, followed outwards to the def or defm.
    pub inputs: Vec<WhyInput>,
}

/// A template argument or a loop variable with the place that gives it, or another field.
#[derive(Clone, Debug, Serialize)]
pub struct WhyInput {
    /// Its name, which for an argument starts with that of its class.
    pub name: String,
    /// Its value.
    pub value: String,
    /// None for a field.
    pub place: Option<Place>,
}

/// The assignments to a field, in the order in which they are carried out.
pub fn why(db: &Database, holder: Holder, field: Name) -> Vec<WhyStep> {
    holder
        .history(field)
        .iter()
        .filter_map(|assigned| step(db, holder, assigned))
        .collect()
}

fn step(db: &Database, holder: Holder, assigned: &Assigned) -> Option<WhyStep> {
    let written = Code::at(holder.eval(), assigned.site())?;
    let keyword = assigned.how.keyword().unwrap_or("declares");
    Some(WhyStep {
        place: Place::of(db, written.location()),
        holder: match assigned.written_in {
            WrittenIn::Class(class) => format!("class {}", holder.eval().text(class.name())),
            WrittenIn::Def => "the def".to_owned(),
            WrittenIn::OuterLet => "outer let".to_owned(),
        },
        source: format!("{keyword} {}", written.one_line(usize::MAX)),
        wins: assigned.wins,
        inputs: Source::of_step(holder, assigned)
            .map(|source| inputs(db, &source))
            .unwrap_or_default(),
    })
}

fn inputs(db: &Database, source: &Source) -> Vec<WhyInput> {
    let eval = source.expr.code.eval;
    let input = |name: Name, val: Val, place: Option<Code>| WhyInput {
        name: eval.text(name).into_owned(),
        value: one_line(&compact(val), usize::MAX),
        place: place.map(|code| Place::of(db, code.location())),
    };
    let mut wanted: OrderedSet<_> = source
        .expr
        .value()
        .into_iter()
        .flat_map(Val::variables)
        .collect();
    let mut inputs = Vec::new();
    for call in source.calls() {
        let bindings = call.fact().into_iter().flat_map(|fact| &fact.bindings);
        let given: Vec<_> = bindings
            .filter(|(name, _)| wanted.shift_remove(name))
            .collect();
        for &(name, value) in given {
            wanted.extend(eval.val(value).variables());
            inputs.push(input(name, eval.val(value), Some(call.code)));
        }
    }
    let Some(record) = source.record().filter(|_| !wanted.is_empty()) else {
        return inputs;
    };
    let loops = loop_values(record).unwrap_or_default();
    for name in wanted {
        if let Some((_, val)) = record.field(name) {
            inputs.push(input(name, val, None));
        } else if let Some(&(_, val, site)) = loops
            .iter()
            .find(|&&(variable, ..)| is_variable(eval, variable, name))
        {
            inputs.push(input(name, val, Code::at(eval, site)));
        }
    }
    inputs
}

fn is_variable(eval: &Evaluation, variable: td_eval::Value, name: Name) -> bool {
    variable == name.value()
        || (variable != td_eval::Value::NONE && eval.val(variable).variables().eq([name]))
}
