//! Assembly: the text of instructions, their aliases, and what they expand and compress to.

mod aliases;
mod call;
mod compression;
mod expansions;
mod spellings;
mod strings;
mod syntax;
mod text;

use td_eval::{Derived, Record, Snapshot};

use crate::Report;
use crate::alike::Alike;
use crate::instruction::Instruction;
use crate::registers::Registers;
use syntax::Syntaxes;
pub use text::{ASM_FIELD, AsmText};

/// What the printer, the parser and their kin refuse in a root.
pub struct AssemblyProblems(pub Report);

impl crate::CheckedPart for AssemblyProblems {
    const GENERATORS: &[&[&str]] = &[
        crate::generators::ASSEMBLY,
        crate::generators::COMPRESSION,
        crate::generators::LOWERING,
    ];

    fn report(&self) -> &Report {
        &self.0
    }
}

impl Derived for AssemblyProblems {
    fn derive(snapshot: &Snapshot) -> AssemblyProblems {
        let syntaxes = Syntaxes::of(snapshot);
        let mut report = Report::default();
        let alike = Alike::new(snapshot, &strings::FIELDS, &syntaxes);
        for record in crate::instruction::all(snapshot) {
            td_eval::checkpoint();
            report.add(
                record.id,
                &alike.problems(record, || strings::problems(Instruction(record), &syntaxes)),
            );
        }
        let mut check_all = |class: &str, check: &dyn Fn(Record) -> call::Checked| {
            for record in snapshot.derived_from(class) {
                td_eval::checkpoint();
                report.add(
                    record.id,
                    check(record).err().map(|problem| *problem).as_slice(),
                );
            }
        };
        let registers = snapshot.derived::<Registers>();
        check_all("InstAlias", &|alias| {
            aliases::check(alias, &registers, &syntaxes)
        });
        check_all("CompressPat", &|pattern| {
            compression::check(pattern, &registers)
        });
        check_all("PseudoInstExpansion", &|pseudo| {
            Instruction::of(pseudo).map_or(Ok(()), expansions::check)
        });
        spellings::check(snapshot, &mut report);
        AssemblyProblems(report)
    }
}

/// An instruction's text in the first syntax that the target prints.
pub fn printed_text(instruction: Instruction) -> AsmText {
    let variant = syntax::first_printed(instruction.0.eval());
    AsmText::new(&instruction.asm_string().unwrap_or_default(), variant)
}
