//! Go to definition.

use td_eval::facts::Target;
use td_eval::{Class, Evaluation, File, Location, Snapshot};
use td_llvm::instruction::{Instruction, OperandList};
use td_sema::declarations::{chain, declaration, outer_let_targets};
use td_sema::problem::Aspect;
use td_sema::{Call, Code, Expression, OrderedSet, RootView, Statement, Subject, token_at};
use td_syntax::{SyntaxKind, TextRange, TextSize};

use crate::dialect::{self, names};

/// How many of the records that a `!cast` finds are looked at.
const MOST_CAST_TARGETS: usize = 2000;
/// How many places an answer lists.
const MOST_PLACES: usize = 50;
/// How many steps from a statement its operand's declaration is looked for, and in how many statements at each.
const FARTHEST_OPERAND: usize = 8;
const MOST_STATEMENTS_A_STEP: usize = 200;

/// Where the thing at `offset` is defined. For a record, its `def` and then each `defm` outwards.
pub fn definition(view: &RootView, file: File, offset: TextSize) -> Vec<Location> {
    let Some(token) = token_at(&view.tree(file), offset) else {
        return Vec::new();
    };
    if token.kind() == SyntaxKind::String && dialect::is_dialect(view) {
        let snapshot = view.analysis().snapshot;
        if let Some((_, meaning)) = Code::token_at(&snapshot, file, token.text_range().start())
            .and_then(|string| names::of_word(string, offset))
        {
            return meaning.places;
        }
    }
    {
        let eval = view.evaluated_through(file, offset);
        match Subject::at(&eval, file, &token, offset) {
            Some((Subject::Expression(_), _)) if token.kind() == SyntaxKind::Code => {}
            Some((subject, _)) if !needs_what_follows(&eval, &subject) => {
                return settled(&eval, subject);
            }
            None if !matches!(token.kind(), SyntaxKind::String | SyntaxKind::Code) => {
                return Vec::new();
            }
            _ => {}
        }
    }
    let mut snapshot = view.analysis().snapshot;
    let places: OrderedSet<_> = match Subject::at(&snapshot, file, &token, offset) {
        Some((Subject::Cast(cast), _)) => {
            let unit = cast.code.unit.id;
            let Some(fact) = cast.fact() else {
                return Vec::new();
            };
            let values = snapshot.values_taken(unit, fact, MOST_CAST_TARGETS).values;
            let chains: Vec<_> = values
                .iter()
                .filter_map(|&(value, _)| snapshot.val(value).as_record())
                .map(chain)
                .collect();
            // Of a single record the whole chain is listed, and of several only their defs.
            let each = if chains.len() == 1 { usize::MAX } else { 1 };
            chains
                .iter()
                .flat_map(|chain| chain.iter().take(each))
                .map(|name| name.location())
                .collect()
        }
        Some((Subject::Operand(token, name), _)) => match names::of_operand(token, name) {
            Some(meaning) => meaning.places.into_iter().collect(),
            None => operand_declarations(&snapshot, token, name)
                .into_iter()
                .map(Code::location)
                .collect(),
        },
        None | Some((Subject::Expression(_), _)) => {
            let string = Code::token_at(&snapshot, file, token.text_range().start());
            let places =
                string.map(|string| crate::cpp::named_in_string(&view.analysis(), string, offset));
            places.into_iter().flatten().collect()
        }
        Some((subject, _)) => settled(&snapshot, subject).into_iter().collect(),
    };
    places.into_iter().take(MOST_PLACES).collect()
}

/// The definitions that can be read off an evaluation.
fn settled(eval: &Evaluation, subject: Subject) -> Vec<Location> {
    let declarations = |target: Target| match target {
        Target::Def(def) => eval.def(def).map(chain).unwrap_or_default(),
        _ => Vec::from_iter(declaration(eval, target)),
    };
    let names = match subject {
        Subject::Include(Some(file)) => {
            return vec![Location {
                file,
                range: TextRange::default(),
            }];
        }
        Subject::Macro(name) => {
            return Vec::from_iter(eval.walk().macros.get(&name).copied().flatten());
        }
        Subject::Name(_, _, target) => declarations(target),
        Subject::DefiningStatement(statement) => vec![statement.heading()],
        Subject::OuterLet(name) => outer_let_targets(name)
            .into_iter()
            .flat_map(declarations)
            .collect(),
        _ => Vec::new(),
    };
    Vec::from_iter(
        names
            .into_iter()
            .map(Code::location)
            .collect::<OrderedSet<_>>(),
    )
}

