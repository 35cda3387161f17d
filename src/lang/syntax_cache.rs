//! The expressions that have been parsed, for the instances of a batch to share.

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
type Place = (usize, Range<usize>);
/// The text keeps its source, and so that address, in use.
type Entry = (Text, Arc<Syntax>);

impl SyntaxCache {
    /// The expression `value`. `locate` makes a text of it that stands at `place`.
    pub fn expression(
        &self,
        value: &str,
        place: &Span,
        locate: fn(&str, Span) -> Text,
    ) -> Parsed<Arc<Syntax>> {
        let key = (Arc::as_ptr(&place.source).addr(), place.range());
        let mut places = lock(&self.0);
        let mut known = places.get(&key).into_iter().flatten();
        if let Some((_, syntax)) = known.find(|(text, _)| *text.value == *value) {
            return Ok(Arc::clone(syntax));
        }
        let text = locate(value, place.clone());
        let syntax = Arc::new(parse_expression(&text)?);
        if places.len() < MOST_PLACES {
            places.entry(key).or_default().push((text, Arc::clone(&syntax)));
        }
        Ok(syntax)
    }
}
