//! What LLVM's back ends read out of records: bit layouts, their C++ names, register sets and lane
//! masks. Whatever knows an LLVM class by name lives here. It touches no disk, and returns plain data.
//!
//! Everything needs a completed pass of an interactive session, and holds only for that pass.

mod bits;
pub mod cpp;
pub mod flow;
pub mod instruction;
pub mod layout;
pub mod mentions;
pub mod operands;
pub mod pairing;
pub mod registers;
pub mod roles;

use td_eval::{Assigned, Evaluation, Field, RecordId, Val, Value};

pub use bits::{BitRange, number_in, runs_in};

/// The field that a back end fills for its own C++ to take apart.
pub const FLAGS_FIELD: &str = "TSFlags";

/// What has fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Class(Value),
    Record(RecordId),
}

impl Holder {
    pub fn field(self, session: &Evaluation, name: Value) -> Option<(Field, Val<'_>)> {
        match self {
            Holder::Class(class) => session.class_field(session.class_named(class)?, name),
            Holder::Record(record) => session.by_id(record).field(name),
        }
    }

    pub fn fields(self, session: &Evaluation) -> Vec<(Field, Val<'_>)> {
        match self {
            Holder::Class(class) => {
                session.class_named(class).map(|class| session.class_fields(class).collect()).unwrap_or_default()
            }
            Holder::Record(record) => session.by_id(record).fields().collect(),
        }
    }

    fn history(self, session: &Evaluation, field: Value) -> Vec<Assigned> {
        match self {
            Holder::Class(class) => session.history_in_class(class, field),
            Holder::Record(record) => session.by_id(record).history(field),
        }
    }
}
