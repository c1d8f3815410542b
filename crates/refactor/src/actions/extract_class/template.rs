//! What several expressions have in common: one text, with holes where they differ.
//!
//! `"decodeUImm<4>"` and `"decodeUImm<7>"` are `"decodeUImm<" # □ # ">"`, and the hole has the values 4 and 7.

use td_eval::facts::Target;
use td_eval::hir::ExprKind;
use td_sema::{Code, Expression, Reach, Statement};
use td_syntax::literal;
use td_syntax::text::starts_word;
use td_syntax::{TextRange, TextSize};

/// C++ that is cut into more pieces on one line cannot be read any more.
const MOST_PIECES_OF_A_LINE: usize = 3;

/// Where the expressions differ.
#[derive(Clone)]
pub(super) struct Hole {
    /// What each def has there, as an argument would be written.
    pub values: Vec<String>,
    /// Their type, if it is known.
    pub ty: Option<String>,
    /// The name of the argument that they are given for.
    pub given_for: Option<String>,
    /// In a string, the word before it.
    pub after_word: Option<String>,
}

pub(super) enum TemplatePart {
    /// The same in all.
    Source(String),
    /// A whole expression.
    Value(Hole),
    /// A string or a block of code, or with a class to cast to, the name of a def.
    Pasted {
        pieces: Vec<PastedPiece>,
        is_code: bool,
        cast: Option<String>,
    },
}

pub(super) enum PastedPiece {
    Letters(String),
    Hole(Hole),
}

pub(super) type TextTemplate = Vec<TemplatePart>;

/// What is known of the place where some expressions stand.
#[derive(Clone, Default)]
pub(super) struct Expectation {
    pub ty: Option<String>,
    /// The argument that they are given for.
    pub argument: Option<String>,
}

impl Hole {
    /// Some expressions as a whole. None if one has a block of code, or cannot leave its def's body.
    pub fn of_values(all: &[Expression], place: &Expectation) -> Option<Hole> {
        let has_code = |expr: &Expression| {
            expr.descendants()
                .any(|part| matches!(part.syntax.kind, ExprKind::Code))
        };
        if all
            .iter()
            .any(|expr| has_code(expr) || expr.code.reach() > Reach::Scope)
        {
            return None;
        }
        Some(Hole {
            values: all
                .iter()
                .map(|expr| expr.code.labelled_text().to_owned())
                .collect(),
            ty: place.ty.clone(),
            given_for: place.argument.clone(),
            after_word: None,
        })
    }

    /// Its values, if each is a decimal number.
    pub fn numbers(&self) -> Option<Vec<i64>> {
        self.values.iter().map(|value| decimal(value)).collect()
    }
}

fn decimal(text: &str) -> Option<i64> {
    text.parse()
        .ok()
        .filter(|number: &i64| number.to_string() == text)
}

/// Whether some code means the same in a class as in a def.
pub(super) fn is_shareable(code: Code) -> bool {
    code.names()
        .all(|(name, _)| matches!(code.reach_of(name), Reach::Anywhere | Reach::Fields))
}

/// The template of some expressions. None if they differ in more than holes can stand for.
pub(super) fn template_of(all: &[Expression], place: &Expectation) -> Option<TextTemplate> {
    let model = *all.first()?;
    if all
        .iter()
        .all(|expr| expr.code.reads_like(model.code) && is_shareable(expr.code))
    {
        return Some(vec![TemplatePart::Source(model.code.text().to_owned())]);
    }
    let are_all = |test: fn(&Expression) -> bool| all.iter().all(test);
    let texts = all.iter().map(|expr| expr.code.text());
    let insides = || {
        texts
            .clone()
            .map(|text| &text[literal::inside(text)])
            .collect()
    };
    let pasted = |texts: Vec<&str>, is_code: bool, cast: Option<String>| {
        Some(vec![TemplatePart::Pasted {
            pieces: pieces_of(&texts, is_code)?,
            is_code,
            cast,
        }])
    };
    let is_def = |expr: &Expression| {
        matches!(expr.syntax.kind, ExprKind::Name)
            && matches!(expr.variable(), Some(Target::Def(_)))
    };
    let parts = if are_all(|expr| matches!(expr.syntax.kind, ExprKind::Code)) {
        pasted(insides(), true, None)
    } else if are_all(|expr| {
        expr.code.text() == format!("\"{}\"", expr.code.statement().heading().text())
    }) {
        // In one piece, this is `NAME`.
        Hole::of_values(all, place).map(|hole| {
            vec![TemplatePart::Pasted {
                pieces: vec![PastedPiece::Hole(hole)],
                is_code: false,
                cast: None,
            }]
        })
    } else if are_all(|expr| {
        matches!(expr.syntax.kind, ExprKind::String) && expr.code.tokens().len() == 1
    }) {
        pasted(insides(), false, None)
    } else if are_all(is_def) && place.ty.is_some() && !is_passed_on(place) {
        pasted(texts.clone().collect(), false, place.ty.clone())
            .map(|parts| with_names_from_defs(parts, all))
    } else {
        of_children(all)
    };
    parts.or_else(|| Some(vec![TemplatePart::Value(Hole::of_values(all, place)?)]))
}

