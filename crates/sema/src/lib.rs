//! What source means: typed nodes, symbols with one search for their uses, and where a value was
//! written. Every feature asks here, and none counts tokens for itself.
//!
//! It knows the language and the project, but no class of LLVM or MLIR. What their generators read
//! comes in through [`usages::Generators`].

mod analysis;
pub mod declarations;
pub mod display;
mod edit;
mod fields;
pub mod fitting;
pub mod flow;
pub mod includes;
mod many_roots;
mod nodes;
pub mod operands;
pub mod order;
pub mod origin;
mod place;
pub mod problem;
mod subject;
pub mod usages;
mod view;
pub mod words;

pub use analysis::{Analysis, token_at, tree};
pub use edit::Edit;
pub use fields::Fields;
pub use many_roots::{Progress, in_roots};
pub use nodes::{
    Argument, Binding, Call, Code, DagPart, Definition, Expression, Member, MemberKind, Reach,
    Statement,
};
pub use place::{Place, place_label};
pub use subject::Subject;
pub use view::RootView;

/// A set that keeps the order in which its items were added.
pub type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
/// A map that keeps the order in which its keys were added.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
