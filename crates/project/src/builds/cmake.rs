//! As much of CMake's language as it takes to see what is handed to a generator. Nothing is run,
//! and both branches of an `if` count.

use std::path::Path;

use rustc_hash::FxHashMap;
use td_eval::Database;

use super::Build;
use crate::RootReason;

/// The variable that names the root for the calls after it.
const ROOT_VARIABLE: &str = "LLVM_TARGET_DEFINITIONS";
/// The variable whose flags each call passes on.
const FLAGS_VARIABLE: &str = "LLVM_TABLEGEN_FLAGS";
/// A variable that is set from itself again and again could grow without end.
const LONGEST_VALUE: usize = 16 << 10;

/// How many calls a file's loops may be unrolled to.
const MOST_CALLS: usize = 20_000;

/// One call, as in `set(A b)`.
#[derive(Clone)]
pub(crate) struct CmakeCommand {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<String>,
}

/// The calls in a CMake file, without its comments.
pub(crate) fn commands(text: &str) -> Vec<CmakeCommand> {
    let mut commands = Vec::new();
    let mut last_word = "";
    let mut depth = 0_usize;
    let mut rest = text;
    while let Some((token, after)) = next_token(rest) {
        rest = after;
        match (token, commands.last_mut()) {
            (CmakeToken::Open, _) if depth == 0 => {
                commands.push(CmakeCommand {
                    name: last_word.to_ascii_lowercase(),
                    arguments: Vec::new(),
                });
                depth = 1;
            }
            (CmakeToken::Open, _) => depth += 1,
            (CmakeToken::Close, _) => depth = depth.saturating_sub(1),
            (CmakeToken::Word(word), Some(command)) if depth > 0 => {
                command.arguments.push(word.to_owned())
            }
            (CmakeToken::Word(word), _) => last_word = word,
        }
    }
    commands
}

enum CmakeToken<'a> {
    Open,
    Close,
    Word(&'a str),
}

/// Returns the next token and the text after it.
fn next_token(mut text: &str) -> Option<(CmakeToken<'_>, &str)> {
    text = text.trim_start();
    while let Some(comment) = text.strip_prefix('#') {
        text = bracketed(comment).map_or_else(
            || comment.split_once('\n').unwrap_or_default().1,
            |(_, rest)| rest,
        );
        text = text.trim_start();
    }
    if let Some((word, rest)) = bracketed(text) {
        return Some((CmakeToken::Word(word), rest));
    }
    match text.chars().next()? {
        '(' => Some((CmakeToken::Open, &text[1..])),
        ')' => Some((CmakeToken::Close, &text[1..])),
        '"' => {
            let (word, rest) = super::quoted(&text[1..], "\"");
            Some((CmakeToken::Word(word), rest))
        }
        _ => {
            let (word, rest) = text.split_at(
                text.find(|c: char| c.is_whitespace() || "()#".contains(c))
                    .unwrap_or(text.len()),
            );
            Some((CmakeToken::Word(word), rest))
        }
    }
}

/// If `text` starts with `[[` or `[=[`, returns what the brackets hold and the text after them.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let after = text.strip_prefix('[')?;
    let level = after.bytes().take_while(|&byte| byte == b'=').count();
    let inside = after[level..].strip_prefix('[')?;
    Some(
        inside
            .split_once(&format!("]{}]", "=".repeat(level)))
            .unwrap_or((inside, "")),
    )
}

/// The variables that one file has set so far.
#[derive(Default)]
pub(crate) struct Variables(FxHashMap<String, Vec<String>>);

impl Variables {
    pub(crate) fn get(&self, name: &str) -> &[String] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn set(&mut self, name: &str, value: Vec<String>) {
        if value.iter().map(String::len).sum::<usize>() <= LONGEST_VALUE {
            self.0.insert(name.to_owned(), value);
        }
    }

    /// Returns a command's arguments with the known variables put in and lists split. If it sets
    /// a variable, that is done.
    pub(crate) fn run(&mut self, command: &CmakeCommand) -> Vec<String> {
        let mut words = Vec::new();
        for argument in &command.arguments {
            words.extend(
                self.expand(argument)
                    .split(';')
                    .filter(|word| !word.is_empty())
                    .map(str::to_owned),
            );
        }
        match (command.name.as_str(), words.as_slice()) {
            ("set", [name, value @ ..]) => self.set(name, value.to_vec()),
            ("unset", [name, ..]) => self.set(name, Vec::new()),
            ("list", [verb, name, more @ ..]) if verb == "APPEND" => {
                self.set(name, [self.get(name), more].concat())
            }
            _ => {}
        }
        words
    }

