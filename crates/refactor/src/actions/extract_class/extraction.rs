//! The class that some defs can share: its parents, its lines and its arguments, and what it would save.

use td_eval::Unit;
use td_sema::declarations::default_of;
use td_sema::{Call, Code, Definition, Expression, Member, Reach, order};

use super::arguments::{Arguments, Filler};
use super::template::{Hole, Part, Place, Template, holes, is_shareable, template_of};

/// What an argument costs a reader, at each def and in the class, and what a computed value or a `!cast` does, in characters.
const ARGUMENT_COST: isize = 6;
const DECLARATION_COST: isize = 25;
const INDIRECTION_COST: isize = 20;
/// How many values of a class may be computed, and how many defs found by their names.
const MOST_INDIRECTIONS: usize = 3;

/// How many shared lines it takes to outweigh a member or a parent that a def still has for itself.
const LEFT_MEMBER: usize = 2;
const LEFT_PARENT: usize = 3;
/// The least part of a def's body that the class must take, in percent, if the class is plain and if it is not.
const SHARE_OF_TEXT: (usize, usize) = (50, 60);

pub(super) struct Extraction<'r, 'a> {
    pub defs: Vec<&'r Definition<'a>>,
    /// The calls of the defs' first parents, which the class stands for.
    pub parents: Vec<Template>,
    pub rows: Vec<Row<'r, 'a>>,
    pub arguments: Arguments<'a>,
}

/// A member of the class.
pub(super) struct Row<'r, 'a> {
    /// As each def has it.
    pub members: Vec<&'r Member<'a>>,
    pub value: Template,
}

/// Which differences between the defs' bodies become arguments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Differences {
    Evident,
    All,
}

impl<'r, 'a> Extraction<'r, 'a> {
    /// None if the defs, which have one first parent, share no more than that.
    pub fn of(
        defs: Vec<&'r Definition<'a>>,
        differences: Differences,
    ) -> Option<Extraction<'r, 'a>> {
        td_eval::checkpoint();
        let place = order::outermost_in_file(defs.first()?.code());
        let mut arguments = Arguments::new(defs.iter().map(|def| def.plain_name()).collect());
        let mut parents = Vec::new();
        if !defs[0].parents.is_empty() {
            parents.push(first_parent(&defs, place, &mut arguments)?);
        }
        parents.extend(
            (1..defs[0].parents.len()).map_while(|position| later_parent(&defs, position, place)),
        );
        let mut rows: Vec<_> = defs[0]
            .members
            .iter()
            .filter_map(|member| Row::of(&defs, member, place, differences))
            .collect();
        let mut extraction = Extraction {
            defs,
            parents,
            rows: Vec::new(),
            arguments,
        };
        let lines: Vec<_> = extraction
            .parents
            .iter()
            .chain(rows.iter().map(|row| &row.value))
            .collect();
        extraction.arguments.add_evident(&lines);
        for row in rows.iter_mut().filter(|_| differences == Differences::All) {
            row.pass_whole(&mut extraction.arguments, extraction.defs[0]);
        }
        let is_filled = |line: &Template| extraction.arguments.fillers(line).is_some();
        let filled = extraction
            .parents
            .iter()
            .take_while(|line| is_filled(line))
            .count();
        rows.retain(|row| is_filled(&row.value));
        extraction.parents.truncate(filled);
        extraction.rows = rows;
        extraction.drop_rows_that_must_stay();
        let lines: Vec<_> = extraction
            .parents
            .iter()
            .chain(extraction.rows.iter().map(|row| &row.value))
            .collect();
        extraction.arguments.keep_for(&lines);
        (extraction.defs.len() > 1 && extraction.shared_lines() > 0).then_some(extraction)
    }

