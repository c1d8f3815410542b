//! `InstAlias`: another spelling of an instruction.

use td_eval::Record;
use td_sema::Fields;
use td_sema::problem::Spot;

use super::call::{Checked, DagArgument, InstructionDag, Wanted, is_member, is_subclass};
use super::strings::{operand_tokens, runs_on, unclosed, unparsable};
use super::syntax::{AsmParser, Syntaxes};
use super::text::{ASM_FIELD, AsmText};
use crate::instruction::{Operand, parts_of};
use crate::operands::it_has;
use crate::registers::Registers;
use crate::registers::wrappers::register_class;
use crate::{Problem, Rule, generators};

const RESULT: &str = "ResultInst";
/// Since this version, the parts of an operand are given as a dag of their own, and no longer one by one, and types need not agree.
const NESTED_PARTS_SINCE: u32 = 22;
/// How deep the dags of a result are searched for names. Only parts nest, and only once.
const DEEPEST: usize = 4;

/// An operand that an alias takes from its text.
struct AliasOperand<'a> {
    name: String,
    class: Record<'a>,
    given: DagArgument<'a>,
}

/// An alias whose arguments are being matched with its instruction's operands.
struct Alias<'a, 'c> {
    call: &'c InstructionDag<'a>,
    registers: &'c Registers,
    bound: Vec<AliasOperand<'a>>,
}

/// The first thing that is wrong in an alias.
pub(super) fn check(record: Record, registers: &Registers, syntaxes: &Syntaxes) -> Checked {
    let is_printed = record
        .number("EmitPriority")
        .is_some_and(|priority| priority > 0);
    let refused_by = if is_printed {
        generators::ASSEMBLY
    } else {
        generators::PARSER
    };
    let Some(call) = InstructionDag::of(record, RESULT, Rule::InstructionAlias, refused_by)? else {
        return Ok(());
    };
    for (index, given) in call.given.iter().enumerate() {
        let clashes = |other: &&DagArgument| {
            other.name == given.name
                && other.value.value != given.value.value
                && other.value.as_def().is_some()
        };
        if given.name.is_some()
            && given.value.as_def().is_some()
            && let Some(first) = call.given[..index].iter().find(clashes)
        {
            return Err(call.two_classes(first, given));
        }
    }
    let mut alias = Alias {
        call: &call,
        registers,
        bound: Vec::new(),
    };
    alias.bind_all()?;
    for parser in syntaxes.parsers_of(record) {
        alias.parse(record, parser)?;
    }
    Ok(())
}

fn unparsed(spot: Spot, message: String) -> Problem {
    Problem::new(Rule::InstructionAlias, generators::PARSER, spot, message)
}

fn nests_parts(class: Record) -> bool {
    class.eval().root().llvm_version >= NESTED_PARTS_SINCE
}

/// Whether the parser reads the parts of a complex operand one by one.
fn is_parsed_in_parts(class: Record) -> bool {
    class
        .record_in("ParserMatchClass")
        .is_none_or(|parsed| parsed.text("Name") == "Imm")
}

