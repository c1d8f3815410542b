//! What the printer and the parser refuse in the text of an instruction or an alias.

use td_eval::{Record, View};
use td_sema::Fields;
use td_sema::operands::names_in;
use td_sema::problem::{Spot, TextChange};

use super::syntax::{AsmParser, OperandToken, Syntaxes};
use super::text::{ASM_FIELD, AsmText};
use crate::instruction::{Instruction, Operand};
use crate::operands::{Constraints, unknown_operand};
use crate::{Problem, Rule, generators};

const TWO_OPERANDS: &str = "TwoOperandAliasConstraint";
/// The fields that [`problems`] reads.
pub(super) const FIELDS: [&str; 8] = [
    "OutOperandList",
    "InOperandList",
    ASM_FIELD,
    "isCodeGenOnly",
    "AsmVariantName",
    "AsmMatchConverter",
    "Constraints",
    TWO_OPERANDS,
];

fn unparsed(spot: Spot, message: impl Into<String>) -> Problem {
    Problem::new(Rule::AsmString, generators::PARSER, spot, message)
}

/// The problem of a `{` without its `}`.
pub(super) fn unclosed(text: &AsmText) -> Option<Problem> {
    let message =
        "this `{` opens a choice between syntaxes, and is never closed; write `\\\\{` for a brace";
    let spot = Spot::text(ASM_FIELD, text.unclosed.map(|open| open..open + 1)?);
    Some(Problem::new(
        Rule::AsmString,
        generators::ASSEMBLY,
        spot,
        message,
    ))
}

/// What is wrong in an instruction's text, in any of the target's syntaxes.
pub(super) fn problems(instruction: Instruction, syntaxes: &Syntaxes) -> Vec<Problem> {
    let record = instruction.0;
    let whole = record.text(ASM_FIELD);
    let operands = instruction.fixed_operands();
    let mut problems = Vec::<Problem>::new();
    for &variant in &syntaxes.printed {
        let text = AsmText::new(&whole, variant);
        let flaw = text.flaw().map(|(range, message)| {
            Problem::new(
                Rule::AsmString,
                generators::PRINTER,
                text.spot(range),
                message,
            )
        });
        if let Some(problem) = unclosed(&text).or(flaw) {
            return vec![problem];
        }
        for (start, name) in names_in(&text.text) {
            if named(&operands, name).is_none()
                && problems
                    .iter()
                    .all(|known| known.name.as_deref() != Some(name))
            {
                let letters = text.spot(start..start + name.len());
                problems.push(unprintable(instruction, &operands, name, letters));
            }
        }
    }
    if problems.is_empty() && !record.flag("isCodeGenOnly") {
        for parser in syntaxes.parsers_of(record) {
            if let Err(problem) = parse(instruction, &operands, parser) {
                return vec![*problem];
            }
        }
    }
    problems
}

/// The problem of a name in the text that is no whole operand.
fn unprintable(
    instruction: Instruction,
    operands: &[Operand],
    name: &str,
    letters: Spot,
) -> Problem {
    let has_part = |operand: &&Operand| operand.part_names().any(|part| part == name);
    let Some(whole) = operands.iter().find(has_part) else {
        return unknown_operand(instruction, name, letters, generators::ASSEMBLY);
    };
    let message = format!(
        "`${name}` is a part of `{}`, and an asm string can name only the whole",
        whole.dollar_name()
    );
    Problem::new(Rule::UnknownOperand, generators::ASSEMBLY, letters, message)
        .about(name)
        .because(whole.spot(), "the operand")
}

fn named<'o, 'a>(operands: &'o [Operand<'a>], name: &str) -> Option<&'o Operand<'a>> {
    operands.iter().find(|operand| operand.is_named(name))
}

/// The operands that a parser finds in a text. None if it leaves the record out for naming one twice.
pub(super) fn operand_tokens<'t>(
    record: Record,
    text: &'t AsmText,
    parser: &AsmParser,
) -> Result<Option<Vec<OperandToken<'t>>>, Box<Problem>> {
    let is_instruction = Instruction::of(record).is_some();
    let way_out = if is_instruction {
        "; if it is never parsed, set `isCodeGenOnly`"
    } else {
        ""
    };
    let refuse = |bytes, what: &str| {
        Err(Box::new(unparsed(
            text.spot(bytes),
            format!("the assembly parser cannot read {what}{way_out}"),
        )))
    };
    let tokens = parser.tokens(&text.text);
    let Some(first) = tokens.first() else {
        return refuse(0..0, "an empty asm string");
    };
    if parser.has_mnemonic_first && text.text[first.clone()].starts_with('$') {
        return refuse(first.clone(), "an operand in the place of the mnemonic");
    }
    if let Some(offset) = text.text.find('\n') {
        return refuse(offset..offset + 1, "an asm string of several lines");
    }
    if let Some(offset) = text
        .text
        .find(&parser.comment)
        .filter(|_| !parser.comment.is_empty())
    {
        return refuse(
            offset..offset + parser.comment.len(),
            &format!("`{}`, which starts a comment", parser.comment),
        );
    }
    let minds_repeats = is_instruction && record.text("AsmMatchConverter").is_empty();
    let mut seen = Vec::new();
    for token in &tokens {
        let written = &text.text[token.clone()];
        if !written.starts_with('$') {
            continue;
        }
        if written.contains(':') {
            return refuse(token.clone(), &format!("the modifier in `{written}`"));
        }
        if minds_repeats && seen.contains(&written) {
            return Ok(None);
        }
        seen.push(written);
    }
    Ok(Some(
        tokens
            .into_iter()
            .filter_map(|token| parser.operand(&text.text, token))
            .collect(),
    ))
}

