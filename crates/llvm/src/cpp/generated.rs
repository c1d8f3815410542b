//! The names that the generators make of records.

use rustc_hash::FxHashSet;
use td_eval::{Evaluation, Record};
use td_sema::Fields;
use td_sema::problem::{Aspect, Spot};
use td_sema::usages::{Affixes, CppForm, CppName, CppScope};

use crate::instruction::{INSTRUCTION, Instruction, OperandList};

/// What a name is declared in.
#[derive(Clone, Copy)]
enum Home {
    /// The record's `Namespace`, and then these.
    Own(&'static str),
    /// The namespace that is named after the target's def, and then these.
    Target(&'static str),
    /// That of the target's instructions, and then these.
    Instructions(&'static str),
    /// Always the same.
    Fixed(&'static str),
    Includer,
}

/// One name that each def of a class gets: where it is, the field that it is made of or else "", and its affixes.
type Scheme = (Home, &'static str, Affixes);

/// The field with which an instruction asks for `OpName::x`.
const NAMED_OPERANDS: &str = "UseNamedOperandTable";
const FEATURE_MEMBER: &str = "FieldName";
const PLAIN: Affixes = ("", "");
/// What the name of an intrinsic's def has before that of its enumerator.
const INTRINSIC_PREFIX: &str = "int_";

/// For each class, a field that tells it from its namesakes in other projects, and its names.
const SCHEMES: &[(&str, &str, &[Scheme])] = &[
    (INSTRUCTION, "Namespace", &[(Home::Own(""), "", PLAIN)]),
    (
        "Register",
        "Namespace",
        &[
            (Home::Own(""), "", PLAIN),
            (Home::Includer, "", ("MCK_", "")),
        ],
    ),
    (
        "RegisterClass",
        "Namespace",
        &[
            (Home::Own(""), "", ("", "RegClass")),
            (Home::Own(""), "", ("", "RegClassID")),
            (Home::Own("RegisterPressureSets"), "", PLAIN),
            (Home::Includer, "", ("MCK_", "")),
        ],
    ),
    ("SubRegIndex", "Namespace", &[(Home::Own(""), "", PLAIN)]),
    (
        "RegAltNameIndex",
        "Namespace",
        &[(Home::Own(""), "", PLAIN)],
    ),
    (
        "RegisterBank",
        "Name",
        &[
            (Home::Target(""), "", ("", "ID")),
            (Home::Target(""), "", PLAIN),
        ],
    ),
    (
        "DAGOperand",
        "OperandNamespace",
        &[(Home::Instructions("OpTypes"), "", PLAIN)],
    ),
    (
        "AsmOperandClass",
        "Name",
        &[
            (Home::Includer, "Name", ("MCK_", "")),
            (Home::Includer, "DiagnosticType", ("Match_", "")),
        ],
    ),
    (
        "SubtargetFeature",
        "Implies",
        &[(Home::Target(""), "", PLAIN)],
    ),
    (
        "Predicate",
        "AssemblerCondDag",
        &[(Home::Includer, "", ("Feature_", "Bit"))],
    ),
    (
        "InstrItinClass",
        "",
        &[(Home::Instructions("Sched"), "", PLAIN)],
    ),
    ("CallingConv", "Actions", &[(Home::Includer, "", PLAIN)]),
    (
        "CalleeSavedRegs",
        "SaveList",
        &[
            (Home::Includer, "", ("", "_SaveList")),
            (Home::Includer, "", ("", "_RegMask")),
        ],
    ),
    (
        "InstrMapping",
        "RowFields",
        &[(Home::Target(""), "", PLAIN)],
    ),
    (
        "TIIPredicate",
        "FunctionName",
        &[(Home::Includer, "FunctionName", PLAIN)],
    ),
    (
        "PatFrags",
        "PredicateCode",
        &[(Home::Includer, "", ("Predicate_", ""))],
    ),
    (
        "Fusion",
        "Predicates",
        &[
            (Home::Target(""), "", PLAIN),
            (Home::Includer, "", ("is", "")),
        ],
    ),
    (
        "ValueType",
        "Size",
        &[(Home::Fixed("llvm::MVT"), "", PLAIN)],
    ),
    (
        "GenericTable",
        "Fields",
        &[
            (Home::Includer, "", PLAIN),
            (Home::Includer, "", ("GET_", "_DECL")),
            (Home::Includer, "", ("GET_", "_IMPL")),
            (Home::Includer, "PrimaryKeyName", PLAIN),
        ],
    ),
    ("SearchIndex", "Key", &[(Home::Includer, "", PLAIN)]),
    (
        "GenericEnum",
        "FilterClass",
        &[
            (Home::Includer, "", PLAIN),
            (Home::Includer, "", ("GET_", "_DECL")),
        ],
    ),
    ("Option", "Prefixes", &[(Home::Includer, "", ("OPT_", ""))]),
    ("OptionGroup", "Name", &[(Home::Includer, "", ("OPT_", ""))]),
    (
        "Attr",
        "AttrString",
        &[(Home::Fixed("llvm::Attribute"), "", PLAIN)],
    ),
    (
        "Diagnostic",
        "DefaultSeverity",
        &[(Home::Fixed("clang::diag"), "", PLAIN)],
    ),
    (
        "DiagGroup",
        "GroupName",
        &[(Home::Fixed("clang::diag::Group"), "", PLAIN)],
    ),
    (
        "Attr",
        "Spellings",
        &[
            (Home::Fixed("clang"), "", ("", "Attr")),
            (Home::Fixed("clang::attr"), "", PLAIN),
            (Home::Includer, "", ("AT_", "")),
            (Home::Includer, "", ("Visit", "Attr")),
        ],
    ),
];
/// The classes from whose names the generators make those of tuples, of composed indices and of inferred classes.
const JOINED_CLASSES: [&str; 3] = ["Register", "RegisterClass", "SubRegIndex"];

pub(crate) fn affixes() -> Vec<Affixes> {
    let schemes = SCHEMES.iter().flat_map(|(_, _, schemes)| *schemes);
    schemes.map(|&(_, _, affixes)| affixes).collect()
}

fn scope(home: Home, record: Record) -> Option<CppScope> {
    let eval = record.eval();
    let (outer, inner) = match home {
        Home::Own(inner) => (record.get("Namespace")?.as_str()?, inner),
        Home::Target(inner) => (crate::target(eval)?.name(), inner),
        Home::Instructions(inner) => {
            let own =
                crate::instruction::all(eval).find(|&record| !Instruction(record).is_built_in())?;
            (own.text("Namespace"), inner)
        }
        Home::Fixed(path) => return Some(CppScope::Namespace(path.to_owned())),
        Home::Includer => return Some(CppScope::Includer),
    };
    let parts = ["llvm", &outer, inner]
        .into_iter()
        .filter(|part| !part.is_empty());
    Some(CppScope::Namespace(Vec::from_iter(parts).join("::")))
}

/// The names that are made of a record.
pub(crate) fn generated(record: Record) -> Vec<CppName> {
    let mut names = Vec::new();
    let own = record.name();
    let is_named = record.name_value().is_some();
    for (_, _, schemes) in SCHEMES.iter().filter(|(class, field, _)| {
        record.is_a(class) && (field.is_empty() || record.get(field).is_some())
    }) {
        for &(home, field, (before, after)) in *schemes {
            let stem = if field.is_empty() {
                Some(own.clone()).filter(|_| is_named)
            } else {
                record.get(field).and_then(td_eval::Val::as_str)
            };
            if let Some((stem, scope)) = stem
                .filter(|stem| !stem.is_empty())
                .zip(scope(home, record))
            {
                names.push(
                    CppName::new(scope, format!("{before}{stem}{after}"))
                        .made_of(Spot::field(field)),
                );
            }
        }
    }
    let mut add = |home: Home, word: &str, form: CppForm, field: &'static str| {
        names.extend(scope(home, record).map(|scope| {
            CppName::new(scope, word)
                .written(form)
                .made_of(Spot::field(field))
        }));
    };
    if JOINED_CLASSES.iter().any(|class| record.is_a(class)) {
        add(Home::Own(""), &own, CppForm::Joined, "");
    }
    if Instruction::of(record).is_some_and(Instruction::is_built_in) {
        add(Home::Instructions(""), &own, CppForm::Generated, "");
    }
    if let Some(word) = own
        .strip_prefix(INTRINSIC_PREFIX)
        .filter(|_| record.is_a("Intrinsic"))
    {
        add(Home::Fixed("llvm::Intrinsic"), word, CppForm::Generated, "");
    }
    // A tool may give its options another prefix than `OPT_`. A library's are in its `include`, and have that one.
    let is_of_tool = || {
        record
            .eval()
            .root()
            .path
            .iter()
            .all(|part| part != "include")
    };
    if record.is_a("Option") && record.get("Prefixes").is_some() && is_named && is_of_tool() {
        add(Home::Includer, &own, CppForm::Joined, "");
    }
    // A subtarget has a field for each feature, and a getter if that is a flag.
    let member = record.text(FEATURE_MEMBER);
    if record.is_a("SubtargetFeature") && td_syntax::is_identifier(&member) {
        add(Home::Includer, &member, CppForm::Member, FEATURE_MEMBER);
        if ["true", "false"].contains(&&*record.text("Value")) {
            let getter = member[..1].to_lowercase() + &member[1..];
            add(Home::Includer, &getter, CppForm::Member, FEATURE_MEMBER);
        }
    }
    if is_enumerator(record) {
        add(Home::Includer, &own, CppForm::Loose, "");
    }
    names
}

/// What a compiler's users would notice of a record that is renamed, since they write a text that is built from its name.
pub fn public_change(old: Record, new: Record) -> Option<&'static str> {
    const TEXTS: [(&str, &str, &str); 4] = [
        (
            "SubtargetFeature",
            "Name",
            "The feature's name in `-mattr` changes too, as it is built from the def's.",
        ),
        (
            "Processor",
            "Name",
            "The processor's name in `-mcpu` changes too, as it is built from the def's.",
        ),
        (
            "Register",
            "AsmName",
            "The register's name in assembly changes too, as it is built from the def's.",
        ),
        (
            INSTRUCTION,
            "AsmString",
            "The mnemonic changes too, as it is built from the def's name.",
        ),
    ];
    let changes = |field: &str| old.text(field) != new.text(field);
    let told = TEXTS
        .into_iter()
        .find(|(class, field, _)| old.is_a(class) && changes(field));
    told.filter(|_| old.name() != new.name())
        .map(|(.., note)| note)
}

/// `GPR` for `GPRRegClass` and `GPRRegClassID`.
pub fn without_class_ending(word: &str) -> &str {
    word.trim_end_matches("ID").trim_end_matches("RegClass")
}

/// The records that may have a name which is made of one of these `stems`.
pub(crate) fn records_with_stems<'a>(eval: &'a Evaluation, stems: &[&str]) -> Vec<Record<'a>> {
    let mut records = Vec::new();
    for stem in stems {
        records.extend(eval.record(stem));
        records.extend(eval.record(&format!("{INTRINSIC_PREFIX}{stem}")));
    }
    let strings = SCHEMES
        .iter()
        .flat_map(|&(class, _, schemes)| schemes.iter().map(move |&(_, field, _)| (class, field)));
    for (class, field) in strings
        .filter(|(_, field)| !field.is_empty())
        .chain([("SDNode", "Opcode")])
    {
        let has_stem = |record: &Record| {
            let text = record.text(field);
            stems.iter().any(|stem| text.contains(stem))
        };
        records.extend(eval.derived_from(class).filter(has_stem));
    }
    // Each list of operands is looked at once.
    let operands: Vec<_> = stems.iter().filter_map(|stem| eval.name(stem)).collect();
    let lists = OperandList::ALL.map(|list| eval.name(list.field()));
    let mut seen = FxHashSet::default();
    for record in crate::instruction::all(eval)
        .filter(|record| !operands.is_empty() && record.flag(NAMED_OPERANDS))
    {
        let mut own = lists
            .iter()
            .filter_map(|&list| Some(record.field(list?)?.1))
            .filter(|list| seen.insert(list.value));
        if own.any(|list| {
            list.as_dag().is_some_and(|dag| {
                dag.named_args()
                    .any(|(_, name)| name.is_some_and(|name| operands.contains(&name)))
            })
        }) {
            records.push(record);
        }
    }
    let mut seen = FxHashSet::default();
    records.retain(|record| seen.insert(record.id));
    records
}

/// Whether a `GenericEnum` has an enumerator of the def's name.
fn is_enumerator(record: Record) -> bool {
    let has_it = |table: Record| {
        table
            .get("NameField")
            .is_none_or(|field| field.as_str().is_none())
            && record.is_a(&table.text(crate::tables::FILTER))
    };
    record.eval().derived_from("GenericEnum").any(has_it)
}

/// `OpName::name`, if an instruction asks for it.
pub(crate) fn of_operand(record: Record, name: &str) -> Option<CppName> {
    let instruction = Instruction::of(record).filter(|_| record.flag(NAMED_OPERANDS))?;
    let operands = instruction.operands();
    let operand = operands.iter().find(|operand| operand.is_named(name))?;
    Some(
        CppName::new(scope(Home::Own("OpName"), record)?, name)
            .of_operand(name, operand.spot().only(Aspect::Name)),
    )
}
