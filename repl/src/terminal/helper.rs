//! What the line editor asks while a line is typed.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustyline::Context;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use td_eval::lock;

use super::{SharedPrompt, complete, paint};
use crate::input::{self, Input};

pub struct Helper {
    prompt: SharedPrompt,
    pub interrupt: Arc<AtomicBool>,
    colourful: bool,
    /// The line is still being edited, so that brackets are marked.
    is_editing: Cell<bool>,
}

impl Helper {
    pub fn new(prompt: SharedPrompt) -> Helper {
        let interrupt = lock(&prompt).interrupt.clone();
        Helper {
            prompt,
            interrupt,
            colourful: crate::report::colourful(),
            is_editing: Cell::new(true),
        }
    }
}

impl rustyline::Helper for Helper {}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl Validator for Helper {
    /// Two empty lines end an input that is still open, to be told what it lacks.
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_done = input::split(context.input())
            .last()
            .is_none_or(|last| input::is_complete(last))
            || context.input().ends_with("\n\n");
        Ok(if is_done {
            ValidationResult::Valid(None)
        } else {
            ValidationResult::Incomplete
        })
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, cursor: usize) -> Cow<'l, str> {
        if !self.colourful {
            return line.into();
        }
        let pair = paint::bracket_pair(line, cursor).filter(|_| self.is_editing.get());
        paint::source(line, pair.as_ref().map_or(&[], |pair| pair)).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_editing.set(kind != CmdKind::ForcedRefresh);
        self.colourful
    }
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &line[..cursor];
        if matches!(input::classify(before), Input::Command("load" | "save", _))
            && before.trim_start().contains(' ')
        {
            return FilenameCompleter::new().complete_path(line, cursor);
        }
        let (start, words) = complete::at_end_of(&mut lock(&self.prompt), before);
        let pair = |word: String| {
            let word = td_ide::terminal::printable(&word).into_owned();
            Pair {
                display: word.clone(),
                replacement: word,
            }
        };
        Ok((start, words.into_iter().map(pair).collect()))
    }
}
