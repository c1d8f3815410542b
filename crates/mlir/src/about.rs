//! What a def is to MLIR, as far as a reader wants to know.

use std::borrow::Cow;

use td_eval::Record;
use td_sema::Fields;
use td_sema::display::bare_label;
use td_sema::words::joined;
use td_syntax::text::squeezed;

use crate::{Entity, INTERFACE, PASS, Sort, is_dialect, is_enum, predicate, qualified, traits_in};

const TRAIT_LIST: &str = "TraitList";
/// How many bytes of a trait are shown, and of one that holds a condition in C++.
const LONGEST_TRAIT: usize = 1500;
const LONGEST_TEST: usize = 80;

/// The kinds of def that MLIR's generators read.
pub enum About<'a> {
    /// An op, a type or an attribute.
    Entity(Entity<'a>),
    /// An interface, with its name in C++.
    Interface(String),
    /// An enum, with its name in C++.
    Enum(String),
    /// A pass, with its flag.
    Pass(Cow<'a, str>),
    /// Several traits under one name.
    TraitList,
    /// A constraint or a predicate.
    Constraint {
        /// The C++ that tests it.
        condition: String,
        /// The type that a value has in C++ if it holds.
        cpp_type: Option<Cow<'a, str>>,
    },
    /// A dialect.
    Dialect {
        /// What its ops begin with.
        name: Cow<'a, str>,
        /// Its namespace in C++.
        namespace: Cow<'a, str>,
    },
}

/// One case of an enum.
pub struct EnumCase<'a> {
    /// Its name in C++.
    pub symbol: Cow<'a, str>,
    /// Its number.
    pub value: i64,
    /// How it is written in IR.
    pub text: Cow<'a, str>,
}

/// One option of a pass.
pub struct PassOption<'a> {
    /// Its name on a command line.
    pub argument: Cow<'a, str>,
    /// Its member in C++, with any default.
    pub declaration: String,
    /// What it does, on one line.
    pub description: String,
}

impl<'a> About<'a> {
    /// None for any other def.
    pub fn of(record: Record<'a>) -> Option<About<'a>> {
        let namespace = record.text("cppNamespace");
        let cpp_name = |field| qualified(&namespace, &record.text(field));
        Some(if let Some(entity) = Entity::of(record) {
            About::Entity(entity)
        } else if record.is_a(INTERFACE) && record.get("cppInterfaceName").is_some() {
            About::Interface(cpp_name("cppInterfaceName"))
        } else if is_enum(record) {
            About::Enum(cpp_name("className"))
        } else if let Some(flag) = pass_flag(record) {
            About::Pass(flag)
        } else if record.is_a(TRAIT_LIST) {
            About::TraitList
        } else if let Some(condition) = predicate::condition(record) {
            let mut types = ["returnType", "cppType", "cppClassName"]
                .into_iter()
                .map(|field| record.text(field));
            About::Constraint {
                condition,
                cpp_type: types.find(|name| !name.is_empty()),
            }
        } else if is_dialect(record) {
            About::Dialect {
                name: record.text("name"),
                namespace,
            }
        } else {
            return None;
        })
    }
}

/// The flag that runs a pass, without its dashes. None for any other def.
pub fn pass_flag(record: Record<'_>) -> Option<Cow<'_, str>> {
    record.is_a(PASS).then(|| record.text("argument"))
}

/// The summary of any def, on one line.
pub fn summary(record: Record) -> String {
    squeezed(&record.text("summary"))
}

/// The description of any def, which is Markdown.
pub fn description(record: Record<'_>) -> Cow<'_, str> {
    record.text("description")
}

/// The cases of an enum.
pub fn cases(record: Record<'_>) -> impl Iterator<Item = EnumCase<'_>> {
    record.records_in("enumerants").map(|case| EnumCase {
        symbol: case.text("symbol"),
        value: case.number("value").unwrap_or(0),
        text: case.text("str"),
    })
}

/// The enum that an attribute or a type holds.
pub fn enum_in(entity: Entity<'_>) -> Option<Record<'_>> {
    entity
        .record
        .record_in("enum")
        .filter(|_| entity.sort != Sort::Op)
}

/// The options of a pass.
pub fn options(pass: Record<'_>) -> Vec<PassOption<'_>> {
    let mut options = Vec::new();
    for option in pass.records_in("options") {
        let mut declaration = format!("{} {}", option.text("type"), option.text("cppName"));
        let default = option.text("defaultValue");
        if !default.is_empty() {
            declaration += &format!(" = {default}");
        }
        options.push(PassOption {
            argument: option.text("argument"),
            declaration,
            description: squeezed(&description(option)),
        });
    }
    options
}

/// The traits of an op, a type or an attribute as they are listed, each by its [`trait_label`].
pub fn listed_traits(entity: Entity) -> impl Iterator<Item = String> {
    entity.record.records_in("traits").map(trait_label)
}

/// `AllTypesMatch<lhs, rhs>`, or `Pure` with what that stands for.
pub fn trait_label(own: Record) -> String {
    if own.is_instance() && own.label() == "NativeOpTrait" {
        return own.text("trait").into_owned();
    }
    let width = if own.is_a("PredTrait") {
        LONGEST_TEST
    } else {
        LONGEST_TRAIT
    };
    let text = bare_label(own.as_val(), width);
    if !own.is_a(TRAIT_LIST) {
        return text;
    }
    format!(
        "{text} ({})",
        joined(traits_in(own).into_iter().map(trait_label))
    )
}