    /// A member that must stay can hold back those after it, so this is repeated until none drops out.
    fn drop_rows_that_must_stay(&mut self) {
        loop {
            let count = self.rows.len();
            for (index, def) in self.defs.iter().enumerate() {
                let later = &def.parents[self.parents.len()..];
                let leaving = def.leading(&def.statement.outer_lets(), |member| {
                    self.rows
                        .iter()
                        .any(|row| row.members[index].code == member.code)
                        && (later.is_empty()
                            || member
                                .code
                                .words()
                                .all(|word| Definition::inherited(later, word).is_none()))
                });
                self.rows.retain(|row| {
                    leaving
                        .iter()
                        .any(|member| member.code == row.members[index].code)
                });
            }
            if self.rows.len() == count {
                return;
            }
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = &Template> {
        self.parents
            .iter()
            .chain(self.rows.iter().map(|row| &row.value))
    }

    /// Whether the defs are operands of instructions.
    pub fn is_of_operands(&self) -> bool {
        let parent = self.defs[0].parents.first().and_then(|call| call.class());
        parent.is_some_and(td_llvm::roles::makes_operands)
    }

    /// How many members and further parents the defs no longer spell.
    pub fn shared_lines(&self) -> usize {
        self.rows.len() + self.parents.len().saturating_sub(1)
    }

    /// Whether the class pastes nothing, or only strings and leaves nothing in the defs.
    pub fn is_plain(&self) -> bool {
        self.lines().flatten().all(|part| match part {
            Part::Pasted { is_code, cast, .. } => {
                !is_code && cast.is_none() && self.most_left() == 0
            }
            _ => true,
        })
    }

    /// How many defs the class finds by their names.
    pub fn casts(&self) -> usize {
        self.lines()
            .flatten()
            .filter(|part| matches!(part, Part::Pasted { cast: Some(_), .. }))
            .count()
    }

    fn indirections(&self) -> usize {
        let fillers = self
            .lines()
            .filter_map(|line| self.arguments.fillers(line))
            .flatten();
        self.casts()
            + fillers
                .filter(|filler| filler.is_computed())
                .collect::<td_sema::OrderedSet<_>>()
                .len()
    }

    /// About how many characters a reader is spared.
    pub fn saving(&self) -> isize {
        let mut saving = -INDIRECTION_COST * self.indirections() as isize;
        saving -= self.arguments.all.len() as isize
            * (DECLARATION_COST + ARGUMENT_COST * self.defs.len() as isize);
        for (index, def) in self.defs.iter().enumerate().skip(1) {
            let parents = def.parents[..self.parents.len()]
                .iter()
                .skip(1)
                .map(|call| call.code);
            let members = self.rows.iter().map(|row| row.members[index].code);
            saving += parents
                .chain(members)
                .flat_map(Code::words)
                .map(str::len)
                .sum::<usize>() as isize;
        }
        saving
    }

    /// The weight of what the def that keeps most still has for itself.
    pub fn most_left(&self) -> usize {
        let left = |def: &&Definition| {
            LEFT_MEMBER * (def.members.len() - self.rows.len())
                + LEFT_PARENT * (def.parents.len() - self.parents.len())
        };
        self.defs.iter().map(left).max().unwrap_or(0)
    }

    /// Whether the class holds most of what each def says, and not just a few flags.
    pub fn is_what_the_defs_are(&self) -> bool {
        let is_flag = |row: &Row| {
            row.members[0]
                .value
                .is_none_or(|value| ["0", "1", "true", "false"].contains(&value.code.text()))
        };
        let most_left = self.most_left();
        let says_something = self.parents.len() > 1 || !self.rows.iter().all(is_flag);
        let least = if self.is_plain() {
            SHARE_OF_TEXT.0
        } else {
            SHARE_OF_TEXT.1
        };
        let length = |code: Code| code.text().len();
        let is_mostly_shared = self.defs.iter().enumerate().all(|(index, def)| {
            let shared: usize = self
                .rows
                .iter()
                .map(|row| length(row.members[index].code))
                .sum();
            let all: usize = def.members.iter().map(|member| length(member.code)).sum();
            100 * shared >= least * all
        });
        most_left == 0 || (says_something && is_mostly_shared && most_left <= self.shared_lines())
    }

    /// Whether there are enough defs for the arguments and the indirections that a reader must follow.
    pub fn is_clearer(&self) -> bool {
        let allowed = (self.defs.len() - 1).min(MOST_INDIRECTIONS);
        let numbers = self
            .arguments
            .all
            .iter()
            .filter(|own| own.hole.after_word.is_some())
            .count();
        self.indirections() <= allowed
            && self.arguments.all.len() <= allowed + 1
            && self.shared_lines() > 1
            && (numbers < 2 || self.most_left() == 0)
            && self.casts_pay()
    }

    /// A `!cast` hides a name from a search. That pays only for several defs, and for an argument that they need anyway.
    fn casts_pay(&self) -> bool {
        let (casts, others): (Vec<_>, Vec<_>) = self
            .lines()
            .flatten()
            .partition(|part| matches!(part, Part::Pasted { cast: Some(_), .. }));
        let arguments = |parts: &[&Part]| {
            let fillers = parts
                .iter()
                .filter_map(|part| self.arguments.fillers(std::slice::from_ref(part)))
                .flatten();
            fillers.filter_map(Filler::argument).collect::<Vec<_>>()
        };
        let needed = arguments(&others);
        casts.is_empty()
            || (self.defs.len() > 2 && arguments(&casts).iter().all(|own| needed.contains(own)))
    }

    /// Whether the file gets shorter, if each member has a line of its own.
    pub fn is_shorter(&self) -> bool {
        let emptied = self
            .defs
            .iter()
            .filter(|def| !self.rows.is_empty() && def.members.len() == self.rows.len());
        let saved = self.defs.len() * self.shared_lines() + emptied.count();
        // The class has a header, a closing brace and a blank line.
        saved > self.shared_lines() + 2
    }
}

/// Whether what is the same in some expressions is known above `place`.
fn is_known_above(all: &[Expression], place: &Unit) -> bool {
    let is_in_all = |name: &Code| {
        all.iter()
            .all(|expr| expr.code.words().any(|word| word == name.text()))
    };
    all[0]
        .code
        .names()
        .map(|(name, _)| name)
        .filter(is_in_all)
        .all(|name| order::can_stand_above(name, place))
}

/// The call of a parent, with `argument` for each column of values that one of the defs gives, and its default if one does not.
fn call_template(
    calls: &[Call],
    place: &Unit,
    mut argument: impl FnMut(&[Expression], Place, Option<String>) -> Option<Template>,
) -> Option<Template> {
    let class = calls[0]
        .class()
        .filter(|_| order::can_stand_above(calls[0].name(), place))?;
    let given: Vec<_> = calls.iter().map(|call| call.given()).collect();
    let count = given
        .iter()
        .filter_map(|own| own.iter().rposition(Option::is_some))
        .max()
        .map_or(0, |last| last + 1);
    let mut template = vec![Part::Source(class.name().into_owned())];
    for (position, param) in class.signature.params.iter().enumerate().take(count) {
        let default = default_of(class.eval(), class.signature, position)
            .filter(|default| default.code.reach() == Reach::Anywhere);
        let column: Vec<_> = given
            .iter()
            .map(|own| own[position].or(default))
            .collect::<Option<_>>()?;
        let is_left_out = given.iter().any(|own| own[position].is_none());
        let default = default
            .filter(|_| is_left_out)
            .map(|default| default.code.text().to_owned());
        if !is_known_above(&column, place) {
            return None;
        }
        template.push(Part::Source(
            if position == 0 { "<" } else { ", " }.to_owned(),
        ));
        template.extend(argument(
            &column,
            Place::of_param(class.eval(), param),
            default,
        )?);
    }
    if count > 0 {
        template.push(Part::Source(">".to_owned()));
    }
    Some(template)
}

/// The class must stand for the first parent, so whatever differs in its call is an argument.
fn first_parent(defs: &[&Definition], place: &Unit, arguments: &mut Arguments) -> Option<Template> {
    let calls: Vec<_> = defs
        .iter()
        .map(|def| def.parents.first().copied())
        .collect::<Option<_>>()?;
    call_template(&calls, place, |column, place, default| {
        let is_same = column
            .iter()
            .all(|expr| expr.code.reads_like(column[0].code) && is_shareable(expr.code));
        let template = match Hole::of_values(column, &place).filter(|_| !is_same) {
            Some(hole) => vec![Part::Value(hole)],
            None => template_of(column, &place)?,
        };
        for (hole, is_pasted) in holes(&template) {
            if !is_pasted || arguments.filler(hole, true).is_none() {
                hole.ty.as_ref()?;
                arguments.add(
                    hole,
                    default
                        .clone()
                        .filter(|_| !is_pasted && template.len() == 1),
                );
            }
        }
        Some(template)
    })
}

fn later_parent(defs: &[&Definition], position: usize, place: &Unit) -> Option<Template> {
    let name = defs[0].parents[position].name();
    let call = |def: &&Definition<'_>| {
        def.parents
            .get(position)
            .is_some_and(|call| call.name().reads_like(name))
    };
    if !defs.iter().all(call) {
        return None;
    }
    let calls: Vec<_> = defs.iter().map(|def| def.parents[position]).collect();
    call_template(&calls, place, |column, place, _| {
        template_of(column, &place)
    })
}

impl<'r, 'a> Row<'r, 'a> {
    /// None unless each def has exactly one member that sets what `model` sets.
    fn of(
        defs: &[&'r Definition<'a>],
        model: &Member,
        place: &Unit,
        differences: Differences,
    ) -> Option<Row<'r, 'a>> {
        let mut members = Vec::new();
        for def in defs {
            let mut alike = def
                .members
                .iter()
                .filter(|member| member.sets_same_place(model));
            let (Some(only), None) = (alike.next(), alike.next()) else {
                return None;
            };
            members.push(only);
        }
        if model.head().reach() != Reach::Anywhere || !order::can_stand_above(model.head(), place) {
            return None;
        }
        if members.iter().all(|member| member.value.is_none()) {
            return Some(Row {
                members,
                value: Vec::new(),
            });
        }
        let values: Vec<_> = members
            .iter()
            .map(|member| member.value)
            .collect::<Option<_>>()?;
        let own = Place {
            ty: defs[0].value_type(model),
            argument: None,
        };
        let value = if is_known_above(&values, place) {
            template_of(&values, &own)?
        } else {
            vec![Part::Value(
                Hole::of_values(&values, &own).filter(|_| differences == Differences::All)?,
            )]
        };
        Some(Row { members, value })
    }

    /// Makes an argument of the whole value, if the others do not give it.
    fn pass_whole(&mut self, arguments: &mut Arguments, def: &Definition) {
        let member = self.members[0];
        let place = Place {
            ty: def.value_type(member),
            argument: Some(member.field().to_owned()),
        };
        let values: Vec<_> = self
            .members
            .iter()
            .filter_map(|member| member.value)
            .collect();
        if arguments.fillers(&self.value).is_none()
            && let Some(hole) = Hole::of_values(&values, &place).filter(|hole| hole.ty.is_some())
        {
            arguments.add(&hole, None);
            self.value = vec![Part::Value(hole)];
        }
    }

    pub fn differs(&self) -> bool {
        !holes(&self.value).is_empty()
    }
}
