//! What a `$name` or a word in a string stands for: a member, a symbol of a rewrite, an op or a method.

use td_checks::GENERATORS;
use td_eval::{Location, Record};
use td_mlir::duties::method_name;
use td_mlir::rewrite::{Rewrite, pack_index};
use td_mlir::{Entity, OdsMemberKind};
use td_sema::operands::word_in;
use td_sema::problem::Spot;
use td_sema::{Call, Code, Expression, OrderedSet};
use td_syntax::{TextRange, TextSize};

use super::describe::{description, explanation, member_row, method_row};
use crate::doc::{Block, table};

/// How many of a statement's records are asked, and how many meanings a hover shows.
const RECORDS_ASKED: usize = 200;
const MOST_MEANINGS: usize = 4;

/// What a name means.
#[derive(Default)]
pub(crate) struct NameMeaning {
    /// Its hover.
    pub blocks: Vec<Block>,
    /// Where it is declared.
    pub places: Vec<Location>,
}

/// The records that a token has a part in.
pub(crate) fn records_at(token: Code<'_>) -> impl Iterator<Item = Record<'_>> {
    token
        .statement()
        .affected_records()
        .into_iter()
        .take(RECORDS_ASKED)
}

/// The member or the symbol that `$name` is in the records of a token. None in a builder that has its own.
pub(crate) fn of_operand(token: Code, name: &str) -> Option<NameMeaning> {
    let header = token.statement().header();
    if GENERATORS
        .iter()
        .flat_map(|generator| generator.operand_scopes(header, name))
        .any(|scope| scope.contains(token))
    {
        return None;
    }
    let mut rows = OrderedSet::default();
    let mut places = OrderedSet::default();
    for record in records_at(token) {
        if let Some((row, spot)) = member_named(record, name).or_else(|| symbol_named(record, name))
        {
            rows.insert(row);
            places.extend(spot.place(record).map(|placed| placed.location));
        }
    }
    let rows: Vec<_> = rows.into_iter().take(MOST_MEANINGS).collect();
    (!rows.is_empty()).then(|| NameMeaning {
        blocks: vec![Block::Fixed(table(&rows))],
        places: places.into_iter().collect(),
    })
}

/// The row of an op's member, and its letters.
pub(crate) fn member_named(record: Record, name: &str) -> Option<(Vec<String>, Spot)> {
    let member = Entity::of(record)?
        .members()
        .into_iter()
        .find(|member| member.name == name)?;
    let mut row = member_row(&member);
    row.extend(
        member
            .wrapper
            .map(|wrapper| td_mlir::about::summary(wrapper)),
    );
    Some((row, member.letters()))
}

fn symbol_named(record: Record, name: &str) -> Option<(Vec<String>, Spot)> {
    let rewrite = Rewrite::of(record)?;
    let symbol = rewrite.find(name)?;
    let row = match symbol.owner {
        Some((op, position)) => {
            let mut members = op.members();
            members.retain(|member| position.is_some() || member.kind == OdsMemberKind::Result);
            let position = position.or_else(|| pack_index(name).filter(|_| name != symbol.name));
            let owner = format!("of {}", op.ir_name().unwrap_or_default());
            match members
                .get(position.unwrap_or(0))
                .filter(|_| position.is_some() || members.len() == 1)
            {
                Some(member) => [&member_row(member)[..3], &[owner]].concat(),
                None => vec!["the results".to_owned(), owner],
            }
        }
        None => vec![format!("${name}"), "what C++ gives".to_owned()],
    };
    Some((row, symbol.spot.clone()))
}

/// The trait that a string is given to.
fn trait_around(string: Code<'_>) -> Option<Record<'_>> {
    let call = Call::around(string)
        .filter(|call| call.heir.is_none())
        .last()?;
    Expression::at(string.eval, call.code.site())?
        .value()?
        .as_record()
}

/// The ops or the methods that a string can name, if it is given to a trait that takes those.
pub(crate) fn words_for(string: Code) -> Option<Vec<String>> {
    let own = trait_around(string)?;
    if td_mlir::declares_methods(own) {
        return Some(
            td_mlir::methods_of(own)
                .into_iter()
                .map(|method| method_name(method).into_owned())
                .collect(),
        );
    }
    td_mlir::ops_named_by(own).first()?;
    Some(
        Entity::all(string.eval)
            .filter(|entity| entity.sort == td_mlir::Sort::Op)
            .map(Entity::cpp_class)
            .collect(),
    )
}

/// The op that a string of `HasParent` names at `offset`, or the method that one of `DeclareOpInterfaceMethods` does.
pub(crate) fn of_word(string: Code, offset: TextSize) -> Option<(TextRange, NameMeaning)> {
    if !string.text().starts_with('"') {
        return None;
    }
    let own = trait_around(string)?;
    let at_cursor = |word: &str| {
        word_in(string, word)
            .map(|place| place.range)
            .filter(|range| range.contains_inclusive(offset))
    };
    let declared = |record: Record| {
        Vec::from_iter(Spot::heading().place(record).map(|placed| placed.location))
    };
    for written in td_mlir::ops_named_by(own) {
        let class = written.rsplit("::").next()?;
        let Some(range) = at_cursor(class) else {
            continue;
        };
        let namespaces: Vec<_> = records_at(string)
            .filter_map(Entity::of)
            .map(Entity::cpp_namespace)
            .collect();
        let named = Entity::all(string.eval).filter(|op| {
            op.cpp_name()
                .ends_with(&format!("::{}", written.trim_start_matches("::")))
                || op.cpp_name() == written
        });
        let op = named.min_by_key(|op| !namespaces.contains(&op.cpp_namespace()))?;
        return Some((
            range,
            NameMeaning {
                blocks: explanation(op.record),
                places: declared(op.record),
            },
        ));
    }
    td_mlir::methods_of(own).into_iter().find_map(|method| {
        let blocks = vec![
            Block::Fixed(table(&[method_row(method)])),
            description(method),
        ];
        Some((
            at_cursor(&method_name(method))?,
            NameMeaning {
                blocks,
                places: declared(method),
            },
        ))
    })
}
