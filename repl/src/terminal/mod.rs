//! The prompt in a terminal. Only this folder knows rustyline.

mod complete;
mod helper;
mod paint;
mod progress;
mod screen;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rustyline::error::ReadlineError;
use rustyline::{CompletionType, Config, Editor, ExternalPrinter};
use td_eval::lock;

use crate::prompt::Prompt;
use crate::reply::Outcome;
use crate::report::{tell_failure, to_stderr};
use crate::script::WATCH_INTERVAL;
use helper::Helper;
use progress::Spinner;

/// How many inputs the history keeps.
const HISTORY_LENGTH: usize = 10_000;

type SharedPrompt = Arc<Mutex<Prompt>>;

pub fn run(prompt: Prompt, file: Option<&Path>) -> ExitCode {
    // While a line is edited Ctrl-C is a key; at any other time it is this signal.
    crate::signals::catch_interrupt(prompt.interrupt.clone());
    let shared = Arc::new(Mutex::new(prompt));
    let _ = writeln!(
        io::stdout(),
        "tdrepl {}. `:help` lists the commands, and Ctrl-D leaves.",
        env!("CARGO_PKG_VERSION")
    );
    if let Some(path) = file
        && !respond(&mut lock(&shared), "loading", |prompt| {
            prompt.load(path).map(|()| crate::commands::loaded(prompt))
        })
        && lock(&shared).loaded().is_none()
    {
        return ExitCode::FAILURE;
    }
    let outcome = converse(&shared);
    // Freeing millions of values one by one would only delay the exit.
    std::mem::forget(shared);
    outcome.map_or_else(
        |error| {
            crate::report::plain_error(&format!("cannot read from the terminal: {error}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn converse(shared: &SharedPrompt) -> rustyline::Result<()> {
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .max_history_size(HISTORY_LENGTH)?
        .build();
    let mut editor = Editor::with_config(config)?;
    editor.set_helper(Some(Helper::new(shared.clone())));
    let history = history_path();
    if let Some(path) = &history {
        _ = editor.load_history(path);
    }
    let mut is_following = false;
    while !lock(shared).has_quit {
        let text = match editor.readline("td> ") {
            Ok(text) => text,
            Err(ReadlineError::Interrupted) => {
                // It may be meant for an evaluation that a save has started.
                if let Some(helper) = editor.helper() {
                    helper.interrupt.store(true, Ordering::Relaxed);
                }
                continue;
            }
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        };
        if editor.add_history_entry(text.trim_end())?
            && let Some(path) = &history
        {
            _ = editor.append_history(path);
        }
        // What was pasted after a failure may build on it, and Ctrl-C must stop all of it.
        for input in crate::input::split(&text) {
            if !respond(&mut lock(shared), "evaluating", |prompt| {
                prompt.answer(&input)
            }) {
                break;
            }
        }
        if !is_following && !lock(shared).watches.is_empty() {
            is_following = true;
            follow_saves(shared.clone(), editor.create_external_printer().ok());
        }
    }
    Ok(())
}

/// Does some work and prints what came of it. Says whether it succeeded.
fn respond(
    prompt: &mut Prompt,
    doing: &'static str,
    work: impl FnOnce(&mut Prompt) -> Outcome,
) -> bool {
    let progress = Spinner::start(doing);
    let outcome = work(prompt);
    let watched = prompt.changed_watches();
    drop(progress);
    for notice in prompt.take_notices() {
        to_stderr(&notice);
    }
    let succeeded = outcome.is_ok();
    let reply = outcome.map_err(tell_failure).ok();
    for reply in reply.into_iter().chain(watched) {
        let _ = io::stdout().write_all(screen::fit(prompt, reply).as_bytes());
    }
    succeeded
}

/// Prints above the line that is being typed whatever a save does to a watched value.
fn follow_saves(shared: SharedPrompt, mut printer: Option<impl ExternalPrinter + Send + 'static>) {
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(WATCH_INTERVAL);
            let news = news(&mut lock(&shared));
            match &mut printer {
                _ if news.is_empty() => {}
                Some(printer) => _ = printer.print(news),
                None => _ = io::stdout().write_all(news.as_bytes()),
            }
        }
    });
}

fn news(prompt: &mut Prompt) -> String {
    if prompt.watches.is_empty() {
        return String::new();
    }
    _ = prompt.look_for_saves();
    let mut text = String::new();
    for notice in prompt.take_notices() {
        text += &notice.text;
    }
    for reply in prompt.changed_watches() {
        text += &screen::fit(prompt, reply);
    }
    text
}

/// `$TDREPL_HISTORY`, which may be empty for none, or a file in the user's state folder.
fn history_path() -> Option<PathBuf> {
    if let Some(chosen) = std::env::var_os("TDREPL_HISTORY") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let named = ["XDG_STATE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from);
    let home = std::env::home_dir().map(|home| home.join(".local/state"));
    let folder = named
        .chain(home)
        .find(|folder| folder.is_absolute())?
        .join("tdrepl");
    std::fs::create_dir_all(&folder)
        .ok()
        .map(|()| folder.join("history"))
}
