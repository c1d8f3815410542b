//! Which root and folders a file gets, with and without settings.

use expect_test::{Expect, expect};
use td_fixture::Fixture;

fn check(source: &str, expected: Expect) {
    let fixture = Fixture::new(&source.replace("TOP", td_fixture::TOP));
    let workspace = td_ide::Workspace::new(fixture.db.clone(), fixture.project.clone());
    let choice = workspace.choice(fixture.file);
    let short = |path: &std::path::PathBuf| {
        path.strip_prefix(td_fixture::TOP)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/")
    };
    let folders: Vec<_> = choice.root.include_dirs.iter().map(short).collect();
    let mut shown = format!(
        "{} {:?} {folders:?} {:?} LLVM {}\n",
        short(&choice.root.path),
        choice.found,
        choice.root.defines,
        choice.root.llvm_version
    );
    for diagnostic in workspace.root_diagnostics(fixture.file) {
        shown += &format!(
            "{:?} {} {}\n",
            diagnostic.severity,
            diagnostic.code,
            fixture.show(diagnostic.location)
        );
    }
    expected.assert_eq(&shown);
}

const CHECKOUT: &str = "//- llvm/include/llvm/Base.td\nclass Base;\n//- cmake/Modules/LLVMVersion.cmake\nset(LLVM_VERSION_MAJOR 23)\n";

