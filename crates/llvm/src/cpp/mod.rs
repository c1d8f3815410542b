//! The names that LLVM's and Clang's generators and the C++ around them know records by.

mod asked;
mod expected;
mod generated;
mod missing;

pub(crate) use asked::is_asked_for;
pub(crate) use expected::expected;
pub use expected::names_function;
pub(crate) use generated::{affixes, generated, of_operand, records_with_stems};
pub use generated::{public_change, without_class_ending};
pub use missing::missing;
