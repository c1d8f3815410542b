//! The names that MLIR's generators and a dialect's C++ know its records by.

use td_eval::facts::{FieldOwner, Target};
use td_eval::{Record, Snapshot, Val};
use td_sema::Fields;
use td_sema::problem::Spot;
use td_sema::usages::{Affixes, CppForm, CppName, CppScope};
use td_sema::words::is_listed;

use crate::entity::{Entity, Sort};
use crate::member::{OdsMember, OdsMemberKind, camel_case};
use crate::rule::{Report, Rule, doubted};
use crate::{INTERFACE, PASS, is_enum, methods_of, qualified};

/// What the names of the classes end in that have an op's getters too.
pub const VIEWS: &[&str] = &[
    "OneToNOpAdaptor",
    "GenericAdaptor",
    "FoldAdaptor",
    "Adaptor",
];

const ITSELF: [Affixes; 1] = [("", "")];
const GETTER: [Affixes; 1] = [("get", "")];
const OF_OPS: [Affixes; 3] = [("", ""), ("", "Adaptor"), ("", "GenericAdaptor")];
const OF_PASSES: [Affixes; 5] = [
    ("", "Base"),
    ("", "Options"),
    ("create", ""),
    ("register", ""),
    ("register", "Pass"),
];
/// These have the name of the pass in capitals.
const PASS_MACROS: [Affixes; 2] = [("GEN_PASS_DEF_", ""), ("GEN_PASS_DECL_", "")];
const OF_ENUMS: [Affixes; 5] = [
    ("", ""),
    ("", "Attr"),
    ("stringify", ""),
    ("symbolize", ""),
    ("getMaxEnumValFor", ""),
];
const OF_OPERANDS: [Affixes; 2] = [("get", ""), ("get", "Mutable")];
const OF_ATTRIBUTES: [Affixes; 6] = [
    ("get", ""),
    ("get", "Attr"),
    ("get", "AttrName"),
    ("set", ""),
    ("set", "Attr"),
    ("remove", "Attr"),
];
const OF_PROPERTIES: [Affixes; 2] = [("get", ""), ("set", "")];
/// What the names of a type's and an attribute's classes have after the string that they are given.
const OF_STRINGS: [Affixes; 2] = [("", "Type"), ("", "Attr")];

/// The classes that the generators ask for. Each of their own fields is asked for as well.
const CLASSES: &str = "Dialect Op OpVariable OpBuilder CArg Pred CPred CombinedPred Constraint TypeConstraint Type \
    BuildableType Optional Variadic VariadicOfVariadic AttrConstraint Attr ConstantAttr DerivedAttr TypeAttrBase \
    Property Region RegionConstraint VariadicRegion Successor SuccessorConstraint VariadicSuccessor TraitList \
    NativeTrait PredTrait GenInternalTrait InterfaceTrait StructuralOpTrait AllTypesMatch TypesMatchWith \
    SingleBlockImplicitTerminatorImpl SideEffect SideEffectsTraitBase Interface OpInterface TypeInterface AttrInterface \
    InterfaceMethod StaticInterfaceMethod DeclareInterfaceMethods DeclareOpInterfaceMethods AttrOrTypeDef TypeDef AttrDef \
    DialectType DialectAttr AttrOrTypeParameter AttributeSelfTypeParameter AttrOrTypeBuilder EnumAttr EnumAttrInfo \
    EnumInfo EnumAttrCaseInfo EnumCase BitEnum* PassBase Option ListOption Statistic Pattern NativeCodeCall";
const DEFS: &str = "ins outs region successor either variadic location returnType replaceWithValue addBenefit \
    PredCombiner* InferTypeOpInterface SameOperandsAndResultType SameTypeOperands UnitAttr SymbolNameAttr SymbolRefAttr \
    FlatSymbolRefAttr";

pub(crate) fn affixes() -> Vec<Affixes> {
    [
        &OF_OPS[..],
        &OF_PASSES,
        &PASS_MACROS,
        &OF_ENUMS,
        &OF_OPERANDS,
        &OF_ATTRIBUTES,
        &OF_PROPERTIES,
        &OF_STRINGS,
    ]
    .concat()
}

