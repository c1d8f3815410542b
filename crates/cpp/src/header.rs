//! Reads the definitions of constants out of a header's syntax tree.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

use crate::scopes::words_of;

/// Deeper expressions and scopes are passed over.
const DEEPEST: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CppExpr {
    Unknown,
    Number(i128),
    /// With the scopes before it, as written.
    Name(Vec<String>),
    /// One more than the definition at this place in the same header.
    After(usize),
    /// An operator with one, two or three operands.
    Operation(&'static str, Vec<CppExpr>),
    /// A macro with arguments, or a conversion written like one.
    Call(String, Vec<CppExpr>),
}

#[derive(Clone, Debug)]
pub(crate) struct CppDefinition {
    pub name: String,
    pub range: Range<usize>,
    /// The namespaces and classes around it, and its enum if that is scoped.
    pub scope: Vec<String>,
    /// Where its enum starts.
    pub enumeration: Option<usize>,
    /// The parameters of a macro that has them.
    pub parameters: Option<Vec<String>>,
    pub value: CppExpr,
}

/// The definitions of one header. They depend on its text alone.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub(crate) definitions: Vec<CppDefinition>,
}

impl Header {
    /// Reads the definitions in a header's text.
    pub fn parse(text: &str) -> Header {
        let mut reader = HeaderReader {
            text,
            scope: Vec::new(),
            found: Vec::new(),
        };
        if let Some(tree) = tree_of(text) {
            reader.item(tree.root_node(), 0);
        }
        Header {
            definitions: reader.found,
        }
    }
}

fn tree_of(text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_cpp::LANGUAGE.into())
        .ok()?;
    parser.parse(text, None)
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| child.kind() != "comment")
        .collect()
}

struct HeaderReader<'a> {
    text: &'a str,
    scope: Vec<String>,
    found: Vec<CppDefinition>,
}

impl<'a> HeaderReader<'a> {
    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn item(&mut self, node: Node, depth: usize) {
        match node.kind() {
            _ if depth > DEEPEST => {}
            "function_definition" | "template_declaration" => {}
            "enum_specifier" => self.enumeration(node),
            "preproc_def" | "preproc_function_def" => _ = self.define(node),
            "namespace_definition" | "class_specifier" | "struct_specifier" => {
                self.scoped(node, true, |reader| {
                    if let Some(body) = node.child_by_field_name("body") {
                        reader.item(body, depth + 1);
                    }
                })
            }
            kind => {
                if matches!(kind, "declaration" | "field_declaration") {
                    self.variables(node);
                }
                for child in children(node) {
                    self.item(child, depth + 1);
                }
            }
        }
    }

    fn scoped(&mut self, node: Node, opens: bool, read: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        let name = node.child_by_field_name("name").filter(|_| opens);
        self.scope
            .extend(name.map(|name| self.path(name)).unwrap_or_default());
        read(self);
        self.scope.truncate(outer);
    }

    fn path(&self, node: Node) -> Vec<String> {
        words_of(self.source(node))
            .into_iter()
            .map(String::from)
            .collect()
    }

    fn add(
        &mut self,
        name: Node,
        enumeration: Option<usize>,
        parameters: Option<Vec<String>>,
        value: CppExpr,
    ) {
        let range = name.byte_range();
        let name = self.source(name).to_owned();
        self.found.push(CppDefinition {
            name,
            range,
            scope: self.scope.clone(),
            enumeration,
            parameters,
            value,
        });
    }

    fn enumeration(&mut self, node: Node) {
        let is_scoped = node
            .children(&mut node.walk())
            .any(|word| matches!(word.kind(), "class" | "struct"));
        let entries = node
            .child_by_field_name("body")
            .map(children)
            .unwrap_or_default();
        self.scoped(node, is_scoped, |reader| {
            reader.enumerators(&entries, node.start_byte(), CppExpr::Number(0), 0)
        });
    }