    fn expand(&self, word: &str) -> String {
        let mut pieces = word.split("${");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece
                .split_once('}')
                .and_then(|(name, rest)| Some((self.0.get(name)?, rest)))
            {
                Some((value, rest)) if expanded.len() < LONGEST_VALUE => {
                    expanded += &(value.join(";") + rest)
                }
                _ => expanded += &format!("${{{piece}"),
            }
        }
        expanded
    }
}

/// Repeats the body of a `foreach`, which is at the end of `pending`, once for each of its items.
fn unroll(
    words: &[String],
    variables: &Variables,
    pending: &mut Vec<CmakeCommand>,
    room: &mut usize,
) {
    let (variable, items) = match words {
        [variable, keyword, kind, lists @ ..] if keyword == "IN" && kind == "LISTS" => (
            variable,
            lists
                .iter()
                .flat_map(|list| variables.get(list))
                .collect::<Vec<_>>(),
        ),
        [variable, keyword, _, items @ ..] if keyword == "IN" => (variable, items.iter().collect()),
        [variable, items @ ..] => (variable, items.iter().collect()),
        [] => return,
    };
    let mut depth = 1;
    let end = pending.iter().rev().take(*room).position(|command| {
        depth += i32::from(command.name == "foreach") - i32::from(command.name == "endforeach");
        depth == 0
    });
    let calls = end.map_or(usize::MAX, |length| (length + 1) * items.len());
    *room = room.saturating_sub(calls);
    let Some(length) = end.filter(|_| *room > 0 && !items.is_empty()) else {
        return;
    };
    let body = pending.split_off(pending.len() - length);
    for item in items.into_iter().rev() {
        pending.extend_from_slice(&body);
        pending.push(CmakeCommand {
            name: "set".to_owned(),
            arguments: vec![variable.clone(), item.clone()],
        });
    }
}

/// What the `CMakeLists.txt` in `folder` hands to generators.
pub(super) fn builds(db: &Database, folder: &Path, text: &str) -> Vec<Build> {
    if !text.contains(".td") && !text.contains("add_mlir_") {
        return Vec::new();
    }
    let mut variables = Variables::default();
    for name in ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"] {
        variables.set(name, vec![".".to_owned()]);
    }
    let build_of = |name: &str| {
        (name.ends_with(".td") && !name.contains('$'))
            .then(|| Build::new(db.file(&folder.join(name)), RootReason::CMake))
    };
    let mut builds = Vec::new();
    // The roots that were named, for the sake of those that a function of the project's own then uses.
    let mut named = Vec::new();
    // The calls that are still to come, the next one last.
    let mut pending: Vec<_> = commands(text).into_iter().rev().collect();
    let mut room = MOST_CALLS;
    while let Some(command) = pending.pop() {
        let words = variables.run(&command);
        if command.name == "foreach" {
            unroll(&words, &variables, &mut pending, &mut room);
        }
        let after_keyword = words
            .windows(2)
            .find(|pair| pair[0] == "SOURCE" || pair[0] == "TD_FILE")
            .map(|pair| &pair[1]);
        let build = match (command.name.as_str(), words.first()) {
            ("set", Some(name)) if name == ROOT_VARIABLE => {
                named.extend(words.get(1).and_then(|name| build_of(name)));
                None
            }
            ("add_mlir_dialect" | "add_mlir_interface", Some(name)) => {
                build_of(&format!("{name}.td"))
            }
            _ if after_keyword.is_some() => after_keyword.and_then(|name| build_of(name)),
            ("tablegen" | "mlir_tablegen", _) => variables
                .get(ROOT_VARIABLE)
                .first()
                .and_then(|name| build_of(name)),
            _ => None,
        };
        if let Some(mut build) = build {
            build.add_flags(folder, variables.get(FLAGS_VARIABLE));
            build.add_flags(folder, &words);
            builds.push(build);
        }
    }
    let run: rustc_hash::FxHashSet<_> = builds.iter().map(|build| build.root).collect();
    builds.extend(named.into_iter().filter(|build| !run.contains(&build.root)));
    builds
}
