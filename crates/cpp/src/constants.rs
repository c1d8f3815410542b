//! The integer constants of C++ headers: enumerators, `const` variables and macros.
//!
//! Includes are not followed and conditions not decided. A name is looked up among all the headers
//! given, and a constant is left out if its value is in any doubt.

use rustc_hash::{FxHashMap, FxHashSet};
use td_eval::{File, Location};

use crate::header::{CppDefinition, CppExpr, Header};
use crate::text_range;

/// How deep the evaluation of one constant may go, and how many steps it may take.
const DEEPEST: usize = 200;
const MOST_STEPS: usize = 10_000;
/// Larger numbers are shown in hexadecimal.
const LARGEST_DECIMAL: u64 = 255;

/// It displays as `ARMII::DomainMVE = 8 << 15`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its name without its scope.
    pub name: String,
    /// The namespaces and classes around it.
    pub scope: Vec<String>,
    /// Its value.
    pub value: u64,
    /// It is written as something shifted left by this much.
    pub shift: Option<u32>,
    /// Its name in the header.
    pub location: Location,
    /// Where its enum starts.
    pub enumeration: Option<usize>,
}

impl Constant {
    /// As code inside `namespace llvm` would write it.
    pub fn qualified_name(&self) -> String {
        let scopes = self.scope.iter().skip_while(|&scope| scope == "llvm");
        scopes
            .chain([&self.name])
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join("::")
    }
}

impl std::fmt::Display for Constant {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{} = {}",
            self.qualified_name(),
            shifted(self.value, self.shift)
        )
    }
}

/// `8 << 15`. Small numbers are decimal.
pub fn shifted(value: u64, shift: Option<u32>) -> String {
    let number = value >> shift.unwrap_or(0);
    let number = if number <= LARGEST_DECIMAL {
        number.to_string()
    } else {
        format!("{number:#x}")
    };
    shift.map_or(number.clone(), |shift| format!("{number} << {shift}"))
}

/// The constants of these headers whose values are known.
pub fn constants(headers: &[(File, &Header)]) -> Vec<Constant> {
    let mut evaluator = ConstantEvaluator {
        headers,
        by_name: Default::default(),
        known: Default::default(),
        steps: 0,
    };
    let places: Vec<_> = (headers.iter().enumerate())
        .flat_map(|(header, (_, parsed))| {
            (0..parsed.definitions.len()).map(move |index| (header, index))
        })
        .collect();
    for &place in &places {
        evaluator
            .by_name
            .entry(&evaluator.definition(place).name)
            .or_default()
            .push(place);
    }
    places
        .into_iter()
        .filter_map(|place| evaluator.constant(place))
        .collect()
}

/// The words that stand where an enumerator, a constant or a macro would be named. This is a glance
/// at the text, to tell which headers are worth parsing.
pub(crate) fn defined_names(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    text.lines().flat_map(move |line| {
        let code = line.split("//").next().unwrap_or(line).trim();
        let head = code.split('=').next().unwrap_or(code);
        let is_alone = !head.trim_end_matches([' ', ',']).contains(is_gap);
        let is_constant = code.contains("const") && head.len() < code.len() && !head.contains('(');
        let is_list = code.starts_with("enum") || code.starts_with("#define");
        let names = if is_list {
            code
        } else if is_alone || is_constant {
            head
        } else {
            ""
        };
        names.split(is_gap)
    })
}

/// The names that the headers' constants are computed from, and that none of them defines.
pub(crate) fn missing_names<'a>(headers: &[(File, &'a Header)]) -> FxHashSet<&'a str> {
    let definitions = headers.iter().flat_map(|(_, header)| &header.definitions);
    let mut pending: Vec<_> = definitions
        .clone()
        .map(|definition| &definition.value)
        .collect();
    let mut names = FxHashSet::default();
    while let Some(expr) = pending.pop() {
        match expr {
            CppExpr::Name(path) => names.extend(path.last().map(String::as_str)),
            CppExpr::Operation(_, operands) => pending.extend(operands),
            CppExpr::Call(callee, arguments) => {
                if !is_conversion(callee) {
                    names.insert(callee.as_str());
                }
                pending.extend(arguments);
            }
            CppExpr::Unknown | CppExpr::Number(_) | CppExpr::After(_) => {}
        }
    }
    let defined =
        definitions.flat_map(|found| found.parameters.iter().flatten().chain([&found.name]));
    for name in defined {
        names.remove(name.as_str());
    }
    names
}

