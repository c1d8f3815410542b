//! A seeded generator of valid programs, one top-level statement to a line.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Int,
    Bit,
    Bits,
    Str,
    Ints,
    Rec,
    Recs,
    Dag,
}

const TYPES: [(Ty, &str); 8] = [
    (Ty::Int, "int"),
    (Ty::Bit, "bit"),
    (Ty::Bits, "bits<4>"),
    (Ty::Str, "string"),
    (Ty::Ints, "list<int>"),
    (Ty::Rec, "Base"),
    (Ty::Recs, "list<Base>"),
    (Ty::Dag, "dag"),
];

/// For each type, ways to write it. A capital letter after `%` stands for an operand of a type,
/// and `x` and `y` for fresh variables, which the last operand may use.
const FORMS: &[(Ty, &[&str])] = &[
    (
        Ty::Int,
        &[
            "!add(%I, %I, %I)",
            "!sub(%I, %B)",
            "!mul(%I, %T)",
            "!and(%I, %I)",
            "!or(%I, %I)",
            "!xor(%B, %I)",
            "!not(%T)",
            "!shl(%I, 2)",
            "!sra(%I, 1)",
            "!div(%I, 3)",
            "!size(%L)",
            "!size(%S)",
            "!empty(%Q)",
            "!size(%D)",
            "!find(%S, \"a\")",
            "!cast<int>(%B)",
            "!foldl(%I, %L, %x, %y, !add(%x, %y, %I))",
            "!cast<Base>(%R).N",
            "!isa<Sub>(%R)",
            "!exists<Base>(%S)",
            "!initialized(%I)",
            "!head(!listconcat(%L, [1]))",
            "Base<%I>.N",
            "Sub<%I, %S>.Twice",
        ],
    ),
    (
        Ty::Bit,
        &[
            "!eq(%I, %I)",
            "!ne(%S, %S)",
            "!lt(%I, %B)",
            "!ge(%S, %S)",
            "!eq(%R, %R)",
            "!match(%S, \"^a|b$\")",
        ],
    ),
    (
        Ty::Bits,
        &[
            "{%T, %T, 0b10}",
            "{0, !cast<bits<4>>(%B){3-1}}",
            "!cast<bits<4>>(%B){0...3}",
            "!cast<bits<4>>(!and(%I, 15))",
            "!cast<Base>(%R).Low",
        ],
    ),
    (
        Ty::Str,
        &[
            "!strconcat(%S, %S)",
            "!cast<string>(%I)",
            "!cast<string>(%R)",
            "\"p\" # !add(%I, 1) # word",
            "!toupper(%S)",
            "!substr(%S, 0, 2)",
            "!interleave(%L, %S)",
            "!subst(\"a\", \"bb\", !strconcat(%S, \"\"))",
            "!repr(%D)",
        ],
    ),
    (
        Ty::Ints,
        &[
            "[%I, %I]",
            "!listconcat(%L, %L)",
            "!foreach(%x, %L, !add(%x, %I))",
            "!filter(%x, %L, !lt(%x, %I))",
            "!range(!and(%I, 3))",
            "!listsplat(%I, 2)",
            "!listremove(%L, %L)",
            "!listflatten([%L, %L])",
            "!tail(!listconcat([0], %L))",
            "!foreach(%x, %Q, %x.N)",
        ],
    ),
    (
        Ty::Rec,
        &[
            "Base<%I>",
            "Base<n = %I>",
            "Sub<%I>",
            "Sub<%I, %S>",
            "!cast<Base>(\"r\" # !and(%I, 1))",
            "!subst(r0, r1, !cast<Base>(%R))",
        ],
    ),
    (
        Ty::Recs,
        &[
            "[%R, %R]<Base>",
            "!listconcat(%Q, %Q)",
            "!foreach(%x, %L, Base<%x>)",
        ],
    ),
    (
        Ty::Dag,
        &[
            "(op %I:$a, %R, %S)",
            "(op %D, %B:$b)",
            "!con(%D, %D)",
            "!dag(op, %L, ?)",
            "!setdagop(%D, op)",
        ],
    ),
];

const PRELUDE: &str = "def op;
class Base<int n> { int N = n; bits<4> Low = !and(n, 15); }
class Sub<int n, string s = \"s\" # n> : Base<!add(n, 1)> { int Twice = !mul(N, 2); string S = s; }
def r0 : Base<0>;
def r1 : Sub<1>;
class Root { int Cost = 0; bits<4> Flags = 0; string Tag = NAME; }
";

#[derive(Clone)]
struct Template {
    name: String,
    /// Each argument, and whether it has a default.
    params: Vec<(String, Ty, bool)>,
    fields: Vec<(String, Ty)>,
}

#[derive(Clone, Default)]
struct Scope {
    variables: Vec<(String, Ty)>,
    /// What a def's name must end in to differ on each turn of the loops around it.
    suffix: String,
    depth: u32,
    nested: bool,
}