#[test]
fn cmake_names_the_root_of_a_back_end() {
    let target = "//- llvm/lib/T/CMakeLists.txt\nset(LLVM_TARGET_DEFINITIONS T.td)\n//- llvm/lib/T/T.td\ninclude \"llvm/Base.td\"\ninclude \"sub/Part.td\"\n";
    check(
        &format!("{CHECKOUT}{target}//- llvm/lib/T/sub/Part.td\n‸def A : Base;\n"),
        expect![[r#"
        llvm/lib/T/T.td CMake ["llvm/lib/T", "llvm/include"] [] LLVM 23
    "#]],
    );
}

#[test]
fn a_sibling_project_and_a_nested_llvm_are_found() {
    check(
        &format!("{CHECKOUT}//- clang/include/clang/A.td\n‸include \"llvm/Base.td\"\n"),
        expect![[r#"
            clang/include/clang/A.td Unincluded ["clang/include/clang", "llvm/include"] [] LLVM 23
        "#]],
    );
    check(
        "//- include/my/Ops.td\n‸include \"mlir/IR/OpBase.td\"\ndef A : Mine;\n//- third_party/llvm-project/mlir/include/mlir/IR/OpBase.td\nclass Mine;\n",
        expect![[r#"
            include/my/Ops.td Unincluded ["include/my", "third_party/llvm-project/mlir/include"] [] LLVM 22
        "#]],
    );
}

#[test]
fn without_a_build_file_the_cheapest_includer_is_the_root() {
    let large = "// ".repeat(100);
    check(
        &format!(
            "//- Large.td\nclass C; {large}\ninclude \"Part.td\"\n//- Small.td\nclass C;\ninclude \"Part.td\"\n//- Part.td\n‸def A : C;\n"
        ),
        expect![[r#"
            Small.td Includer [""] [] LLVM 22
        "#]],
    );
}

#[test]
fn the_compile_commands_give_folders() {
    let database = "--- !FileInfo:\n  filepath: \"TOP/src/A.td\"\n  includes: \"TOP/src;TOP/second\"\n--- : [broken\n";
    check(
        &format!(
            "//- src/A.td\n‸include \"Gen.td\"\n//- first/Gen.td\nwrong\n//- second/Gen.td\n//- build/tablegen_compile_commands.yml\n{database}"
        ),
        expect![[r#"
            src/A.td CompileCommands ["src", "second"] [] LLVM 22
        "#]],
    );
}

#[test]
fn the_settings_beat_what_is_found() {
    let settings = "llvm-version = 19\ndefines = [\"A\"]\n[[root]]\npath = \"Mine.td\"\ndefines = [\"B\"]\ninclude-dirs = [\"gone\"]\n";
    check(
        &format!(
            "//- tablegen.toml\n{settings}//- Mine.td\ninclude \"Part.td\"\n//- Part.td\n‸def A;\n"
        ),
        expect![[r#"
        Mine.td Settings ["gone", ""] ["B", "A"] LLVM 19
        Warning settings tablegen.toml:6: include-dirs = [«"gone"»]
    "#]],
    );
}

#[test]
fn a_fragment_gets_one_explanation_and_its_syntax_errors() {
    check(
        "‸def A : C1; def B : C2; def C : C3;\ndef D : C4; def E : C5; def F : C6\n",
        expect![[r#"
            main.td Unincluded [""] [] LLVM 22
            Error syntax main.td:2: def D : C4; def E : C5; def F : «C6»
            Warning no-root main.td:1: «def A : C1; def B : C2; def C : C3;»
        "#]],
    );
    check(
        "‸class Box;\ndef A : Boxx;\n",
        expect![[r#"
            main.td Unincluded [""] [] LLVM 22
            Error unknown-name main.td:2: def A : «Boxx»;
        "#]],
    );
}

#[test]
fn a_missing_include_is_one_error() {
    check(
        "‸include \"no/such/File.td\"\ndef A : C1; def B : C2;\n",
        expect![[r#"
            main.td Unincluded [""] [] LLVM 22
            Error include main.td:1: include «"no/such/File.td"»
        "#]],
    );
}

#[test]
fn a_fork_has_the_findings_with_their_fixes() {
    let fixture =
        Fixture::new("class Unused;\nclass Base<int spare> { int X = 1; }\ndef A : Base<1>;\n");
    let mut workspace = td_ide::Workspace::new(fixture.db.clone(), fixture.project.clone());
    let root = workspace.choice(fixture.file).root;
    workspace.lint(&[fixture.file], td_checks::Stage::Advice);
    let fixes = |workspace: &td_ide::Workspace| {
        let file = workspace.db().file(fixture.db.path(fixture.file));
        let findings = workspace
            .findings(&root)
            .followed(&workspace.view(file), |own| own == file);
        let fixes = findings.into_iter().flat_map(|finding| finding.fixes);
        fixes
            .map(|fix| td_fixture::show(workspace.db(), fix.location))
            .collect::<Vec<_>>()
    };
    assert!(!fixes(&workspace).is_empty());
    assert_eq!(fixes(&workspace.fork()), fixes(&workspace));
}

#[test]
fn an_unloaded_root_is_linted_again_only_if_something_that_was_read_changed() {
    let Fixture {
        db,
        disk,
        project,
        file,
        ..
    } = Fixture::of_dialect(
        r#"def A : Demo_Op<"a", [HasParent<"demo::LoopOp">]>;
//- Loops.td
include "mlir/Base.td"
//- notes.txt"#,
    );
    let mut workspace = td_ide::Workspace::new(db, project);
    let root = workspace.choice(file).root;
    let mut after_saving = |name: &str, text: &str| {
        workspace.unload();
        disk.put(std::path::Path::new(td_fixture::TOP).join(name), text);
        workspace.poll(td_eval::Poll::Everything);
        assert_eq!(workspace.root_diagnostics(file), []);
        workspace.lint(&[file], td_checks::Stage::Advice);
        let found = workspace.lint_diagnostics(&root);
        let has_unknown_op = found.iter().any(|finding| finding.code == "unknown-op");
        (has_unknown_op, workspace.db().is_loaded(&root))
    };
    assert_eq!(after_saving("notes.txt", ""), (true, true));
    assert_eq!(after_saving("notes.txt", ""), (true, false));
    // The root does not include this file.
    let op = "include \"mlir/Base.td\"\ndef Demo_LoopOp : Demo_Op<\"loop\">;";
    assert_eq!(after_saving("Loops.td", op), (false, true));
}

#[test]
fn findings_follow_an_edit_after_the_root_was_evaluated_afresh() {
    let source = "class Base<int spare>;\ndef A : Base<1>;\n";
    let Fixture {
        db, project, file, ..
    } = Fixture::new(source);
    let path = db.path(file).to_owned();
    let mut workspace = td_ide::Workspace::new(db, project);
    let root = workspace.choice(file).root;
    workspace.analysis(file);
    workspace.set_text(&path, format!("def First;\n{source}"));
    workspace.lint(&[file], td_checks::Stage::Advice);
    workspace.unload();
    workspace.analysis(file);
    workspace.lint(&[file], td_checks::Stage::Advice);
    workspace.set_text(&path, format!("\ndef First;\n{source}"));
    let found = workspace.lint_diagnostics(&root);
    assert_eq!(
        td_fixture::show(workspace.db(), found[0].location),
        "main.td:3: class Base<int «spare»>;"
    );
}
