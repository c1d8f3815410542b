//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser};
use td_project::Overrides;

#[derive(Parser)]
#[command(name = "tdrepl", version, about = "Evaluates TableGen records, at a prompt or as llvm-tblgen does")]
pub struct Cli {
    /// The file to load; `-` is standard input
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
}

#[derive(Args, Clone)]
pub struct RootOptions {
    /// Search this folder for includes. With none, the folders are found
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,

    /// Define a macro for `#ifdef`
    #[arg(short = 'D', value_name = "NAME", value_parser = macro_name)]
    defines: Vec<String>,

    /// Evaluate as this major version of LLVM does [default: the tree's own, or 22]
    #[arg(long, value_name = "N")]
    llvm_version: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    PrintRecords,
    DumpJson,
    NullBackend,
}

impl Cli {
    /// The llvm-tblgen mode that was asked for. As there, `-o` alone prints the records.
    pub fn mode(&self) -> Option<Mode> {
        let modes: [(bool, Mode); 3] = [
            (self.dump_json, Mode::DumpJson),
            (self.null_backend, Mode::NullBackend),
            (self.print_records || self.output.is_some(), Mode::PrintRecords),
        ];
        modes.into_iter().find(|&(asked, _)| asked).map(|(_, mode)| mode)
    }
}

impl RootOptions {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            include_dirs: self.include_dirs.clone(),
            defines: self.defines.clone(),
            llvm_version: self.llvm_version,
        }
    }
}

fn macro_name(name: &str) -> Result<String, &'static str> {
    if td_syntax::preprocess::is_macro_name(name) {
        Ok(name.to_owned())
    } else {
        Err("a macro is a name of letters, digits and `_`, and has no value")
    }
}

/// llvm-tblgen's users write its modes with one dash as often as with two.
pub fn with_double_dashes(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    args.map(|arg| match arg.to_str() {
        Some(mode @ ("-print-records" | "-dump-json" | "-null-backend")) => format!("-{mode}").into(),
        _ => arg,
    })
}
