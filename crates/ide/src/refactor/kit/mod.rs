//! What the actions share: reading statements, and writing in a file's own manner.

mod code;
mod naming;
mod order;
mod page;
pub mod shape;
mod written;

pub use code::{Call, Code, Reach};
pub use naming::{argument_name, common_words, template_name, words_of};
pub use order::Order;
pub use page::{Page, comments_in, has_directive};
pub use written::{Line, LineKind, Written};
