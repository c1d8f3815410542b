//! A cursor or a selection, with what the actions ask about it.

use std::cell::OnceCell;
use std::ops::Range;

use td_checks::{Finding, Latest};
use td_eval::{Diagnostic, Evaluation, File, Location};
use td_sema::{Analysis, Code, Definition, Edit};
use td_syntax::preprocess::Sections;
use td_syntax::{FileLayout, TextEdit, TextRange, TextSize};

pub(crate) struct Request<'a> {
    pub analysis: &'a Analysis<'a>,
    pub eval: &'a Evaluation,
    pub file: File,
    pub range: TextRange,
    pub layout: FileLayout<'a>,
    pub sections: Sections,
    /// The errors on the lines of the cursor.
    pub errors: Vec<Diagnostic>,
    /// The findings on those lines.
    pub findings: Vec<Finding>,
    defs: OnceCell<Vec<Definition<'a>>>,
}

impl<'a> Request<'a> {
    pub fn new(
        analysis: &'a Analysis<'a>,
        findings: &Latest,
        Location { file, range }: Location,
    ) -> Request<'a> {
        let layout = analysis.layout(file);
        let lines = layout.line(range.start()).cover(layout.line(range.end()));
        let is_here = |found: &Diagnostic| {
            found.location.file == file && found.location.range.intersect(lines).is_some()
        };
        let errors = analysis
            .snapshot
            .diagnostics()
            .iter()
            .filter(|found| found.is_error() && is_here(found))
            .cloned()
            .collect();
        let mut findings = findings.followed(&analysis.view(), |own| own == file);
        findings.retain(|finding| is_here(&finding.diagnostic));
        let sections = Sections::new(layout.text());
        Request {
            analysis,
            eval: &analysis.snapshot,
            file,
            range,
            layout,
            sections,
            errors,
            findings,
            defs: OnceCell::new(),
        }
    }

    /// The token at the cursor.
    pub fn token(&self) -> Option<Code<'a>> {
        let token = td_sema::token_at(&self.analysis.tree(self.file), self.range.start())?;
        Code::token_at(self.eval, self.file, token.text_range().start())
    }

    /// Whether the user has selected text. An action whose result is longer or less clear is offered only then.
    pub fn has_selection(&self) -> bool {
        !self.range.is_empty()
    }

    /// An edit of the cursor's file.
    pub fn edit(&self, edit: TextEdit) -> Edit {
        Edit::of(self.file, edit)
    }

    /// How many lines shorter the file gets by an edit that has been [`FileLayout::fitted`].
    pub fn lines_saved(&self, fitted: &TextEdit) -> isize {
        let lines = |text: &str| text.matches(self.layout.eol).count() as isize;
        fitted
            .replacements()
            .iter()
            .map(|each| lines(&self.layout.text()[each.range]) - lines(&each.text))
            .sum()
    }

    /// Whether such an edit to some defs leaves the file no longer. Beside defs that are crammed on one line each, any would seem longer.
    pub fn is_no_longer<'d>(
        &self,
        fitted: &TextEdit,
        defs: impl IntoIterator<Item = &'d Definition<'d>>,
    ) -> bool {
        defs.into_iter()
            .any(|def| !def.code().text().contains(self.layout.eol))
            || self.lines_saved(fitted) >= 0
    }

    /// Every def of the file.
    pub fn defs(&self) -> &[Definition<'a>] {
        self.defs
            .get_or_init(|| Definition::defs_in(self.eval, self.file))
    }

    /// The positions in [`Request::defs`] of the selected defs, or of the one at the cursor.
    pub fn chosen(&self) -> Range<usize> {
        let slack = TextSize::new(self.range.is_empty().into());
        let end = self
            .defs()
            .partition_point(|def| def.code().range().start() < self.range.end() + slack);
        let start = self.defs()[..end]
            .partition_point(|def| def.code().range().end() + slack <= self.range.start());
        start..end
    }

    /// Whether the defs follow each other in one block, with nothing but comments between them.
    pub fn are_adjacent(&self, defs: &[Definition]) -> bool {
        defs.windows(2)
            .all(|pair| pair[0].is_followed_by(&pair[1], self.layout.text()))
    }

    /// Whether no directive stands between two defs.
    pub fn are_read_together(&self, first: &Definition, second: &Definition) -> bool {
        self.sections
            .are_together(first.code().range().start(), second.code().range().start())
    }

    /// The def at `at` and at most `limit` neighbours on each side, for as long as `joins` accepts
    /// each pair of neighbours, which is given by the position of its upper one.
    pub fn run_around(
        &self,
        at: usize,
        limit: usize,
        joins: impl Fn(usize) -> bool,
    ) -> Range<usize> {
        let joins =
            |upper: usize| self.are_adjacent(&self.defs()[upper..upper + 2]) && joins(upper);
        let mut first = at;
        while first > at.saturating_sub(limit) && joins(first - 1) {
            first -= 1;
        }
        let mut last = at;
        while last < at + limit && last + 1 < self.defs().len() && joins(last) {
            last += 1;
        }
        first..last + 1
    }
}