pub struct Generator {
    dice: Rng,
    names: u32,
    classes: Vec<Template>,
    multiclasses: Vec<Template>,
    globals: Vec<(String, Ty)>,
    /// A nameless defm in a loop makes defs of one name. llvm-tblgen frees the later ones, and leaves them in a defset.
    may_clash: bool,
}

pub fn program(seed: u64) -> String {
    let mut generator = Generator {
        dice: Rng::with_seed(seed),
        names: 0,
        classes: Vec::new(),
        multiclasses: Vec::new(),
        globals: Vec::new(),
        may_clash: false,
    };
    let mut lines = vec![generator.class()];
    for _ in 0..14 {
        lines.push(generator.top_level());
    }
    format!("{PRELUDE}{}\n", lines.join("\n"))
}

impl Generator {
    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn any_type(&mut self) -> (Ty, &'static str) {
        TYPES[self.dice.usize(..TYPES.len())]
    }

    fn literal(&mut self, ty: Ty) -> String {
        let n = self.dice.u8(..4);
        match ty {
            Ty::Int => n.to_string(),
            Ty::Bit => format!("!eq({n}, 1)"),
            Ty::Bits => format!("0b{:04b}", self.dice.u8(..16)),
            Ty::Str => ["\"a\"", "\"r0\"", "[{ab}]", "\"\""][usize::from(n)].to_owned(),
            Ty::Ints => ["[]<int>", "[1]", "[2, 1]", "[0, 1, 3]"][usize::from(n)].to_owned(),
            Ty::Rec => format!("r{}", n % 2),
            Ty::Recs => "[r0, r1]<Base>".to_owned(),
            Ty::Dag => format!("(op {n})"),
        }
    }

    fn value(&mut self, ty: Ty, scope: &Scope, depth: u32) -> String {
        let known: Vec<_> = scope
            .variables
            .iter()
            .chain(&self.globals)
            .filter(|(_, own)| *own == ty)
            .map(|(name, _)| name)
            .collect();
        let form = match self.dice.u8(..10) {
            0..4 if !known.is_empty() => return known[self.dice.usize(..known.len())].clone(),
            _ if depth == 0 => {
                return known
                    .first()
                    .map(|name| name.to_string())
                    .unwrap_or_else(|| self.literal(ty));
            }
            4 => return self.literal(ty),
            5 => ["!if(%T, %=, %=)", "!cond(%T: %=, !not(%I): %=, true: %=)"][self.dice.usize(..2)],
            _ => self
                .dice
                .choice(FORMS.iter().find(|(own, _)| *own == ty).unwrap().1)
                .unwrap(),
        };
        let x = self.fresh("x");
        let y = self.fresh("y");
        let mut parts = form.split('%');
        let mut text = parts.next().unwrap().to_owned();
        let mut inner = scope.clone();
        for part in parts {
            let operand = match part.as_bytes()[0] {
                // A variable's second mention is in the body, where it is in scope.
                b'x' if text.contains(&x) && !form.contains("%x.") => {
                    inner.variables.push((x.clone(), Ty::Int));
                    x.clone()
                }
                b'x' => x.clone(),
                b'y' => y.clone(),
                letter => self.value(
                    TYPES
                        .get(
                            b"ITBSLRQD"
                                .iter()
                                .position(|&own| own == letter)
                                .unwrap_or(99),
                        )
                        .map_or(ty, |found| found.0),
                    &inner,
                    depth - 1,
                ),
            };
            text += &format!("{operand}{}", &part[1..]);
        }
        text
    }

    fn params(&mut self, scope: &mut Scope) -> (String, Vec<(String, Ty, bool)>) {
        let mut written = Vec::new();
        let mut params = Vec::<(String, Ty, bool)>::new();
        for _ in 0..self.dice.usize(1..4) {
            let (name, (ty, type_name)) = (self.fresh("p"), self.any_type());
            // Some operators do not count as a default while they are unfolded.
            let default = self
                .dice
                .bool()
                .then(|| self.value(ty, scope, 1))
                .filter(|value| {
                    !["!foldl", "!isa", "!exists"]
                        .iter()
                        .any(|op| value.contains(op))
                });
            written.push(format!(
                "{type_name} {name}{}",
                default
                    .as_ref()
                    .map_or(String::new(), |value| format!(" = {value}"))
            ));
            params.push((name.clone(), ty, default.is_some()));
            scope.variables.push((name, ty));
        }
        scope.variables.push(("NAME".to_owned(), Ty::Str));
        (written.join(", "), params)
    }

    fn call(&mut self, callee: &Template, scope: &Scope) -> String {
        let mut args = Vec::new();
        let mut named = false;
        for (name, ty, optional) in &callee.params {
            let skipped = *optional && self.dice.bool();
            named |= skipped || self.dice.u8(..6) == 0;
            let value = self.value(*ty, scope, 2);
            if !skipped {
                args.push(if named {
                    format!("{name} = {value}")
                } else {
                    value
                });
            }
        }
        format!("{}<{}>", callee.name, args.join(", "))
    }

