//! Data that names its values, in whatever syntax: what each name means, and what must be given.

use std::sync::Arc;

use super::found::bad;
use super::layout::{Layout, drawing_of};
use super::lists::lists_in;
use super::scrambles::Scrambles;
use crate::lang::syntax::{Form, Name};
use crate::model::build::{Replacement, Replacements};
use crate::source::wording::{count, listing, suggest};
use crate::source::{Code, Diagnostic, Span, Text};
use crate::spec::board::Shape;
use crate::spec::{Document, Drawing, Node};

/// An instance, or what is wrong with it.
pub type Instance = Result<Replacements, Diagnostic>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A param, or a variable's start.
    Value,
    /// An integer of the layout that only gives a size.
    Size,
    Goal,
    Scramble,
    /// The file says to pass it over.
    Unread,
}

#[derive(Clone)]
pub struct Meaning {
    pub name: String,
    pub role: Role,
    pub drawing: Drawing,
}

/// One value in the data, and where its name stands.
#[derive(Clone)]
pub struct Field<'a> {
    pub meaning: &'a Meaning,
    pub key: Span,
    pub value: Given,
}

#[derive(Clone)]
pub enum Given {
    Text(Text),
    /// Gathered from several places, as a column is.
    Items(Node),
}

pub struct Names {
    /// Each name as it is written and as it is compared. The first that fits counts.
    meanings: Vec<(String, String, Meaning)>,
    /// What every instance must give.
    required: Vec<String>,
    /// The single values of the layout, in its order.
    scalars: Vec<String>,
    /// Lists, each with the name of its length.
    lengths: Vec<(String, String)>,
    /// What `--start` replaces.
    main: Option<String>,
}

