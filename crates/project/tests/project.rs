//! Which roots, folders and LLVM a file gets, on a disk in memory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use td_eval::{Database, MemoryDisk, Poll, Purpose, Root};
use td_project::{Overrides, Project};

const TOP: &str = "/top";

struct Tree {
    disk: Arc<MemoryDisk>,
    db: Database,
    project: Project,
}

fn at(name: &str) -> PathBuf {
    Path::new(TOP).join(name)
}

fn short(path: &Path) -> String {
    path.strip_prefix(TOP)
        .unwrap_or(path)
        .to_string_lossy()
        .replace('\\', "/")
}

/// A name is relative to the open folder. A text `-> target` makes a link.
fn tree(files: &[(&str, &str)]) -> Tree {
    let disk = Arc::new(MemoryDisk::default());
    for (name, text) in files {
        match text.strip_prefix("-> ") {
            Some(target) => disk.link(at(name), target),
            None => disk.put(at(name), *text),
        }
    }
    Tree {
        db: Database::new(disk.clone()),
        disk,
        project: Project::new(&[TOP.into()], Overrides::default()),
    }
}

impl Tree {
    /// Each root that includes the file, with its macros.
    fn roots(&self, name: &str) -> Vec<String> {
        let choices = self
            .project
            .roots_of(&self.db, &[self.db.file(&at(name))])
            .complete()
            .unwrap();
        let show = |root: &Root| {
            [vec![short(&root.path)], root.defines.clone()]
                .concat()
                .join(" -D")
        };
        let mut roots: Vec<_> = choices.iter().map(|choice| show(&choice.root)).collect();
        roots.sort();
        roots
    }

    fn root(&self, name: &str) -> Root {
        self.project
            .find_root(&self.db, self.db.file(&at(name)))
            .root
    }

    fn folders(&self, name: &str) -> Vec<String> {
        self.root(name)
            .include_dirs
            .iter()
            .map(|folder| short(folder))
            .collect()
    }

    fn messages(&self, name: &str) -> Vec<String> {
        let session = td_eval::Session::new(Purpose::Batch).run(&self.db, &self.root(name));
        let found = self.project.diagnostics(&self.db, &session);
        found
            .iter()
            .map(|it| {
                format!(
                    "{} {:?}: {}",
                    short(self.db.path(it.location.file)),
                    it.severity,
                    it.message
                )
            })
            .collect()
    }

    fn install(&self, prefix: &str, version: u32, files: &[(&str, &str)]) {
        let header = format!("#define LLVM_VERSION_MAJOR {version}\n");
        for (name, text) in files
            .iter()
            .chain(&[("llvm/Config/llvm-config.h", header.as_str())])
        {
            self.disk.put(format!("{prefix}/include/{name}"), *text);
        }
    }
}

const USES_C: &str = "include \"c.td\"\n";
const USES_MLIR: &str = "include \"llvm/L.td\"\ninclude \"mlir/M.td\"\n";

#[test]
fn a_namesake_hides_no_root() {
    let uses = "include \"llvm/B.td\"\n";
    let tree = tree(&[
        ("llvm/include/llvm/B.td", ""),
        ("install/include/llvm/B.td", ""),
        ("lld/R.td", uses),
        ("clang/S.td", uses),
    ]);
    assert_eq!(
        tree.roots("llvm/include/llvm/B.td"),
        ["clang/S.td", "lld/R.td"]
    );
    assert_eq!(
        tree.roots("install/include/llvm/B.td"),
        ["install/include/llvm/B.td"]
    );
}

#[test]
fn a_root_is_one_though_its_namesake_is_included() {
    let tree = tree(&[
        ("c.td", ""),
        ("A/Regs.td", ""),
        ("A/GISel/Regs.td", USES_C),
        ("A/A.td", "include \"Regs.td\"\n"),
    ]);
    assert_eq!(tree.roots("c.td"), ["A/GISel/Regs.td"]);
    assert_eq!(tree.roots("A/Regs.td"), ["A/A.td"]);
}