    /// A parent and a body. A `let` uses only fields that come before its own, so that none is circular.
    fn record(&mut self, scope: &Scope) -> (String, Vec<(String, Ty)>) {
        let parent = self.dice.choice(self.classes.clone());
        let mut text = format!(
            ": {} {{",
            parent
                .as_ref()
                .map_or("Root".to_owned(), |parent| self.call(parent, scope))
        );
        let mut fields = parent.map_or(
            vec![("Cost".to_owned(), Ty::Int), ("Flags".to_owned(), Ty::Bits)],
            |parent| parent.fields,
        );
        for _ in 0..self.dice.usize(..4) {
            let position = self.dice.usize(..fields.len() * 2).min(fields.len());
            let inner = Scope {
                variables: [&scope.variables[..], &fields[..position]].concat(),
                ..scope.clone()
            };
            text += &match fields.get(position).cloned() {
                Some((name, Ty::Bits)) if self.dice.bool() => {
                    format!(
                        " let {name}{{2-1}} = {{{}, 1}};",
                        self.value(Ty::Bit, &inner, 2)
                    )
                }
                Some((name, ty)) => format!(" let {name} = {};", self.value(ty, &inner, 2)),
                None => {
                    let (name, (ty, type_name)) = (self.fresh("F"), self.any_type());
                    fields.push((name.clone(), ty));
                    format!(" {type_name} {name} = {};", self.value(ty, &inner, 3))
                }
            };
        }
        (text + " }", fields)
    }

    fn class(&mut self) -> String {
        let name = self.fresh("C");
        let mut scope = Scope::default();
        let (written, params) = self.params(&mut scope);
        let (record, fields) = self.record(&scope);
        self.classes.push(Template {
            name: name.clone(),
            params,
            fields,
        });
        format!("class {name}<{written}> {record}")
    }

    fn top_level(&mut self) -> String {
        match self.dice.u8(..12) {
            0 | 1 => self.class(),
            2..5 => {
                let name = self.fresh("M");
                let mut scope = Scope {
                    nested: true,
                    ..Scope::default()
                };
                let (written, params) = self.params(&mut scope);
                let body = self.block(&scope);
                self.multiclasses.push(Template {
                    name: name.clone(),
                    params,
                    fields: Vec::new(),
                });
                format!("multiclass {name}<{written}> {body}")
            }
            5 => {
                let (name, (ty, _)) = (self.fresh("g"), self.any_type());
                let text = format!("defvar {name} = {};", self.value(ty, &Scope::default(), 2));
                self.globals.push((name, ty));
                text
            }
            6 => {
                let set = self.fresh("set");
                let block = self.block(&Scope::default());
                let all = if self.may_clash { "[]" } else { &set };
                format!(
                    "defset list<Root> {set} = {block} def {set}s {{ list<Root> All = {all}; }}"
                )
            }
            _ => self.statement(&Scope::default()),
        }
    }

    fn block(&mut self, scope: &Scope) -> String {
        let inner = Scope {
            depth: scope.depth + 1,
            ..scope.clone()
        };
        format!(
            "{{ {} }}",
            (0..self.dice.usize(1..4))
                .map(|_| self.statement(&inner))
                .collect::<Vec<_>>()
                .join(" ")
        )
    }

    fn statement(&mut self, scope: &Scope) -> String {
        let name = if self.dice.u8(..3) == 0 {
            String::new()
        } else {
            self.fresh("_d") + &scope.suffix
        };
        match (
            self.dice.u8(..if scope.depth < 3 { 8 } else { 5 }),
            self.dice.choice(self.multiclasses.clone()),
        ) {
            (2..5, Some(multiclass)) => {
                self.may_clash |= name.is_empty() && !scope.suffix.is_empty();
                format!("defm {name} : {};", self.call(&multiclass, scope))
            }
            (0..5, _) => {
                let (record, _) = self.record(scope);
                if !scope.nested && !name.is_empty() {
                    self.globals.push((format!("{name}.Cost"), Ty::Int));
                }
                format!("def {name} {record}")
            }
            (5, _) => {
                let variable = self.fresh("i");
                let list = format!("!range(!and({}, 3))", self.value(Ty::Int, scope, 1));
                let variables = [&scope.variables[..], &[(variable.clone(), Ty::Int)]].concat();
                format!(
                    "foreach {variable} = {list} in {}",
                    self.block(&Scope {
                        variables,
                        suffix: format!("{} # _ # {variable}", scope.suffix),
                        nested: true,
                        ..*scope
                    })
                )
            }
            (6, _) => {
                let inner = Scope {
                    nested: true,
                    ..scope.clone()
                };
                format!(
                    "if {} then {} else {}",
                    self.value(Ty::Bit, scope, 2),
                    self.block(&inner),
                    self.block(&inner)
                )
            }
            _ => format!(
                "let Cost = {}, Flags<0> = {} in {}",
                self.value(Ty::Int, scope, 2),
                self.value(Ty::Bit, scope, 1),
                self.block(scope)
            ),
        }
    }
}