/// The problem of `$rd.w`, where the printer ends the name at the dot and the parser does not.
pub(super) fn runs_on(
    text: &AsmText,
    token: &OperandToken,
    is_known: impl Fn(&str) -> bool,
) -> Option<Problem> {
    let length = token
        .name
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    let name = Some(&token.name[..length]).filter(|name| is_known(name))?;
    let spot = text.spot(token.letters.start..token.letters.start + length);
    let message = format!(
        "the assembly parser takes all of `${}` for a name; write `${{{name}}}`",
        token.name
    );
    let change = TextChange::Replace(name.to_owned(), format!("{{{name}}}"));
    Some(unparsed(spot.clone(), message).mended_by(
        format!("Change to `${{{name}}}`"),
        spot,
        change,
    ))
}

/// The parser needs a class of its own for each operand that it reads.
pub(super) fn unparsable(class: Record, spot: Spot) -> Option<Problem> {
    let lacks_class = class.is_a("Operand")
        && class
            .get("ParserMatchClass")
            .is_some_and(|value| matches!(value.view(), View::Unset));
    if !lacks_class && !class.is_a("unknown_class") {
        return None;
    }
    Some(unparsed(
        spot,
        format!(
            "the assembly parser cannot read a `{}`, which has no `ParserMatchClass`",
            class.label()
        ),
    ))
}

fn parse(
    instruction: Instruction,
    operands: &[Operand],
    parser: &AsmParser,
) -> Result<(), Box<Problem>> {
    let text = AsmText::new(&instruction.0.text(ASM_FIELD), parser.variant);
    let Some(tokens) = operand_tokens(instruction.0, &text, parser)? else {
        return Ok(());
    };
    for token in &tokens {
        let problem = match named(operands, token.name) {
            Some(operand) => operand
                .class()
                .as_record()
                .and_then(|class| unparsable(class, operand.spot())),
            None => runs_on(&text, token, |name| named(operands, name).is_some()).or_else(|| {
                Some(unknown_operand(
                    instruction,
                    token.name,
                    text.spot(token.letters.clone()),
                    generators::PARSER,
                ))
            }),
        };
        if let Some(problem) = problem {
            return Err(problem.into());
        }
    }
    two_operand_problem(instruction, &tokens).map_or(Ok(()), |problem| Err(problem.into()))
}

/// `"$rn = $rd"` lets the first be left out of the text. Both must be in it.
fn two_operand_problem(instruction: Instruction, tokens: &[OperandToken]) -> Option<Problem> {
    let written = Some(instruction.0.text(TWO_OPERANDS)).filter(|written| !written.is_empty())?;
    let names = names_in(&written);
    if names.len() < 2 || !written.contains('=') {
        return Some(unparsed(
            Spot::field(TWO_OPERANDS),
            format!("`{TWO_OPERANDS}` has the form `$source = $destination`"),
        ));
    }
    let constraints = Constraints::of(instruction);
    // The parser knows a tied input by the name of its output.
    let is_in_text = |name: &str| {
        tokens.iter().any(|token| {
            constraints
                .tied_to(token.name)
                .and_then(|output| output.name.as_deref())
                .unwrap_or(token.name)
                == name
        })
    };
    let &(start, name) = names.iter().find(|(_, name)| !is_in_text(name))?;
    let letters = Spot::text(TWO_OPERANDS, start..start + name.len());
    let problem = unparsed(
        letters.clone(),
        format!(
            "`{TWO_OPERANDS}` names `${name}`, which the parser does not find in the asm string"
        ),
    );
    let known = tokens
        .iter()
        .map(|token| token.name)
        .filter(|&other| other != name);
    Some(
        problem
            .about(name)
            .suggesting(letters, known, "")
            .because(Spot::field(ASM_FIELD), "the asm string"),
    )
}