#[test]
fn every_way_of_including_counts() {
    let mut tree = tree(&[
        ("lib/c.td", ""),
        (
            "lib/comment.td",
            "/* first */ include /* second */ \"c.td\"\n",
        ),
        ("lib/through.td", "include \"all.inc\"\n"),
        ("lib/all.inc", USES_C),
        ("other/dots.td", "include \"x/../../lib/./c.td\"\n"),
        ("other/x/keep", ""),
        ("alias", "-> lib"),
        ("linked.td", "include \"alias/c.td\"\n"),
        ("renamed.td", "-> lib/c.td"),
        ("by_another_name.td", "include \"renamed.td\"\n"),
        ("generated.td", "include \".gen/g.td\"\n"),
        (".gen/g.td", "include \"lib/c.td\"\n"),
        ("inactive.td", "#ifdef X\ninclude \"lib/c.td\"\n#endif\n"),
    ]);
    let unsaved = tree.db.file(&at("lib/unsaved.td"));
    tree.db.overlay(unsaved, USES_C);
    let expected = [
        "by_another_name.td",
        "generated.td",
        "lib/comment.td",
        "lib/through.td",
        "lib/unsaved.td",
        "linked.td",
        "other/dots.td",
    ];
    assert_eq!(tree.roots("lib/c.td"), expected);
}

#[test]
fn guarded_files_that_include_each_other_have_a_root() {
    let guarded = |own: &str, other: &str| {
        format!("#ifndef {own}\n#define {own}\ninclude \"{other}.td\"\n#endif\n")
    };
    let tree = tree(&[("a.td", &guarded("a", "b")), ("b.td", &guarded("b", "a"))]);
    assert_eq!(tree.roots("a.td").len(), 1);
}

#[test]
fn a_linked_back_end_belongs_to_the_checkout() {
    let tree = tree(&[
        ("llvm/include/llvm/T.td", "class Base;\n"),
        (
            "cmake/Modules/LLVMVersion.cmake",
            "set(LLVM_VERSION_MAJOR 20)\n",
        ),
        ("llvm/lib/Target/M", "-> /mine"),
        ("/mine/M.td", "include \"llvm/T.td\"\n"),
    ]);
    assert_eq!(tree.folders("/mine/M.td"), ["/mine", "llvm/include"]);
    assert_eq!(tree.root("/mine/M.td").llvm_version, 20);
    assert_eq!(tree.roots("llvm/include/llvm/T.td"), ["/mine/M.td"]);
}

#[test]
fn cmake_names_roots_with_their_macros() {
    let cmake = "#[=[\nset(LLVM_TARGET_DEFINITIONS commented.td)\n]=]\nset(name a)\nset(LLVM_TARGET_DEFINITIONS ${name}.td)\n\
        tablegen(LLVM x.inc -gen-x -DONE) # tablegen(LLVM -DNO)\ntablegen(LLVM y.inc -gen-y -D TWO)\n\
        clang_tablegen(z.inc -gen-z SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/b.td)\n";
    let all = "include \"a.td\"\ninclude \"b.td\"\ninclude \"commented.td\"\n";
    let tree = tree(&[
        ("CMakeLists.txt", cmake),
        ("c.td", ""),
        ("a.td", USES_C),
        ("b.td", USES_C),
        ("commented.td", USES_C),
        ("all.td", all),
    ]);
    assert_eq!(
        tree.roots("c.td"),
        ["a.td -DONE", "a.td -DTWO", "all.td", "b.td"]
    );
    assert_eq!(
        tree.project
            .generators(&tree.db, tree.db.file(&at("a.td")))
            .unwrap(),
        ["gen-x", "gen-y"]
    );
}

#[test]
fn bazel_names_roots() {
    let build = "# td_file = \"no.td\"\ngentbl_cc_library(name = \"a\", td_file = \":a.td\",\n tbl_outs = [([\"-gen-x\", \"-DONE\"], \"a.inc\")])\n\
        gentbl_cc_library(td_file = '//lib:b.td')\n";
    let all = "include \"a.td\"\ninclude \"b.td\"\ninclude \"no.td\"\n";
    let tree = tree(&[
        ("MODULE.bazel", ""),
        ("lib/BUILD", build),
        ("lib/c.td", ""),
        ("lib/a.td", USES_C),
        ("lib/b.td", USES_C),
        ("lib/no.td", USES_C),
        ("lib/all.td", all),
    ]);
    assert_eq!(
        tree.roots("lib/c.td"),
        ["lib/a.td -DONE", "lib/all.td", "lib/b.td"]
    );
}

