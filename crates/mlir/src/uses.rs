//! How ODS names operands where the language sees mere text.

use td_eval::facts::Target;
use td_eval::hir::ExprKind;
use td_eval::{Class, Record, Snapshot};
use td_sema::usages::{Affixes, CppName, CppScope, Generators};
use td_sema::{Call, Code, DagPart, Expression};

use crate::cpp;

/// MLIR's generators, for the search for uses.
pub struct Mlir;

/// The parts of the dags in a call that have this name.
fn parts_named<'a>(call: Call<'a>, name: &str) -> impl Iterator<Item = DagPart<'a>> {
    let expressions = call
        .arguments()
        .flat_map(|argument| argument.value.descendants());
    expressions
        .flat_map(Expression::dag_parts)
        .filter(move |part| part.name_text() == Some(name))
}

/// The expressions that lie inside `region`.
fn expressions_in(region: Code<'_>) -> impl Iterator<Item = Expression<'_>> {
    region
        .statement()
        .expressions()
        .flat_map(Expression::descendants)
        .filter(move |expr| region.contains(expr.code))
}

impl Generators for Mlir {
    fn asks_for(&self, snapshot: &Snapshot, target: Target) -> bool {
        cpp::is_asked_for(snapshot, target)
    }

    fn cpp_names(&self, record: Record) -> Vec<CppName> {
        cpp::names(record)
    }

    fn cpp_names_of_operand(&self, record: Record, name: &str) -> Vec<CppName> {
        cpp::of_operand(record, name)
    }

    fn affixes(&self) -> Vec<Affixes> {
        cpp::affixes()
    }

    fn records_with_cpp_stems<'a>(
        &self,
        snapshot: &'a Snapshot,
        _stems: &[&str],
    ) -> Vec<Record<'a>> {
        if crate::has_dialects_or_passes(snapshot) {
            snapshot.defs().collect()
        } else {
            Vec::new()
        }
    }

    fn cpp_scope(&self, record: Record, string: &str) -> Option<CppScope> {
        cpp::scope(record, string)
    }

    fn operand_stem<'n>(&self, name: &'n str) -> &'n str {
        crate::rewrite::pack_name(name)
    }

    fn takes_operand_name(&self, class: Class) -> bool {
        class
            .eval()
            .name("segmentAttrName")
            .is_some_and(|field| class.field(field).is_some())
    }

    /// A class used as a value that is given a dag with the name, as `OpBuilder<(ins "int":$n)>` is,
    /// keeps the name to itself, unless a field is read off it.
    fn operand_scopes<'a>(&self, region: Code<'a>, name: &str) -> Vec<Code<'a>> {
        let is_scope = |expr: &Expression| {
            expr.as_call()
                .is_some_and(|call| parts_named(call, name).next().is_some())
                && !expr
                    .parent()
                    .is_some_and(|outer| matches!(outer.syntax.kind, ExprKind::Field(..)))
        };
        let mut scopes: Vec<_> = expressions_in(region)
            .filter(is_scope)
            .map(|expr| expr.code)
            .collect();
        // Of two that hold a token, the inner one has it.
        scopes.reverse();
        scopes
    }

    /// The C++ that comes after a parameter has it as a bare word. That is so in such a class, and in
    /// a parent that is given the name with a C++ type, as in `def B : OpBuilder<(ins "int":$n), [{ ... }]>`.
    fn hidden_operand_use<'a>(&self, scope: Code<'a>, name: &str) -> Option<Code<'a>> {
        let instance = Expression::at(scope.eval, scope.site()).and_then(Expression::as_call);
        let (call, parameter) = match instance {
            Some(call) => (call, parts_named(call, name).next()?),
            None => {
                let inner_scopes = self.operand_scopes(scope, name);
                let is_typed = |part: &DagPart| {
                    matches!(part.value.syntax.kind, ExprKind::String)
                        && !inner_scopes
                            .iter()
                            .any(|inner| inner.contains(part.value.code))
                };
                let mut parents = scope
                    .statement()
                    .parents()
                    .filter(|parent| scope.contains(parent.code));
                parents
                    .find_map(|parent| Some((parent, parts_named(parent, name).find(is_typed)?)))?
            }
        };
        let is_word_byte = |c: char| c.is_ascii_alphanumeric() || "_$".contains(c);
        let spells_it = |expr: &Expression| {
            matches!(expr.syntax.kind, ExprKind::String | ExprKind::Code)
                && expr.code.span.start > parameter.value.code.span.start
                && expr
                    .code
                    .text()
                    .split(|c| !is_word_byte(c))
                    .any(|word| word == name)
        };
        call.arguments()
            .flat_map(|argument| argument.value.descendants())
            .find(spells_it)
            .map(|expr| expr.code)
    }
}
