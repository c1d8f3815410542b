//! What a statement inherits from the blocks around it: `let`s, local variables and defsets.

use crate::machine::symbols::{Declared, Global};
use crate::machine::{Let, Machine};
use crate::value::{Type, Value};
use crate::{Name, Site};

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Local {
    pub name: Value,
    pub value: Value,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Block,
    /// After its own variables, the open record's fields and arguments are visible.
    Record,
    Multiclass,
    /// A loop's variable, which a `defvar` in its body may hide.
    LoopVariable,
}

#[derive(Clone, Debug)]
pub(super) struct Scope {
    pub kind: ScopeKind,
    pub locals: Vec<Local>,
}

/// What a statement leaves in force for the ones after it.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) enum Opening {
    #[default]
    Nothing,
    Local(Local),
    /// The items of a `let`, and whether its body is a scope.
    Lets(Vec<Let>, bool),
    /// A defset's name, if that is free, and the type of its elements.
    Defset(Option<Value>, Type, Site),
}

#[derive(Clone, Debug)]
enum Open {
    /// How many lets and scopes there were before, and the digest.
    Lets(usize, usize, u64),
    Defset(Option<Value>, Site),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Context {
    /// Empty at the top level, where a `defvar` is global.
    pub(super) scopes: Vec<Scope>,
    pub(super) lets: Vec<Let>,
    open: Vec<Open>,
    /// Stands for the lets and the locals.
    pub digest: u64,
}

impl Context {
    /// Equal for two contexts in which a statement gives the same.
    pub(crate) fn digest(&self, m: &Machine) -> u64 {
        m.defsets
            .iter()
            .fold(self.digest, |digest, (element, site, _)| {
                crate::digest(&(digest, element, site))
            })
    }

    /// How many lets and variables are in force.
    pub(crate) fn size(&self) -> usize {
        self.lets.len() + self.open.len() + self.scopes.last().map_or(0, |scope| scope.locals.len())
    }

    pub(crate) fn enter(&mut self, m: &mut Machine, opening: &Opening) {
        match opening {
            Opening::Nothing => return,
            Opening::Local(local) => {
                if let Some(scope) = self.scopes.last_mut() {
                    scope.locals.push(*local);
                }
            }
            Opening::Lets(lets, scoped) => {
                self.open
                    .push(Open::Lets(self.lets.len(), self.scopes.len(), self.digest));
                self.lets.extend_from_slice(lets);
                if *scoped {
                    self.scopes.push(Scope {
                        kind: ScopeKind::Block,
                        locals: Vec::new(),
                    });
                }
            }
            &Opening::Defset(name, element, site) => {
                self.open.push(Open::Defset(name, site));
                return m.defsets.push((element, site, m.records.order.len()));
            }
        }
        self.digest = m.digest(&(self.digest, opening));
    }

    /// Ends the innermost `let` or defset.
    pub(crate) fn close(&mut self, m: &mut Machine) {
        match self.open.pop() {
            Some(Open::Lets(lets, scopes, digest)) => {
                self.lets.truncate(lets);
                // A `defvar` under a `let` without braces belongs to the block around that.
                let kept = self
                    .scopes
                    .last()
                    .filter(|_| self.scopes.len() == scopes)
                    .map(|scope| &scope.locals[..]);
                self.digest = kept
                    .and_then(<[Local]>::last)
                    .map_or(digest, |last| m.digest(&(digest, last)));
                self.scopes.truncate(scopes);
            }
            Some(Open::Defset(name, site)) => {
                let value = m.close_defset();
                if let Some(name) = name {
                    m.declare(Declared::Global(Global {
                        name: Name(name),
                        value,
                        site,
                    }));
                }
            }
            None => {}
        }
    }
}
