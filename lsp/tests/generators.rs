//! The second tier: seeded slips in the example target and dialect get an error just where LLVM 22's generators refuse them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;
use td_syntax::SyntaxKind;

const OF_DIALECTS: &[&str] = &[
    "op-decls",
    "op-defs",
    "typedef-defs",
    "attrdef-defs",
    "enum-defs",
    "op-interface-decls",
    "rewriters",
];
const OF_TARGETS: &[&str] = &[
    "dag-isel",
    "instr-info",
    "register-info",
    "asm-writer",
    "asm-matcher",
    "emitter",
    "disassembler",
    "subtarget",
    "pseudo-lowering",
    "compress-inst-emitter",
    "searchable-tables",
];
/// How many lines from a slip its error, or a related place, may be.
const NEAR: u64 = 3;

/// A copy of an example, on LLVM's or MLIR's own classes.
struct Example {
    folder: tempfile::TempDir,
    includes: [PathBuf; 2],
    reference: &'static str,
    generators: &'static [&'static str],
    /// The root, with its macros.
    arguments: &'static [&'static str],
}

fn copied(mut files: Vec<(String, String)>) -> tempfile::TempDir {
    files.push(("tablegen.toml".to_owned(), "llvm-version = 22\n".to_owned()));
    td_fixture::folder(
        &files
            .iter()
            .map(|(name, text)| (name.as_str(), text.as_str()))
            .collect::<Vec<_>>(),
    )
}

impl Example {
    fn dialect() -> Example {
        let mut files = Vec::new();
        for part in ["include/Signal", "lib"] {
            files.extend(
                td_fixture::texts_in(&format!("examples/signal/{part}"))
                    .into_iter()
                    .map(|(name, text)| (format!("{part}/{name}"), text)),
            );
        }
        let folder = copied(files);
        Example {
            includes: [
                folder.path().join("include"),
                td_fixture::installed_includes(),
            ],
            folder,
            reference: "mlir-tblgen-22",
            generators: OF_DIALECTS,
            arguments: &["lib/SignalRewrites.td"],
        }
    }

    fn target() -> Example {
        let mut files = td_fixture::texts_in("examples/toy");
        let installed = td_fixture::installed_includes();
        // Empty files hide the intrinsics of other targets, which take nine tenths of each run.
        for entry in installed.join("llvm/IR").read_dir().unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.starts_with("Intrinsics") && name.ends_with(".td") && name != "Intrinsics.td" {
                files.push((format!("empty/llvm/IR/{name}"), String::new()));
            }
        }
        let folder = copied(files);
        Example {
            includes: [folder.path().join("empty"), installed],
            folder,
            reference: "llvm-tblgen-22",
            generators: OF_TARGETS,
            arguments: &["Toy.td", "-D", "WITH_LLVM"],
        }
    }

    fn command(&self, program: &str, first: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.folder.path())
            .args(first)
            .args(self.arguments);
        for folder in &self.includes {
            command.arg("-I").arg(folder);
        }
        command
    }

    /// What a mode of the reference says, if it fails.
    fn refusal(&self, mode: &str) -> Option<String> {
        let output = self
            .command(self.reference, &[mode, "-o", "out.inc"])
            .output()
            .expect(self.reference);
        let said = String::from_utf8_lossy(&output.stderr);
        let first = said
            .lines()
            .find(|line| line.contains("error"))
            .unwrap_or("a crash");
        (!output.status.success()).then(|| format!("{mode}: {first}"))
    }

    fn first_refusal(&self) -> Option<String> {
        self.generators
            .iter()
            .find_map(|generator| self.refusal(&format!("-gen-{generator}")))
    }

    fn errors(&self) -> Vec<Value> {
        let output = self
            .command(env!("CARGO_BIN_EXE_tdlsp"), &["check", "--format", "json"])
            .output()
            .unwrap();
        let mut all: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
        all.retain(|finding| finding["severity"] == "error");
        all
    }
}