/// Whether mlir-tblgen asks for it.
pub(crate) fn is_asked_for(snapshot: &Snapshot, target: Target) -> bool {
    crate::has_dialects_or_passes(snapshot)
        && match target {
            Target::Class(class) | Target::Field(FieldOwner::Class(class), _) => {
                is_listed(CLASSES, &snapshot.text(class.name()))
            }
            Target::Def(def) => snapshot
                .def(def)
                .is_some_and(|def| is_listed(DEFS, &def.name())),
            _ => false,
        }
}

fn spelled(scope: &CppScope, stem: &str, affixes: &[Affixes], spot: &Spot) -> Vec<CppName> {
    let name = |(before, after): &Affixes| {
        CppName::new(scope.clone(), format!("{before}{stem}{after}")).made_of(spot.clone())
    };
    affixes
        .iter()
        .filter(|_| !stem.is_empty())
        .map(name)
        .collect()
}

impl Entity<'_> {
    fn scope(self) -> CppScope {
        CppScope::Class(self.cpp_name(), VIEWS)
    }

    /// The methods that read and write a member, and for an attribute the string that it is stored under.
    pub(crate) fn accessors(self, member: &OdsMember) -> Vec<CppName> {
        let affixes = match member.kind {
            OdsMemberKind::Operand => &OF_OPERANDS[..],
            OdsMemberKind::Attribute if !member.is_derived() => &OF_ATTRIBUTES,
            OdsMemberKind::Property => &OF_PROPERTIES,
            _ => &GETTER,
        };
        let mut names = spelled(
            &self.scope(),
            &camel_case(&member.name),
            affixes,
            &member.spot,
        );
        if matches!(
            member.kind,
            OdsMemberKind::Attribute | OdsMemberKind::Property
        ) {
            names.push(CppName::new(self.scope(), &*member.name).written(CppForm::Loose));
        }
        names
            .into_iter()
            .map(|name| name.of_operand(&member.name, member.letters()))
            .collect()
    }

    /// Its classes, its accessors, and what its author must define.
    fn names(self) -> Vec<CppName> {
        let namespace = CppScope::Namespace(self.cpp_namespace().into_owned());
        let affixes = if self.sort == Sort::Op {
            &OF_OPS[..]
        } else {
            &ITSELF
        };
        let mut names = spelled(&namespace, &self.cpp_class(), affixes, &Spot::heading());
        for member in self.members() {
            names.extend(self.accessors(&member));
        }
        names.extend(self.expected());
        names
    }

    /// What its author must define.
    fn expected(self) -> Vec<CppName> {
        let name = |duty: crate::duties::Duty| {
            let scope = if duty.is_method {
                self.scope()
            } else {
                CppScope::Includer
            };
            CppName::new(scope, duty.name)
                .written(CppForm::Expected)
                .made_of(duty.spot)
        };
        self.duties().into_iter().map(name).collect()
    }
}

/// The accessors of the member `name`.
pub(crate) fn of_operand(record: Record, name: &str) -> Vec<CppName> {
    let Some(entity) = Entity::of(record) else {
        return Vec::new();
    };
    entity
        .members()
        .iter()
        .filter(|member| member.name == name)
        .flat_map(|member| entity.accessors(member))
        .collect()
}

