//! A dialect as MLIR's generators see it. Whatever knows a class or a convention of ODS lives here.

pub mod about;
mod advice;
pub mod cpp;
mod definitions;
pub mod duties;
mod entity;
pub mod format;
mod member;
pub mod predicate;
mod problems;
pub mod rewrite;
mod rule;
mod uses;

use td_eval::{Evaluation, Record};
use td_sema::Fields;
use td_sema::display::outline;

pub use advice::{Advice, ops_named_by, placeholders};
pub use entity::{Entity, OP, Sort, Trait, class_of_op, qualified};
pub use member::{OdsMember, OdsMemberKind, WRAPPERS, camel_case, constraint_classes};
pub use problems::Problems;
pub use rule::{GENERATORS, Problem, Report, Rule};
pub use uses::Mlir;

/// The class of all dialects.
pub const DIALECT: &str = "Dialect";
/// The class of all interfaces.
pub const INTERFACE: &str = "Interface";
/// The class of all passes.
pub const PASS: &str = "PassBase";
/// The classes whose defs are emitted, or tried, in the order in which they are written.
const ORDERED_CLASSES: [&str; 2] = [INTERFACE, entity::TYPE_OR_ATTRIBUTE];
/// The class of all enums, and what that was up to MLIR 20.
const ENUM_CLASSES: [&str; 2] = ["EnumInfo", "EnumAttrInfo"];
/// The class of all their cases, up to MLIR 20 and since.
const CASE_CLASSES: [&str; 2] = ["EnumAttrCaseInfo", "EnumCase"];

/// How many bytes of a value a message has in the place of a name.
const LABEL_WIDTH: usize = 40;

/// Whether a root has the classes of dialects.
pub fn has_dialects(eval: &Evaluation) -> bool {
    eval.class(DIALECT).is_some()
}

/// Whether a root is for mlir-tblgen. Other projects have classes such as `Op` and `Type` too.
pub fn has_dialects_or_passes(eval: &Evaluation) -> bool {
    has_dialects(eval) || eval.class(PASS).is_some()
}

/// Whether a def is an enum.
pub fn is_enum(record: Record) -> bool {
    ENUM_CLASSES.iter().any(|class| record.is_a(class))
}

/// Whether a def is a case of an enum.
pub fn is_enum_case(record: Record) -> bool {
    CASE_CLASSES.iter().any(|class| record.is_a(class))
}

/// What a rewrite does: `(NegOp (NegOp $x)) -> replaceWithValue`.
pub fn gist(record: Record) -> Option<String> {
    let input = record.get(rewrite::SOURCE_FIELD)?;
    let made = record
        .items("resultPatterns")
        .filter_map(|result| Some(outline(result.as_dag()?.operator(), &|_| None, |_| false)));
    Some(format!(
        "{} -> {}",
        outline(input, &|_| None, |_| false),
        td_sema::words::joined(made)
    ))
}

/// The enums of a root.
fn enums(eval: &Evaluation) -> impl Iterator<Item = Record<'_>> {
    let class = ENUM_CLASSES
        .into_iter()
        .find(|class| eval.class(class).is_some());
    class.into_iter().flat_map(|class| eval.derived_from(class))
}

/// The traits that a trait or a list of them stands for, with the bases of interfaces.
pub fn traits_in(listed: Record<'_>) -> Vec<Record<'_>> {
    let mut all = Vec::new();
    entity::flatten(listed, &mut Default::default(), &mut |own| all.push(own));
    all
}

/// Whether a trait is `sought`, or brings one that is: as a list, as a derived interface, or as a wrapper of one.
pub fn brings(own: Record, is_sought: impl Fn(Record) -> bool) -> bool {
    let is_wrapped = |wrapper: Record, base: Record| {
        ["cppInterfaceName", "cppNamespace"]
            .iter()
            .all(|field| base.text(field) == wrapper.text(field))
    };
    let wraps = |wrapper: Record| {
        declares_methods(wrapper)
            && own
                .eval()
                .derived_from(INTERFACE)
                .any(|base| is_sought(base) && is_wrapped(wrapper, base))
    };
    own.is_a("Trait")
        && traits_in(own)
            .into_iter()
            .any(|inner| is_sought(inner) || wraps(inner))
}

/// Whether a trait has an op declare the methods of an interface.
pub fn declares_methods(own: Record) -> bool {
    own.is_a("DeclareInterfaceMethods")
}

/// Whether a def is a dialect.
fn is_dialect(record: Record) -> bool {
    record.is_a(DIALECT) && record.get("cppNamespace").is_some()
}

/// The methods of an interface, those of its bases first.
pub fn methods_of(interface: Record<'_>) -> Vec<Record<'_>> {
    traits_in(interface)
        .into_iter()
        .flat_map(|own| own.records_in("methods"))
        .collect()
}

/// Tells the defs whose place among the others shows in generated code.
pub fn order_shows(eval: &Evaluation) -> impl Fn(Record) -> bool + use<> {
    let pattern = eval.name(rewrite::SOURCE_FIELD);
    let classes: Vec<_> = ORDERED_CLASSES
        .iter()
        .filter_map(|class| Some(eval.class(class)?.id()))
        .collect();
    move |record| {
        pattern.and_then(|name| record.field(name)).is_some()
            || classes.iter().any(|&class| record.derives_from(class))
    }
}