/// A header, and a definition in it.
type DefinitionId = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
struct Number {
    value: i128,
    shift: Option<u32>,
}

impl From<i128> for Number {
    fn from(value: i128) -> Number {
        Number { value, shift: None }
    }
}

/// Where an expression stands.
#[derive(Clone, Copy)]
struct ConstantScope<'c> {
    place: DefinitionId,
    arguments: &'c [(&'c str, Number)],
    depth: usize,
}

struct ConstantEvaluator<'a> {
    headers: &'a [(File, &'a Header)],
    by_name: FxHashMap<&'a str, Vec<DefinitionId>>,
    known: FxHashMap<DefinitionId, Option<Number>>,
    steps: usize,
}

impl<'a> ConstantEvaluator<'a> {
    fn definition(&self, (header, index): DefinitionId) -> &'a CppDefinition {
        &self.headers[header].1.definitions[index]
    }

    fn constant(&mut self, place: DefinitionId) -> Option<Constant> {
        let CppDefinition {
            name,
            range,
            scope,
            enumeration,
            ..
        } = self.definition(place);
        self.steps = 0;
        // Both branches of an `#if` may define it.
        let mut twins = self.by_name[name.as_str()].clone();
        twins.retain(|&twin| twin.0 == place.0 && self.definition(twin).scope == *scope);
        let Number { value, shift } = self.agreed(&twins, 0).filter(|_| twins[0] == place)?;
        let location = Location {
            file: self.headers[place.0].0,
            range: text_range(range.clone()),
        };
        let value = u64::try_from(value).ok()?;
        Some(Constant {
            name: name.clone(),
            scope: scope.clone(),
            value,
            shift,
            location,
            enumeration: *enumeration,
        })
    }

    fn agreed(&mut self, places: &[DefinitionId], depth: usize) -> Option<Number> {
        let first = self.value(*places.first()?, depth)?;
        places[1..]
            .iter()
            .all(|&other| self.value(other, depth) == Some(first))
            .then_some(first)
    }

    fn value(&mut self, place: DefinitionId, depth: usize) -> Option<Number> {
        if let Some(&known) = self.known.get(&place) {
            return known;
        }
        self.known.insert(place, None);
        let definition = Some(self.definition(place)).filter(|found| found.parameters.is_none())?;
        let number = self.expr(
            &definition.value,
            ConstantScope {
                place,
                arguments: &[],
                depth,
            },
        );
        self.known.insert(place, number);
        number
    }

    /// The definitions that a name may mean: those in the nearest scope, and in the same header if any is.
    fn meanings(&self, path: &[String], from: DefinitionId) -> Option<Vec<DefinitionId>> {
        let (name, qualifiers) = path.split_last()?;
        let nearness = |place: DefinitionId| -> Option<(usize, bool)> {
            let outer = self.definition(place).scope.strip_suffix(qualifiers)?;
            let is_visible = self.definition(from).scope.starts_with(outer) && place != from;
            is_visible.then_some((outer.len(), place.0 == from.0))
        };
        let namesakes = self.by_name.get(name.as_str())?.iter().copied();
        let best = namesakes.clone().filter_map(nearness).max()?;
        Some(
            namesakes
                .filter(|&place| nearness(place) == Some(best))
                .collect(),
        )
    }

    fn expr(&mut self, expr: &CppExpr, outer: ConstantScope) -> Option<Number> {
        let context = ConstantScope {
            depth: outer.depth + 1,
            ..outer
        };
        self.steps += 1;
        match expr {
            _ if context.depth > DEEPEST || self.steps > MOST_STEPS => None,
            CppExpr::Unknown => None,
            CppExpr::Number(number) => Some((*number).into()),
            CppExpr::After(index) => Some(
                self.value((context.place.0, *index), context.depth)?
                    .value
                    .checked_add(1)?
                    .into(),
            ),
            CppExpr::Name(path) => match context
                .arguments
                .iter()
                .find(|(name, _)| path[..] == [*name])
            {
                Some(&(_, argument)) => Some(argument),
                None => self.agreed(&self.meanings(path, context.place)?, context.depth),
            },
            CppExpr::Operation(operator, operands) => {
                operate(operator, &self.each(operands, context)?)
            }
            CppExpr::Call(callee, arguments) => {
                let arguments = self.each(arguments, context)?;
                self.call(callee, &arguments, context)
            }
        }
    }

    fn each(&mut self, exprs: &[CppExpr], context: ConstantScope) -> Option<Vec<Number>> {
        exprs.iter().map(|expr| self.expr(expr, context)).collect()
    }

    fn call(&mut self, callee: &str, given: &[Number], context: ConstantScope) -> Option<Number> {
        match (
            self.meanings(&[callee.to_owned()], context.place)
                .as_deref(),
            given,
        ) {
            (Some(&[place]), _) => {
                let definition = self.definition(place);
                let names = definition
                    .parameters
                    .as_deref()
                    .filter(|names| names.len() == given.len())?;
                let arguments: Vec<_> = names
                    .iter()
                    .map(String::as_str)
                    .zip(given.iter().copied())
                    .collect();
                self.expr(
                    &definition.value,
                    ConstantScope {
                        arguments: &arguments,
                        ..context
                    },
                )
            }
            (None, &[number]) if is_conversion(callee) => Some(number),
            _ => None,
        }
    }
}