    fn enumerators(&mut self, entries: &[Node], start: usize, mut next: CppExpr, depth: usize) {
        for &entry in entries {
            // What a directive or a macro adds to the count is not known.
            let counted = std::mem::replace(&mut next, CppExpr::Unknown);
            if let Some(name) = entry
                .child_by_field_name("name")
                .filter(|_| entry.kind() == "enumerator")
            {
                let value = entry
                    .child_by_field_name("value")
                    .map_or(counted, |value| self.expr(value, 0));
                next = CppExpr::After(self.found.len());
                self.add(
                    name,
                    Some(start),
                    None,
                    if entry.has_error() {
                        CppExpr::Unknown
                    } else {
                        value
                    },
                );
            } else if depth < DEEPEST {
                self.enumerators(&children(entry), start, CppExpr::Unknown, depth + 1);
            }
        }
    }

    fn variables(&mut self, node: Node) {
        let parts = children(node);
        if !parts
            .iter()
            .any(|&part| matches!(self.source(part), "const" | "constexpr"))
        {
            return;
        }
        let declarators = parts
            .into_iter()
            .filter(|part| part.kind() == "init_declarator")
            .map(|part| (part, "value"));
        for (declarator, field) in declarators.chain([(node, "default_value")]) {
            let name = declarator.child_by_field_name("declarator");
            let name = name.filter(|name| matches!(name.kind(), "identifier" | "field_identifier"));
            if let Some((name, value)) = name.zip(declarator.child_by_field_name(field)) {
                self.add(name, None, None, self.expr(value, 0));
            }
        }
    }

    /// The grammar leaves a macro's body as text, so that is parsed as the value of a variable.
    fn define(&mut self, node: Node) -> Option<()> {
        let text = format!(
            "const int x = {}\n;",
            self.source(node.child_by_field_name("value")?)
        );
        let mut body = HeaderReader {
            text: &text,
            scope: Vec::new(),
            found: Vec::new(),
        };
        let tree = tree_of(&text).filter(|tree| !tree.root_node().has_error())?;
        body.variables(tree.root_node().named_child(0)?);
        let names = |list: Node| -> Vec<String> {
            children(list)
                .iter()
                .map(|&name| self.source(name).into())
                .collect()
        };
        let parameters = node.child_by_field_name("parameters").map(names);
        self.add(
            node.child_by_field_name("name")?,
            None,
            parameters,
            body.found.pop()?.value,
        );
        self.found.last_mut()?.scope.clear();
        Some(())
    }

    fn expr(&self, node: Node, depth: usize) -> CppExpr {
        let each = |nodes: Vec<Node>| -> Vec<CppExpr> {
            nodes
                .iter()
                .map(|&node| self.expr(node, depth + 1))
                .collect()
        };
        let field = |name: &str| node.child_by_field_name(name);
        match (node.kind(), &children(node)[..]) {
            _ if depth > DEEPEST || node.has_error() => CppExpr::Unknown,
            ("number_literal", _) => {
                number(self.source(node)).map_or(CppExpr::Unknown, CppExpr::Number)
            }
            ("true" | "false", _) => CppExpr::Number(i128::from(node.kind() == "true")),
            ("identifier" | "qualified_identifier", _) => CppExpr::Name(self.path(node)),
            ("parenthesized_expression" | "initializer_list" | "argument_list", &[inner])
            | ("cast_expression" | "compound_literal_expression", &[_, inner]) => {
                self.expr(inner, depth + 1)
            }
            ("unary_expression" | "binary_expression" | "conditional_expression", operands) => {
                CppExpr::Operation(
                    field("operator").map_or("?", |operator| operator.kind()),
                    each(operands.to_vec()),
                )
            }
            ("call_expression", &[callee, arguments]) => {
                CppExpr::Call(self.source(callee).to_owned(), each(children(arguments)))
            }
            _ => CppExpr::Unknown,
        }
    }
}

fn number(literal: &str) -> Option<i128> {
    let text = literal.to_ascii_lowercase().replace('\'', "");
    let digits = text
        .trim_start_matches(['-', '+'])
        .trim_end_matches(['u', 'l', 'z']);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'b', ..] => (&digits[2..], 2),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    let size: i128 = u64::from_str_radix(digits, radix).ok()?.into();
    Some(if text.starts_with('-') { -size } else { size })
}
