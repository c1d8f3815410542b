//! What the generated code will call or name, and a back end's C++ lacks.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{Record, RecordId, Snapshot, Val, Value};
use td_sema::operands::names_in;
use td_sema::usages::{CppName, CppScope};
use td_sema::{Fields, OrderedMap};

use super::expected::{DECODER, MATCH_CLASS, expected};
use crate::encoding::{Encoding, Encodings};
use crate::instruction::{Instruction, OperandList};
use crate::{Problem, Report, Rule, generators};

/// The classes whose defs name C++ whether anything uses them or not, each with those fields and their generators.
const ALWAYS_NEEDED: [(&str, &[&str], &[&str]); 4] = [
    (MATCH_CLASS, &["PredicateMethod"], generators::PARSER),
    ("CCCustom", &["FuncName"], &["gen-callingconv"]),
    (
        "GIComplexOperandMatcher",
        &["MatcherFn"],
        &["gen-global-isel"],
    ),
    (
        "GICustomOperandRenderer",
        &["RendererFn"],
        &["gen-global-isel"],
    ),
];
/// The fields of an instruction that name functions.
const OF_INSTRUCTIONS: [&str; 3] = [DECODER, "PostEncoderMethod", "AsmMatchConverter"];
/// The namespaces of the enumerators that LLVM has itself.
const SHARED_NAMESPACES: [&str; 2] = ["llvm::MCOI", "llvm::ISD"];

struct MissingCpp<'c> {
    snapshot: &'c Snapshot,
    is_defined: &'c dyn Fn(&CppName) -> bool,
    runs: &'c dyn Fn(&[&str]) -> bool,
    /// For each record that has been asked about, the names of it that C++ lacks.
    lacking: FxHashMap<RecordId, Vec<CppName>>,
    /// For each of those names that is needed, a record that needs it.
    needed: OrderedMap<(RecordId, CppName), RecordId>,
}

/// The problem of each name that is not `is_defined`, and is in the code of a generator that the build `runs`.
pub fn missing(
    snapshot: &Snapshot,
    is_defined: &dyn Fn(&CppName) -> bool,
    runs: &dyn Fn(&[&str]) -> bool,
) -> Report {
    let mut checker = MissingCpp {
        snapshot,
        is_defined,
        runs,
        lacking: FxHashMap::default(),
        needed: OrderedMap::default(),
    };
    for (class, fields, generators) in ALWAYS_NEEDED {
        for record in snapshot.derived_from(class) {
            checker.need(record, fields, generators, record);
        }
    }
    checker.instructions();
    checker.patterns();
    let mut report = Report::default();
    report.checked.extend(checker.lacking.keys());
    for ((record, name), user) in checker.needed {
        let (what, shown) = match name.scope {
            CppScope::Includer => ("calls", name.word.clone()),
            _ => ("uses", name.to_string().replacen("llvm::", "", 1)),
        };
        let message =
            format!("the generated code {what} `{shown}`, which is nowhere in the back end's C++");
        let mut problem = Problem::new(Rule::MissingCpp, generators::NONE, name.spot, message)
            .about_word(&name.word);
        if user != record {
            problem = problem.because(
                td_sema::problem::Spot::name_of(snapshot.by_id(user)),
                "it is needed for this",
            );
        }
        report.problems.push((record, problem));
    }
    report
}

/// Whether it is an enumerator that LLVM has itself.
fn is_shared(name: &CppName) -> bool {
    matches!(&name.scope, CppScope::Namespace(own) if SHARED_NAMESPACES.contains(&own.as_str()))
}

