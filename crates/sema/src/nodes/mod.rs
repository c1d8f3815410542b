//! Pieces of source, each with its syntax and with what evaluation found out about it.

mod call;
mod code;
mod definition;
mod expression;
mod member;
mod statement;

pub use call::{Argument, Call};
pub use code::{Code, Reach};
pub use definition::Definition;
pub use expression::{Binding, DagPart, Expression};
pub use member::{Member, MemberKind};
pub use statement::Statement;
