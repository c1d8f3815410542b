//! What a class would have a def write, if the def kept its own parents: a pattern whose holes are
//! the class's arguments.

use td_eval::facts::Target;
use td_eval::{Class, Evaluation, Signature};

use super::{Code, Line, LineKind, Reach, Written};

/// How many classes may stand between the class and the def's parents, and how long a pattern may grow.
const DEEPEST: usize = 6;
const LONGEST: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Word<'a> {
    Text(&'a str),
    Hole(usize),
    /// `NAME` or a variable, which no def can spell with the same meaning.
    Private,
}

pub type Pattern<'a> = Vec<Word<'a>>;

#[derive(Default)]
pub struct Shape<'a> {
    /// Each with what is given for each of its arguments.
    pub parents: Vec<(Class<'a>, Vec<Option<Pattern<'a>>>)>,
    pub lines: Vec<(Line<'a>, Option<Pattern<'a>>)>,
}

/// What stands in a hole.
#[derive(Clone)]
pub enum Filling<'a> {
    Code(Code<'a>),
    /// A string literal, cut out of a longer one.
    Cut(String),
}

pub struct Fillings<'a>(pub Vec<Option<Filling<'a>>>);

impl<'a> Shape<'a> {
    /// None unless every line of descent of `class` leads through one of `parents`.
    pub fn of(session: &'a Evaluation, class: Class<'a>, parents: &[&str]) -> Option<Shape<'a>> {
        let holes: Vec<Pattern> = (0..class.signature.params.len()).map(|index| vec![Word::Hole(index)]).collect();
        let mut shape: Shape = Shape::default();
        shape.add(session, class, &holes, parents, DEEPEST).map(|()| shape)
    }

    fn add(
        &mut self,
        session: &'a Evaluation,
        class: Class<'a>,
        args: &[Pattern<'a>],
        stop: &[&str],
        depth: usize,
    ) -> Option<()> {
        let written: Written = Written::class(session, class).filter(|written| !written.parents.is_empty())?;
        for call in &written.parents {
            let parent: Class = session.class(call.name)?;
            let given = call.given(&parent.signature).into_iter();
            let given: Vec<Option<Pattern>> = given.map(|code| Some(pattern(code?, &class.signature, args))).collect();
            match stop.contains(&call.name) {
                true => self.parents.push((parent, given)),
                false => {
                    self.add(session, parent, &with_defaults(session, parent, given)?, stop, depth.checked_sub(1)?)?
                }
            }
        }
        for line in written.outer_lets().into_iter().chain(written.lines) {
            let value: Option<Pattern> = line.value.map(|value| pattern(value, &class.signature, args));
            self.lines.retain(|(earlier, _)| !earlier.same_place(&line));
            self.lines.push(Some((line, value)).filter(|(line, _)| line.kind != LineKind::Other)?);
        }
        Some(())
    }
}

/// The default of one of a class's arguments, as it is written.
pub fn default_of<'a>(session: &'a Evaluation, class: Class, index: usize) -> Option<Code<'a>> {
    let code: Code = Code::at(session, class.signature.site)?;
    let td_eval::hir::StmtKind::Class(written) = &code.unit.statement.stmt.kind else { return None };
    Some(code.part(written.params.get(index)?.value.as_ref()?.span))
}

fn with_defaults<'a>(
    session: &'a Evaluation,
    class: Class,
    given: Vec<Option<Pattern<'a>>>,
) -> Option<Vec<Pattern<'a>>> {
    let mut args: Vec<Pattern> = Vec::new();
    for value in given {
        args.push(value.or_else(|| Some(pattern(default_of(session, class, args.len())?, &class.signature, &args)))?);
    }
    Some(args)
}

fn pattern<'a>(code: Code<'a>, owner: &Signature, args: &[Pattern<'a>]) -> Pattern<'a> {
    let words = |token: u32| -> Pattern<'a> {
        let position =
            |name: td_eval::Value| -> Option<usize> { owner.params.iter().position(|param| param.name == name) };
        match (code.reach_of(token), code.target(token)) {
            (Reach::Anywhere | Reach::Fields, _) => vec![Word::Text(code.word(token))],
            (_, Some(Target::Param(_, name))) => {
                position(name).and_then(|at| args.get(at)).cloned().unwrap_or(vec![Word::Private])
            }
            _ => vec![Word::Private],
        }
    };
    code.tokens().flat_map(words).take(LONGEST).collect()
}