/// The path in each include of a file, and the file that it finds.
pub fn include_links(view: &RootView, file: File) -> Vec<(TextRange, File)> {
    let walk = view.walk();
    let Some(inclusion) = walk.inclusion_of(file) else {
        return Vec::new();
    };
    let includes = inclusion.includes.iter();
    includes
        .filter_map(|include| Some((include.operand, include.file?)))
        .collect()
}

/// Whether the answer depends on later statements. Most names are settled by those before them,
/// but a forward declaration is not.
fn needs_what_follows(eval: &Evaluation, subject: &Subject) -> bool {
    let is_empty = |class: Class| {
        class.signature.params.is_empty()
            && class.ancestors().is_empty()
            && class.fields().len() == 0
    };
    match *subject {
        Subject::Name(_, _, Target::Class(class)) => eval.class_named(class).is_none_or(is_empty),
        Subject::Name(_, _, Target::Global(name)) => eval.global(name).is_none(),
        Subject::OuterLet(_) | Subject::Cast(..) | Subject::Operand(..) => true,
        _ => false,
    }
}

/// Where the `$name` in `token` is declared: in the operand lists of its instructions, or else in the nearest dag.
pub(crate) fn operand_declarations<'a>(
    snapshot: &'a Snapshot,
    token: Code<'a>,
    name: &str,
) -> Vec<Code<'a>> {
    let mut places = OrderedSet::default();
    for instruction in names::records_at(token).filter_map(Instruction::of) {
        td_eval::checkpoint();
        if let Some(operand) = instruction.operands().iter().find(|own| own.is_named(name))
            && let Some(placed) = operand.spot().only(Aspect::Name).place(instruction.0)
            && placed.is_exact
        {
            places.insert(placed.location);
        }
    }
    if places.is_empty() {
        return nearest_in_dags(snapshot, token, name);
    }
    places
        .into_iter()
        .filter_map(|place| Code::token_at(snapshot, place.file, place.range.start()))
        .collect()
}

/// Where the `$name` in `token` first stands in a dag: in this statement, or else in its parents or its users.
fn nearest_in_dags<'a>(snapshot: &'a Snapshot, token: Code<'a>, name: &str) -> Vec<Code<'a>> {
    let parents = |statement: Statement<'a>| {
        let calls = statement.descendants().flat_map(Statement::calls);
        calls
            .filter_map(|call| Statement::around(snapshot, call.callee()?.site))
            .collect()
    };
    let users = |statement: Statement<'a>| {
        statement
            .template()
            .into_iter()
            .flat_map(|template| Call::all_of(snapshot, template))
            .map(|call| call.code.statement())
            .collect()
    };
    let directions: [&dyn Fn(Statement<'a>) -> Vec<Statement<'a>>; 2] = [&parents, &users];
    for next in directions {
        let mut statements = vec![token.statement()];
        for _ in 0..FARTHEST_OPERAND {
            let found: Vec<_> = statements
                .iter()
                .filter_map(|&statement| operand_in(statement, name))
                .collect();
            if !found.is_empty() {
                return found;
            }
            statements = statements
                .into_iter()
                .flat_map(next)
                .take(MOST_STATEMENTS_A_STEP)
                .collect();
        }
    }
    Vec::new()
}

/// The `$name` in an operand list of the statement, or else its first in any dag.
fn operand_in<'a>(statement: Statement<'a>, name: &str) -> Option<Code<'a>> {
    let mut mentions = Vec::new();
    for dag in statement
        .descendants()
        .flat_map(Statement::expressions)
        .flat_map(Expression::descendants)
    {
        for part in dag
            .dag_parts()
            .filter(|part| part.name_text() == Some(name))
        {
            mentions.push((OperandList::written_as(dag).is_none(), part.name?));
        }
    }
    mentions
        .into_iter()
        .min_by_key(|&(is_outside_a_list, token)| (is_outside_a_list, token.span.start))
        .map(|(_, token)| token)
}
