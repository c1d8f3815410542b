//! Where a new line starts, as LLVM writes it: a step inside braces, and arguments under the first one.
//! The statement is still being typed, so this goes by brackets and not by the tree.

use super::{FileLayout, leading_blanks};
use crate::{SyntaxKind, SyntaxToken, TextEdit, TextRange, TextSize, ast};

/// How far back a bracket is sought. An edit inside a longer statement keeps the editor's own indentation.
const MOST_TOKENS_BACK: usize = 2000;

/// What is under way at the end of some text.
struct Unfinished {
    /// The innermost bracket that is open, if it is within the statement or right before it.
    bracket: Option<SyntaxToken>,
    /// The tokens since that bracket or the last statement, without those in inner brackets.
    tokens: Vec<SyntaxToken>,
}

impl FileLayout<'_> {
    /// Indents the line that has just been broken at `offset`, and a closing brace that was pushed below it.
    pub fn indent_new_line(&self, offset: TextSize, step: &str) -> TextEdit {
        let mut edit = TextEdit::default();
        let line = self.line(offset);
        let is_in_token = ast::tokens_at(&self.root, line.start()).any(|token| {
            token.kind() != SyntaxKind::Whitespace
                && token.text_range().start() < line.start()
                && line.start() < token.text_range().end()
        });
        if is_in_token || !self.starts_line(offset) {
            return edit;
        }
        let mut lines = vec![line];
        let below = self.line(self.below(offset));
        let is_between_braces = self.text[..line.start().into()].trim_end().ends_with('{')
            && self.text[line].trim().is_empty()
            && self.text[below].trim_start().starts_with('}');
        if is_between_braces {
            lines.push(below);
        }
        for line in lines {
            let old = self.indent(line.start());
            if let Some(new) = self.wanted_indent(line, step).filter(|new| new != old) {
                edit.replace(TextRange::at(line.start(), TextSize::of(old)), new);
            }
        }
        // An editor clears only the blanks that it has put in itself.
        if let Some(above) = self.line_above(offset)
            && !above.is_empty()
            && self.text[above].trim().is_empty()
        {
            edit.delete(above);
        }
        edit
    }

    fn wanted_indent(&self, line: TextRange, step: &str) -> Option<String> {
        let next = self.text[line].trim_start();
        if next.starts_with('#') {
            return None;
        }
        let indent_of = |token: &SyntaxToken| self.indent(token.text_range().start());
        let Unfinished { bracket, tokens } = self.unfinished(line.start())?;
        let start = line.end() - TextSize::of(next);
        if next.starts_with('}')
            && let Some(brace) = ast::tokens_at(&self.root, start).find(|token| {
                token.kind() == SyntaxKind::RBrace && token.text_range().start() == start
            })
            && is_in_block(&brace)
        {
            return Some(
                self.indent(brace.parent()?.parent()?.text_range().start())
                    .to_owned(),
            );
        }
        if let Some(bracket) = bracket.as_ref().filter(|&bracket| !opens_block(bracket)) {
            // Only a bracket that ends its line is closed below it. Any other closer was put in by the editor.
            let first = self.first_inside(bracket, &tokens);
            let hangs = first.is_some_and(|first| self.starts_line(first.text_range().start()));
            if hangs && next.starts_with([')', ']', '>', '}']) {
                return Some(indent_of(bracket).to_owned());
            }
            return Some(self.inside(bracket, &tokens, step));
        }
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            let head = self.unfinished(bracket?.text_range().start())?.tokens;
            let outer = indent_of(own_part(&head).first().or(head.first())?);
            return Some(format!("{outer}{step}"));
        };
        if ends_statement(last) {
            return Some(indent_of(first).to_owned());
        }
        let own = own_part(&tokens);
        let outer = indent_of(own.first().unwrap_or(first));
        if next.starts_with('{') || (own.is_empty() && first.kind() == SyntaxKind::LetKw) {
            return Some(outer.to_owned());
        }
        let mut parents = own
            .iter()
            .skip_while(|token| token.kind() != SyntaxKind::Colon);
        match parents.nth(1) {
            Some(parent) => Some(self.under(parent)),
            None if own.first().is_some_and(has_parents) => Some(format!(
                "{outer}{}",
                self.step_before_parents(line.start()).unwrap_or(step)
            )),
            None => Some(format!("{outer}{step}")),
        }
    }

    /// How far the last list of parents before `offset` that starts a line is indented. Files differ in that.
    fn step_before_parents(&self, offset: TextSize) -> Option<&str> {
        let lines = || self.text[..offset.into()].lines().rev();
        let (line, above) = lines().zip(lines().skip(1)).find(|(line, above)| {
            line.trim_start().starts_with(": ") && above.trim_start().starts_with("def")
        })?;
        leading_blanks(line).strip_prefix(leading_blanks(above))
    }

    /// What the later lines between brackets line up with. In a dag, that is the first argument, not the operator.
    fn first_inside<'t>(
        &self,
        bracket: &SyntaxToken,
        tokens: &'t [SyntaxToken],
    ) -> Option<&'t SyntaxToken> {
        let is_dag = bracket
            .parent()
            .is_some_and(|node| node.kind() == SyntaxKind::Dag);
        let has_plain_operator = is_dag
            && tokens.first()?.kind() == SyntaxKind::Ident
            && tokens.get(1).is_none_or(|second| {
                !matches!(
                    second.kind(),
                    SyntaxKind::Greater
                        | SyntaxKind::Less
                        | SyntaxKind::Colon
                        | SyntaxKind::Dot
                        | SyntaxKind::Hash
                )
            });
        tokens.get(usize::from(has_plain_operator))
    }

    /// The indentation between brackets.
    fn inside(&self, bracket: &SyntaxToken, tokens: &[SyntaxToken], step: &str) -> String {
        let start = bracket.text_range().start();
        match self.first_inside(bracket, tokens) {
            Some(token) => self.under(token),
            None if bracket.kind() == SyntaxKind::Less => {
                format!("{}{step}{step}", self.indent(start))
            }
            None => format!("{}{step}", self.indent(start)),
        }
    }

    /// The blanks that lead to the column of a token.
    fn under(&self, token: &SyntaxToken) -> String {
        let blank = |c: char| if c == '\t' { c } else { ' ' };
        self.before(token.text_range().start())
            .chars()
            .map(blank)
            .collect()
    }

    /// Reads back from `offset`. Right after a statement, it gives the tokens of that one.
    fn unfinished(&self, offset: TextSize) -> Option<Unfinished> {
        use SyntaxKind::*;
        let last = ast::tokens_at(&self.root, offset)
            .find(|token| token.text_range().end() <= offset)
            .or_else(|| ast::tokens_at(&self.root, offset).next());
        let before = std::iter::successors(last, |token| ast::token_before(&self.root, token));
        let mut found = Unfinished {
            bracket: None,
            tokens: Vec::new(),
        };
        let mut depth = 0;
        for (count, token) in before
            .filter(|token| !token.kind().is_trivia() && token.text_range().end() <= offset)
            .enumerate()
        {
            if count == MOST_TOKENS_BACK {
                return None;
            }
            if depth == 0 && count > 0 && ends_statement(&token) {
                break;
            }
            match token.kind() {
                RParen | RSquare | RBrace | Greater => depth += 1,
                LParen | LSquare | LBrace | Less if depth == 0 => {
                    found.bracket = Some(token);
                    break;
                }
                LParen | LSquare | LBrace | Less => depth -= 1,
                _ => {}
            }
            let is_outermost =
                depth == i32::from(matches!(token.kind(), RParen | RSquare | RBrace | Greater));
            if is_outermost {
                found.tokens.push(token);
            }
        }
        found.tokens.reverse();
        Some(found)
    }
}

