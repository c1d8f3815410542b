//! The functions and enumerators that records name in strings, and that the generated code expects of a back end's C++.

use td_eval::{Record, Val};
use td_sema::Fields;
use td_sema::problem::Spot;
use td_sema::usages::{CppForm, CppName, CppScope};

pub(super) const DECODER: &str = "DecoderMethod";
pub(super) const MATCH_CLASS: &str = "AsmOperandClass";

/// For each class, its fields that name a function.
const FUNCTIONS: [(&str, &[&str]); 7] = [
    ("InstructionEncoding", &[DECODER]),
    ("Instruction", &["PostEncoderMethod", "AsmMatchConverter"]),
    ("DAGOperand", &[DECODER, "EncoderMethod", "PrintMethod"]),
    ("ComplexPattern", &["SelectFunc"]),
    ("CCCustom", &["FuncName"]),
    ("GIComplexOperandMatcher", &["MatcherFn"]),
    ("GICustomOperandRenderer", &["RendererFn"]),
];
/// The fields of a class of the assembly parser, each with the affixes of its `Name` that stand in if it is unset.
const OF_MATCH_CLASSES: [(&str, Option<(&str, &str)>); 4] = [
    ("PredicateMethod", Some(("is", ""))),
    ("RenderMethod", Some(("add", "Operands"))),
    ("ParserMethod", None),
    ("DefaultMethod", None),
];

/// Whether a field of this name holds the name of a function.
pub fn names_function(field: &str) -> bool {
    FUNCTIONS.iter().any(|(_, fields)| fields.contains(&field))
        || OF_MATCH_CLASSES.iter().any(|&(own, _)| own == field)
}

fn function(word: &str, field: &'static str) -> CppName {
    CppName::new(CppScope::Includer, word)
        .written(CppForm::Expected)
        .made_of(Spot::field(field))
}

/// `decodeImm` for `ns::decodeImm<4>`. None for a text that is more than a name.
fn function_in(record: Record, field: &'static str) -> Option<CppName> {
    let text = record.get(field).and_then(Val::as_str)?;
    let word = text.split('<').next()?.rsplit("::").next()?.trim();
    td_syntax::preprocess::is_macro_name(word).then(|| function(word, field))
}

fn enumerator(path: &str, field: &'static str) -> Option<CppName> {
    let (namespace, word) = path.rsplit_once("::")?;
    let scope = CppScope::Namespace(format!("llvm::{}", namespace.trim_start_matches("llvm::")));
    td_syntax::preprocess::is_macro_name(word).then(|| CppName {
        scope,
        ..function(word, field)
    })
}

/// What C++ must define if the record is used.
pub(crate) fn expected(record: Record) -> Vec<CppName> {
    let mut names = Vec::new();
    for (_, fields) in FUNCTIONS.iter().filter(|(class, _)| record.is_a(class)) {
        names.extend(fields.iter().filter_map(|field| function_in(record, field)));
    }
    if record.is_a(MATCH_CLASS) {
        for (field, default) in OF_MATCH_CLASSES {
            let is_set = !record.text(field).is_empty();
            names.extend(match default.filter(|_| !is_set) {
                Some((before, after)) => Some(function(
                    &format!("{before}{}{after}", record.text("Name")),
                    "Name",
                )),
                None => function_in(record, field),
            });
        }
    }
    if record.is_a("RegisterClass") && record.text(DECODER).is_empty() {
        names.push(function(
            &format!("Decode{}RegisterClass", record.name()),
            "",
        ));
    }
    if record.is_a("DAGOperand") {
        names.extend(enumerator(
            &format!(
                "{}::{}",
                record.text("OperandNamespace"),
                record.text("OperandType")
            ),
            "OperandType",
        ));
    }
    if record.is_a("SDNode") {
        names.extend(enumerator(&record.text("Opcode"), "Opcode"));
    }
    names
}