impl<'a> Alias<'a, '_> {
    fn bind_all(&mut self) -> Checked {
        let call = self.call;
        // Each argument is for a whole operand if it suits that, and else for the next part.
        let mut wanted = Vec::new();
        for operand in call.constraints.untied() {
            let suits = |whole: &Wanted| {
                call.given
                    .get(wanted.len())
                    .is_none_or(|given| self.misfit(given, whole).is_none())
            };
            match call.whole(operand) {
                Some(whole) if suits(&whole) || nests_parts(whole.class) => wanted.push(whole),
                _ => wanted.extend(call.parts(operand)),
            }
        }
        for (given, (wanted, operand)) in call
            .given
            .iter()
            .zip(wanted.iter().zip(call.constraints.untied()))
        {
            if nests_parts(wanted.class) && !operand.parts().is_empty() {
                self.check_nested(given, wanted, operand)?;
            }
        }
        if wanted.len() != call.given.len() {
            let labels: Vec<_> = wanted.into_iter().map(|wanted| wanted.label).collect();
            return Err(call.wrong_count(&labels));
        }
        for (given, wanted) in call.given.iter().zip(&wanted) {
            if let Some(why) = self.misfit(given, wanted) {
                return Err(call.misfit(given, wanted, why));
            }
            self.bind(given, wanted.class)?;
        }
        Ok(())
    }

    /// An operand that has parts takes another operand, or a dag of its own class with an argument for each.
    fn check_nested(
        &self,
        given: &DagArgument<'a>,
        whole: &Wanted,
        operand: &Operand<'a>,
    ) -> Checked {
        let call = self.call;
        let inner = DagArgument::all_in(given.value, &given.spot);
        let is_own_dag = given.value.as_dag().is_some_and(|dag| {
            dag.operator().as_def() == Some(whole.class.def_id()) && inner.len() == operand.width()
        });
        if !is_own_dag
            && given
                .value
                .as_record()
                .is_none_or(|def| !def.is_a("Operand"))
        {
            let why = format!(
                "is not all of that; give {} as `({} …)`",
                td_sema::words::counted(operand.width(), "part"),
                whole.class.label()
            );
            return Err(call.misfit(given, whole, &why));
        }
        if inner.len() > 1 {
            for (given, wanted) in inner.iter().zip(call.parts(operand)) {
                if let Some(why) = self.misfit(given, &wanted) {
                    return Err(call.misfit(given, &wanted, why));
                }
            }
        }
        Ok(())
    }

    /// Why an argument does not suit an operand.
    fn misfit(&self, given: &DagArgument, wanted: &Wanted) -> Option<&'static str> {
        let class = wanted.class;
        let is_known = class.is_a("Operand")
            || register_class(class).is_some_and(|class| self.registers.class(class.id).is_some());
        let is_nested = given.value.as_dag().is_some() && nests_parts(class);
        if !is_known
            || is_nested
            || given.is_no_register()
            || given.value.as_def() == Some(class.def_id())
        {
            return None;
        }
        if given.is_number() {
            return (!class.is_a("Operand") || parts_of(class).len() > 1).then_some("is a number");
        }
        let Some(def) = given.value.as_record() else {
            return Some("is neither a class, a register nor a number");
        };
        if given.register().is_some() {
            let optional = parts_of(class)
                .first()
                .and_then(|(part, _)| part.as_record())
                .filter(|_| class.is_a("OptionalDefOperand"));
            return match register_class(optional.unwrap_or(class)) {
                Some(class) => {
                    (!is_member(self.registers, def, class)).then_some("is no member of that")
                }
                None => Some("is a register"),
            };
        }
        match (register_class(def), register_class(class)) {
            (Some(inner), Some(outer)) => {
                (!is_subclass(self.registers, inner, outer)).then_some("is not within that")
            }
            (None, None) if def.is_a("Operand") => {
                let type_of = |operand: Record| operand.get("Type").map(|value| value.value);
                (type_of(def) != type_of(class) && !nests_parts(class))
                    .then_some("is of another type")
            }
            (None, Some(_)) if def.is_a("RegClassByHwMode") => None,
            _ => Some("is something else"),
        }
    }

    fn bind(&mut self, given: &DagArgument<'a>, class: Record<'a>) -> Checked {
        let is_fixed =
            given.register().is_some() || matches!(given.value.view(), td_eval::View::Int(_));
        if is_fixed && let Some(name) = &given.name {
            let message = format!(
                "`{}` is fixed, so it cannot be named `${name}`",
                given.value
            );
            return Err(self.call.problem(given.spot.clone(), message).into());
        }
        if given.spot.path.len() < DEEPEST {
            for inner in DagArgument::all_in(given.value, &given.spot) {
                self.bind(&inner, inner.value.as_record().unwrap_or(class))?;
            }
        }
        let Some(def) = given
            .value
            .as_record()
            .filter(|_| !is_fixed && !given.is_no_register())
        else {
            return Ok(());
        };
        if given.name.is_none() && def.id == class.id {
            let message = format!("this `{}` needs a name, as in `:$name`", def.label());
            return Err(self.call.problem(given.spot.clone(), message).into());
        }
        let name = given.name.as_deref().unwrap_or_default();
        let parts = parts_of(class);
        if parts.len() < 2 || nests_parts(class) || !is_parsed_in_parts(class) {
            self.bound.push(AliasOperand {
                name: name.to_owned(),
                class: def,
                given: given.clone(),
            });
            return Ok(());
        }
        for (class, part) in parts {
            let name = format!("{name}.{}", part.unwrap_or_default());
            self.bound
                .extend(class.as_record().map(|class| AliasOperand {
                    name,
                    class,
                    given: given.clone(),
                }));
        }
        Ok(())
    }

    /// The text and the result must name the same operands.
    fn parse(&self, record: Record, parser: &AsmParser) -> Checked {
        let text = AsmText::new(&record.text(ASM_FIELD), parser.variant);
        if let Some(problem) = unclosed(&text) {
            return Err(problem.into());
        }
        let tokens = operand_tokens(record, &text, parser)?.unwrap_or_default();
        let find = |name: &str| self.bound.iter().find(|bound| bound.name == name);
        let absent: Vec<_> = self
            .bound
            .iter()
            .filter(|bound| tokens.iter().all(|token| token.name != bound.name))
            .collect();
        for (index, token) in tokens.iter().enumerate() {
            let name = token.name;
            let letters = text.spot(token.letters.clone());
            let Some(bound) = find(name) else {
                let problem = runs_on(&text, token, |name| find(name).is_some())
                    .unwrap_or_else(|| self.unbound(name, letters, &absent));
                return Err(problem.into());
            };
            if let Some(problem) = unparsable(bound.class, bound.given.spot.clone()) {
                return Err(problem.into());
            }
            if tokens[..index]
                .iter()
                .filter(|earlier| earlier.name == name)
                .count()
                > self.call.constraints.ties.len()
            {
                let message =
                    format!("`${name}` is in the text again, and only a tied operand can be");
                return Err(unparsed(letters, message).about(name).into());
            }
        }
        let Some(bound) = absent.first() else {
            return Ok(());
        };
        let message = match &*bound.name {
            "" => format!(
                "this `{}` needs a name that the alias has in its text",
                bound.class.label()
            ),
            name => format!(
                "the alias has `${name}` in its result, but not in its text; give it a fixed value"
            ),
        };
        Err(unparsed(bound.given.spot.clone(), message)
            .about(&bound.name)
            .because(Spot::field(ASM_FIELD), "its text")
            .into())
    }

    /// The problem of a name in the text that the result lacks. `absent` are those that only the result has.
    fn unbound(&self, name: &str, letters: Spot, absent: &[&AliasOperand]) -> Problem {
        let message = format!("the alias has `${name}` in its text, but not in its result");
        let problem = unparsed(letters.clone(), message)
            .about(name)
            .because(Spot::field(RESULT), "its result");
        if let [only] = absent
            && !only.name.is_empty()
        {
            return problem.meaning(letters, &only.name);
        }
        let known: Vec<_> = self.bound.iter().map(|bound| &*bound.name).collect();
        problem.suggesting(letters, known.iter().copied(), &it_has(&known))
    }
}
