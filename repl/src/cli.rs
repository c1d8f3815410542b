//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use td_project::Overrides;

const EXAMPLES: &str = "\
Examples:
  tdrepl                                  an empty prompt; `:help` lists its commands
  tdrepl llvm/lib/Target/ARM/ARM.td       a prompt on a back end
  tdrepl ARM.td -e ':why t2ADDri.Size'    one answer, without a prompt
  tdrepl ARM.td --json < questions.txt    a line of JSON for each input
  tdrepl ARM.td --print-records           what llvm-tblgen prints
  tdrepl diff ARM.td                      what the uncommitted changes do to the records";

const DIFF_EXAMPLES: &str = "\
Examples:
  tdrepl diff                             all that the work tree has changed
  tdrepl diff main...HEAD                 all that a branch has changed
  tdrepl diff --only lib/ARM v19..v21     what was changed in one folder
  tdrepl diff ARM.td                      the roots of one file, against HEAD
  tdrepl diff --base main ARM.td          against another revision
  tdrepl diff old/ARM.td new/ARM.td       two files
  tdrepl diff old new                     every root in two trees
  tdrepl diff old new lib/ARM.td          one root in two trees

Exit status: 0 if nothing differs, 1 if something does, 2 on an error.";

#[derive(Parser)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(
    name = "tdrepl",
    version,
    about = "Evaluates TableGen records, at a prompt or as llvm-tblgen does"
)]
pub struct Cli {
    #[command(subcommand)]
    pub task: Option<Task>,

    /// The file to load. In llvm-tblgen's modes, `-` or none is standard input
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub file: Option<PathBuf>,

    #[command(flatten)]
    pub root: RootOptions,

    /// Answer this input and leave, without a prompt. May be repeated
    #[arg(short = 'e', value_name = "INPUT", allow_hyphen_values = true, conflicts_with_all = ["mode", "output"])]
    pub inputs: Vec<String>,

    /// Give each result as one line of JSON
    #[arg(long, conflicts_with_all = ["mode", "output"])]
    pub json: bool,

    /// Print every class and record, as llvm-tblgen does
    #[arg(long, group = "mode")]
    print_records: bool,

    /// Print every record as JSON, as llvm-tblgen does
    #[arg(long, group = "mode")]
    dump_json: bool,

    /// Evaluate, report errors, and print nothing
    #[arg(long, group = "mode")]
    null_backend: bool,

    /// Write the records to this file
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Write a Makefile rule to this file that lists what the output depends on
    #[arg(short = 'd', value_name = "FILE", requires = "output")]
    pub depfile: Option<PathBuf>,

    /// Leave the output file alone if it would get the same bytes
    #[arg(long)]
    pub write_if_changed: bool,

    /// Accepted for llvm-tblgen's sake; these modes never give that warning
    #[arg(long)]
    no_warn_on_unused_template_args: bool,
}

#[derive(Subcommand)]
pub enum Task {
    /// Show how a change alters the records
    #[command(after_help = DIFF_EXAMPLES)]
    Diff(DiffOptions),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(tdrepl completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct DiffOptions {
    /// A file or folder of a repository, perhaps after revisions such as main...HEAD; or OLD and NEW,
    /// which are two files or two folders [default: all that has changed]
    #[arg(value_name = "PATH", num_args = 0..=3)]
    pub paths: Vec<PathBuf>,

    /// The git revision to compare the work tree with, or two as A..B or A...B [default: HEAD]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,

    /// Keep only the changes that are written in this file or folder
    #[arg(long, value_name = "PATH")]
    pub only: Vec<PathBuf>,

    /// Cut no list or value short
    #[arg(long)]
    pub all: bool,

    /// Give the whole result as JSON
    #[arg(long)]
    pub json: bool,

    #[command(flatten)]
    pub root: RootOptions,
}

#[derive(Args, Clone)]
pub struct RootOptions {
    /// Search this folder for includes. With none, the folders are found
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,

    /// Define a macro for `#ifdef`
    #[arg(short = 'D', value_name = "NAME", value_parser = td_syntax::preprocess::macro_argument)]
    defines: Vec<String>,

    /// Evaluate as this major version of LLVM does [default: the tree's own, or 22]
    #[arg(long, value_name = "N")]
    llvm_version: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DumpMode {
    PrintRecords,
    DumpJson,
    NullBackend,
}

impl Cli {
    /// The llvm-tblgen mode that was asked for. As there, `-o` alone prints the records.
    pub fn mode(&self) -> Option<DumpMode> {
        if self.dump_json {
            Some(DumpMode::DumpJson)
        } else if self.null_backend {
            Some(DumpMode::NullBackend)
        } else if self.print_records || self.output.is_some() {
            Some(DumpMode::PrintRecords)
        } else {
            None
        }
    }
}

impl RootOptions {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            include_dirs: self.include_dirs.clone(),
            is_exact: !self.include_dirs.is_empty(),
            defines: self.defines.clone(),
            llvm_version: self.llvm_version,
        }
    }
}

/// llvm-tblgen's users write its options with one dash as often as with two.
pub fn with_double_dashes(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    args.map(|arg| match arg.to_str() {
        Some(
            option @ ("-print-records"
            | "-dump-json"
            | "-null-backend"
            | "-write-if-changed"
            | "-no-warn-on-unused-template-args"),
        ) => format!("-{option}").into(),
        _ => arg,
    })
}
