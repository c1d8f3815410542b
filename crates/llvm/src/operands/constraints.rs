//! An instruction's `Constraints` and `DisableEncoding`: which operands are tied, written early or left out.

use std::ops::Range;

use td_sema::Fields;
use td_sema::problem::{Spot, TextChange};

use super::{unknown_operand, with_lists};
use crate::instruction::{Instruction, Operand, OperandList};
use crate::{Problem, Rule, generators};

const FIELD: &str = "Constraints";
const EARLY: &str = "@earlyclobber";
const BLANKS: [char; 2] = [' ', '\t'];

/// One operand of the machine instruction: a plain operand, or a part of a complex one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MachineOperand {
    /// A place in [`Constraints::operands`].
    pub operand: usize,
    /// Which of its parts. A plain operand has just part 0.
    pub part: usize,
}

/// An instruction's operands, with what its constraints say of them.
pub struct Constraints<'a> {
    instruction: Instruction<'a>,
    /// All but `variable_ops`.
    pub operands: Vec<Operand<'a>>,
    /// Each output with the input that is tied to it.
    pub ties: Vec<(MachineOperand, MachineOperand)>,
    early: Vec<MachineOperand>,
    /// Those that `DisableEncoding` names.
    pub unencoded: Vec<MachineOperand>,
    /// What is wrong in the two strings.
    pub problems: Vec<Problem>,
}

/// The stretches of a text between some characters, without the empty ones.
fn stretches<'t>(text: &'t str, separators: &'t [char]) -> impl Iterator<Item = Range<usize>> + 't {
    let mut next = 0;
    let ranges = text.split(separators).map(move |stretch| {
        let start = next;
        next += stretch.len() + 1;
        start..start + stretch.len()
    });
    ranges.filter(|range| !range.is_empty())
}

fn problem(spot: Spot, message: impl Into<String>) -> Problem {
    Problem::new(
        Rule::OperandConstraint,
        generators::INSTRUCTIONS,
        spot,
        message,
    )
}

impl<'a> Constraints<'a> {
    /// Reads both strings, and goes on after an error.
    pub fn of(instruction: Instruction<'a>) -> Constraints<'a> {
        let mut all = Constraints {
            instruction,
            operands: instruction.fixed_operands(),
            ties: Vec::new(),
            early: Vec::new(),
            unencoded: Vec::new(),
            problems: Vec::new(),
        };
        let text = instruction.0.text(FIELD);
        for range in stretches(&text, &[',']) {
            if let Err(problem) = all.read(&text, range) {
                all.problems.push(*problem);
            }
        }
        let text = instruction.0.text("DisableEncoding");
        for range in stretches(&text, &[',', ' ', '\t']) {
            match all.whole_part(
                &text[range.clone()],
                Spot::field("DisableEncoding"),
                range.start,
            ) {
                Ok(part) => all.unencoded.push(part),
                Err(problem) => all.problems.push(*problem),
            }
        }
        all
    }

    /// The output that a plain input is tied to, by the input's place.
    pub fn output_of(&self, input: usize) -> Option<&Operand<'a>> {
        let (output, _) = self.ties.iter().find(|(_, tied)| tied.operand == input)?;
        (self.operands[input].width() == 1).then(|| &self.operands[output.operand])
    }

