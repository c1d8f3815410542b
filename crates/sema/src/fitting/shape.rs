//! What a class would have a def write, if the def kept its own parents: a pattern whose holes are
//! the class's arguments.

use td_eval::facts::Target;
use td_eval::hir::Span;
use td_eval::{Class, ClassId, Signature, TypeKind};

use crate::declarations::default_of;
use crate::{Code, Definition, Expression, Member, MemberKind, Reach};

/// How many classes may stand between the class and the def's parents.
const DEEPEST: usize = 6;
/// How long a pattern may grow.
const LONGEST: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ShapeWord<'a> {
    Text(&'a str),
    Hole(usize),
    /// `NAME` or a variable, which no def can spell with the same meaning.
    Private,
}

pub(super) type ShapePattern<'a> = Vec<ShapeWord<'a>>;

#[derive(Default)]
pub(super) struct ClassShape<'a> {
    /// Each with what is given for each of its arguments.
    pub parents: Vec<(Class<'a>, Vec<Option<ShapePattern<'a>>>)>,
    pub members: Vec<(Member<'a>, Option<ShapePattern<'a>>)>,
}

/// What stands in a hole.
#[derive(Clone)]
pub(super) enum Filling<'a> {
    Code(Code<'a>),
    /// A string, a number or the name of a def, cut out of a longer string.
    Cut(String),
}

/// What each hole of a shape has been filled with so far.
pub(super) struct Fillings<'a> {
    pub class: Class<'a>,
    pub values: Vec<Option<Filling<'a>>>,
}

impl<'a> ClassShape<'a> {
    /// None unless every line of descent of `class` leads through one of `parents`.
    pub fn of(class: Class<'a>, parents: &[ClassId]) -> Option<ClassShape<'a>> {
        let holes: Vec<_> = (0..class.signature.params.len())
            .map(|index| vec![ShapeWord::Hole(index)])
            .collect();
        let mut shape = ClassShape::default();
        shape.add(class, &holes, parents, DEEPEST)?;
        Some(shape)
    }

    fn add(
        &mut self,
        class: Class<'a>,
        arguments: &[ShapePattern<'a>],
        stop: &[ClassId],
        depth: usize,
    ) -> Option<()> {
        let definition =
            Definition::of_class(class).filter(|definition| !definition.parents.is_empty())?;
        let pattern_of =
            |value: Option<Expression<'a>>| Some(pattern(value?.code, class.signature, arguments));
        for call in &definition.parents {
            let parent = call.class()?;
            let given: Vec<_> = call.given().into_iter().map(pattern_of).collect();
            if stop.contains(&parent.id()) {
                self.parents.push((parent, given));
            } else {
                self.add(
                    parent,
                    &with_defaults(parent, given)?,
                    stop,
                    depth.checked_sub(1)?,
                )?;
            }
        }
        for member in definition
            .statement
            .outer_lets()
            .into_iter()
            .chain(definition.members)
        {
            if member.kind == MemberKind::Other {
                return None;
            }
            self.members
                .retain(|(earlier, _)| !earlier.sets_same_place(&member));
            let value = pattern_of(member.value);
            self.members.push((member, value));
        }
        Some(())
    }
}

fn with_defaults<'a>(
    class: Class<'a>,
    given: Vec<Option<ShapePattern<'a>>>,
) -> Option<Vec<ShapePattern<'a>>> {
    let mut arguments = Vec::new();
    for value in given {
        let default = || {
            Some(pattern(
                default_of(class.eval(), class.signature, arguments.len())?.code,
                class.signature,
                &arguments,
            ))
        };
        arguments.push(value.or_else(default)?);
    }
    Some(arguments)
}

