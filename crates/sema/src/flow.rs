//! What is put into arguments and fields, over all records: the places that write to a variable,
//! and those that its value goes on to. [`crate::origin`] follows the same steps for one record.

use td_eval::facts::{FieldOwner, Target};
use td_eval::{AssignedBits, Snapshot, Type, Val};

use crate::usages::statements_naming;
use crate::{Expression, Member, OrderedSet, Statement};

/// What a value is put into.
#[derive(Clone)]
pub enum Sink<'a> {
    /// All of an argument or a field.
    Variable(Target),
    /// The bits that this `let` sets.
    Bits(Member<'a>),
}

/// One value that is written, with what it is put into.
#[derive(Clone)]
pub struct Flow<'a> {
    /// The value.
    pub value: Expression<'a>,
    /// Where it goes.
    pub sink: Sink<'a>,
}

impl Sink<'_> {
    /// Whether it is all of this variable.
    pub fn is(&self, variable: Target) -> bool {
        matches!(self, Sink::Variable(own) if *own == variable)
    }
}

/// The flows of one statement, without those of the statements inside it.
pub fn in_statement(statement: Statement<'_>) -> Vec<Flow<'_>> {
    let mut flows = Vec::new();
    for call in statement.calls() {
        let Some(callee) = call.callee() else {
            continue;
        };
        for (given, param) in call.given().into_iter().zip(&callee.params) {
            flows.extend(given.map(|value| Flow {
                value,
                sink: Sink::Variable(Target::Param(callee.template(), param.name)),
            }));
        }
    }
    for member in statement.assignments() {
        let Some(value) = member.value else { continue };
        if member.bits == AssignedBits::Whole {
            flows.extend(member.targets().into_iter().map(|target| Flow {
                value,
                sink: Sink::Variable(target),
            }));
        } else {
            flows.push(Flow {
                value,
                sink: Sink::Bits(member),
            });
        }
    }
    flows
}

/// The flows of every statement that names a variable or gives it a value.
pub fn near(snapshot: &Snapshot, variable: Target) -> Vec<Flow<'_>> {
    statements_naming(snapshot, variable)
        .into_iter()
        .flat_map(Statement::descendants)
        .flat_map(in_statement)
        .collect()
}

/// The declarations and `let`s of an argument or a field, each with the statement that it is in.
pub fn assignments_to(snapshot: &Snapshot, variable: Target) -> Vec<(Statement<'_>, Member<'_>)> {
    let (Target::Param(_, name) | Target::Field(_, name)) = variable else {
        return Vec::new();
    };
    let name = snapshot.text(name);
    let mut found = Vec::new();
    for statement in statements_naming(snapshot, variable)
        .into_iter()
        .flat_map(Statement::descendants)
    {
        let own = statement
            .assignments()
            .filter(|member| member.field() == name && member.targets().contains(&variable));
        found.extend(own.map(|member| (statement, member)));
    }
    found
}

/// The values that are not known yet which an argument gets from its callers, or a field from
/// defs and outer `let`s. What classes put into a field is in the classes' own values.
pub fn open_values_given(snapshot: &Snapshot, variable: Target) -> Vec<Val<'_>> {
    let mut values = OrderedSet::default();
    if let Target::Param(template, name) = variable {
        let qualified = snapshot
            .signature(template)
            .and_then(|signature| signature.param(name))
            .map(|param| param.qualified);
        let bindings = snapshot
            .calls_of(template)
            .flat_map(|(_, call)| &call.bindings);
        values.extend(
            bindings
                .filter(|&&(bound, _)| Some(bound) == qualified)
                .map(|&(_, value)| value),
        );
    } else {
        for (statement, member) in assignments_to(snapshot, variable) {
            if !statement.is_class() && member.bits == AssignedBits::Whole {
                values.extend(
                    member
                        .value
                        .and_then(Expression::value)
                        .map(|val| val.value),
                );
            }
        }
    }
    values
        .into_iter()
        .filter(|value| value.is_open())
        .map(|value| snapshot.val(value))
        .collect()
}

/// The type of an argument or a field.
pub fn type_of(snapshot: &Snapshot, variable: Target) -> Option<Type> {
    let (record, name) = match variable {
        Target::Param(template, name) => {
            return Some(snapshot.signature(template)?.param(name)?.ty);
        }
        Target::Field(FieldOwner::Class(class), name) => {
            return Some(snapshot.class_named(class)?.field(name)?.0.ty);
        }
        Target::Field(FieldOwner::Def(def), name) => (snapshot.def(def)?, name),
        Target::Field(FieldOwner::Body(site), name) => {
            (*Statement::around(snapshot, site)?.records().first()?, name)
        }
        _ => return None,
    };
    Some(record.field(name)?.0.ty)
}
