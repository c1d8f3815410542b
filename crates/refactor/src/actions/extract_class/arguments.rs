//! Which holes become arguments of the new class, and how each of the others is worked out of those.

use td_syntax::text::words_of;

use super::template::{Hole, PastedPiece, TemplatePart, TextTemplate, holes};

/// A class with more arguments is no clearer than its defs were, unless its parent needs them.
const MOST_ARGUMENTS: usize = 3;
/// A relation between the numbers of fewer defs may be chance.
const DEFS_FOR_A_RELATION: usize = 3;
/// A number that is further from an argument is not taken for that plus a constant.
const LARGEST_OFFSET: i64 = 4;

pub(super) struct ClassArgument {
    pub hole: Hole,
    /// What the defs that give nothing get.
    pub default: Option<String>,
    pub name: String,
}

pub(super) struct ClassArguments<'a> {
    pub all: Vec<ClassArgument>,
    /// The name of each def, if `NAME` is that.
    names: Option<Vec<&'a str>>,
}

/// What the class writes for a hole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Filler {
    Argument(usize),
    OwnName,
    Plus(usize, i64),
    Times(usize, i64),
    PowerOfTwo(usize),
}

fn unquoted(value: &str) -> &str {
    value.trim_matches('"')
}

impl<'a> ClassArguments<'a> {
    pub fn new(names: Option<Vec<&'a str>>) -> ClassArguments<'a> {
        ClassArguments {
            all: Vec::new(),
            names,
        }
    }

    /// Adds an argument for a hole, unless there is one.
    pub fn add(&mut self, hole: &Hole, default: Option<String>) {
        match self.filler(hole, false) {
            Some(Filler::Argument(known)) if self.all[known].hole.given_for.is_none() => {
                self.all[known].hole.given_for.clone_from(&hole.given_for);
            }
            Some(Filler::Argument(_)) => {}
            _ => self.all.push(ClassArgument {
                hole: hole.clone(),
                default,
                name: String::new(),
            }),
        }
    }

    /// Adds arguments for the holes that stand for one thing: a number in the defs' names, or what several `lines` share.
    pub fn add_evident(&mut self, lines: &[&TextTemplate]) {
        let all: Vec<_> = lines.iter().map(|line| holes(line)).collect();
        let uses = |hole: &Hole| {
            all.iter()
                .filter(|own| own.iter().any(|(other, _)| other.values == hole.values))
                .count()
        };
        let mut candidates: Vec<_> = all
            .iter()
            .flatten()
            .filter(|(hole, _)| hole.ty.is_some())
            .collect();
        candidates.sort_by_key(|(hole, _)| {
            (
                !self.is_in_names(hole),
                std::cmp::Reverse(uses(hole)),
                hole.given_for.is_none(),
            )
        });
        for &&(hole, is_pasted) in &candidates {
            let is_new = self.filler(hole, is_pasted).is_none();
            // Letters that are cut out of several strings hide those from a search, so they need more reason.
            let is_evident = if is_pasted && hole.numbers().is_none() {
                self.is_in_names(hole) && uses(hole) > 1 && hole.values.len() >= DEFS_FOR_A_RELATION
            } else {
                (hole.numbers().is_some() && self.is_in_names(hole)) || uses(hole) > 1
            };
            if is_new && is_evident && self.all.len() < MOST_ARGUMENTS {
                self.add(hole, None);
            }
        }
    }

    /// Whether each def has its value for this hole as a word of its name.
    fn is_in_names(&self, hole: &Hole) -> bool {
        let has = |(name, value): (&&str, &String)| {
            words_of(name)
                .iter()
                .any(|word| word.eq_ignore_ascii_case(unquoted(value)))
        };
        self.names
            .as_ref()
            .is_some_and(|names| names.iter().zip(&hole.values).all(has))
    }

    /// What the class can write for a hole, with the arguments that it has. A paste takes a def or a number for its text.
    pub fn filler(&self, hole: &Hole, is_pasted: bool) -> Option<Filler> {
        let spells = |values: &mut dyn Iterator<Item = &str>| {
            values.eq(hole.values.iter().map(|value| unquoted(value)))
        };
        let is_it = |own: &ClassArgument| {
            let is_plain =
                |value: &String| !value.starts_with("0b") && !unquoted(value).contains('"');
            let is_text = own
                .hole
                .ty
                .as_deref()
                .is_some_and(|ty| ty != "bit" && !ty.starts_with("bits<"))
                && own.hole.values.iter().all(is_plain);
            if is_pasted {
                is_text && spells(&mut own.hole.values.iter().map(|value| unquoted(value)))
            } else {
                own.hole.values == hole.values
            }
        };
        if let Some(index) = self.all.iter().position(is_it) {
            return Some(Filler::Argument(index));
        }
        if is_pasted
            && self
                .names
                .as_ref()
                .is_some_and(|names| spells(&mut names.iter().copied()))
        {
            return Some(Filler::OwnName);
        }
        let wanted = hole.numbers()?;
        let is_int = |(_, own): &(usize, &ClassArgument)| own.hole.ty.as_deref() == Some("int");
        self.all
            .iter()
            .enumerate()
            .filter(is_int)
            .find_map(|(index, own)| relation(index, &own.hole.numbers()?, &wanted))
    }

    /// What stands for each hole of a line. None if one has nothing.
    pub fn fillers(&self, line: &[TemplatePart]) -> Option<Vec<Filler>> {
        holes(line)
            .into_iter()
            .map(|(hole, is_pasted)| self.filler(hole, is_pasted))
            .collect()
    }

    /// Drops the arguments that none of these lines needs, and puts those with a default last.
    pub fn keep_for(&mut self, lines: &[&TextTemplate]) {
        let needed: Vec<_> = lines
            .iter()
            .filter_map(|line| self.fillers(line))
            .flatten()
            .filter_map(Filler::argument)
            .collect();
        for (position, argument) in std::mem::take(&mut self.all).into_iter().enumerate() {
            if needed.contains(&position) {
                self.all.push(argument);
            }
        }
        self.all.sort_by_key(|own| own.default.is_some());
    }

    /// The source of a line in the class.
    pub fn spell(&self, line: &TextTemplate) -> Option<String> {
        let mut text = String::new();
        for part in line {
            match part {
                TemplatePart::Source(source) => text += source,
                TemplatePart::Value(hole) => text += &self.spell_filler(self.filler(hole, false)?),
                TemplatePart::Pasted {
                    pieces,
                    is_code,
                    cast,
                } => {
                    let pasted = self.spell_pieces(pieces, *is_code)?;
                    text += &cast
                        .as_ref()
                        .map_or(pasted.clone(), |class| format!("!cast<{class}>({pasted})"));
                }
            }
        }
        Some(text)
    }

    fn spell_pieces(&self, pieces: &[PastedPiece], is_code: bool) -> Option<String> {
        let mut spelled = Vec::new();
        for piece in pieces {
            spelled.push(match piece {
                PastedPiece::Letters(letters) if is_code => format!("[{{{letters}}}]"),
                PastedPiece::Letters(letters) => format!("\"{letters}\""),
                PastedPiece::Hole(hole) => self.spell_filler(self.filler(hole, true)?),
            });
        }
        if let [PastedPiece::Hole(hole)] = pieces {
            let filler = self.filler(hole, true)?;
            let is_string = filler
                .argument()
                .is_none_or(|own| self.all[own].hole.values[0].starts_with('"'));
            if !is_string {
                return Some(format!("!cast<string>({})", spelled[0]));
            }
        }
        Some(spelled.join(" # "))
    }

    fn spell_filler(&self, filler: Filler) -> String {
        let name = filler.argument().map_or("NAME", |own| &self.all[own].name);
        match filler {
            Filler::Argument(_) | Filler::OwnName => name.to_owned(),
            Filler::Plus(_, offset) if offset < 0 => format!("!sub({name}, {})", -offset),
            Filler::Plus(_, offset) => format!("!add({name}, {offset})"),
            Filler::Times(_, factor) => format!("!mul({name}, {factor})"),
            Filler::PowerOfTwo(_) => format!("!shl(1, {name})"),
        }
    }

    /// What one def gives, without the defaults at the end.
    pub fn given_by(&self, def: usize) -> Vec<&str> {
        let is_needed = |own: &ClassArgument| own.default.as_ref() != Some(&own.hole.values[def]);
        let count = self
            .all
            .iter()
            .rposition(is_needed)
            .map_or(0, |last| last + 1);
        self.all[..count]
            .iter()
            .map(|own| own.hole.values[def].as_str())
            .collect()
    }
}

impl Filler {
    pub fn argument(self) -> Option<usize> {
        match self {
            Filler::OwnName => None,
            Filler::Argument(own)
            | Filler::Plus(own, _)
            | Filler::Times(own, _)
            | Filler::PowerOfTwo(own) => Some(own),
        }
    }

    pub fn is_computed(self) -> bool {
        !matches!(self, Filler::Argument(_) | Filler::OwnName)
    }
}

/// How the numbers `wanted` follow from those of an argument, if they plainly do.
fn relation(argument: usize, given: &[i64], wanted: &[i64]) -> Option<Filler> {
    let holds = |rule: &dyn Fn(i64) -> Option<i64>| {
        given
            .iter()
            .zip(wanted)
            .all(|(&from, &to)| rule(from) == Some(to))
    };
    let is_no_chance =
        given.iter().collect::<td_sema::OrderedSet<_>>().len() >= DEFS_FOR_A_RELATION;
    let offset = wanted[0].checked_sub(given[0])?;
    if (-LARGEST_OFFSET..=LARGEST_OFFSET).contains(&offset)
        && holds(&|from| from.checked_add(offset))
    {
        return Some(Filler::Plus(argument, offset));
    }
    if holds(&|from| 1i64.checked_shl(from.try_into().ok()?)) {
        return Some(Filler::PowerOfTwo(argument));
    }
    let factor = wanted[0].checked_div(given[0])?;
    (is_no_chance && holds(&|from| from.checked_mul(factor)))
        .then_some(Filler::Times(argument, factor))
}