/// Whether two tokens are the same, or the same number.
fn alike(left: &str, right: &str) -> bool {
    let number = |word: &str| -> Option<i64> {
        match word {
            "true" | "false" => Some(i64::from(word == "true")),
            _ => word.starts_with(|c: char| c.is_ascii_digit()).then(|| td_syntax::literal::integer(word))?,
        }
    };
    left == right || number(left).is_some_and(|left| Some(left) == number(right))
}

impl Filling<'_> {
    pub fn text(&self) -> &str {
        match self {
            Filling::Code(code) => code.text(),
            Filling::Cut(text) => text,
        }
    }

    pub fn labelled(&self) -> &str {
        if let Filling::Code(code) = self { code.labelled() } else { self.text() }
    }

    pub fn is(&self, other: Code) -> bool {
        match self {
            Filling::Code(own) => {
                own.tokens().len() == other.tokens().len()
                    && own.words().zip(other.words()).all(|(own, other)| alike(own, other))
            }
            Filling::Cut(text) => text == other.text(),
        }
    }
}

impl<'a> Fillings<'a> {
    /// Fills the holes so that the pattern spells `code`.
    pub fn fit(&mut self, pattern: &[Word], code: Code<'a>) -> Option<()> {
        if code.tokens().len() == 1 && pattern.contains(&Word::Text("#")) {
            return self.cut(pattern, code.text());
        }
        let mut at: u32 = code.span.start;
        for (index, word) in pattern.iter().enumerate() {
            let rest: Code = Some(code.between(at, code.span.end)).filter(|rest| !rest.is_empty())?;
            at = match *word {
                Word::Text(text) => {
                    let is_shared: bool = matches!(code.reach_of(at), Reach::Anywhere | Reach::Fields);
                    (is_shared && alike(text, code.word(at))).then_some(at + 1)?
                }
                Word::Hole(hole) => self.fill(hole, value_before(rest, pattern.get(index + 1))?)?,
                Word::Private => return None,
            };
        }
        (at == code.span.end).then_some(())
    }

    /// Gives the end of `value`.
    fn fill(&mut self, hole: usize, value: Code<'a>) -> Option<u32> {
        let known: &Filling = self.0.get_mut(hole)?.get_or_insert(Filling::Code(value));
        (known.is(value) && value.reach() <= Reach::Scope).then_some(value.span.end)
    }

    /// Finds the one open hole of `"print" # name # "Operand"` in a string.
    fn cut(&mut self, pattern: &[Word], string: &str) -> Option<()> {
        let content = |literal: &str| -> Option<String> {
            Some(literal.strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.contains(['"', '\\']))?.to_owned())
        };
        let (mut sides, mut open): ([String; 2], Option<usize>) = Default::default();
        for piece in pattern.split(|word| *word == Word::Text("#")) {
            match *piece {
                [Word::Text(text)] => sides[usize::from(open.is_some())] += &content(text)?,
                [Word::Hole(hole)] => match self.0.get(hole)? {
                    Some(known) => sides[usize::from(open.is_some())] += &content(known.text())?,
                    None => open = open.is_none().then_some(Some(hole))?,
                },
                _ => return None,
            }
        }
        let whole: String = content(string)?;
        let middle: &str = whole.strip_prefix(&sides[0])?.strip_suffix(&sides[1])?;
        match open {
            Some(hole) => self.0[hole] = Some(Filling::Cut(format!("\"{middle}\""))),
            None if middle.is_empty() => {}
            None => return None,
        }
        Some(())
    }
}

/// The whole value at the start of `code` that `next` follows.
fn value_before<'a>(code: Code<'a>, next: Option<&Word>) -> Option<Code<'a>> {
    let mut depth: u32 = 0;
    for index in code.tokens() {
        match code.word(index) {
            word if depth == 0 && index > code.span.start && next == Some(&Word::Text(word)) => {
                return Some(code.between(code.span.start, index));
            }
            "<" | "(" | "[" | "{" => depth += 1,
            ">" | ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            "," | ":" if depth == 0 => return None,
            _ => {}
        }
    }
    next.is_none().then_some(code)
}