fn pattern<'a>(
    code: Code<'a>,
    owner: &Signature,
    arguments: &[ShapePattern<'a>],
) -> ShapePattern<'a> {
    let words = |token: Code<'a>| match (code.reach_of(token), token.target()) {
        (Reach::Anywhere | Reach::Fields, _) => vec![ShapeWord::Text(token.text())],
        (_, Some(Target::Param(_, name))) => {
            let position = owner.position_of(name);
            position
                .and_then(|position| arguments.get(position))
                .cloned()
                .unwrap_or(vec![ShapeWord::Private])
        }
        _ => vec![ShapeWord::Private],
    };
    code.tokens().flat_map(words).take(LONGEST).collect()
}

/// A token, with all the ways to write one number made alike.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Normal<'a> {
    Number(i64),
    Text(&'a str),
}

pub(super) fn normal(word: &str) -> Normal<'_> {
    match word {
        "true" | "false" => Normal::Number(i64::from(word == "true")),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => {
            td_syntax::literal::integer(word).map_or(Normal::Text(word), Normal::Number)
        }
        _ => Normal::Text(word),
    }
}

impl Filling<'_> {
    pub fn text(&self) -> &str {
        match self {
            Filling::Code(code) => code.text(),
            Filling::Cut(text) => text,
        }
    }

    pub fn labelled_text(&self) -> &str {
        if let Filling::Code(code) = self {
            code.labelled_text()
        } else {
            self.text()
        }
    }

    pub fn is(&self, other: Code) -> bool {
        match self {
            Filling::Code(own) => own.words().map(normal).eq(other.words().map(normal)),
            Filling::Cut(text) => text == other.text(),
        }
    }
}

impl<'a> Fillings<'a> {
    /// Fills the holes so that the pattern spells `value`, and says whether it can.
    pub fn fit(&mut self, pattern: &[ShapeWord], value: Expression<'a>) -> bool {
        let code = value.code;
        if code.tokens().len() == 1 && pattern.contains(&ShapeWord::Text("#")) {
            return self.cut(pattern, code.text()).is_some();
        }
        if let [
            ShapeWord::Text("!cast"),
            _,
            _,
            _,
            ShapeWord::Text("("),
            name @ ..,
            _,
        ] = pattern
            && matches!(value.variable(), Some(Target::Def(_)))
        {
            return self.cut(name, &format!("\"{}\"", code.text())).is_some();
        }
        let mut next = code.span.start;
        for (index, word) in pattern.iter().enumerate() {
            let token = code.part(Span::token(next));
            match *word {
                _ if next >= code.span.end => return false,
                ShapeWord::Text(text)
                    if normal(text) == normal(token.text())
                        && matches!(code.reach_of(token), Reach::Anywhere | Reach::Fields) =>
                {
                    next += 1
                }
                ShapeWord::Hole(hole) => match part_before(value, token, pattern.get(index + 1)) {
                    Some(part) if self.fill(hole, part) => next = part.span.end,
                    _ => return false,
                },
                ShapeWord::Text(_) | ShapeWord::Private => return false,
            }
        }
        next == code.span.end
    }

    fn fill(&mut self, hole: usize, part: Code<'a>) -> bool {
        self.values[hole]
            .get_or_insert(Filling::Code(part))
            .is(part)
            && part.reach() <= Reach::Scope
            && self.takes(hole, part)
    }

    /// Whether the argument's type allows a value. The class may ask for more than its parents do.
    fn takes(&self, hole: usize, part: Code) -> bool {
        let eval = self.class.eval();
        let wanted = self.class.signature.params[hole].ty;
        let expression = Expression::at(eval, part.site());
        if let (TypeKind::Bits(width), Some(number)) = (
            eval.type_kind(wanted),
            expression.and_then(Expression::number),
        ) {
            let digits = part.text().strip_prefix("0b").map(str::len);
            return digits.map_or(width >= i64::BITS || number >> width == 0, |digits| {
                digits == width as usize
            });
        }
        let Some(value) = expression.and_then(Expression::value) else {
            return true;
        };
        let is_among_its_classes = |class: &ClassId| {
            let own = eval
                .classes_of(value.ty())
                .iter()
                .filter_map(|&own| eval.class_named(own));
            own.into_iter().any(|own| own.is_or_derives_from(*class))
        };
        eval.classes_of(wanted).iter().all(is_among_its_classes)
    }

