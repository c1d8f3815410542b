//! A lint's level at a place: its own, then that in `tablegen.toml`, then those of comments.

use td_eval::{Diagnostic, File, Location, Text, spelling};
use td_project::{Level, Settings};
use td_sema::Analysis;
use td_syntax::{SyntaxKind, SyntaxNode, SyntaxToken, TextRange, TextSize};

use crate::{Finding, LINTS, Lint};

pub(crate) const LEVELS: [(&str, Level); 4] = [
    ("off", Level::Off),
    ("hint", Level::Hint),
    ("warning", Level::Warning),
    ("error", Level::Error),
];
const CODE: &str = "unknown-lint";
const MARK: &str = "tdlsp:";
const FILE_MARK: &str = "tdlsp-file:";

struct LevelRule {
    code: String,
    level: Level,
    /// None for the whole file.
    reach: Option<TextRange>,
}

/// The rules for one file. Of those that hold at a place, the last wins.
pub(crate) struct Levels {
    rules: Vec<LevelRule>,
    problems: Vec<Finding>,
}

impl Levels {
    pub fn of(analysis: &Analysis, file: File) -> Levels {
        let mut levels = Levels {
            rules: Vec::new(),
            problems: Vec::new(),
        };
        for (code, &(level, _)) in &analysis.project.settings(analysis.db, file).lints {
            levels.rules.push(LevelRule {
                code: code.clone(),
                level,
                reach: None,
            });
        }
        let text = analysis.db.borrow_text(file);
        if text.as_str().contains("tdlsp") {
            for token in analysis
                .tree(file)
                .descendants_with_tokens()
                .filter_map(|element| element.into_token())
            {
                if token.kind() == SyntaxKind::LineComment {
                    levels.read(file, text, &token);
                }
            }
        }
        levels.rules.sort_by_key(|rule| rule.reach.is_some());
        levels
    }

    /// The level that the user has chosen for a place.
    pub fn at(&self, lint: &Lint, offset: TextSize) -> Option<Level> {
        let holds = |rule: &&LevelRule| {
            rule.code == lint.code && rule.reach.is_none_or(|reach| reach.contains(offset))
        };
        self.rules.iter().rfind(holds).map(|rule| rule.level)
    }

    /// Whether the lint is on anywhere in the file.
    pub fn may_show(&self, lint: &Lint) -> bool {
        self.at(lint, TextSize::new(u32::MAX)).unwrap_or(lint.level) != Level::Off
            || self
                .rules
                .iter()
                .any(|rule| rule.code == lint.code && rule.level != Level::Off)
    }

    /// What is wrong in the comments.
    pub fn problems(&self) -> Vec<Finding> {
        self.problems.clone()
    }

    /// Reads `// tdlsp: off some-lint, another -- the reason`.
    fn read(&mut self, file: File, text: &Text, comment: &SyntaxToken) {
        let mut words = words(comment).map(|(range, word)| (Location { file, range }, word));
        let Some((mark_place, mark @ (MARK | FILE_MARK))) = words.next() else {
            return;
        };
        let (place, word) = words.next().unwrap_or((mark_place, ""));
        let codes: Vec<_> = words.take_while(|(_, word)| *word != "--").collect();
        let Some(&(_, level)) = LEVELS
            .iter()
            .find(|(name, _)| *name == word && !codes.is_empty())
        else {
            let usage = "a level (`off`, `hint`, `warning` or `error`) and then the codes of lints";
            self.problems
                .push(problem(place, format!("`{mark}` needs {usage}")));
            return;
        };
        let reach = (mark == MARK).then(|| reach(text, comment));
        for (place, code) in codes {
            self.problems.extend(unknown(code, place));
            self.rules.push(LevelRule {
                code: code.to_owned(),
                level,
                reach,
            });
        }
    }
}

fn words(comment: &SyntaxToken) -> impl Iterator<Item = (TextRange, &str)> {
    let pieces = comment.text().split([' ', '\t', '\r', ',', '/']);
    let placed = pieces.scan(comment.text_range().start(), |next, word| {
        let range = TextRange::at(*next, TextSize::of(word));
        *next = range.end() + TextSize::new(1);
        Some((range, word))
    });
    placed.filter(|(_, word)| !word.is_empty())
}

/// What a comment is for: its line if it follows code, and else the statement or member below it.
fn reach(text: &Text, comment: &SyntaxToken) -> TextRange {
    let line = text.line(text.line_of(comment.text_range().start()));
    if !text.as_str()[TextRange::new(line.start(), comment.text_range().start())]
        .trim()
        .is_empty()
    {
        return line;
    }
    let mut after = std::iter::successors(comment.next_token(), SyntaxToken::next_token);
    let Some(next) = after.find(|token| !token.kind().is_trivia()) else {
        return line;
    };
    let start = next.text_range().start();
    let next_line = text.line(text.line_of(start));
    let starts_here =
        |node: &SyntaxNode| node.text_range().start() == start && node.parent().is_some();
    match next.parent_ancestors().take_while(starts_here).last() {
        Some(node) => next_line.cover(node.text_range()),
        None => next_line,
    }
}

fn problem(place: Location, message: String) -> Finding {
    let mut finding = Finding::new(place, message);
    finding.diagnostic.code = CODE;
    finding
}

fn unknown(code: &str, place: Location) -> Option<Finding> {
    if LINTS.iter().any(|lint| lint.code == code) {
        return None;
    }
    let Some(close) = spelling::closest(
        code,
        LINTS.iter().map(|lint| (lint.code.as_bytes(), lint.code)),
    ) else {
        return Some(problem(
            place,
            format!("there is no lint `{code}`; `tdlsp check --help` lists them"),
        ));
    };
    let mut finding = problem(
        place,
        format!("there is no lint `{code}`; did you mean `{close}`?"),
    );
    finding.add_fix(format!("Change to `{close}`"), place, close);
    Some(finding)
}

/// All that is wrong in the settings, with the codes that name no lint.
pub fn settings_problems(settings: &Settings) -> Vec<Diagnostic> {
    let unknown = settings
        .lints
        .iter()
        .filter_map(|(code, &(_, place))| unknown(code, place));
    settings
        .diagnostics
        .iter()
        .cloned()
        .chain(unknown.map(|finding| finding.diagnostic))
        .collect()
}