/// Names each hole in the names of some defs after the argument that those defs give its values for.
fn with_names_from_defs(mut template: TextTemplate, names: &[Expression]) -> TextTemplate {
    let call_of = |name: &Expression<'_>| {
        let record = name.value()?.as_record()?;
        let call = Statement::around(record.eval(), record.origin().site)?
            .parents()
            .next()?;
        let params = call
            .callee()?
            .params
            .iter()
            .map(|param| record.eval().text(param.name).into_owned());
        Some(
            params
                .zip(call.given())
                .filter_map(|(param, value)| Some((param, value?.code.text().to_owned())))
                .collect::<Vec<_>>(),
        )
    };
    let given: Vec<_> = names
        .iter()
        .map(|name| call_of(name).unwrap_or_default())
        .collect();
    if let [TemplatePart::Pasted { pieces, .. }] = &mut template[..] {
        for piece in pieces {
            if let PastedPiece::Hole(hole) = piece {
                let is_it = |param: &&String| {
                    given
                        .iter()
                        .zip(&hole.values)
                        .all(|(own, value)| own.contains(&((*param).clone(), value.clone())))
                };
                hole.given_for = given[0].iter().map(|(param, _)| param).find(is_it).cloned();
            }
        }
    }
    template
}

/// Whether a def at this place is better given as it is than found by its name. Types and register classes are.
fn is_passed_on(place: &Expectation) -> bool {
    place.argument.is_some()
        && place
            .ty
            .as_deref()
            .is_some_and(td_llvm::roles::is_chosen_by_operands)
}

/// The template of expressions that differ only in the ones inside them.
fn of_children(all: &[Expression]) -> Option<TextTemplate> {
    let model = all[0];
    let children: Vec<Vec<_>> = all.iter().map(|expr| expr.children().collect()).collect();
    let frame = |index: usize| {
        let is_own = |token: &Code| {
            children[index]
                .iter()
                .all(|child| !child.code.contains(*token))
        };
        all[index]
            .code
            .tokens()
            .filter(is_own)
            .map(Code::text)
            .collect::<Vec<_>>()
    };
    let is_lookup = matches!(
        model.syntax.kind,
        ExprKind::Field(..) | ExprKind::Paste(..) | ExprKind::Operation(_)
    );
    let own_frame = frame(0);
    let differs =
        |index: usize| children[index].len() != children[0].len() || frame(index) != own_frame;
    if children[0].is_empty() || is_lookup || (1..all.len()).any(differs) {
        return None;
    }
    let source = |start: TextSize, end: TextSize| {
        TemplatePart::Source(
            model.code.text()[TextRange::new(start, end) - model.code.range().start()].to_owned(),
        )
    };
    let mut template = Vec::new();
    let mut done = model.code.range().start();
    for (position, child) in children[0].iter().enumerate() {
        template.push(source(done, child.code.range().start()));
        let column: Vec<_> = children.iter().map(|own| own[position]).collect();
        template.extend(template_of(&column, &place_in(model, position))?);
        done = child.code.range().end();
    }
    template.push(source(done, model.code.range().end()));
    Some(template)
}

/// The place of the child at `position`, which is known if that is an argument of a class.
fn place_in(outer: Expression, position: usize) -> Expectation {
    let param = outer.as_call().and_then(|call| {
        call.callee()?
            .params
            .get(call.position_of_written(position)?)
    });
    param.map_or_else(Expectation::default, |param| {
        Expectation::of_param(outer.code.eval, param)
    })
}

impl Expectation {
    pub fn of_param(eval: &td_eval::Evaluation, param: &td_eval::Param) -> Expectation {
        Expectation {
            ty: Some(eval.type_name(param.ty)),
            argument: Some(eval.text(param.name).into_owned()),
        }
    }
}

