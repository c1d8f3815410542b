//! Where to show an error in an instruction's operands: at the innermost class, def, `let` or defm
//! all of whose instructions have it. So an error in a template is shown once, and an error in one
//! use of a sound template at that use.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use td_eval::{
    ClassId, Derived, Evaluation, How, Link, Location, Record, RecordId, Site, Snapshot, spelling,
};
use td_llvm::instruction::Instruction;
use td_llvm::operands::{OperandCheck, OperandError, Place};
use td_sema::origin::{Step, origin};
use td_sema::{Analysis, Code, OrderedMap, Statement, operands, words};
use td_syntax::{TextRange, TextSize};

use crate::Finding;

/// How many of the instructions that have an error are pointed at.
const INSTRUCTIONS_SHOWN: usize = 4;

/// One error, with the instructions that have it for the same reason.
pub(crate) struct Blamed<'a> {
    pub error: OperandError,
    pub location: Location,
    /// Where the name is written, if that was found.
    pub mention: Option<Mention>,
    pub records: Vec<Record<'a>>,
}

/// A `$name` in the source.
#[derive(Clone, Copy)]
pub(crate) struct Mention {
    /// Without the `$`.
    pub name: Location,
    /// The word before it, in `Class:$name`.
    pub class: Option<Location>,
}

impl Mention {
    /// Where the name at `path` in a record's field is written.
    pub fn of(record: Record, field: &str, path: &[Step], name: &str) -> Option<Mention> {
        let written =
            origin(record, record.eval().name(field)?, path).filter(|written| written.is_exact)?;
        if let Some(token) = written.name {
            let class = operands::dag_part_named_by(token).and_then(|(_, part)| part.class());
            return Some(Mention {
                name: token.letters(),
                class: class.map(Code::location),
            });
        }
        // A name that is pasted together is written nowhere as a whole.
        let range = TextRange::at(written.place.range.start(), TextSize::of(name));
        let is_whole = matches!(path.last(), Some(Step::Offset(_)))
            && written.place.range.contains_range(range);
        is_whole.then_some(Mention {
            name: Location {
                range,
                ..written.place
            },
            class: None,
        })
    }

    pub fn whole(self) -> Location {
        Location {
            range: self
                .class
                .map_or(self.name.range, |class| class.range.cover(self.name.range)),
            ..self.name
        }
    }
}

impl Blamed<'_> {
    /// "`ADD`", or "`ADD` (and 3 more)".
    pub fn subject(&self) -> String {
        match self.records.len() - 1 {
            0 => format!("`{}`", self.records[0].name()),
            more => format!("`{}` (and {more} more)", self.records[0].name()),
        }
    }

    /// Whether `place` is in the statement that is blamed, so that a change there harms no sound instruction.
    pub fn is_near(&self, place: Location) -> bool {
        let eval = self.records[0].eval();
        let contributor = |place: Location| Some(Contributor::of(statement_at(eval, place)?));
        contributor(place) == contributor(self.location)
    }

    /// Adds where the name is used, and the first instructions.
    pub fn add_uses(&self, finding: &mut Finding) {
        finding.relate(self.mention.map(Mention::whole), "the name is written here");
        for record in self.records.iter().take(INSTRUCTIONS_SHOWN) {
            finding.relate(
                record.eval().locate(record.origin().site),
                format!("in `{}`", record.name()),
            );
        }
    }

    fn operand_names(&self) -> Vec<Cow<'_, str>> {
        Instruction::of(self.records[0])
            .map(Instruction::operand_names)
            .unwrap_or_default()
    }

    /// "it has `$a`, `$b`"
    pub fn operands(&self) -> String {
        let names = self.operand_names();
        if names.is_empty() {
            return "it has no operands".to_owned();
        }
        format!(
            "it has {}",
            words::joined(names.iter().map(|name| format!("`${name}`")))
        )
    }

    /// The operand that the name is a misspelling of.
    pub fn meant(&self) -> Option<String> {
        spelling::closest(
            &self.error.name,
            self.operand_names()
                .iter()
                .map(|name| (name.as_bytes(), name)),
        )
        .map(Cow::to_string)
    }
}

/// The check of the patterns, which two lints read.
struct PatternCheck(OperandCheck);

impl Derived for PatternCheck {
    fn derive(snapshot: &Snapshot) -> PatternCheck {
        PatternCheck(OperandCheck::of(snapshot, Place::Pattern))
    }
}

/// The `wanted` errors in one place of all instructions, each once.
pub(crate) fn blame<'a>(
    analysis: &'a Analysis,
    place: Place,
    wanted: fn(&OperandError) -> bool,
) -> Vec<Blamed<'a>> {
    let eval = &*analysis.snapshot;
    let check = match place {
        Place::Pattern => &analysis.snapshot.derived::<PatternCheck>().0,
        _ => &OperandCheck::of(&analysis.snapshot, place),
    };
    let errors: Vec<_> = check
        .errors
        .iter()
        .filter(|(_, error)| wanted(error))
        .collect();
    if errors.is_empty() {
        return Vec::new();
    }
    let mut by_name = FxHashMap::<&str, Vec<RecordId>>::default();
    for (record, error) in &errors {
        by_name.entry(&error.name).or_default().push(*record);
    }
    let all = tally(eval, &check.checked);
    let failing: FxHashMap<_, _> = by_name
        .into_iter()
        .map(|(name, records)| (name, tally(eval, &records)))
        .collect();
    let mut blamed = OrderedMap::default();
    for (record, error) in &errors {
        td_eval::checkpoint();
        let record = eval.by_id(*record);
        let always_fails = |contributor: Contributor| {
            failing[&*error.name].get(&contributor) >= all.get(&contributor)
        };
        let Some((location, mention)) = culprit(record, place, error, always_fails) else {
            continue;
        };
        let new = || Blamed {
            error: error.clone(),
            location,
            mention,
            records: Vec::new(),
        };
        let known = blamed.entry(location).or_insert_with(new);
        if known.error.name == error.name {
            known.records.push(record);
        }
    }
    blamed.into_values().collect()
}