/// `Max weight (kg)` is `maxweight`.
fn folded(name: &str) -> String {
    let name = name.split('(').next().unwrap_or(name);
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Meaning {
    pub fn is_scalar(&self) -> bool {
        self.role == Role::Size || self.drawing.shape == Some(Shape::Scalar)
    }

    pub fn is_list(&self) -> bool {
        self.role == Role::Value && matches!(self.drawing.shape, Some(Shape::List(_)))
    }
}

impl Names {
    /// `targets` are what the puzzle's own way of reading gives.
    pub fn new(
        document: &Document,
        replacements: &Replacements,
        layout: Option<&Layout>,
        targets: Vec<String>,
    ) -> Result<Names, Diagnostic> {
        let Document { file, root, .. } = document;
        let meaning = |name: &str, role, drawing| Meaning { name: name.to_owned(), role, drawing };
        let plain = |name: &str, role| meaning(name, role, Drawing::default());
        let entries = layout.map_or(&[][..], |it| &it.ways[0]);
        let values = file.params.keys().chain(file.state.keys()).filter_map(|name| {
            // Working out a computed start takes time, so only those that are read get their shape.
            let drawing = if targets.contains(name) { drawing_of } else { Drawing::named };
            Some(meaning(name, Role::Value, drawing(document, name)?))
        });
        let locals = entries.iter().filter(|it| it.target.is_none() && it.read.name.text != "_");
        let mut own = Vec::from_iter(values);
        own.extend(locals.map(|it| plain(&it.read.name.text, Role::Size)));
        own.extend((!file.is_fill_in()).then(|| plain("goal", Role::Goal)));
        own.extend(Scrambles::suit(document).then(|| plain("scramble", Role::Scramble)));
        own.push(plain("_", Role::Unread));
        let find = |name: &str, place: &Span| {
            own.iter().find(|it| it.name == name).cloned().ok_or_else(|| {
                let known = own.iter().map(|it| it.name.as_str());
                Diagnostic::new(
                    Code::UnknownName,
                    format!("there is no param or variable `{name}`"),
                )
                .at(place, "the data cannot give this")
                .help(suggest(name, "names", known))
            })
        };

        let (input, mut all) = (root.get("input"), Vec::new());
        for (name, others) in &file.input.names {
            let meaning = find(name, input.get("names").key(name))?;
            all.extend(others.all().iter().map(|other| (other.clone(), meaning.clone())));
        }
        for name in file.input.xml.keys() {
            find(name, input.get("xml").key(name))?;
        }
        all.extend(own.iter().map(|it| (it.name.clone(), it.clone())));
        if let [only] = &targets[..] {
            let columns = file.input.column.iter().flat_map(|it| it.all()).cloned();
            let board = find(only, &input.span)?;
            all.extend(columns.chain(["start".to_owned()]).map(|name| (name, board.clone())));
        }

        let is_set = |name: &String| replacements.named.iter().any(|it| it.0.text == *name);
        let is_computed = |name: &String| file.state.get(name).is_some_and(|it| it.start.is_none());
        let only_variable = file.state.keys().next().filter(|_| file.state.len() == 1);
        let lengths = entries.iter().filter_map(|entry| match &entry.read.sizes[..] {
            [size] if let Form::Name(length) = &size.form => {
                Some((entry.read.name.text.clone(), length.clone()))
            }
            _ => None,
        });
        let is_scalar = |name: &String| own.iter().any(|it| it.name == *name && it.is_scalar());
        let scalars = entries.iter().map(|it| it.read.name.text.clone()).filter(is_scalar);
        Ok(Names {
            meanings: all.into_iter().map(|(name, it)| (name.clone(), folded(&name), it)).collect(),
            required: targets.into_iter().filter(|it| !is_set(it) && !is_computed(it)).collect(),
            scalars: scalars.collect(),
            lengths: lengths.collect(),
            main: file.input.main.as_ref().or(only_variable).filter(|it| !is_set(it)).cloned(),
        })
    }

    /// Letter case, spaces and a unit in brackets count only where they tell two names apart.
    pub fn meaning(&self, name: &str) -> Option<&Meaning> {
        let key = folded(name);
        let mut alike = self.meanings.iter().filter(|it| !key.is_empty() && it.1 == key);
        alike.clone().find(|it| it.0 == name).or(alike.next()).map(|it| &it.2)
    }

    pub fn required(&self) -> &[String] {
        &self.required
    }

    /// Whether a word alone may be a value, and so cannot be taken for a name.
    pub fn reads_words(&self) -> bool {
        self.required.iter().filter_map(|it| self.meaning(it)).any(|it| it.drawing.has_letters)
    }

    /// Gives `numbers`, which have no names, to the layout's single values that `fields` lack.
    pub fn name_by_order<'a>(
        &'a self,
        numbers: &[Text],
        fields: &[Field],
    ) -> Result<Vec<Field<'a>>, Diagnostic> {
        let Some(first) = numbers.first() else { return Ok(Vec::new()) };
        let is_lacking = |name: &&String| fields.iter().all(|it| it.meaning.name != **name);
        let mut lacking = Vec::from_iter(self.scalars.iter().filter(is_lacking));
        let is_length = |number: &Text| {
            let is_as_long = |items: &Node| items.items().len().to_string() == *number.value;
            fields.iter().any(|it| matches!(&it.value, Given::Items(items) if is_as_long(items)))
        };
        // A length may be left out, unless one of the numbers could be it.
        if lacking.len() > numbers.len() && !numbers.iter().any(is_length) {
            lacking.retain(|name| self.lengths.iter().all(|it| it.1 != **name));
        }
        if lacking.len() != numbers.len() {
            let error = bad("a number has no name", &first.whole, "it is not clear what this is");
            return Err(match lacking.last() {
                Some(name) => {
                    error.help(format!("put its name before it, as in `{name} {}`", first.value))
                }
                None => error,
            });
        }
        let named = lacking.into_iter().zip(numbers).filter_map(|(name, number)| {
            let (key, value) = (number.whole.clone(), Given::Text(number.clone()));
            Some(Field { meaning: self.meaning(name)?, key, value })
        });
        Ok(named.collect())
    }

    /// `place` is where the instance begins.
    pub fn instance(&self, fields: &[Field], place: &Span) -> Instance {
        let mut found = Replacements::default();
        for (index, field) in fields.iter().enumerate() {
            let Meaning { name, role, drawing } = field.meaning;
            if let Some(first) = fields[..index].iter().find(|it| it.meaning.name == *name) {
                let error = Diagnostic::new(Code::Duplicate, format!("`{name}` is given twice"));
                return Err(error.at(&field.key, "here").at(&first.key, "and here"));
            }
            let length = self.length_of(name, fields)?;
            let value = match (&field.value, role) {
                (_, Role::Size | Role::Unread) => continue,
                (Given::Text(text), Role::Value) if drawing.is_ragged => {
                    let lists =
                        lists_in((&field.key, text), name, *drawing, length.map(|it| it.0))?;
                    Replacement::Tree(Arc::new(lists))
                }
                (Given::Text(text), Role::Value) if self.main.as_ref() != Some(name) => {
                    Replacement::Written(text.clone())
                }
                (Given::Text(text), _) => {
                    *match role {
                        Role::Goal => &mut found.goal,
                        Role::Scramble => &mut found.scramble,
                        _ => &mut found.start,
                    } = Some(text.clone());
                    continue;
                }
                (Given::Items(items), _) => Replacement::Tree(Arc::new(items.clone())),
            };
            if let (Replacement::Tree(items), Some((wanted, size))) = (&value, length)
                && items.items().len() != wanted
            {
                let what = if drawing.is_ragged { "list" } else { "value" };
                let message = format!("`{name}` needs {}", count(wanted, what));
                let label = format!("this has {}", items.items().len());
                return Err(bad(message, &field.key, label).at(&size.whole, "as this says"));
            }
            found.named.push((Name { text: name.clone(), span: field.key.clone() }, value));
        }
        let is_missing = |name: &&String| fields.iter().all(|it| it.meaning.name != **name);
        match self.required.iter().find(is_missing).filter(|_| found.scramble.is_none()) {
            Some(name) => {
                let others = self.meanings.iter().filter(|it| it.2.name == *name && it.0 != *name);
                let names = listing([name].into_iter().chain(others.map(|it| &it.0)));
                Err(bad(
                    format!("the data gives no `{name}`"),
                    place,
                    "in the instance that begins here",
                )
                .help(format!("it is looked for under {names}, or you may add `--set {name}=...`")))
            }
            None => Ok(found),
        }
    }

    /// The length that `fields` state for a list, and where.
    fn length_of<'f>(
        &self,
        list: &str,
        fields: &'f [Field],
    ) -> Result<Option<(usize, &'f Text)>, Diagnostic> {
        let name = self.lengths.iter().find(|it| it.0 == list).map(|it| &it.1);
        let Some(Field { value: Given::Text(size), meaning, .. }) =
            fields.iter().find(|it| Some(&it.meaning.name) == name)
        else {
            return Ok(None);
        };
        let error =
            |_| bad(format!("`{}` must be a count", meaning.name), &size.whole, "this is not one");
        size.value.trim().parse().map(|length| Some((length, size))).map_err(error)
    }
}