/// The words, numbers and single marks of a text. An escape stays with its letter.
fn atoms(text: &str) -> Vec<&str> {
    let bytes = text.as_bytes();
    let is_cut = |&at: &usize| {
        let is_inside_word = at > 0
            && at < bytes.len()
            && bytes[at - 1].is_ascii_alphanumeric()
            && bytes[at].is_ascii_alphanumeric();
        text.is_char_boundary(at)
            && !text[..at].ends_with('\\')
            && (!is_inside_word || starts_word(text, at))
    };
    let cuts: Vec<_> = (0..text.len()).filter(is_cut).chain([text.len()]).collect();
    cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).collect()
}

/// The pieces of some texts that differ only in numbers, or outside code in one stretch of letters.
fn pieces_of(texts: &[&str], is_code: bool) -> Option<Vec<PastedPiece>> {
    let atoms: Vec<_> = texts.iter().map(|text| atoms(text)).collect();
    let model = &atoms[0];
    let hole = |at: usize, values: Vec<String>, ty: &str| {
        let word = model[..at]
            .iter()
            .rfind(|atom| atom.starts_with(char::is_alphabetic));
        PastedPiece::Hole(Hole {
            values,
            ty: Some(ty.to_owned()),
            given_for: None,
            after_word: word.map(|&word| word.to_owned()),
        })
    };
    let is_same = |at: usize| atoms.iter().all(|own| own.get(at) == model.get(at));
    let is_number = |at: usize| atoms.iter().all(|own| decimal(own[at]).is_some());
    let is_short_code = is_code && !texts[0].contains(['\n', '\r']);
    // A function cannot be searched for once its name is cut. The size of a type, as in `int16_t`, is no part of a name.
    let is_in_name = |at: usize| {
        let is_letter = |at: usize| {
            model
                .get(at)
                .is_some_and(|atom| atom.starts_with(|c: char| c.is_alphabetic() || c == '_'))
        };
        let is_size = !is_short_code && model[at + 1..].concat().starts_with("_t");
        is_code && !is_size && (is_letter(at.wrapping_sub(1)) || is_letter(at + 1))
    };
    let is_aligned = atoms.iter().all(|own| own.len() == model.len());
    let mut pieces = Vec::new();
    if is_aligned && (0..model.len()).all(|at| is_same(at) || (is_number(at) && !is_in_name(at))) {
        for (at, atom) in model.iter().enumerate() {
            match pieces.last_mut() {
                _ if !is_same(at) => pieces.push(hole(
                    at,
                    atoms.iter().map(|own| own[at].to_owned()).collect(),
                    "int",
                )),
                Some(PastedPiece::Letters(letters)) => *letters += atom,
                _ => pieces.push(PastedPiece::Letters((*atom).to_owned())),
            }
        }
        return (!is_short_code || pieces.len() <= MOST_PIECES_OF_A_LINE).then_some(pieces);
    }
    if is_code {
        return None;
    }
    let shortest = atoms.iter().map(Vec::len).min()?;
    let before = (0..shortest).take_while(|&at| is_same(at)).count();
    let ends_alike = |&back: &usize| {
        atoms
            .iter()
            .all(|own| own[own.len() - 1 - back] == model[model.len() - 1 - back])
    };
    let after = (0..shortest - before).take_while(ends_alike).count();
    let middles = atoms
        .iter()
        .map(|own| format!("\"{}\"", own[before..own.len() - after].concat()));
    pieces.push(PastedPiece::Letters(model[..before].concat()));
    pieces.push(hole(before, middles.collect(), "string"));
    pieces.push(PastedPiece::Letters(model[model.len() - after..].concat()));
    pieces.retain(|piece| !matches!(piece, PastedPiece::Letters(letters) if letters.is_empty()));
    Some(pieces)
}

/// Each hole of a template, and whether it is pasted.
pub(super) fn holes(template: &[TemplatePart]) -> Vec<(&Hole, bool)> {
    let mut holes = Vec::new();
    for part in template {
        match part {
            TemplatePart::Source(_) => {}
            TemplatePart::Value(hole) => holes.push((hole, false)),
            TemplatePart::Pasted { pieces, .. } => {
                for piece in pieces {
                    if let PastedPiece::Hole(hole) = piece {
                        holes.push((hole, true));
                    }
                }
            }
        }
    }
    holes
}
