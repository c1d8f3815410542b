//! What an op, a type or an attribute is made of, and the C++ that reads each part.

use std::borrow::Cow;

use td_eval::{Record, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::{Aspect, Spot};

/// What a member is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OdsMemberKind {
    /// A value that an op takes.
    Operand,
    /// A constant of an op.
    Attribute,
    /// A constant that is stored in the op itself.
    Property,
    /// A value that an op gives.
    Result,
    /// A body of an op.
    Region,
    /// A block that an op branches to.
    Successor,
    /// A part of a type or an attribute.
    Parameter,
    /// Something in `arguments` that is none of the first three.
    Other,
}

/// One named or nameless part.
#[derive(Clone)]
pub struct OdsMember<'a> {
    /// What it is.
    pub kind: OdsMemberKind,
    /// Without the `$`. It is empty if there is none.
    pub name: Cow<'a, str>,
    /// What stands before the name, without an `Arg` or a `Res` around it.
    pub value: Val<'a>,
    /// That `Arg` or `Res`.
    pub wrapper: Option<Record<'a>>,
    /// Where it is written.
    pub spot: Spot,
}

impl OdsMemberKind {
    /// Its name, for the user.
    pub fn noun(self) -> &'static str {
        match self {
            OdsMemberKind::Operand => "operand",
            OdsMemberKind::Attribute => "attribute",
            OdsMemberKind::Property => "property",
            OdsMemberKind::Result => "result",
            OdsMemberKind::Region => "region",
            OdsMemberKind::Successor => "successor",
            OdsMemberKind::Parameter => "parameter",
            OdsMemberKind::Other => "argument",
        }
    }

    /// The same with its article.
    pub fn one(self) -> String {
        let noun = self.noun();
        format!(
            "{} {noun}",
            if noun.starts_with(['a', 'o']) {
                "an"
            } else {
                "a"
            }
        )
    }

    /// What a def in `arguments` is.
    pub fn of_argument(constraint: Record) -> OdsMemberKind {
        let kinds = [
            ("TypeConstraint", OdsMemberKind::Operand),
            ("Attr", OdsMemberKind::Attribute),
            ("Property", OdsMemberKind::Property),
        ];
        kinds
            .into_iter()
            .find(|(class, _)| constraint.is_a(class))
            .map_or(OdsMemberKind::Other, |(_, kind)| kind)
    }
}

/// The members in one dag of a record. Without a `kind`, each is what its constraint makes it.
pub(crate) fn members_in<'a>(
    record: Record<'a>,
    field: &'static str,
    kind: Option<OdsMemberKind>,
) -> impl Iterator<Item = OdsMember<'a>> {
    let parts = record
        .dag(field)
        .into_iter()
        .flat_map(|dag| dag.args().enumerate());
    parts.map(move |(index, (written, name))| {
        let wrapper = written.as_record().filter(|def| def.is_a("OpVariable"));
        let value = wrapper
            .and_then(|wrapper| wrapper.get("constraint"))
            .unwrap_or(written);
        OdsMember {
            kind: kind
                .or_else(|| value.as_record().map(OdsMemberKind::of_argument))
                .unwrap_or(OdsMemberKind::Other),
            name: name.unwrap_or_default(),
            value,
            wrapper,
            spot: Spot::field(field).then(Step::Argument(index)),
        }
    })
}

/// The classes that say how many of a member there are, and that most ops use.
pub const WRAPPERS: [&str; 4] = ["Variadic", "Optional", "OptionalAttr", "DefaultValuedAttr"];

/// The classes of what stands before a name in a dag with this operator, in this field.
pub fn constraint_classes(operator: &str, field: Option<&str>) -> &'static [&'static str] {
    match (operator, field) {
        ("ins", Some("parameters")) => &["AttrOrTypeParameter", "AttrOrTypeDef"],
        ("ins", _) => &["TypeConstraint", "Attr", "Property", "Arg"],
        ("outs", _) => &["TypeConstraint", "Res"],
        ("region", _) => &["Region"],
        ("successor", _) => &["Successor"],
        _ => &[],
    }
}