#[test]
fn the_newest_build_folder_gives_the_folders() {
    let database = |folders: &str| {
        format!("--- !FileInfo:\n  filepath: \"/top/src/A.td\"\n  includes: \"{folders}\"\n")
    };
    let newer = database(
        "$<BUILD_INTERFACE:/top/new>;$<INSTALL_INTERFACE:include;/top/old>;$<TARGET_PROPERTY:x,y>/old",
    );
    let mut tree = tree(&[
        ("src/A.td", USES_C),
        ("old/c.td", ""),
        ("new/c.td", ""),
        ("build/tablegen_compile_commands.yml", &database("/top/old")),
        ("out/debug/tablegen_compile_commands.yml", &newer),
    ]);
    assert_eq!(tree.folders("src/A.td"), ["new", "src"]);
    tree.disk.put(
        at("build/tablegen_compile_commands.yml"),
        database("/top/old"),
    );
    tree.db.poll(Poll::Quick);
    assert_eq!(tree.folders("src/A.td"), ["old", "src"]);
}

#[test]
fn llvm_and_mlir_come_from_one_installation() {
    let tree = tree(&[("m.td", USES_MLIR)]);
    tree.install("/usr/lib/llvm-22", 22, &[("llvm/L.td", "")]);
    tree.install(
        "/usr/lib/llvm-19",
        19,
        &[("llvm/L.td", ""), ("mlir/M.td", "")],
    );
    assert_eq!(tree.folders("m.td"), ["", "/usr/lib/llvm-19/include"]);
    assert_eq!(tree.root("m.td").llvm_version, 19);
}

#[test]
fn the_trees_version_picks_the_installation() {
    for (name, text, prefix) in [
        ("README", "", "/opt/homebrew/opt/llvm"),
        (
            "CMakeLists.txt",
            "find_package(MLIR 19.1 REQUIRED CONFIG)",
            "/opt/homebrew/opt/llvm@19",
        ),
        (
            "tablegen.toml",
            "llvm-version = 19",
            "/opt/homebrew/opt/llvm@19",
        ),
    ] {
        let tree = tree(&[("m.td", USES_MLIR), (name, text)]);
        tree.install(
            "/opt/homebrew/opt/llvm",
            22,
            &[("llvm/L.td", ""), ("mlir/M.td", "")],
        );
        tree.install(
            "/opt/homebrew/opt/llvm@19",
            19,
            &[("llvm/L.td", ""), ("mlir/M.td", "")],
        );
        assert_eq!(tree.folders("m.td")[1..], [format!("{prefix}/include")]);
    }
}

#[test]
fn llvm_is_found_behind_a_build_tree() {
    let sources = [
        ("/src/llvm/include/llvm/L.td", ""),
        ("/src/mlir/include/mlir/M.td", ""),
        ("m.td", USES_MLIR),
    ];
    let configs = [
        (
            "/b/lib/cmake/mlir/MLIRConfig.cmake",
            "set(MLIR_INCLUDE_DIRS \"/src/mlir/include;/b/tools/mlir/include\")",
        ),
        (
            "/b/lib/cmake/llvm/LLVMConfig.cmake",
            "set(LLVM_INCLUDE_DIRS \"/src/llvm/include;/b/include\")",
        ),
    ];
    let by_cache = tree(
        &[
            &sources[..],
            &configs,
            &[("build/CMakeCache.txt", "MLIR_DIR:PATH=/b/lib/cmake/mlir\n")],
        ]
        .concat(),
    );
    assert_eq!(
        by_cache.folders("m.td"),
        ["", "/src/mlir/include", "/src/llvm/include"]
    );
    let by_variable = tree(
        &[
            &sources[..],
            &[("/b/CMakeCache.txt", "LLVM_SOURCE_DIR:STATIC=/src/llvm\n")],
        ]
        .concat(),
    );
    by_variable
        .disk
        .set_variable("MLIR_DIR", "/b/lib/cmake/mlir");
    assert_eq!(
        by_variable.folders("m.td"),
        ["", "/src/llvm/include", "/src/mlir/include"]
    );
}

