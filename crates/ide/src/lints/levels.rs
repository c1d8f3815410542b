//! A lint's level at a place: its own, then that in `tablegen.toml`, then those of comments.

use std::sync::Arc;

use td_eval::{Diagnostic, File, Location, Text, spelling};
use td_project::{Level, Settings};
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

use super::{Finding, LINTS, Lint};
use crate::Analysis;

pub(super) const LEVELS: [(&str, Level); 4] =
    [("off", Level::Off), ("hint", Level::Hint), ("warning", Level::Warning), ("error", Level::Error)];
const CODE: &str = "unknown-lint";
const MARK: &str = "tdlsp:";
const FILE_MARK: &str = "tdlsp-file:";

struct Rule {
    code: String,
    level: Level,
    /// None for the whole file.
    reach: Option<TextRange>,
}

/// The rules for one file. Of those that hold at a place, the last wins.
pub(super) struct Levels {
    rules: Vec<Rule>,
    problems: Vec<Finding>,
}

impl Levels {
    pub fn of(a: &Analysis, file: File) -> Levels {
        let settings = a.project.settings(a.db, file).lints.iter();
        let rules: Vec<Rule> =
            settings.map(|(code, &(level, _))| Rule { code: code.clone(), level, reach: None }).collect();
        let mut levels: Levels = Levels { rules, problems: Vec::new() };
        let text: Arc<Text> = a.db.text(file);
        if text.as_str().contains("tdlsp") {
            let tokens = a.tree(file).descendants_with_tokens().filter_map(|element| element.into_token());
            let comments = tokens.filter(|token| token.kind() == SyntaxKind::LineComment);
            comments.for_each(|comment| _ = levels.read(file, &text, &comment));
        }
        levels.rules.sort_by_key(|rule| rule.reach.is_some());
        levels
    }

    pub fn at(&self, lint: &Lint, offset: TextSize) -> Level {
        let holds =
            |rule: &&Rule| -> bool { rule.code == lint.code && rule.reach.is_none_or(|it| it.contains(offset)) };
        self.rules.iter().rfind(holds).map_or(lint.level, |rule| rule.level)
    }

    pub fn may_show(&self, lint: &Lint) -> bool {
        self.at(lint, TextSize::new(u32::MAX)) != Level::Off
            || self.rules.iter().any(|rule| rule.code == lint.code && rule.level != Level::Off)
    }

    /// What is wrong in the comments.
    pub fn problems(&self) -> Vec<Finding> {
        self.problems.clone()
    }

    /// Reads `// tdlsp: off some-lint, another -- the reason`.
    fn read(&mut self, file: File, text: &Text, comment: &SyntaxToken) -> Option<()> {
        let mut words = words(comment).map(|(range, word)| (Location { file, range }, word));
        let (mark_place, mark): (Location, &str) = words.next().filter(|(_, word)| [MARK, FILE_MARK].contains(word))?;
        let (place, word): (Location, &str) = words.next().unwrap_or((mark_place, ""));
        let codes: Vec<(Location, &str)> = words.take_while(|(_, word)| *word != "--").collect();
        let Some(&(_, level)) = LEVELS.iter().find(|(name, _)| *name == word).filter(|_| !codes.is_empty()) else {
            let usage: &str = "a level (`off`, `hint`, `warning` or `error`) and then the codes of lints";
            self.problems.push(problem(place, format!("`{mark}` needs {usage}")));
            return None;
        };
        let reach: Option<TextRange> = (mark == MARK).then(|| reach(text, comment));
        for (place, code) in codes {
            self.problems.extend(unknown(code, place));
            self.rules.push(Rule { code: code.to_owned(), level, reach });
        }
        Some(())
    }
}

fn words(comment: &SyntaxToken) -> impl Iterator<Item = (TextRange, &str)> {
    let pieces = comment.text().split([' ', '\t', '\r', ',', '/']);
    let placed = pieces.scan(comment.text_range().start(), |next: &mut TextSize, word: &str| {
        let range: TextRange = TextRange::at(*next, TextSize::of(word));
        *next = range.end() + TextSize::new(1);
        Some((range, word))
    });
    placed.filter(|(_, word)| !word.is_empty())
}

/// A comment after code is for its line, and one on a line of its own for the statement or member below it.
fn reach(text: &Text, comment: &SyntaxToken) -> TextRange {
    let line: TextRange = text.line(text.line_of(comment.text_range().start()));
    if !text.as_str()[TextRange::new(line.start(), comment.text_range().start())].trim().is_empty() {
        return line;
    }
    let mut after = std::iter::successors(comment.next_token(), SyntaxToken::next_token);
    let Some(next) = after.find(|token| !token.kind().is_trivia()) else { return line };
    let start: TextSize = next.text_range().start();
    let starts_here = |node: &SyntaxNode| -> bool { node.text_range().start() == start && node.parent().is_some() };
    let whole: Option<SyntaxNode> = next.parent_ancestors().take_while(starts_here).last();
    whole.iter().fold(text.line(text.line_of(start)), |range, node| range.cover(node.text_range()))
}

fn problem(place: Location, message: String) -> Finding {
    let mut finding: Finding = Finding::new(place, message);
    finding.diagnostic.code = CODE;
    finding
}

fn unknown(code: &str, place: Location) -> Option<Finding> {
    if LINTS.iter().any(|lint| lint.code == code) {
        return None;
    }
    Some(match spelling::closest(code, LINTS.iter().map(|lint| (lint.code.as_bytes(), lint.code))) {
        Some(close) => problem(place, format!("there is no lint `{code}`; did you mean `{close}`?")).fix(
            format!("Change to `{close}`"),
            place,
            close,
        ),
        None => problem(place, format!("there is no lint `{code}`; `tdlsp check --help` lists them")),
    })
}

/// All that is wrong in the settings, with the codes that name no lint.
pub fn settings_problems(settings: &Settings) -> Vec<Diagnostic> {
    let unknown = settings.lints.iter().filter_map(|(code, &(_, place))| unknown(code, place));
    settings.diagnostics.iter().cloned().chain(unknown.map(|finding| finding.diagnostic)).collect()
}
