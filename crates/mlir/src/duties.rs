//! The C++ that the generators declare for an op, a type or an attribute, and leave for its author to write.

use td_eval::{Record, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::joined;

use crate::entity::{Entity, Sort, Trait};
use crate::format::{Element, FORMAT_FIELD, Form, Format};
use crate::member::{OdsMember, OdsMemberKind};

/// For each flag of an op, what it declares.
const OF_OPS: [(&str, &str, &str, &str); 8] = [
    ("hasVerifier", "LogicalResult", "verify", ""),
    ("hasRegionVerifier", "LogicalResult", "verifyRegions", ""),
    ("hasFolder", "OpFoldResult", "fold", "FoldAdaptor adaptor"),
    (
        "hasCanonicalizer",
        "static void",
        "getCanonicalizationPatterns",
        "RewritePatternSet &results, MLIRContext *context",
    ),
    (
        "hasCanonicalizeMethod",
        "static LogicalResult",
        "canonicalize",
        "$Op op, PatternRewriter &rewriter",
    ),
    (
        "hasCustomAssemblyFormat",
        "static ParseResult",
        "parse",
        "OpAsmParser &parser, OperationState &result",
    ),
    (
        "hasCustomAssemblyFormat",
        "void",
        "print",
        "OpAsmPrinter &printer",
    ),
    (
        "useCustomPropertiesEncoding",
        "static LogicalResult",
        "readProperties",
        "DialectBytecodeReader &reader, OperationState &state",
    ),
];
/// What `hasFolder` declares unless the op has just one result.
const FOLD_OF_SEVERAL: &str =
    "LogicalResult fold(FoldAdaptor adaptor, SmallVectorImpl<OpFoldResult> &results)";
/// For each flag of a type or an attribute, what it declares.
const OF_OTHERS: [(&str, &str, &str, &str); 3] = [
    (
        "genVerifyDecl",
        "static LogicalResult",
        "verify",
        "function_ref<InFlightDiagnostic()> emitError, …",
    ),
    (
        "hasCustomAssemblyFormat",
        "static $Sort",
        "parse",
        "AsmParser &parser, …",
    ),
    (
        "hasCustomAssemblyFormat",
        "void",
        "print",
        "AsmPrinter &printer",
    ),
];

/// A function that is declared, and not generated.
pub struct Duty {
    /// Its name.
    pub name: String,
    /// Its declaration.
    pub signature: String,
    /// What asks for it.
    pub spot: Spot,
    /// It is a method of the entity's class, and no free function.
    pub is_method: bool,
}

impl Duty {
    fn method(name: &str, signature: String, spot: Spot) -> Duty {
        Duty {
            name: name.to_owned(),
            signature,
            spot,
            is_method: true,
        }
    }
}

/// `unsigned getCost(unsigned lanes)`
pub fn signature(method: Record) -> String {
    let lead = if method.is_a("StaticInterfaceMethod") {
        "static "
    } else {
        ""
    };
    format!(
        "{lead}{} {}({})",
        method.text("returnType").trim(),
        method.text("name"),
        parameters(method, "arguments")
    )
}

/// The C++ parameters in a dag such as `(ins "unsigned":$lanes)`.
fn parameters(record: Record, field: &str) -> String {
    let parameter = |(value, name): (Val, Option<std::borrow::Cow<str>>)| {
        let cpp_type = value
            .as_str()
            .or_else(|| Some(value.as_record()?.text("type")))
            .unwrap_or_default();
        let gap = if cpp_type.ends_with(['&', '*']) {
            ""
        } else {
            " "
        };
        format!("{cpp_type}{gap}{}", name.unwrap_or_default())
            .trim()
            .to_owned()
    };
    joined(
        record
            .dag(field)
            .into_iter()
            .flat_map(|dag| dag.args())
            .map(parameter),
    )
}

/// The name of an interface's method.
pub fn method_name(method: Record<'_>) -> std::borrow::Cow<'_, str> {
    method.text("name")
}

/// Whether an interface has code of its own for a method.
pub fn has_default(method: Record) -> bool {
    !method.text("defaultBody").is_empty() || !method.text("body").is_empty()
}

impl Entity<'_> {
    /// What its author must write.
    pub fn duties(self) -> Vec<Duty> {
        let mut duties = self.flagged_methods();
        let generated = self.generated_methods();
        let is_left = |duty: &Duty| !generated.contains(&duty.name);
        duties.retain(is_left);
        duties.extend(self.builders_without_body());
        let traits = self.traits();
        for &own in &traits {
            duties.extend(interface_methods(own).into_iter().filter(is_left));
        }
        for &own in &traits {
            duties.extend(declared_in(own));
        }
        for duty in self.custom_directives() {
            if duties.iter().all(|known| known.name != duty.name) {
                duties.push(duty);
            }
        }
        duties
    }

    /// The methods that flags such as `hasVerifier` declare.
    fn flagged_methods(self) -> Vec<Duty> {
        let flags = if self.sort == Sort::Op {
            &OF_OPS[..]
        } else {
            &OF_OTHERS
        };
        let sort = if self.sort == Sort::Type {
            "Type"
        } else {
            "Attribute"
        };
        let mut duties = Vec::new();
        for &(flag, result, name, parameters) in flags {
            if !self.record.flag(flag) {
                continue;
            }
            let signature = if name == "fold" && !self.has_one_result() {
                FOLD_OF_SEVERAL.to_owned()
            } else {
                format!("{result} {name}({parameters})")
                    .replace("$Op", &self.cpp_class())
                    .replace("$Sort", sort)
            };
            duties.push(Duty::method(name, signature, Spot::field(flag)));
        }
        duties
    }

    fn has_one_result(self) -> bool {
        let mut results = self.members();
        results.retain(|member| member.kind == OdsMemberKind::Result);
        matches!(&results[..], [only] if !only.may_be_absent())
    }

    fn builders_without_body(self) -> Vec<Duty> {
        let (name, result) = if self.sort == Sort::Op {
            ("build", "void".to_owned())
        } else {
            ("get", self.cpp_class())
        };
        let mut duties = Vec::new();
        for (index, builder) in self.record.records_in("builders").enumerate() {
            if builder.text("body").is_empty() {
                let own = parameters(builder, "dagParams");
                let comma = if own.is_empty() { "" } else { ", " };
                let signature = format!("static {result} {name}(…{comma}{own})");
                let spot = Spot::field("builders").then(Step::Item(index));
                duties.push(Duty::method(name, signature, spot));
            }
        }
        duties
    }

    /// The two functions of each `custom<Name>` in its format.
    fn custom_directives(self) -> Vec<Duty> {
        let text = self.record.text(FORMAT_FIELD);
        let format = Format::parse(&text);
        let mut duties = Vec::new();
        for element in format.elements.iter().flat_map(Element::descendants) {
            let Form::Custom(letters, _) = &element.form else {
                continue;
            };
            if letters.is_empty() {
                continue;
            }
            for (result, verb) in [("ParseResult", "parse"), ("void", "print")] {
                let name = format!("{verb}{}", &text[letters.clone()]);
                duties.push(Duty {
                    signature: format!("{result} {name}(…)"),
                    name,
                    spot: Spot::text(FORMAT_FIELD, letters.clone()),
                    is_method: false,
                });
            }
        }
        duties
    }

    /// The methods that get a body from the generator, or from C++ that it copies.
    fn generated_methods(self) -> Vec<String> {
        let members = self.members();
        let traits = self.traits();
        let mut names: Vec<_> = members
            .iter()
            .flat_map(|member| self.accessors(member))
            .map(|name| name.word)
            .collect();
        let of_traits = traits
            .iter()
            .map(|own| own.record.text("extraConcreteClassDefinition"));
        for code in of_traits.chain([self.record.text("extraClassDefinition")]) {
            for after in code.split("$cppClass::").skip(1) {
                names.extend(
                    after
                        .split_once('(')
                        .map(|(name, _)| name.trim().to_owned()),
                );
            }
        }
        let is_named = |record: Record, name: &str| {
            record.label() == "SameOperandsAndResultType"
                || (record.is_a("AllTypesMatch")
                    && record
                        .items("values")
                        .any(|value| value.as_str().is_some_and(|own| own == name)))
                || (record.is_a("TypesMatchWith") && record.text("rhs") == name)
        };
        let is_known = |result: &OdsMember| {
            !result.may_be_absent()
                && (result.is_buildable()
                    || traits.iter().any(|own| is_named(own.record, &result.name)))
        };
        let results: Vec<_> = members
            .iter()
            .filter(|member| member.kind == OdsMemberKind::Result)
            .collect();
        if !results.is_empty() && results.into_iter().all(is_known) {
            names.push("inferReturnTypes".to_owned());
        }
        names
    }
}

/// The methods that a `DeclareOpInterfaceMethods` or its like declares: those without a default, and those that it lists.
fn interface_methods(own: Trait) -> Vec<Duty> {
    let interface = own.record;
    if !interface.is_a("DeclareInterfaceMethods") {
        return Vec::new();
    }
    let mut duties = Vec::new();
    for method in interface.records_in("methods") {
        let name = method.text("name");
        let mut listed = interface
            .items("alwaysOverriddenMethods")
            .filter_map(Val::as_str);
        if method.text("body").is_empty()
            && (!has_default(method) || listed.any(|other| other == name))
        {
            duties.push(Duty::method(&name, signature(method), own.spot()));
        }
    }
    duties
}

/// The methods that a trait declares in its op's class, unless it has code there too.
fn declared_in(own: Trait) -> Vec<Duty> {
    let code = own.record.text("extraConcreteClassDeclaration");
    if code.contains(['{', '/']) {
        return Vec::new();
    }
    let mut duties = Vec::new();
    for declaration in code.split(';') {
        if let Some((head, _)) = declaration.split_once('(')
            && let Some(name) = head.rsplit([' ', '\n', '&', '*']).next()
        {
            let signature = declaration.split_whitespace().collect::<Vec<_>>().join(" ");
            duties.push(Duty::method(name, signature, own.spot()));
        }
    }
    duties
}