#[test]
fn llvm_is_found_behind_bazels_links() {
    let fetched = "/base/external/+llvm_repos+llvm-project";
    let tree = tree(&[
        ("m.td", USES_MLIR),
        ("bazel-out", "-> /base/execroot/_main/bazel-out"),
        ("/base/execroot/_main/bazel-out/x", ""),
        (&format!("{fetched}/llvm/include/llvm/L.td"), ""),
        (&format!("{fetched}/mlir/include/mlir/M.td"), ""),
    ]);
    assert_eq!(tree.messages("m.td"), [""; 0]);
    let library = format!("{fetched}/mlir/include/mlir/M.td");
    assert!(td_project::is_installed(
        &tree.db,
        tree.db.file(library.as_ref())
    ));
    assert_eq!(tree.roots(&library), ["m.td"]);
}

#[test]
fn errors_in_an_installed_llvm_are_one_message() {
    let tree = tree(&[
        ("llvm/include/llvm/L.td", ""),
        ("llvm/CMakeLists.txt", "set(LLVM_VERSION_MAJOR 17)"),
        ("m.td", USES_MLIR),
    ]);
    tree.install(
        "/usr/lib/llvm-22",
        22,
        &[("mlir/M.td", "def a : Newer;\ndef b : Newest;\n")],
    );
    let [message] = &tree.messages("m.td")[..] else {
        panic!()
    };
    for part in [
        "m.td Error: LLVM 22 in `/usr/lib/llvm-22/include` has 2 errors",
        "this tree is for LLVM 17",
        "the newest that is installed",
        "`LLVM_DIR`",
    ] {
        assert!(message.replace('\\', "/").contains(part), "{message}");
    }
}

#[test]
fn a_code_block_that_runs_on_is_blamed_for_what_it_swallows() {
    let runaway = "def A { code c = [{ a; }\ndef Lost { code c = [{ b; }]; }\n";
    let said = "this code block seems to lack its `}]`: it runs on through another `[{` to line 2";
    for (rest, severity) in [("defvar a = [Lost, Lost];", "Error"), ("", "Warning")] {
        let messages = tree(&[("m.td", &format!("{runaway}{rest}"))]).messages("m.td");
        assert_eq!(messages, [format!("m.td {severity}: {said}")]);
    }
    let messages = tree(&[("m.td", &format!("{runaway}def B : Other;"))]).messages("m.td");
    assert!(messages[0].contains("`Other`"), "{messages:?}");
    let quoting = "def A { code c = [{\n```\nlet c = [{ a; } ];\n```\n}]; }";
    assert!(tree(&[("m.td", quoting)]).messages("m.td").is_empty());
}

#[test]
fn a_missing_include_says_where_it_was_looked_for() {
    let [message] =
        &tree(&[("src/m.td", "include \"vendor/Ops.td\"\ndef a : Op;\n")]).messages("src/m.td")[..]
    else {
        panic!()
    };
    for part in [
        "`/top/src`",
        "below `/top`",
        "`include-dirs`",
        "unknown names are not reported",
    ] {
        assert!(message.replace('\\', "/").contains(part), "{message}");
    }
}

#[test]
fn an_included_cpp_header_is_one_error() {
    let header = "#include <x>\nnamespace g { int size(llvm::StringRef); }\n";
    let tree = tree(&[
        (
            "m.td",
            "include \"Base.h\"\ninclude \"Macros.h\"\ndef a : Op;\n",
        ),
        ("Base.h", header),
        ("Base.td", ""),
        ("Macros.h", "#define A\n"),
    ]);
    assert_eq!(
        tree.messages("m.td"),
        [
            "m.td Error: `Base.h` is C++, and `include` reads it as TableGen; did you mean `Base.td`?"
        ]
    );
}