/// `static_cast<T>`, `uint64_t`, `UINT64_C` and the like.
fn is_conversion(callee: &str) -> bool {
    let name = callee.trim_start_matches("std::").to_ascii_lowercase();
    let is_integer = name.trim_start_matches('u').starts_with("int")
        && (name.ends_with("_t") || name.ends_with("_c"));
    is_integer || name.starts_with("static_cast") || matches!(&*name, "int" | "unsigned" | "long")
}

fn operate(operator: &str, operands: &[Number]) -> Option<Number> {
    let amount = |count: i128| u32::try_from(count).ok().filter(|&count| count < 64);
    let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
    let value = match (operator, &values[..]) {
        ("<<", &[left, right]) => {
            return Some(Number {
                value: left.checked_mul(1 << amount(right)?)?,
                shift: amount(right),
            });
        }
        ("?", &[condition, _, _]) => return Some(operands[if condition != 0 { 1 } else { 2 }]),
        ("+", &[operand]) => operand,
        ("-", &[operand]) => operand.checked_neg()?,
        ("~", &[operand]) => !operand,
        ("!", &[operand]) => (operand == 0).into(),
        (">>", &[left @ (0..), right]) => left >> amount(right)?,
        ("+", &[left, right]) => left.checked_add(right)?,
        ("-", &[left, right]) => left.checked_sub(right)?,
        ("*", &[left, right]) => left.checked_mul(right)?,
        ("/", &[left, right]) => left.checked_div(right)?,
        ("%", &[left, right]) => left.checked_rem(right)?,
        ("|", &[left, right]) => left | right,
        ("&", &[left, right]) => left & right,
        ("^", &[left, right]) => left ^ right,
        ("==" | "!=", &[left, right]) => ((left == right) == (operator == "==")).into(),
        ("<" | ">=", &[left, right]) => ((left < right) == (operator == "<")).into(),
        (">" | "<=", &[left, right]) => ((left > right) == (operator == ">")).into(),
        _ => return None,
    };
    // `A | B` of two values of one field is still a value of that field.
    let shift = operands[0]
        .shift
        .filter(|_| operator == "|" && operands[0].shift == operands[1].shift);
    Some(Number { value, shift })
}
