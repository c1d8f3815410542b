//! Inputs from `-e` or a pipe: answered line by line, with no banner and no prompt.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use td_ide::terminal::printable;

use crate::input::{self, Input, PendingInput};
use crate::prompt::Prompt;
use crate::reply::{Outcome, Reply};
use crate::report::{tell_failure, tell_write_error, to_stderr};

/// How often files are looked at while a value is watched.
pub const WATCH_INTERVAL: Duration = Duration::from_millis(200);

/// How many lines are read before they are answered.
const LINES_AHEAD: usize = 64;

pub struct Script {
    prompt: Prompt,
    pending: PendingInput,
    failed: bool,
}

impl Script {
    pub fn new(prompt: Prompt) -> Script {
        let mut script = Script {
            prompt,
            pending: PendingInput::default(),
            failed: false,
        };
        script.tell();
        script
    }

    pub fn run_inputs(mut self, inputs: &[String]) -> ExitCode {
        for text in inputs {
            for line in text.lines() {
                self.line(line);
            }
            self.end_input();
        }
        self.finish()
    }

    pub fn run_stdin(mut self) -> ExitCode {
        let lines = stdin_lines();
        while !self.prompt.has_quit {
            match lines.recv_timeout(WATCH_INTERVAL) {
                Ok(line) => self.line(&line),
                Err(RecvTimeoutError::Timeout) if self.prompt.watches.is_empty() => {}
                Err(RecvTimeoutError::Timeout) => {
                    _ = self.prompt.look_for_saves();
                    self.tell();
                    self.tell_watches();
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.end_input();
        self.finish()
    }

    fn finish(self) -> ExitCode {
        let failed = self.failed || self.prompt.met_errors;
        // Freeing millions of values one by one would only delay the exit.
        std::mem::forget(self);
        ExitCode::from(u8::from(failed))
    }

    fn line(&mut self, line: &str) {
        // A command is not swallowed by a statement that lacks its end.
        if let Input::Command(name, _) = input::classify(line)
            && line.starts_with(':')
            && crate::commands::ALL
                .iter()
                .any(|command| command.name() == name)
            && !self.pending.ends_in_free_text()
        {
            self.end_input();
        }
        if self.pending.push(&format!("{line}\n")) {
            self.end_input();
        }
    }

    /// Answers what has been read. If that is unfinished, the answer is its syntax error.
    fn end_input(&mut self) {
        let text = self.pending.take();
        if !self.prompt.has_quit && input::classify(&text) != Input::Blank {
            let outcome = self.prompt.answer(&text);
            self.tell();
            self.print(outcome);
            self.tell_watches();
        }
    }

    fn tell(&mut self) {
        for notice in self.prompt.take_notices() {
            to_stderr(&notice);
        }
    }

    fn tell_watches(&mut self) {
        for reply in self.prompt.changed_watches() {
            self.print(Ok(reply));
        }
    }

    fn print(&mut self, outcome: Outcome) {
        self.failed |= outcome.is_err();
        let reply =
            outcome.unwrap_or_else(|failure| Reply::default().with_json(tell_failure(failure)));
        let text = if self.prompt.wants_json {
            reply.into_json().to_string()
        } else {
            printable(reply.text.trim_end_matches('\n')).into_owned()
        };
        if !text.is_empty()
            && let Err(error) = writeln!(io::stdout(), "{text}")
        {
            self.prompt.has_quit = true;
            self.failed |= tell_write_error(&error);
        }
    }
}

/// Reads on another thread, so that watches go on while no input comes.
fn stdin_lines() -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(LINES_AHEAD);
    std::thread::spawn(move || {
        io::stdin()
            .lock()
            .split(b'\n')
            .map_while(Result::ok)
            .try_for_each(|line| {
                sender.send(
                    String::from_utf8_lossy(&line)
                        .trim_start_matches('\u{feff}')
                        .trim_end_matches('\r')
                        .to_owned(),
                )
            })
    });
    receiver
}