#[test]
fn a_large_folder_is_searched_to_its_end_for_every_root() {
    let tree = tree(&[("a/c.td", ""), ("z/deep/er/r.td", USES_C)]);
    for index in 0..25_000 {
        tree.disk.put(at(&format!("b/{index}")), "");
    }
    assert!(
        tree.project
            .relatives(&tree.db, tree.db.file(&at("a/c.td")))
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
    assert_eq!(tree.roots("a/c.td"), ["z/deep/er/r.td"]);
}

#[test]
fn git_decides_what_is_ignored() {
    let files = [
        ("c.td", ""),
        ("gen/tracked.td", USES_C),
        ("gen/made.td", USES_C),
        ("old/b.td", USES_C),
        (".gitignore", "gen\n"),
        (".ignore", "old\n"),
    ];
    let folder = td_fixture::folder(&files);
    let top = dunce::canonicalize(folder.path()).unwrap();
    td_fixture::git(&top, &["init", "-q"]);
    td_fixture::git(&top, &["add", "-f", "gen/tracked.td"]);
    let db = td_project::RealDisk::database();
    let roots = Project::default()
        .roots_of(&db, &[db.file(&top.join("c.td"))])
        .complete()
        .unwrap();
    let mut paths: Vec<_> = roots.into_iter().map(|choice| choice.root.path).collect();
    paths.sort();
    assert_eq!(paths, [top.join("gen/tracked.td"), top.join("old/b.td")]);
}

#[cfg(unix)]
#[test]
fn a_replacement_of_the_same_size_and_time_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| {
        let path = folder.path().join(name);
        std::fs::write(&path, name).unwrap();
        std::fs::File::open(&path)
            .unwrap()
            .set_modified(std::time::SystemTime::UNIX_EPOCH)
            .unwrap();
        path
    });
    let mut db = td_project::RealDisk::database();
    let file = db.file(&old);
    assert_eq!(db.text(file).as_str(), "old");
    std::fs::rename(new, &old).unwrap();
    assert_eq!(db.poll(Poll::Quick), [file]);
    assert_eq!(db.text(file).as_str(), "new");
}

#[test]
fn a_cmake_loop_gives_a_root_for_each_macro() {
    let build = "set(LLVM_TARGET_DEFINITIONS m.td)\nforeach(d X Y)\n  tablegen(LLVM a.inc -gen-x -D${d})\nendforeach()";
    assert_eq!(
        tree(&[("m.td", "def A;"), ("CMakeLists.txt", build)]).roots("m.td"),
        ["m.td -DX", "m.td -DY"]
    );
}

#[test]
fn a_folder_that_is_only_guessed_for_a_built_root_gets_a_hint() {
    let build = "set(LLVM_TARGET_DEFINITIONS m.td)\ntablegen(LLVM a.inc -gen-x)";
    let tree = tree(&[
        ("a/m.td", "include \"i.td\""),
        ("a/CMakeLists.txt", build),
        ("test/b/i.td", "def I;"),
    ]);
    assert!(tree.messages("a/m.td")[0].contains("`i.td` is taken from"));
}

#[test]
fn syntax_that_is_newer_than_a_known_version_gets_a_warning() {
    let source = "class C { list<int> L = [1]; bit B = !match(\"a\", \"a\"); }\ndef A : C { let append L = [2]; }";
    assert!(tree(&[("m.td", source)]).messages("m.td").is_empty());
    let messages =
        tree(&[("m.td", source), ("tablegen.toml", "llvm-version = 19")]).messages("m.td");
    assert!(
        messages[0].contains("`!match` needs LLVM 21")
            && messages[1].contains("`let append` needs LLVM 23")
    );
}

#[test]
fn an_installation_does_not_fill_a_gap_in_the_checkouts_own_mlir() {
    let tree = tree(&[
        ("mlir/include/mlir/IR/OpBase.td", ""),
        (
            "mlir/lib/m.td",
            "include \"mlir/IR/OpBase.td\"\ninclude \"mlir/Gone.td\"",
        ),
        ("/usr/lib/llvm-22/include/mlir/IR/OpBase.td", ""),
        ("/usr/lib/llvm-22/include/mlir/Gone.td", ""),
    ]);
    assert!(tree.messages("mlir/lib/m.td")[0].contains("cannot find `mlir/Gone.td`"));
}

#[test]
fn a_copy_without_a_version_is_known_by_its_classes() {
    let version = |words: &str| {
        let tree = tree(&[
            ("include/llvm/Target/Target.td", words),
            ("m.td", "include \"llvm/Target/Target.td\""),
        ]);
        tree.root("m.td").llvm_version
    };
    assert_eq!(version("def MEMBARRIER; def JUMP_TABLE_DEBUG_INFO;"), 18);
    assert_eq!(
        version("def JUMP_TABLE_DEBUG_INFO; class RegClassByHwMode;"),
        22
    );
}
