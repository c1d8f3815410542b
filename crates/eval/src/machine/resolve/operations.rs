//! Which operands of an operation a substitution visits, and in what order. That decides which instances are made.

use smallvec::SmallVec;

use super::{RESOLVED, ResolveMode, Resolver};
use crate::machine::Machine;
use crate::operators::Op;
use crate::value::{Value, ValueNode, mask};

impl Machine {
    #[inline(never)]
    pub(super) fn resolve_operation(
        &mut self,
        value: Value,
        node: &ValueNode,
        r: &mut Resolver,
    ) -> Value {
        let mut operands = SmallVec::from_slice(self.store.words(value));
        let changed = match node.op {
            Op::If => {
                let changed = self.resolve_all(&mut operands[..1], r);
                if let Some(condition) = self.store.as_number(operands[0]) {
                    return self.resolve(operands[if condition != 0 { 1 } else { 2 }], r);
                }
                // With a failed condition neither arm is known to be wanted, and one may never end.
                operands[0] == Value::POISON || changed | self.resolve_all(&mut operands[1..], r)
            }
            Op::And | Op::Or => {
                let changed = self.resolve_all(&mut operands[..1], r);
                if let Some(decided) = node.op.short_circuit(&self.store, operands[0]) {
                    return self.store.int(decided);
                }
                changed | self.resolve_all(&mut operands[1..], r)
            }
            Op::Cond if self.store.language.has_lazy_cond => {
                self.resolve_lazy_cond(&mut operands, r)
            }
            Op::Foreach | Op::Filter | Op::Sort | Op::Foldl => {
                self.resolve_binder(node.op, &mut operands, r)
            }
            Op::Cast | Op::Exists | Op::Instances => {
                self.resolve_all(&mut operands, r) || r.mode.is_final
            }
            Op::Repr => {
                let changed = self.resolve_all(&mut operands, r);
                if let Some(text) = self.repr_of_unfinished(operands[0], r) {
                    return text;
                }
                changed
            }
            _ => self.resolve_all(&mut operands, r),
        };
        if changed {
            self.apply(node.op, node.ty, &operands, r.current, r.mode.is_final)
        } else {
            value
        }
    }

    /// After LLVM 22, a case is left alone once an earlier one has been chosen, or if it has not.
    fn resolve_lazy_cond(&mut self, cases: &mut SmallVec<[Value; 6]>, r: &mut Resolver) -> bool {
        let mut changed = false;
        for case in (0..cases.len()).step_by(2) {
            changed |= self.resolve_all(&mut cases[case..=case], r);
            match self.store.as_number(cases[case]) {
                Some(0) => {}
                Some(_) => {
                    self.resolve_all(&mut cases[case + 1..=case + 1], r);
                    cases.truncate(case + 2);
                    return true;
                }
                None => {
                    for passed in (1..case).step_by(2) {
                        changed |= self.resolve_all(&mut cases[passed..=passed], r);
                    }
                    return changed | self.resolve_all(&mut cases[case + 1..], r);
                }
            }
        }
        true
    }

    fn resolve_binder(&mut self, op: Op, operands: &mut [Value], r: &mut Resolver) -> bool {
        let depth = r.shadows.len();
        let outer = r.mode;
        let body = operands.len() - 1;
        let changed = self.resolve_all(&mut operands[..body], r);
        r.shadows.extend_from_slice(op.bound_variables(operands));
        let mask = r.shadows[depth..]
            .iter()
            .fold(outer.mask, |mask, &name| mask | mask::plain(name));
        r.mode = ResolveMode {
            mask,
            stamp: self.new_stamp(),
            keeps_unset: false,
            ..outer
        };
        let changed = changed | self.resolve_all(&mut operands[body..], r);
        r.shadows.truncate(depth);
        r.mode = outer;
        if r.unresolved > depth as u32 {
            r.unresolved = RESOLVED;
        }
        changed
    }
}