fn has_parents(keyword: &SyntaxToken) -> bool {
    use SyntaxKind::*;
    matches!(keyword.kind(), ClassKw | DefKw | DefmKw | MulticlassKw)
}

fn is_in_block(token: &SyntaxToken) -> bool {
    token
        .parent()
        .is_some_and(|node| matches!(node.kind(), SyntaxKind::Block | SyntaxKind::Body))
}

fn opens_block(token: &SyntaxToken) -> bool {
    token.kind() == SyntaxKind::LBrace && is_in_block(token)
}

fn ends_statement(token: &SyntaxToken) -> bool {
    match token.kind() {
        SyntaxKind::Semi => true,
        SyntaxKind::RBrace => is_in_block(token),
        SyntaxKind::String => token
            .parent_ancestors()
            .any(|node| node.kind() == SyntaxKind::Include),
        _ => false,
    }
}

/// A statement's tokens after the `let … in` or `foreach … in` that it stands under.
fn own_part(tokens: &[SyntaxToken]) -> &[SyntaxToken] {
    let last_in = tokens
        .iter()
        .rposition(|token| token.kind() == SyntaxKind::InKw);
    &tokens[last_in.map_or(0, |position| position + 1)..]
}

#[cfg(test)]
mod tests {
    use crate::{FileLayout, Lines, Parse, TextSize};