/// The place to show an error at, and where its name is written.
fn culprit(
    record: Record,
    place: Place,
    error: &OperandError,
    always_fails: impl Fn(Contributor) -> bool,
) -> Option<(Location, Option<Mention>)> {
    let eval = record.eval();
    let is_encoding = place == Place::Encoding;
    let route = route(
        record,
        if is_encoding {
            &error.name
        } else {
            place.field()
        },
        is_encoding,
    );
    let mention = if is_encoding {
        Some(Mention {
            name: route.first()?.0.location(),
            class: None,
        })
    } else {
        Mention::of(record, place.field(), &error.path, &error.name)
    };
    let written_in = mention.and_then(|mention| statement_at(eval, mention.name));
    let first = route.iter().position(|(code, _)| {
        written_in.is_some_and(|written| written.code == code.statement().code)
    });
    let is_culprit = |&step: &usize| always_fails(route[step].1);
    let step = (first.unwrap_or(0)..route.len())
        .find(is_culprit)
        .or(route.len().checked_sub(1))?;
    let location = match mention {
        Some(mention) if first == Some(step) => mention.whole(),
        _ => heading(route[step].0),
    };
    Some((location, mention))
}

fn statement_at(eval: &Evaluation, place: Location) -> Option<Statement<'_>> {
    Code::token_at(eval, place.file, place.range.start()).map(Code::statement)
}

/// The code through which a field's value, or else its declaration, reaches the record, from the innermost out.
fn route<'a>(record: Record<'a>, field: &str, declared: bool) -> Vec<(Code<'a>, Contributor)> {
    let eval = record.eval();
    let mut route = Vec::new();
    let history = eval
        .name(field)
        .map(|field| record.history(field))
        .unwrap_or_default();
    if let Some(last) = history
        .iter()
        .rfind(|step| !declared || step.how == How::Declaration)
    {
        let start = last.value.filter(|_| !declared).unwrap_or(last.name);
        for code in [start]
            .iter()
            .chain(last.through.iter().rev())
            .filter_map(|&site| Code::at(eval, site))
        {
            route.push((code, Contributor::of(code.statement())));
        }
    }
    for (link, chain) in record.origin().outwards().zip(chains(record)) {
        if let Some(code) = Code::at(eval, link.site) {
            route.push((
                if link.link == Link::Inherited {
                    code
                } else {
                    code.statement().code
                },
                chain,
            ));
        }
    }
    route
}

/// The name of the statement around some code. In a `let`, which has none, it is the code itself.
fn heading(code: Code) -> Location {
    let statement = code.statement();
    if statement.syntax.let_items().is_empty() {
        statement.heading().location()
    } else {
        code.location()
    }
}

/// Something that has a part in making instructions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Contributor {
    Class(ClassId),
    Statement(Site),
    /// A digest of a def and some defms outwards from it. The other defs of those defms have no part in it.
    Chain(u64),
}

impl Contributor {
    fn of(statement: Statement) -> Contributor {
        let class = statement
            .is_class()
            .then(|| statement.code.eval.class(statement.heading().text()))
            .flatten();
        class.map_or(Contributor::Statement(statement.code.site()), |class| {
            Contributor::Class(class.id())
        })
    }
}

/// One for each link of the record's origin, from its def outwards.
fn chains(record: Record) -> impl Iterator<Item = Contributor> {
    record.origin().outwards().scan(0, |digest, link| {
        *digest = td_eval::digest(&(*digest, link.site));
        Some(Contributor::Chain(*digest))
    })
}

/// How often each contributor has a part in some instructions.
fn tally(eval: &Evaluation, records: &[RecordId]) -> FxHashMap<Contributor, usize> {
    let mut tally = FxHashMap::default();
    let mut links = FxHashMap::<Site, usize>::default();
    let mut shapes = FxHashMap::default();
    for record in records.iter().map(|&id| eval.by_id(id)) {
        td_eval::checkpoint();
        for link in record.origin().links() {
            *links.entry(link.site).or_default() += 1;
        }
        for chain in chains(record) {
            *tally.entry(chain).or_default() += 1;
        }
        shapes.entry(record.shape_id()).or_insert((record, 0)).1 += 1;
    }
    for (record, count) in shapes.into_values() {
        for class in record.ancestors() {
            *tally.entry(Contributor::Class(class)).or_default() += count;
        }
    }
    for (site, count) in links {
        td_eval::checkpoint();
        for (unit, stmt) in eval.enclosing(site) {
            *tally
                .entry(Contributor::Statement(unit.site(stmt.span)))
                .or_default() += count;
        }
    }
    tally
}
