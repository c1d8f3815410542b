use crate::{Analysis, doc::Block};
use td_eval::*;
#[derive(Clone, Copy)]
pub enum Holder {
    Class(Value),
    Record(RecordId),
}
pub fn record_blocks(_: &mut Analysis, _: RecordId) -> Vec<Block> {
    vec![]
}
pub fn field_blocks(_: &mut Analysis, _: Holder, _: Value) -> Vec<Block> {
    vec![]
}
pub fn value_blocks(_: &mut Analysis, _: Value) -> Vec<Block> {
    vec![]
}
