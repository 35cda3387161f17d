//! The expressions and phrases that have been parsed, for the instances of a batch to share.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::parser::Parsed;
use super::phrases::parse_expression;
use super::syntax::Syntax;
use crate::search::threads::lock;
use crate::source::{Span, Text};

/// A file has few places, but a batch may bring ever more.
const MOST_PLACES: usize = 1 << 14;

/// Built-ins put several texts in one place.
#[derive(Default)]
pub struct SyntaxCache(Mutex<HashMap<Place, Vec<Entry>>>);

/// The address of a source, and a range in it.
pub(super) type Place = (usize, Range<usize>);
/// The text keeps its source, and so that address, in use.
type Entry = (Text, Arc<dyn Any + Send + Sync>);

pub(super) fn place_of(span: &Span) -> Place {
    (Arc::as_ptr(&span.source).addr(), span.range())
}

impl SyntaxCache {
    /// The expression `value`. `locate` makes a text of it that stands at `place`.
    pub fn expression(
        &self,
        value: &str,
        place: &Span,
        locate: fn(&str, Span) -> Text,
    ) -> Parsed<Arc<Syntax>> {
        self.get(value, place, || locate(value, place.clone()), parse_expression)
    }

    pub fn phrase<T: Any + Send + Sync>(
        &self,
        text: &Text,
        parse: fn(&Text) -> Parsed<T>,
    ) -> Parsed<Arc<T>> {
        self.get(&text.value, &text.whole, || text.clone(), parse)
    }

    fn get<T: Any + Send + Sync>(
        &self,
        value: &str,
        place: &Span,
        text: impl FnOnce() -> Text,
        parse: fn(&Text) -> Parsed<T>,
    ) -> Parsed<Arc<T>> {
        let key = place_of(place);
        let mut places = lock(&self.0);
        let mut known = places.get(&key).into_iter().flatten().filter(|it| *it.0.value == *value);
        if let Some(syntax) = known.find_map(|it| Arc::clone(&it.1).downcast().ok()) {
            return Ok(syntax);
        }
        let text = text();
        let syntax = Arc::new(parse(&text)?);
        if places.len() < MOST_PLACES {
            places.entry(key).or_default().push((text, Arc::clone(&syntax) as _));
        }
        Ok(syntax)
    }
}
