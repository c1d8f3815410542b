//! The arguments in `C<...>`, for a parent, a multiclass or an instance.

use smallvec::SmallVec;

use super::Evaluator;
use crate::facts::{CallFact, Role, Target};
use crate::hir::{Arg, ClassRef, Expr, ExprKind};
use crate::machine::problem::ErrorDetail;
use crate::machine::resolve::Bindings;
use crate::machine::symbols::{NameTable, Param, Signature};
use crate::value::{Type, Value, ValueKind};
use crate::{ClassId, Name};

/// The callee's name, then a position or a qualified name and a value for each argument.
type CallWords = SmallVec<[Value; 32]>;

/// Whether there are too many positional arguments, or too few.
fn is_miscounted(call: &ClassRef, callee: &Signature) -> bool {
    let rest = callee.params.get(call.args.len()..);
    rest.is_none_or(|rest| rest.iter().any(|param| param.required))
        && call.args.iter().all(|arg| arg.name.is_none())
}

impl Evaluator<'_> {
    /// The bindings for a parent or a multiclass, with `name` as its `NAME`.
    pub(super) fn bind(
        &mut self,
        call: &ClassRef,
        callee: &Signature,
        name: Value,
        convert: bool,
    ) -> Bindings {
        let words = self.arguments(call, callee, convert);
        let mut bindings = Bindings::default();
        callee.bind(&words[1..], &mut bindings);
        bindings.push(callee.own_name, callee.mask, name);
        self.note_call(call, callee, &bindings);
        bindings
    }

    fn note_call(&mut self, call: &ClassRef, callee: &Signature, bindings: &Bindings) {
        if let Some(facts) = &mut self.facts {
            facts.calls.push(CallFact {
                span: call.span,
                callee: callee.template(),
                bindings: bindings
                    .given()
                    .map(|(name, value)| (Name(name), value))
                    .collect(),
                within: self.within,
            });
        }
    }

    pub(super) fn instance(&mut self, call: &ClassRef) -> Value {
        let name = self.intern(call.name());
        let Some(class) = self.find_class(name) else {
            self.unknown_callee(call, NameTable::Class);
            return Value::POISON;
        };
        let words = self.arguments(call, &class.signature, true);
        if self.facts.is_some() {
            let mut bindings = Bindings::default();
            class.signature.bind(&words[1..], &mut bindings);
            self.note_call(call, &class.signature, &bindings);
        }
        let ty = self.m.store.record_type(&mut [name]);
        let instance = self.m.store.compound(ValueKind::Instance, ty, &words);
        self.at(call.name());
        let known = !words.iter().any(|&word| self.m.has_variables(word));
        self.m.instance(instance, known, |machine| machine.place)
    }

    /// Reports a class or multiclass that does not exist, and still looks at its arguments.
    #[cold]
    pub(super) fn unknown_callee(&mut self, call: &ClassRef, table: NameTable) {
        let name = self.intern(call.name());
        let word = self.source.word(call.name());
        self.at(call.name());
        match table {
            NameTable::Class if self.m.multiclass(name).is_some() => self.m.fail(
                "wrong-kind",
                format!("`{word}` is a multiclass; use it with `defm`"),
            ),
            NameTable::Multiclass if self.m.class(name).is_some() => self.m.fail(
                "wrong-kind",
                format!("`{word}` is a class, but a multiclass is needed here; use it with `def`"),
            ),
            NameTable::Class => self.m.fail_about(
                "unknown-name",
                format!("there is no class `{word}`"),
                ErrorDetail::Unknown(table, name),
            ),
            _ => self.m.fail_about(
                "unknown-name",
                format!("there is no multiclass `{word}`"),
                ErrorDetail::Unknown(table, name),
            ),
        };
        for arg in call.args.iter() {
            self.value(&arg.value, Some(Type::NONE));
        }
    }

    fn arguments(&mut self, call: &ClassRef, callee: &Signature, convert: bool) -> CallWords {
        self.note_name(
            call.name(),
            Role::Reads,
            if callee.is_multiclass {
                Target::Multiclass(callee.name)
            } else {
                Target::Class(ClassId(callee.name.0))
            },
        );
        self.m.store.spend(
            callee.params.len() * (1 + call.args.iter().filter(|arg| arg.name.is_some()).count()),
        );
        let mut words = SmallVec::from_slice(&[callee.name.0]);
        let mut given: SmallVec<[bool; 32]> = smallvec::smallvec![false; callee.params.len()];
        let mut excused = callee.broken;
        // Once positions are in doubt, comparing types would only repeat the one error.
        let mut shifted = callee.shifted || is_miscounted(call, callee);
        for (position, arg) in call.args.iter().enumerate() {
            let after_named = position > 0
                && (call.args[position - 1].name.is_some() || words.len() != 1 + 2 * position);
            let index = self.param_for(arg, position, after_named, callee, &given);
            let index = index
                .map_err(|fault| self.refuse_argument(arg, callee, fault, &mut excused))
                .ok();
            let param = index.map(|index| &callee.params[index]);
            let problems = self.m.problems.len();
            let doubtful = shifted && self.probe.is_none();
            let expected = param
                .filter(|_| !doubtful)
                .map_or(Type::NONE, |param| param.ty);
            let value = self.value(&arg.value, Some(expected));
            let value = if doubtful { Value::POISON } else { value };
            let Some((index, param)) = index.zip(param) else {
                continue;
            };
            given[index] = true;
            words.push(if arg.name.is_some() {
                param.qualified.0
            } else {
                Value::small(position as u32)
            });
            words.push(if convert {
                self.converted(arg, param, value)
            } else {
                value
            });
            shifted |= arg.name.is_none()
                && self.m.problems.list[problems..]
                    .iter()
                    .any(|problem| problem.code == "type-mismatch");
        }
        let missing = || {
            callee
                .params
                .iter()
                .zip(&given)
                .filter(|&(param, &given)| param.required && !given)
                .map(|(param, _)| param)
        };
        if !excused && missing().next().is_some() {
            self.report_missing(call, callee, missing());
        }
        words.extend(missing().flat_map(|param| [param.qualified.0, Value::POISON]));
        words
    }

    fn report_missing<'p>(
        &mut self,
        call: &ClassRef,
        callee: &Signature,
        missing: impl Iterator<Item = &'p Param>,
    ) {
        let names: Vec<_> = missing
            .map(|param| {
                format!(
                    "`{} {}`",
                    self.m.store.type_name(param.ty),
                    self.m.store.text(param.name.0)
                )
            })
            .collect();
        self.at(call.name());
        let message = format!(
            "`{}` needs a value for {}",
            self.source.word(call.name()),
            names.join(", ")
        );
        self.m
            .fail_about("missing-argument", message, declaration_of(callee));
    }

    #[cold]
    fn refuse_argument(
        &mut self,
        arg: &Arg,
        callee: &Signature,
        fault: String,
        excused: &mut bool,
    ) {
        if !std::mem::replace(excused, true) {
            self.at(arg.name.as_deref().unwrap_or(&arg.value).span);
            self.m
                .fail_about("wrong-argument", fault, declaration_of(callee));
        }
    }

    /// Which template argument `arg` is for.
    fn param_for(
        &mut self,
        arg: &Arg,
        position: usize,
        after_named: bool,
        callee: &Signature,
        given: &[bool],
    ) -> Result<usize, String> {
        let owner = |e: &Self| e.m.store.text(callee.name.0).into_owned();
        let Some(written) = &arg.name else {
            return match callee.params.len() {
                _ if after_named => {
                    Err("a positional argument cannot follow a named one".to_owned())
                }
                count if position < count => Ok(position),
                count => Err(format!(
                    "`{}` takes {count} template argument{}, and this is one more",
                    owner(self),
                    if count == 1 { "" } else { "s" }
                )),
            };
        };
        let name = self.argument_name(written);
        let Some(index) = callee.position_of(Name(name)) else {
            return Err(format!(
                "`{}` has no template argument `{}`",
                owner(self),
                self.source.text(written.span)
            ));
        };
        self.note_name(
            written.span,
            Role::Sets,
            Target::Param(callee.template(), Name(name)),
        );
        if given[index] {
            Err(format!("`{}` is given twice", self.m.store.text(name)))
        } else {
            Ok(index)
        }
    }

    fn argument_name(&mut self, written: &Expr) -> Value {
        if matches!(written.kind, ExprKind::Name) {
            self.intern(written.span)
        } else {
            self.value(written, None)
        }
    }

    fn converted(&mut self, arg: &Arg, param: &Param, value: Value) -> Value {
        self.at(arg.value.span);
        if arg.name.is_some() && value == Value::UNSET {
            return self
                .m
                .fail("wrong-argument", "a named argument cannot be `?`");
        }
        self.m.note_misfit(value, param.ty, param.name.0, false);
        let converted = self.m.cast(value, param.ty);
        converted.unwrap_or_else(|| {
            self.m.wrong_type(
                &format!("the argument `{}`", self.m.store.text(param.name.0)),
                param.ty,
                value,
            )
        })
    }
}

/// What makes an error point to the class or multiclass that is called.
fn declaration_of(callee: &Signature) -> ErrorDetail {
    let table = if callee.is_multiclass {
        NameTable::Multiclass
    } else {
        NameTable::Class
    };
    ErrorDetail::Declared(table, callee.name.0)
}
