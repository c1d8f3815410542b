//! What a file declares, as far as its syntax tells. Nothing is evaluated for it.

use td_eval::{Database, Db, File};
use td_syntax::{FlatNode, SyntaxKind, TextRange, Token};

/// A top-level statement of a file that is not evaluated, looking through `let`s and defsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outlined {
    /// What kind of statement it is.
    pub kind: SyntaxKind,
    /// Its name, if that is one word.
    pub name: Option<TextRange>,
    /// The statement.
    pub range: TextRange,
    /// The statement with the `let`s that hold nothing else.
    pub range_with_lets: TextRange,
}

/// The top-level statements of a text, whatever `#ifdef` they stand under.
pub fn outline(text: &str) -> Vec<Outlined> {
    let (tree, _) = td_syntax::parse_flat(text, &[]);
    let mut found = Vec::new();
    add_statements(tree.tokens(), tree.root(), &mut found);
    found
}

fn add_statements(tokens: &[Token], parent: FlatNode, found: &mut Vec<Outlined>) {
    let range_of = |node: FlatNode| {
        let own = &tokens[node.tokens().start as usize..node.tokens().end as usize];
        Some(own.first()?.range.cover(own.last()?.range))
    };
    for node in parent
        .children()
        .filter(|node| node.kind().is_statement() || node.kind() == SyntaxKind::Block)
    {
        let Some(range) = range_of(node) else {
            continue;
        };
        let before = found.len();
        if matches!(
            node.kind(),
            SyntaxKind::Let | SyntaxKind::Block | SyntaxKind::Defset
        ) {
            add_statements(tokens, node, found);
        }
        let name = match node.kind() {
            SyntaxKind::Let if found.len() == before + 1 => {
                found[before].range_with_lets = range;
                continue;
            }
            SyntaxKind::Let | SyntaxKind::Block => continue,
            SyntaxKind::Def | SyntaxKind::Defm => node
                .children()
                .next()
                .filter(|name| name.kind() == SyntaxKind::NameRef),
            SyntaxKind::Foreach => None,
            _ => node.child(SyntaxKind::Name),
        };
        found.push(Outlined {
            kind: node.kind(),
            name: name.and_then(range_of),
            range,
            range_with_lets: range,
        });
    }
}

/// A name that a file declares at its top level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredName {
    /// The kind of its statement.
    pub kind: SyntaxKind,
    /// The name.
    pub name: Box<str>,
    /// Where it stands.
    pub range: TextRange,
}

/// The names that a file declares whose text holds `part`, without evaluating the file.
pub fn declared_names<'db>(db: &'db Database, file: File, part: &str) -> Vec<&'db DeclaredName> {
    td_eval::checkpoint();
    // Searching the text is far cheaper than parsing it.
    if !file.skim(db).is_ok_and(|text| text.as_str().contains(part)) {
        return Vec::new();
    }
    all_declared_names(db, file)
        .iter()
        .filter(|declared| declared.name.contains(part))
        .collect()
}

#[salsa::tracked(returns(deref))]
fn all_declared_names(db: &dyn Db, file: File) -> Vec<DeclaredName> {
    let Ok(text) = file.skim(db) else {
        return Vec::new();
    };
    let named = outline(text.as_str())
        .into_iter()
        .filter_map(|statement| Some((statement.kind, statement.name?)));
    named
        .map(|(kind, range)| DeclaredName {
            kind,
            name: text.as_str()[range].into(),
            range,
        })
        .collect()
}