/// One small edit: a token for a like one of the same file, or an operand, a statement or a piece of a format dropped or doubled.
fn slip(rng: &mut Rng, text: &str) -> Option<(Range<usize>, String)> {
    let tokens: Vec<_> = td_syntax::tokens(text)
        .filter(|token| !token.kind.is_trivia())
        .collect();
    let index = rng.usize(1..tokens.len() - 4);
    let word = |index: usize| &text[tokens[index].range];
    let span = |count: usize| {
        tokens[index].range.start().into()..tokens[index + count - 1].range.end().into()
    };
    let drop_or_double = |rng: &mut Rng, span: Range<usize>| {
        Some((span.clone(), text[span].repeat(2 * rng.usize(0..2))))
    };
    match tokens[index].kind {
        SyntaxKind::Comma
            if tokens[index + 3].kind == SyntaxKind::DagName && word(index + 2) == ":" =>
        {
            drop_or_double(rng, span(4))
        }
        SyntaxKind::DefKw if word(index + 1) == ":" => drop_or_double(
            rng,
            span(1 + (index..tokens.len()).position(|end| word(end) == ";")?),
        ),
        SyntaxKind::String | SyntaxKind::Code if word(index).contains('`') => {
            let pieces =
                td_mlir::format::tokens(word(index).trim_matches(['"', '[', '{', '}', ']']));
            let start = span(1).start
                + if tokens[index].kind == SyntaxKind::Code {
                    2
                } else {
                    1
                };
            let mut pick = || {
                rng.choice(&pieces)
                    .map(|piece| start + piece.range.start..start + piece.range.end)
            };
            let (own, other) = pick().zip(pick())?;
            if rng.bool() {
                Some((own, text[other].to_owned()))
            } else {
                drop_or_double(rng, own)
            }
        }
        SyntaxKind::Ident | SyntaxKind::DagName | SyntaxKind::Int | SyntaxKind::String => {
            let is_like = |&other: &usize| {
                let neighbour = |index: usize| {
                    if word(index - 1) == "(" {
                        "("
                    } else {
                        word(index + 1)
                    }
                };
                tokens[other].kind == tokens[index].kind
                    && neighbour(other) == neighbour(index)
                    && word(other) != word(index)
            };
            let others: Vec<_> = (1..tokens.len() - 1).filter(is_like).collect();
            Some((span(1), word(rng.choice(others)?).to_owned()))
        }
        _ => None,
    }
}

fn is_near(error: &Value, file: &str, line: u64) -> bool {
    let mut places = error["related"].as_array().unwrap().iter().chain([error]);
    places.any(|place| {
        Path::new(place["file"].as_str().unwrap()).ends_with(file)
            && place["line"].as_u64().unwrap().abs_diff(line) <= NEAR
    })
}

/// Makes slips in some files. None may get a false error, and nearly all that a generator refuses must get one at the slip.
fn compare(example: &Example, files: &[&str], seed: u64) {
    assert_eq!(example.first_refusal(), None);
    assert_eq!(example.errors(), [Value::Null; 0]);
    let mut rng = Rng::with_seed(seed);
    let mut refused = 0;
    let [mut false_errors, mut missed, mut astray] = [const { Vec::new() }; 3];
    let mut left = td_fixture::rounds(100);
    while left > 0 {
        let file = *rng.choice(files).unwrap();
        let path = example.folder.path().join(file);
        let text = std::fs::read_to_string(&path).unwrap();
        let Some((range, new)) = slip(&mut rng, &text) else {
            continue;
        };
        let line = text[..range.start].matches('\n').count() as u64 + 1;
        let what = format!("{file}:{line}: {:?} -> {new:?}", &text[range.clone()]);
        std::fs::write(
            &path,
            [&text[..range.start], &new, &text[range.end..]].concat(),
        )
        .unwrap();
        // A slip that the language refuses is no concern of the generators.
        if example
            .refusal(if example.generators == OF_TARGETS {
                "-null-backend"
            } else {
                "-print-records"
            })
            .is_none()
        {
            left -= 1;
            let errors = example.errors();
            let refusal = example.first_refusal();
            refused += usize::from(refusal.is_some());
            match (refusal, errors.first()) {
                (None, Some(error)) => false_errors.push(format!("{what}: {}", error["message"])),
                (Some(refusal), None) => missed.push(format!("{what}: {refusal}")),
                (Some(_), Some(error))
                    if !new.is_empty()
                        && !errors.iter().any(|error| is_near(error, file, line)) =>
                {
                    astray.push(format!("{what}: {error}"))
                }
                _ => {}
            }
        }
        std::fs::write(&path, text).unwrap();
    }
    println!("{refused} refused; missed {missed:#?}; astray {astray:#?}");
    assert!(false_errors.is_empty(), "false errors: {false_errors:#?}");
    assert!(refused > 0 && missed.len() * 20 <= refused && astray.len() * 7 <= refused);
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn slips_in_patterns() {
    compare(
        &Example::target(),
        &["ToyPatterns.td", "ToyInstructions.td"],
        1,
    );
}

#[test]
#[ignore = "needs llvm-tblgen-22 and llvm-22-dev"]
fn slips_in_encodings_assembly_and_schedules() {
    compare(
        &Example::target(),
        &["ToyFormats.td", "ToyAssembly.td", "ToySchedule.td"],
        2,
    );
}

#[test]
#[ignore = "needs mlir-22-tools and libmlir-22-dev"]
fn slips_in_a_dialect() {
    compare(
        &Example::dialect(),
        &[
            "include/Signal/SignalOps.td",
            "include/Signal/SignalBase.td",
            "lib/SignalRewrites.td",
        ],
        3,
    );
}