impl MissingCpp<'_> {
    /// The names that a record expects of C++, and that are not there.
    fn lacking(&mut self, record: Record) -> &[CppName] {
        self.lacking.entry(record.id).or_insert_with(|| {
            let mut names = expected(record);
            names.retain(|name| !is_shared(name) && !(self.is_defined)(name));
            names
        })
    }

    /// Notes that the code of some generators for `user` has what some fields of a record name.
    fn need(&mut self, record: Record, fields: &[&str], generators: &[&str], user: Record) {
        for name in self.lacking(record).to_vec() {
            // A method of the parser's operands that is not given is made of the class's `Name`.
            let field = match (&*name.spot.field, name.word.starts_with("is")) {
                ("Name", true) => "PredicateMethod",
                ("Name", false) => "RenderMethod",
                ("", _) => DECODER,
                (field, _) => field,
            };
            if fields.contains(&field) && (self.runs)(generators) {
                self.needed.entry((record.id, name)).or_insert(user.id);
            }
        }
    }

    /// Whether an operand, its registers, its parts or its class in the parser lack anything.
    fn is_suspect(&mut self, operand: Val) -> bool {
        let Some(class) = operand
            .as_dag()
            .map_or(operand, |dag| dag.operator())
            .as_record()
        else {
            return false;
        };
        let parts = crate::instruction::parts_of(class)
            .into_iter()
            .filter_map(|(part, _)| part.as_record());
        let mut related = parts
            .chain([class])
            .flat_map(|own| {
                [
                    Some(own),
                    own.record_in("RegClass"),
                    own.record_in("ParserMatchClass"),
                ]
            })
            .flatten();
        related.any(|record| !self.lacking(record).is_empty())
    }

    fn instructions(&mut self) {
        let snapshot = self.snapshot;
        let encodings = snapshot.derived::<Encodings>();
        let mut encoded = FxHashMap::<_, Vec<_>>::default();
        for encoding in &encodings.all {
            encoded
                .entry(encoding.instruction)
                .or_default()
                .push(encoding);
        }
        let lists = OperandList::ALL.map(|list| snapshot.name(list.field()));
        let hooks = OF_INSTRUCTIONS.map(|field| snapshot.name(field));
        // Most instructions share their lists and their functions, and lack nothing.
        let mut suspect = FxHashMap::<Value, bool>::default();
        for record in crate::instruction::all(snapshot) {
            td_eval::checkpoint();
            let mut is_suspect = false;
            for (_, value) in lists
                .iter()
                .chain(&hooks)
                .filter_map(|&field| record.field(field?))
            {
                is_suspect |= *suspect
                    .entry(value.value)
                    .or_insert_with(|| match value.as_dag() {
                        Some(list) => list.args().any(|(operand, _)| self.is_suspect(operand)),
                        None => {
                            value.as_str().is_some_and(|text| !text.is_empty())
                                && !self.lacking(record).is_empty()
                        }
                    });
            }
            if is_suspect && !Instruction(record).is_built_in() {
                self.assembly(Instruction(record));
                self.encodings(
                    Instruction(record),
                    &encodings,
                    encoded.get(&record.id).map_or(&[], Vec::as_slice),
                );
            }
        }
    }

    fn assembly(&mut self, instruction: Instruction) {
        let record = instruction.0;
        let text = instruction.asm_string().unwrap_or_default();
        let written = names_in(&text);
        let is_parsed = !text.is_empty() && !record.flag("isCodeGenOnly");
        if is_parsed {
            self.need(record, &["AsmMatchConverter"], generators::PARSER, record);
        }
        for operand in instruction.operands() {
            let Some(class) = operand.class().as_record() else {
                continue;
            };
            let mut parts: Vec<_> = operand
                .parts()
                .into_iter()
                .filter_map(|(part, _)| part.as_record())
                .collect();
            if parts.is_empty() {
                parts.push(class);
            }
            for part in parts {
                self.need(part, &["OperandType"], generators::INSTRUCTION_INFO, record);
            }
            if written.iter().all(|&(_, name)| !operand.is_named(name)) {
                continue;
            }
            self.need(class, &["PrintMethod"], generators::PRINTER, record);
            if let Some(parsed) = class.record_in("ParserMatchClass").filter(|_| is_parsed) {
                self.need(
                    parsed,
                    &["ParserMethod", "DefaultMethod"],
                    generators::PARSER,
                    record,
                );
                if record.text("AsmMatchConverter").is_empty() {
                    self.need(parsed, &["RenderMethod"], generators::PARSER, record);
                }
            }
        }
    }

    fn encodings(&mut self, instruction: Instruction, encodings: &Encodings, own: &[&Encoding]) {
        let record = instruction.0;
        if !instruction.is_encoded() {
            return;
        }
        for encoding in own {
            let holder = self.snapshot.by_id(encoding.holder);
            self.need(record, &["PostEncoderMethod"], generators::EMITTER, record);
            if encoding.is_decoded {
                self.need(holder, &[DECODER], generators::DISASSEMBLER, record);
            }
            for class in encodings.operand_classes(instruction, holder) {
                self.need(class, &["EncoderMethod"], generators::EMITTER, record);
                let decoder = class
                    .record_in("RegClass")
                    .filter(|_| class.text(DECODER).is_empty())
                    .unwrap_or(class);
                if encoding.is_decoded && holder.text(DECODER).is_empty() {
                    self.need(decoder, &[DECODER], generators::DISASSEMBLER, record);
                }
            }
        }
    }

    fn patterns(&mut self) {
        let snapshot = self.snapshot;
        let has_generated_nodes = (self.runs)(&[generators::NODE_INFO]);
        let nodes = snapshot
            .derived_from("SDNode")
            .filter(|_| !has_generated_nodes);
        let suspects: FxHashSet<_> = snapshot
            .derived_from("ComplexPattern")
            .chain(nodes)
            .filter(|&record| !self.lacking(record).is_empty())
            .map(|record| record.id)
            .collect();
        if suspects.is_empty() {
            return;
        }
        let fields = ["Pattern", "PatternToMatch"].map(|field| snapshot.name(field));
        let mut seen = FxHashSet::default();
        for user in snapshot.defs() {
            td_eval::checkpoint();
            let mut pending: Vec<_> = fields
                .iter()
                .filter_map(|&field| Some(user.field(field?)?.1))
                .collect();
            while let Some(value) = pending.pop() {
                if !seen.insert(value.value) {
                    continue;
                }
                match value.as_record() {
                    Some(def) if suspects.contains(&def.id) => {
                        self.need(def, &["SelectFunc", "Opcode"], generators::MATCHER, user)
                    }
                    Some(def) => pending.extend(def.get("Fragments")),
                    None => pending.extend(value.children()),
                }
            }
        }
    }
}