    /// The argument that gives these letters when it is pasted.
    fn spelled(&self, hole: usize, letters: &str) -> Option<String> {
        let eval = self.class.eval();
        let ty = self.class.signature.params[hole].ty;
        let is_it = match eval.type_kind(ty) {
            TypeKind::String => return Some(format!("\"{letters}\"")),
            TypeKind::Int => letters
                .parse()
                .is_ok_and(|number: i64| number.to_string() == letters),
            _ => {
                eval.type_kind(ty) == TypeKind::Record
                    && eval.record(letters).is_some_and(|record| record.fits(ty))
            }
        };
        is_it.then(|| letters.to_owned())
    }

    /// Finds the one open hole of `"print" # name # "Operand"` in a string.
    fn cut(&mut self, pattern: &[ShapeWord], string: &str) -> Option<()> {
        fn content(literal: &str) -> Option<&str> {
            let code = literal
                .strip_prefix("[{")
                .and_then(|rest| rest.strip_suffix("}]"));
            let string = || {
                literal
                    .strip_prefix('"')?
                    .strip_suffix('"')
                    .filter(|inner| !inner.contains(['"', '\\']))
            };
            code.or_else(string)
        }
        // A paste with a block of code in it is code.
        let is_code =
            |word: &ShapeWord| matches!(word, ShapeWord::Text(text) if text.starts_with("[{"));
        if pattern.iter().any(is_code) != string.starts_with("[{") {
            return None;
        }
        // The known text before the open hole, and that after it.
        let mut sides = [String::new(), String::new()];
        let mut open = None;
        for piece in pattern.split(|word| *word == ShapeWord::Text("#")) {
            let side = &mut sides[usize::from(open.is_some())];
            match *piece {
                [ShapeWord::Text(text)] => *side += content(text)?,
                [ShapeWord::Hole(hole)] => match &self.values[hole] {
                    Some(known) if known.text().chars().all(td_syntax::text::is_word) => {
                        *side += known.text()
                    }
                    Some(known) => *side += content(known.text())?,
                    None if open.is_none() => open = Some(hole),
                    None => return None,
                },
                _ => return None,
            }
        }
        let middle = content(string)?
            .strip_prefix(&sides[0])?
            .strip_suffix(&sides[1])?;
        match open {
            Some(hole) => self.values[hole] = Some(Filling::Cut(self.spelled(hole, middle)?)),
            None if middle.is_empty() => {}
            None => return None,
        }
        Some(())
    }
}

/// The smallest part of `value` that starts at `start` and is followed by `next`, or by nothing.
fn part_before<'a>(
    value: Expression<'a>,
    start: Code<'a>,
    next: Option<&ShapeWord>,
) -> Option<Code<'a>> {
    let mut ends = Vec::new();
    for expr in value.descendants().filter(|expr| expr.code.contains(start)) {
        let children: Vec<_> = expr.children().map(|child| child.code.span).collect();
        if expr.code.span.start == start.span.start {
            ends.push(expr.code.span.end);
        }
        // Several pieces of a paste can fill one hole.
        if matches!(expr.syntax.kind, td_eval::hir::ExprKind::Paste(..)) {
            ends.extend(
                children
                    .iter()
                    .skip_while(|child| child.start != start.span.start)
                    .map(|child| child.end),
            );
        }
    }
    let is_followed_rightly = |&end: &u32| match next {
        Some(word) => {
            end < value.code.span.end
                && *word == ShapeWord::Text(start.part(Span::token(end)).text())
        }
        None => end == value.code.span.end,
    };
    let end = ends.into_iter().filter(is_followed_rightly).min()?;
    Some(start.part(Span {
        start: start.span.start,
        end,
    }))
}
