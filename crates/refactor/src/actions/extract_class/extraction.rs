//! The class that some defs can share: its parents, its lines and its arguments.

use td_eval::Unit;
use td_sema::declarations::movable_default;
use td_sema::{Call, Code, Definition, Expression, Member, Reach, order};

use super::arguments::ClassArguments;
use super::template::{
    Expectation, Hole, TemplatePart, TextTemplate, holes, is_shareable, template_of,
};

pub(super) struct Extraction<'r, 'a> {
    pub defs: Vec<&'r Definition<'a>>,
    /// The calls of the defs' first parents, which the class stands for.
    pub parents: Vec<TextTemplate>,
    pub rows: Vec<ClassLine<'r, 'a>>,
    pub arguments: ClassArguments<'a>,
}

/// A member of the class.
pub(super) struct ClassLine<'r, 'a> {
    /// As each def has it.
    pub members: Vec<&'r Member<'a>>,
    pub value: TextTemplate,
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
        let mut arguments = ClassArguments::new(defs.iter().map(|def| def.plain_name()).collect());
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
            .filter_map(|member| ClassLine::of(&defs, member, place, differences))
            .collect();
        arguments.add_evident(&lines_of(&parents, &rows));
        if differences == Differences::All {
            for row in &mut rows {
                row.pass_whole(&mut arguments, defs[0]);
            }
        }
        let is_filled = |line: &TextTemplate| arguments.fillers(line).is_some();
        let filled = parents.iter().take_while(|line| is_filled(line)).count();
        parents.truncate(filled);
        rows.retain(|row| is_filled(&row.value));
        let mut extraction = Extraction {
            defs,
            parents,
            rows,
            arguments,
        };
        extraction.drop_rows_that_must_stay();
        let lines = lines_of(&extraction.parents, &extraction.rows);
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

    /// The calls of its parents, and then the values of its members.
    pub fn lines(&self) -> impl Iterator<Item = &TextTemplate> {
        lines_of(&self.parents, &self.rows).into_iter()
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
}

fn lines_of<'t>(parents: &'t [TextTemplate], rows: &'t [ClassLine]) -> Vec<&'t TextTemplate> {
    parents
        .iter()
        .chain(rows.iter().map(|row| &row.value))
        .collect()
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
    mut argument: impl FnMut(&[Expression], Expectation, Option<String>) -> Option<TextTemplate>,
) -> Option<TextTemplate> {
    let class = calls[0]
        .class()
        .filter(|_| order::can_stand_above(calls[0].name(), place))?;
    let given: Vec<_> = calls.iter().map(|call| call.given()).collect();
    let count = given
        .iter()
        .filter_map(|own| own.iter().rposition(Option::is_some))
        .max()
        .map_or(0, |last| last + 1);
    let mut template = vec![TemplatePart::Source(class.name().into_owned())];
    for (position, param) in class.signature.params.iter().enumerate().take(count) {
        let default = movable_default(class.eval(), class.signature, position);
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
        template.push(TemplatePart::Source(
            if position == 0 { "<" } else { ", " }.to_owned(),
        ));
        template.extend(argument(
            &column,
            Expectation::of_param(class.eval(), param),
            default,
        )?);
    }
    if count > 0 {
        template.push(TemplatePart::Source(">".to_owned()));
    }
    Some(template)
}

/// The class must stand for the first parent, so whatever differs in its call is an argument.
fn first_parent(
    defs: &[&Definition],
    place: &Unit,
    arguments: &mut ClassArguments,
) -> Option<TextTemplate> {
    let calls: Vec<_> = defs
        .iter()
        .map(|def| def.parents.first().copied())
        .collect::<Option<_>>()?;
    call_template(&calls, place, |column, place, default| {
        let is_same = column
            .iter()
            .all(|expr| expr.code.reads_like(column[0].code) && is_shareable(expr.code));
        let template = match Hole::of_values(column, &place).filter(|_| !is_same) {
            Some(hole) => vec![TemplatePart::Value(hole)],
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

fn later_parent(defs: &[&Definition], position: usize, place: &Unit) -> Option<TextTemplate> {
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

impl<'r, 'a> ClassLine<'r, 'a> {
    /// None unless each def has exactly one member that sets what `model` sets.
    fn of(
        defs: &[&'r Definition<'a>],
        model: &Member,
        place: &Unit,
        differences: Differences,
    ) -> Option<ClassLine<'r, 'a>> {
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
            return Some(ClassLine {
                members,
                value: Vec::new(),
            });
        }
        let values: Vec<_> = members
            .iter()
            .map(|member| member.value)
            .collect::<Option<_>>()?;
        let own = Expectation {
            ty: defs[0].value_type(model),
            argument: None,
        };
        let value = if is_known_above(&values, place) {
            template_of(&values, &own)?
        } else {
            vec![TemplatePart::Value(
                Hole::of_values(&values, &own).filter(|_| differences == Differences::All)?,
            )]
        };
        Some(ClassLine { members, value })
    }

    /// Makes an argument of the whole value, if the others do not give it.
    fn pass_whole(&mut self, arguments: &mut ClassArguments, def: &Definition) {
        let member = self.members[0];
        let place = Expectation {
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
            self.value = vec![TemplatePart::Value(hole)];
        }
    }

    /// Whether the defs have different values here.
    pub fn differs(&self) -> bool {
        !holes(&self.value).is_empty()
    }
}
