//! Strings, bits, lists and dags as written.

use smallvec::SmallVec;
use td_syntax::literal;

use super::Evaluator;
use crate::hir::{DagArg, Expr, Span, TypeRef};
use crate::value::bits::BitsBuilder;
use crate::value::{Type, Value, ValueKind};

impl Evaluator<'_> {
    pub(super) fn string(&mut self, span: Span) -> Value {
        let part = |token: u32| literal::string(self.source.word(Span::token(token)));
        match span.end - span.start {
            1 => self.m.store.string(part(span.start).as_bytes()),
            _ => self
                .m
                .store
                .string((span.start..span.end).map(part).collect::<String>()),
        }
    }

    pub(super) fn code(&mut self, span: Span) -> Value {
        let text = self
            .m
            .store
            .string(literal::code(self.source.word(span)).as_bytes());
        if text.is_string() {
            text.formatted(true)
        } else {
            text
        }
    }

    /// A binary number is as wide as it is written.
    pub(super) fn binary(&mut self, span: Span, number: i64) -> Value {
        self.m
            .store
            .bits_of_number(number, self.source.word(span).len() as u32 - 2)
    }

    pub(super) fn bits(&mut self, elements: &[Expr]) -> Value {
        let values: SmallVec<[Value; 16]> = elements
            .iter()
            .map(|element| self.value(element, None))
            .collect();
        let mut built = BitsBuilder::default();
        for (element, &value) in elements.iter().zip(&values).rev() {
            let spreads = matches!(self.m.store.kind(value), ValueKind::Bits | ValueKind::Var);
            match self
                .m
                .store
                .width(self.m.store.type_of(value))
                .filter(|_| spreads)
            {
                Some(width) => built.push_part(&self.m.store, value, 0, width, None),
                None => {
                    self.at(element.span);
                    self.m.note_misfit(value, Type::BIT, Value::NONE, false);
                    let bit = self.m.cast(value, Type::BIT).unwrap_or_else(|| {
                        self.m.wrong_type("an element in braces", Type::BIT, value)
                    });
                    built.push_bit(&self.m.store, bit);
                }
            }
        }
        built.finish(&mut self.m.store)
    }

    pub(super) fn list(
        &mut self,
        span: Span,
        elements: &[Expr],
        written: Option<&TypeRef>,
        expected: Option<Type>,
    ) -> Value {
        let wanted = expected.map(|ty| self.m.store.element_type(ty).unwrap_or_default());
        let items: SmallVec<[Value; 16]> = elements
            .iter()
            .map(|element| self.value(element, wanted))
            .collect();
        let written = written.map(|ty| self.type_of(ty));
        if let Some(ty) = expected
            .and_then(Type::some)
            .filter(|_| wanted == Some(Type::NONE))
        {
            return self.fail(
                span,
                "type-mismatch",
                format!(
                    "expected {} here, but this is a list",
                    self.m.store.a_type(ty)
                ),
            );
        }
        let Some(mut element) =
            self.common_type(&items, |position| elements[position].span, "the elements")
        else {
            return Value::POISON;
        };
        for (asked, overrides) in [(written, true), (wanted, false)] {
            match asked {
                Some(Type::NONE) if overrides || element == Type::NONE => return Value::POISON,
                Some(asked) if element == Type::NONE => element = asked,
                Some(Type::NONE) | None => {}
                Some(asked) if self.m.is_convertible(element, asked) => {
                    element = if overrides { asked } else { element }
                }
                Some(asked) => return self.stray_element(span, elements, &items, element, asked),
            }
        }
        if element == Type::NONE {
            return self.fail(
                span,
                "type-mismatch",
                "nothing here tells this list's type; write it as in `[]<int>`",
            );
        }
        self.m.store.list(element, &items)
    }

    #[cold]
    fn stray_element(
        &mut self,
        span: Span,
        elements: &[Expr],
        items: &[Value],
        found: Type,
        asked: Type,
    ) -> Value {
        let strays = |&item: &Value| {
            item != Value::UNSET && !self.m.is_convertible(self.m.store.type_of(item), asked)
        };
        match items.iter().position(strays) {
            Some(position) => {
                self.at(elements[position].span);
                self.m
                    .wrong_type("each element here", asked, items[position])
            }
            None => {
                let asked = self.m.store.type_name(asked);
                let found = self.m.store.type_name(found);
                self.fail(
                    span,
                    "type-mismatch",
                    format!("expected a list of `{asked}` here, but this is one of `{found}`"),
                )
            }
        }
    }

    pub(super) fn dag(&mut self, parts: &[DagArg]) -> Value {
        let mut words: SmallVec<[Value; 24]> = SmallVec::new();
        for part in parts {
            words.push(self.value(&part.value, None));
            words.push(part.name.map_or(Value::NONE, |token| {
                self.m
                    .store
                    .name(&self.source.word(Span::token(token))[1..])
            }));
        }
        self.m.store.compound(ValueKind::Dag, Type::DAG, &words)
    }
}