    /// The operands without each input that is tied to an output of its own class. An alias gives arguments to these.
    pub(crate) fn untied(&self) -> Vec<&Operand<'a>> {
        let is_implied = |place: usize| {
            let class = self.operands[place].class().value;
            self.output_of(place)
                .is_some_and(|output| output.class().value == class)
        };
        let places = (0..self.operands.len()).filter(|&place| !is_implied(place));
        places.map(|place| &self.operands[place]).collect()
    }

    /// The same, by the input's name.
    pub fn tied_to(&self, input: &str) -> Option<&Operand<'a>> {
        self.output_of(self.find(input)?.operand)
    }

    /// An operand's place, and then that of the one that it is tied with.
    pub fn with_tied(&self, place: usize) -> Vec<usize> {
        let mut places = vec![place];
        for (output, input) in &self.ties {
            if output.operand == place {
                places.push(input.operand);
            } else if input.operand == place {
                places.push(output.operand);
            }
        }
        places
    }

    /// The operand or the part that has this name.
    pub fn find(&self, name: &str) -> Option<MachineOperand> {
        self.operands
            .iter()
            .enumerate()
            .find_map(|(place, operand)| {
                let whole = operand.is_named(name).then_some(0);
                let part = whole.or_else(|| operand.part_names().position(|part| part == name))?;
                Some(MachineOperand {
                    operand: place,
                    part,
                })
            })
    }

    /// What `$name` or `$name.part` stands for. It is written at offset `start` of a string.
    pub(crate) fn part(
        &self,
        written: &str,
        string: Spot,
        start: usize,
    ) -> Result<MachineOperand, Box<Problem>> {
        let spot = string.clone().bytes(start..start + written.len());
        let Some(path) = written.strip_prefix('$') else {
            return Err(problem(
                spot,
                format!("`{written}` is no operand; a name begins with `$`"),
            )
            .into());
        };
        let (name, inner) = path
            .split_once('.')
            .map_or((path, None), |(name, inner)| (name, Some(inner)));
        let Some(found) = self.find(name) else {
            let letters = string.bytes(start + 1..start + 1 + name.len());
            return Err(
                unknown_operand(self.instruction, name, letters, generators::INSTRUCTIONS).into(),
            );
        };
        let Some(inner) = inner else { return Ok(found) };
        let operand = &self.operands[found.operand];
        let parts = operand.parts();
        match parts
            .iter()
            .position(|(_, own)| own.as_deref() == Some(inner))
        {
            Some(part) if operand.is_named(name) => Ok(MachineOperand { part, ..found }),
            _ => Err(with_lists(
                problem(spot, format!("`${name}` has no part `{inner}`")).about(path),
                None,
            )
            .into()),
        }
    }

    /// The same, where a complex operand cannot stand as a whole.
    fn whole_part(
        &self,
        written: &str,
        string: Spot,
        start: usize,
    ) -> Result<MachineOperand, Box<Problem>> {
        let found = self.part(written, string.clone(), start)?;
        let operand = &self.operands[found.operand];
        if operand.width() > 1 && operand.dollar_name() == written {
            let first = operand.parts()[0].1.clone().unwrap_or("part".into());
            let message = format!(
                "`{written}` has {} parts; name one of them, as in `{written}.{first}`",
                operand.width()
            );
            return Err(with_lists(
                problem(string.bytes(start..start + written.len()), message).about(&written[1..]),
                None,
            )
            .into());
        }
        Ok(found)
    }

    /// Reads one constraint: `$out = $in` or `@earlyclobber $out`. The generators mind each blank.
    fn read(&mut self, text: &str, range: Range<usize>) -> Result<(), Box<Problem>> {
        let written = &text[range.clone()];
        let spot = Spot::text(FIELD, range.clone());
        // The operand whose name runs to the end of the constraint.
        let last = |rest: &str| {
            let name = rest.trim_start_matches(BLANKS);
            self.whole_part(name, Spot::field(FIELD), range.end - name.len())
        };
        if let Some(tidy) = tidied(written) {
            let message = format!("the generators mind the blanks in a constraint; write `{tidy}`");
            let change = TextChange::Replace(written.to_owned(), tidy.clone());
            return Err(problem(spot.clone(), message)
                .mended_by(format!("Change to `{tidy}`"), spot, change)
                .into());
        }
        if let Some(rest) = written
            .strip_prefix(EARLY)
            .filter(|rest| rest.starts_with(BLANKS))
        {
            let part = last(rest)?;
            self.refuse_second(part, rest.trim(), spot)?;
            self.early.push(part);
            return Ok(());
        }
        let sides = written
            .split_once('=')
            .filter(|(left, right)| left.ends_with(BLANKS) && right.starts_with(BLANKS));
        let Some(((left, right), first)) =
            sides.and_then(|sides| Some((sides, stretches(sides.0, &BLANKS).next()?)))
        else {
            return Err(problem(
                spot,
                format!("`{written}` is no constraint; write `$out = $in` or `{EARLY} $out`"),
            )
            .into());
        };
        let name = &left[first.clone()];
        let mut pair = [
            (
                self.whole_part(name, Spot::field(FIELD), range.start + first.start)?,
                name,
            ),
            (last(right)?, right.trim()),
        ];
        pair.sort();
        self.tie(pair, spot)
    }

    fn tie(
        &mut self,
        [(output, first), (input, second)]: [(MachineOperand, &str); 2],
        spot: Spot,
    ) -> Result<(), Box<Problem>> {
        let list = self.operands[output.operand].list;
        if list == self.operands[input.operand].list {
            let both = if list == OperandList::Outs {
                "outputs"
            } else {
                "inputs"
            };
            let message = format!(
                "`{first}` and `{second}` are both {both}; only an input can be tied to an output"
            );
            return Err(with_lists(problem(spot, message), None).into());
        }
        self.refuse_second(input, second, spot.clone())?;
        if self.ties.iter().any(|&(other, _)| other == output) {
            return Err(
                problem(spot, format!("another input is tied to `{first}` already")).into(),
            );
        }
        self.ties.push((output, input));
        Ok(())
    }

    fn refuse_second(
        &self,
        part: MachineOperand,
        name: &str,
        spot: Spot,
    ) -> Result<(), Box<Problem>> {
        if self.early.contains(&part) || self.ties.iter().any(|&(_, input)| input == part) {
            return Err(problem(
                spot,
                format!("`{name}` has a constraint already, and can have only one"),
            )
            .into());
        }
        Ok(())
    }
}

/// A constraint with the blanks that the generators want, if it has others.
fn tidied(written: &str) -> Option<String> {
    let is_name =
        |side: &str| side.trim().starts_with('$') && !side.trim().contains([' ', '\t', '=']);
    if let Some(name) = written
        .trim()
        .strip_prefix(EARLY)
        .filter(|name| is_name(name))
    {
        let is_tidy = written == written.trim() && name.starts_with(BLANKS);
        return (!is_tidy).then(|| format!("{EARLY} {}", name.trim()));
    }
    let (left, right) = written
        .split_once('=')
        .filter(|(left, right)| is_name(left) && is_name(right))?;
    let is_tidy = left.ends_with(BLANKS) && right.starts_with(BLANKS) && !right.ends_with(BLANKS);
    (!is_tidy).then(|| format!("{} = {}", left.trim(), right.trim()))
}