    /// Breaks the line at the mark, as an editor does that indents nothing.
    fn broken(marked: &str) -> String {
        let (before, after) = marked.split_once('‸').unwrap();
        let text = format!("{before}\n{after}");
        let lines = Lines::new(&text);
        let layout = FileLayout::new(&text, &lines, Parse::new(&text, &[]).syntax());
        let edit = layout.indent_new_line(TextSize::of(before) + TextSize::of('\n'), "  ");
        edit.apply(&text).unwrap()
    }

    #[test]
    fn each_line_of_a_tidy_file_is_indented_as_it_stands() {
        let tidy = r#"include "a.td"
def A
  : B<1, (ins GPR:$a,
              GPR:$b),
      [x,
       y]>,
    C<
        {0, 1}>;
let x = 1,
  y = 2 in
class D<int a,
        int b>
  : E<a> {
  let Inst{3-0} = {a,
                   b};
  let list = [
    1,
  ];
  let results = (outs
    I32:$a,
    I32:$b
  );
}
let z = 1 in {
  foreach i = [1] in
    def F;
  def G;
}
def H;
"#;
        for (at, _) in tidy.trim_end().match_indices('\n') {
            let (before, rest) = tidy.split_at(at);
            let (line, after) = rest[1..].split_once('\n').unwrap();
            assert_eq!(
                broken(&format!("{before}‸{}\n{after}", line.trim_start())),
                tidy,
                "{line}"
            );
            let indent = &line[..line.len() - line.trim_start().len()];
            if !line.trim_start().starts_with(['}', ']', ')']) {
                assert_eq!(
                    broken(&format!("{before}‸")),
                    format!("{before}\n{indent}"),
                    "{line}"
                );
            }
        }
    }

    #[test]
    fn a_body_goes_by_the_start_of_its_statement() {
        assert_eq!(
            broken("def A : B<1,\n          2> {‸            \n          }"),
            "def A : B<1,\n          2> {\n  \n}"
        );
        assert_eq!(broken("def A {\n  int a;\n  ‸"), "def A {\n  int a;\n\n  ");
    }

    #[test]
    fn a_closer_that_the_editor_has_put_in_changes_nothing() {
        assert_eq!(
            broken("def A : B<(ins a,‸)>"),
            "def A : B<(ins a,\n               )>"
        );
        assert_eq!(broken("def A : B<‸>"), "def A : B<\n    >");
    }

    #[test]
    fn the_brace_below_an_open_bracket_stays() {
        let open = "multiclass M {\n  def a : A<[x,";
        assert_eq!(
            broken(&format!("{open}‸\n}}")),
            format!("{open}\n             \n}}")
        );
    }

    #[test]
    fn parents_are_indented_as_the_file_has_them() {
        assert_eq!(
            broken("def A\n    : B;\nclass C‸"),
            "def A\n    : B;\nclass C\n    "
        );
    }

    #[test]
    fn code_and_comments_are_left_alone() {
        for marked in [
            "def A {\n  code c = [{ a;‸     b }];\n}",
            "def A { /* a‸     b */ }",
        ] {
            assert_eq!(broken(marked), marked.replace('‸', "\n"));
        }
    }
}
