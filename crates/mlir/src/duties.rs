//! The C++ that the generators declare for an op, a type or an attribute, and leave for its author to write.

use td_eval::{Record, Val};
use td_sema::Fields;
use td_sema::origin::Step;
use td_sema::problem::Spot;
use td_sema::words::joined;

use crate::entity::{Entity, Sort, Trait};
use crate::format::{FORMAT_FIELD, Form, Format};
use crate::member::Member;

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
/// The same for a type or an attribute.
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

/// Whether an interface has code of its own for a method.
pub fn has_default(method: Record) -> bool {
    !method.text("defaultBody").is_empty() || !method.text("body").is_empty()
}

impl Entity<'_> {
    /// What its author must write.
    pub fn duties(self) -> Vec<Duty> {
        let record = self.record;
        let mut duties = Vec::new();
        let flags = if self.sort == Sort::Op {
            &OF_OPS[..]
        } else {
            &OF_OTHERS
        };
        for &(field, result, name, parameters) in
            flags.iter().filter(|(flag, ..)| record.flag(flag))
        {
            let has_one_result = record
                .dag("results")
                .is_some_and(|results| results.args().len() == 1)
                && self
                    .members()
                    .iter()
                    .all(|member| member.kind != crate::Kind::Result || !member.may_be_absent());
            let signature = match name {
                "fold" if !has_one_result => "LogicalResult fold(FoldAdaptor adaptor, SmallVectorImpl<OpFoldResult> &results)".to_owned(),
                _ => format!("{result} {name}({parameters})").replace("$Op", &self.cpp_class()).replace("$Sort", if self.sort == Sort::Type { "Type" } else { "Attribute" }),
            };
            duties.push(Duty {
                name: name.to_owned(),
                signature,
                spot: Spot::field(field),
                is_method: true,
            });
        }
        for (index, builder) in record
            .records_in("builders")
            .enumerate()
            .filter(|(_, builder)| builder.text("body").is_empty())
        {
            let (name, lead) = if self.sort == Sort::Op {
                ("build", "void".to_owned())
            } else {
                ("get", self.cpp_class())
            };
            let signature = format!(
                "static {lead} {name}({})",
                joined(
                    ["…".to_owned(), parameters(builder, "dagParams")]
                        .into_iter()
                        .filter(|part| !part.is_empty())
                )
            );
            duties.push(Duty {
                name: name.to_owned(),
                signature,
                spot: Spot::field("builders").then(Step::Item(index)),
                is_method: true,
            });
        }
        for own in self
            .traits()
            .into_iter()
            .filter(|own| own.record.is_a("DeclareInterfaceMethods"))
        {
            let interface = own.record;
            let is_asked_for = |method: Record| {
                interface
                    .items("alwaysOverriddenMethods")
                    .any(|name| name.as_str() == Some(method.text("name")))
            };
            for method in interface.records_in("methods").filter(|&method| {
                method.text("body").is_empty() && (!has_default(method) || is_asked_for(method))
            }) {
                duties.push(Duty {
                    name: method.text("name").into_owned(),
                    signature: signature(method),
                    spot: own.spot(),
                    is_method: true,
                });
            }
        }
        let generated = self.generated_methods();
        duties.retain(|duty| !generated.contains(&duty.name) || duty.spot.field == "builders");
        for own in self.traits() {
            duties.extend(declared_in(own));
        }
        let text = record.text(FORMAT_FIELD);
        for element in Format::parse(&text)
            .elements
            .iter()
            .flat_map(|element| element.descendants())
        {
            let Form::Custom(letters, _) = &element.form else {
                continue;
            };
            for (result, verb) in [("ParseResult", "parse"), ("void", "print")] {
                let name = format!("{verb}{}", &text[letters.clone()]);
                if duties.iter().all(|known| known.name != name) {
                    duties.push(Duty {
                        signature: format!("{result} {name}(…)"),
                        name,
                        spot: Spot::text(FORMAT_FIELD, letters.clone()),
                        is_method: false,
                    });
                }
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
        let is_known = |result: &Member| {
            !result.may_be_absent()
                && (result.is_buildable()
                    || traits.iter().any(|own| is_named(own.record, &result.name)))
        };
        let results: Vec<_> = members
            .iter()
            .filter(|member| member.kind == crate::Kind::Result)
            .collect();
        if !results.is_empty() && results.into_iter().all(is_known) {
            names.push("inferReturnTypes".to_owned());
        }
        names
    }
}

/// The methods that a trait declares in its op's class, unless it has code there too.
fn declared_in(own: Trait) -> Vec<Duty> {
    let code = own.record.text("extraConcreteClassDeclaration");
    let mut duties = Vec::new();
    for declaration in code.split(';').filter(|_| !code.contains(['{', '/'])) {
        let name = declaration
            .split_once('(')
            .and_then(|(head, _)| head.split([' ', '\n', '&', '*']).next_back());
        duties.extend(name.map(|name| Duty {
            name: name.to_owned(),
            signature: declaration.split_whitespace().collect::<Vec<_>>().join(" "),
            spot: own.spot(),
            is_method: true,
        }));
    }
    duties
}
