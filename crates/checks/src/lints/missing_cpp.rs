//! `let DecoderMethod = "decodeImm";` without a `decodeImm` in the back end's C++.

use std::cell::LazyCell;

use td_cpp::Spelled;
use td_eval::Record;
use td_project::Level;
use td_sema::usages::{CppName, CppScope};
use td_sema::{Analysis, Code, OrderedSet};
use td_syntax::TextSize;

use crate::{Finding, Lint, LintScope, Stage, blame, build};

pub(crate) const LINT: Lint = Lint {
    code: "missing-cpp",
    level: Level::Warning,
    stage: Stage::Advice,
    summary: "a function, method or enumerator that the generated code needs, and C++ lacks",
    details: "In a back end these are the methods of the operands that are decoded, encoded, printed or parsed, the \
              selectors and opcodes of patterns, and `OperandType`s. In a dialect they are what \
              hover lists as \"you write\" and \"calls\", but for builders. A name counts as there if the C++ spells it outside a comment, \
              or a macro pastes it together. That C++ is below the root's folder, or beside the `include` that the root is \
              in; it may also be in a header of LLVM or MLIR, or in a code block. Nothing is reported until some of it \
              includes a generated file.",
    example: "def offset : Operand<i32> { let PrintMethod = \"printOffset\"; }
def JUMP : Op<(outs), (ins offset:$to), \"jump $to\">;
//- Printer.cpp
#include \"GenAsmWriter.inc\"
void Printer::printOperand() {}",
    check,
};

fn check(analysis: &Analysis, scope: &LintScope) -> Vec<Finding> {
    let Analysis {
        db,
        project,
        snapshot,
    } = analysis;
    let is_back_end = td_llvm::target(snapshot).is_some();
    let is_wanted = |record: Record| {
        record
            .origin()
            .links()
            .any(|link| scope.holds_site(snapshot, link.site))
    };
    if !is_back_end && !td_mlir::Entity::all(snapshot).any(|entity| is_wanted(entity.record)) {
        return Vec::new();
    }
    let own = Spelled::below(db, db.file(project.cpp_home(db, analysis.root_file())));
    // The checkout may lack a hand-written file that has the functions.
    let is_absent = |path: &String| {
        !path.contains('/') && project.is_unaccounted_for(db, analysis.root_file(), path)
    };
    if !own.includes_generated_code() || (is_back_end && own.included().iter().any(is_absent)) {
        return Vec::new();
    }
    // A dialect's file may be read by the root of a test, whose C++ is elsewhere.
    let cpp_folders: OrderedSet<_> = scope
        .files()
        .filter(|_| !is_back_end)
        .map(|file| db.file(project.cpp_home(db, file)))
        .collect();
    let all: Vec<_> = cpp_folders
        .into_iter()
        .map(|home| Spelled::below(db, home))
        .chain([own])
        .collect();
    let libraries = LazyCell::new(|| td_cpp::libraries(analysis));
    let is_in_code_block = |word: &str| {
        let declared = format!(" {word}(");
        let mut inclusions = snapshot.walk().inclusions.iter();
        inclusions.any(|inclusion| {
            let text = inclusion.text.as_str();
            text.match_indices(&declared).any(|(at, _)| {
                let token =
                    Code::token_at(snapshot, inclusion.variant.file, TextSize::of(&text[..at]));
                token.is_some_and(|token| token.text().contains(&declared))
            })
        })
    };
    let is_defined = |name: &CppName| match &name.scope {
        CppScope::Class(class, _) => all
            .iter()
            .any(|own| own.has_method(class.rsplit("::").next().unwrap_or(class), &name.word)),
        _ if all.iter().any(|own| own.has_word(&name.word)) => true,
        _ if is_back_end => false,
        _ => {
            is_in_code_block(&name.word)
                || libraries
                    .iter()
                    .any(|&folder| Spelled::below(db, folder).has_word(&name.word))
        }
    };
    if is_back_end {
        let report = td_llvm::cpp::missing(snapshot, &is_defined, &|generators| {
            build::runs_any(analysis, generators)
        });
        return blame::findings_where(analysis, &report, |_| true);
    }
    blame::findings_where(
        analysis,
        &td_mlir::cpp::missing(snapshot, is_wanted, is_defined),
        |_| true,
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::LINT;
    use crate::testing::{check_dialect, check_target, check_target_silent};

    #[test]
    fn a_printer_that_is_nowhere() {
        check_target(
            &LINT,
            LINT.example,
            expect![[r#"
            main.td:2: def offset : Operand<i32> { let PrintMethod = «"printOffset"»; }
              warning: the generated code calls `printOffset`, which is nowhere in the back end's C++
              it is needed for this: main.td:3: def «JUMP» : Op<(outs), (ins offset:$to), "jump $to">;
        "#]],
        );
    }

    #[test]
    fn what_is_pasted_or_unused_is_not_missed() {
        let pasted = "\n#define PRINT(Name) void Printer::print##Name() {}\nPRINT(Offset)";
        check_target_silent(&format!("{}{pasted}", LINT.example));
        check_target_silent(
            "def offset : Operand<i32> { let PrintMethod = \"printOffset\"; }\n//- Printer.cpp\n#include \"GenAsmWriter.inc\"",
        );
    }

    #[test]
    fn a_file_that_the_checkout_lacks_may_have_it() {
        let more = "\n#include \"Hand.inc\"";
        let build = "tablegen(LLVM GenAsmWriter.inc -gen-asm-writer)";
        let fixture = crate::testing::target_fixture(&format!("{}{more}", LINT.example));
        fixture.disk.put(
            std::path::Path::new(td_fixture::TOP).join("CMakeLists.txt"),
            build,
        );
        let found = crate::testing::findings(&fixture).unwrap();
        assert!(
            found
                .iter()
                .all(|finding| finding.diagnostic.code != LINT.code)
        );
    }

    #[test]
    fn a_verifier_of_another_op_does_not_count() {
        check_dialect(
            &LINT,
            r#"def Demo_AOp : Demo_Op<"a"> { let hasVerifier = 1; }
def Demo_BOp : Demo_Op<"b"> { let hasVerifier = 1; let assemblyFormat = "custom<Flag>(attr-dict)"; }
//- Demo.cpp
#include "Ops.cpp.inc"
LogicalResult AOp::verify() { return success(); } // BOp::verify() {}
static void printFlag() {}"#,
            expect![[r#"
                main.td:3: def Demo_BOp : Demo_Op<"b"> { let hasVerifier = «1»; let assemblyFormat = "custom<Flag>(attr-dict)"; }
                  warning: the generated code needs `BOp::verify`, which is nowhere in the dialect's C++
                main.td:3: def Demo_BOp : Demo_Op<"b"> { let hasVerifier = 1; let assemblyFormat = "custom<«Flag»>(attr-dict)"; }
                  warning: the generated code needs `parseFlag`, which is nowhere in the dialect's C++
            "#]],
        );
    }
}