/// The names that are made of a record, and those that its code expects.
pub(crate) fn names(record: Record) -> Vec<CppName> {
    let own = record.name();
    let namespace = CppScope::Namespace(record.text("cppNamespace").into_owned());
    let of_field = |field: &'static str, affixes: &[Affixes]| {
        spelled(
            &namespace,
            &record.text(field),
            affixes,
            &Spot::field(field),
        )
    };
    let methods = |class: &str, list: Vec<Record>, field: &'static str| -> Vec<CppName> {
        let scope = CppScope::Class(
            qualified(&record.text("cppNamespace"), &record.text(class)),
            &[],
        );
        list.into_iter()
            .map(|part| {
                CppName::new(scope.clone(), part.text(field))
                    .made_of(Spot::field(field).of(part.def_id()))
            })
            .collect()
    };
    if let Some(entity) = Entity::of(record) {
        entity.names()
    } else if crate::is_dialect(record) {
        spelled(&namespace, &own.replace('_', ""), &ITSELF, &Spot::heading())
    } else if record.is_a(PASS) {
        of_pass(record)
    } else if record.is_a(INTERFACE) && !crate::declares_methods(record) {
        [
            of_field("cppInterfaceName", &ITSELF),
            methods("cppInterfaceName", methods_of(record), "name"),
        ]
        .concat()
    } else if is_enum(record) {
        [
            of_field("className", &OF_ENUMS),
            methods(
                "className",
                record.records_in("enumerants").collect(),
                "symbol",
            ),
        ]
        .concat()
    } else if record.get(crate::rewrite::SOURCE_FIELD).is_some() && record.name_value().is_some() {
        vec![CppName::new(CppScope::Includer, own)]
    } else {
        Vec::new()
    }
}

fn of_pass(pass: Record) -> Vec<CppName> {
    let own = pass.name();
    let mut names = spelled(&CppScope::Includer, &own, &OF_PASSES, &Spot::heading());
    // With a constructor of its own, a pass gets no `create`.
    if !pass.text("constructor").is_empty() {
        names.retain(|name| !name.word.starts_with("create"));
    }
    names.extend(spelled(
        &CppScope::Includer,
        &own.to_uppercase(),
        &PASS_MACROS,
        &Spot::heading(),
    ));
    names
}

/// What the C++ in a string of a record is put into.
pub(crate) fn scope(record: Record, string: &str) -> Option<CppScope> {
    match Entity::of(record) {
        Some(entity) => (record.text(entity.mnemonic_field()) != string).then(|| entity.scope()),
        None if record.is_a(PASS) => {
            (record.text("argument") != string).then(|| CppScope::Namespace(String::new()))
        }
        None if is_enum(record) => None,
        None => Some(CppScope::Namespace(
            record
                .get("cppNamespace")
                .and_then(Val::as_str)?
                .into_owned(),
        )),
    }
}

/// The interface of an op that has a method of this name. The op must go on having that.
pub fn interface_needing<'a>(record: Record<'a>, method: &str) -> Option<Record<'a>> {
    let traits = Entity::of(record)?
        .traits()
        .into_iter()
        .map(|own| own.record);
    traits.filter(|own| own.is_a(INTERFACE)).find(|own| {
        own.records_in("methods")
            .any(|own| own.text("name") == method && own.text("body").is_empty())
    })
}

/// The problem of each method and function that the generated code needs, and that is not `is_defined`.
pub fn missing(
    snapshot: &Snapshot,
    is_wanted: impl Fn(Record) -> bool,
    is_defined: impl Fn(&CppName) -> bool,
) -> Report {
    let mut report = Report::default();
    for entity in Entity::all(snapshot).filter(|entity| is_wanted(entity.record)) {
        td_eval::checkpoint();
        let own_code = ["extraClassDeclaration", "extraClassDefinition"]
            .map(|field| entity.record.text(field));
        let mut problems = Vec::new();
        // Only hand-written code calls a builder, and only the default ones of a type call its verifier.
        let is_called = |name: &CppName| match &*name.spot.field {
            "builders" => false,
            "genVerifyDecl" => !entity.record.flag("skipDefaultBuilders"),
            _ => true,
        };
        for name in entity.expected().into_iter().filter(is_called) {
            if !is_defined(&name) && !own_code.iter().any(|code| code.contains(&name.word)) {
                let shown = match name.scope {
                    CppScope::Includer => name.word.clone(),
                    _ => format!("{}::{}", entity.cpp_class(), name.word),
                };
                let message = format!(
                    "the generated code needs `{shown}`, which is nowhere in the dialect's C++"
                );
                problems.push(doubted(Rule::MissingCpp, name.spot, message).about_word(&name.word));
            }
        }
        report.add(entity.record.id, &problems);
    }
    report
}
