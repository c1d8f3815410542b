//! `assemblyFormat`: a small language inside a string. Errors, colours and completion share its lexer and parser.

mod checker;
mod coverage;
mod lexer;
mod neighbours;
mod op;
mod parameters;
mod parser;
mod types;

use td_sema::Fields;

use crate::entity::{Entity, Sort, Trait};
use crate::member::OdsMember;
use crate::rule::Problem;
use checker::Checker;
pub use lexer::{DIRECTIVES, Token, TokenKind, tokens};
pub use parser::{Element, Form, Format};

/// The field that holds a format.
pub const FORMAT_FIELD: &str = "assemblyFormat";

/// The directives that the format of an entity can have.
pub fn directives(sort: Sort) -> impl Iterator<Item = &'static str> {
    DIRECTIVES.into_iter().filter(move |&name| match name {
        "custom" | "qualified" | "ref" => true,
        "params" | "struct" => sort != Sort::Op,
        _ => sort == Sort::Op,
    })
}

/// What is wrong in an entity's format, if it has one.
pub(crate) fn problems(entity: Entity, members: &[OdsMember], traits: &[Trait]) -> Vec<Problem> {
    let Some(text) = entity
        .record
        .get(FORMAT_FIELD)
        .and_then(td_eval::Val::as_str)
    else {
        return Vec::new();
    };
    let format = Format::parse(&text);
    let mut checker = Checker::new(entity, members, &format);
    if entity.sort == Sort::Op {
        op::check(&mut checker, traits);
    } else if entity
        .record
        .get("mnemonic")
        .is_some_and(|mnemonic| mnemonic.as_str().is_some())
        && !entity.record.flag("hasCustomAssemblyFormat")
    {
        parameters::check(&mut checker);
    }
    checker.problems
}
