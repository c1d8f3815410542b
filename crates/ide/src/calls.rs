//! Calls in a text that is being typed. That has not been evaluated, so this reads the tree.

use td_eval::{Evaluation, Signature};
use td_syntax::ast::{self, AstNode};

/// The class or multiclass that a call names.
pub fn callee<'a>(eval: &'a Evaluation, call: &ast::ClassRef) -> Option<&'a Signature> {
    let name = call.name()?.ident()?;
    match eval.class(name.text()).filter(|_| call.may_name_class()) {
        Some(class) => Some(class.signature),
        None => eval
            .multiclass(name.text())
            .filter(|_| call.may_name_multiclass()),
    }
}

/// The call that an argument is of.
pub fn call_of(argument: &ast::Arg) -> Option<ast::ClassRef> {
    ast::ClassRef::cast(argument.syntax().parent()?.parent()?)
}

/// The place among the callee's arguments of the one that is given here.
pub fn position_of(eval: &Evaluation, argument: &ast::Arg) -> Option<usize> {
    let call = call_of(argument)?;
    match argument.name_text() {
        Some(name) => callee(eval, &call)?.position_of(eval.name(&name)?),
        None => call.args()?.args().position(|own| own == *argument),
    }
}