/// `some_name` as `SomeName`. An underscore stays unless a small letter follows it.
pub fn camel_case(name: &str) -> String {
    let mut camel = String::new();
    let mut letters = name.chars().peekable();
    camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
    while let Some(letter) = letters.next() {
        let next = letters.next_if(|next| letter == '_' && next.is_ascii_lowercase());
        camel.push(next.map_or(letter, |next| next.to_ascii_uppercase()));
    }
    camel
}

impl<'a> OdsMember<'a> {
    /// Its constraint. A parameter may have a C++ type in a string instead.
    pub fn constraint(&self) -> Option<Record<'a>> {
        self.value.as_record()
    }

    fn is_a(&self, class: &str) -> bool {
        self.constraint()
            .is_some_and(|constraint| constraint.is_a(class))
    }

    /// Whether its constraint has more than blanks in a field.
    pub(crate) fn has_text(&self, field: &str) -> bool {
        self.constraint()
            .is_some_and(|constraint| !constraint.text(field).trim().is_empty())
    }

    /// Whether it stands for any number of values, regions or successors.
    pub fn is_variadic(&self) -> bool {
        ["Variadic", "VariadicRegion", "VariadicSuccessor"]
            .iter()
            .any(|class| self.is_a(class))
    }

    /// Whether an op, a type or an attribute can be written without it.
    pub fn may_be_absent(&self) -> bool {
        match self.kind {
            OdsMemberKind::Attribute => {
                self.constraint()
                    .is_some_and(|attribute| attribute.flag("isOptional"))
                    || self.has_text("defaultValue")
            }
            OdsMemberKind::Property | OdsMemberKind::Parameter => self.has_text("defaultValue"),
            _ => self.is_variadic() || self.is_a("Optional"),
        }
    }

    /// Whether there is just one type that it can have, and C++ to make that.
    pub(crate) fn is_buildable(&self) -> bool {
        let base = self.constraint().and_then(|own| {
            if self.may_be_absent() {
                own.record_in("baseType")
            } else {
                Some(own)
            }
        });
        base.is_some_and(|base| !base.text("builderCall").is_empty())
    }

    /// Whether it is the type of an attribute, which is written after the attribute's own format.
    pub(crate) fn is_self_type(&self) -> bool {
        self.is_a("AttributeSelfTypeParameter")
    }

    /// The name of the attribute that has the sizes of its groups, if it is a `VariadicOfVariadic`.
    pub(crate) fn segment_attribute(&self) -> Option<Cow<'a, str>> {
        self.constraint()?.get("segmentAttrName")?.as_str()
    }

    /// Whether it is an attribute that is computed and not stored.
    pub fn is_derived(&self) -> bool {
        self.is_a("DerivedAttr")
    }

    /// The methods that read it, as in `getLhs`. A nameless one has none.
    pub fn getters(&self) -> Vec<String> {
        let getter = format!("get{}", camel_case(&self.name));
        match self.kind {
            _ if self.name.is_empty() => Vec::new(),
            OdsMemberKind::Attribute if !self.is_derived() => vec![getter.clone(), getter + "Attr"],
            _ => vec![getter],
        }
    }

    /// "the operand `$lhs`", or "the nameless result".
    pub(crate) fn subject(&self) -> String {
        match &*self.name {
            "" => format!("the nameless {}", self.kind.noun()),
            name => format!("the {} `${name}`", self.kind.noun()),
        }
    }

    /// The letters of its name.
    pub fn letters(&self) -> Spot {
        self.spot.clone().only(Aspect::Name)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn camel_case_is_that_of_the_generator() {
        let names = ["lhs", "in_bounds", "layoutB", "dim_0", "_x", "a_B", "a__b"];
        assert_eq!(
            names.map(super::camel_case),
            ["Lhs", "InBounds", "LayoutB", "Dim_0", "_x", "A_B", "A_B"]
        );
    }
}
