//! `xml`: the path to each param in an XML document.

use xmlparser::{ElementEnd, Token, Tokenizer};

use super::found::bad;
use super::lists::{array, item};
use super::names::{Field, Given, Instance, Meaning, Names};
use crate::source::{Diagnostic, Text, limits};
use crate::spec::Document;

/// An element's name, and an attribute with the value that it must have.
struct Step {
    name: String,
    attribute: Option<(String, String)>,
}

/// The paths of `[input] xml`, each after the name that it gives.
pub struct Paths(Vec<(String, Vec<Step>)>);

/// Its parts are slices of the data.
#[derive(Default)]
struct Element<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
    text: Option<&'a str>,
    /// Text that markup, such as a comment, sets apart from the first.
    more_text: Option<&'a str>,
    children: Vec<Element<'a>>,
}

impl Step {
    /// `clues` or `clues[@type='rows']`.
    fn parse(step: &str) -> Option<Step> {
        let is_name = |name: &str| !name.is_empty() && !name.contains([' ', '@', ']', '=']);
        let Some((name, test)) = step.split_once('[') else {
            return is_name(step).then(|| Step { name: step.to_owned(), attribute: None });
        };
        let (key, value) = test.strip_prefix('@')?.strip_suffix(']')?.split_once('=')?;
        let attribute = Some((key.to_owned(), value.trim_matches(['\'', '"']).to_owned()));
        (is_name(name) && is_name(key)).then(|| Step { name: name.to_owned(), attribute })
    }

    fn fits(&self, element: &Element) -> bool {
        let has = |(key, value): &(String, String)| element.attributes.contains(&(key, value));
        element.name == self.name && self.attribute.iter().all(has)
    }
}

impl Paths {
    /// `None` if the file has none.
    pub fn of(document: &Document) -> Result<Option<Paths>, Diagnostic> {
        let mut paths = Vec::<(String, Vec<Step>)>::new();
        for (name, path) in &document.file.input.xml {
            let steps: Option<Vec<_>> = path.split('/').map(Step::parse).collect();
            let begins_alike =
                |steps: &[Step]| paths.iter().all(|it| it.1[0].name == steps[0].name);
            let Some(steps) = steps.filter(|it| it.len() > 1 && begins_alike(it)) else {
                let span = &document.root.get("input").get("xml").get(name).span;
                return Err(bad("this is not a path from an instance to its values", span, "here")
                    .help("every path begins with the same element, as in `level/row[@kind='top']/cell`"));
            };
            paths.push((name.clone(), steps));
        }
        Ok((!paths.is_empty()).then_some(Paths(paths)))
    }

    pub fn instances(&self, names: &Names, text: &Text) -> Vec<Instance> {
        let root = match parse(text) {
            Ok(root) => root,
            Err(error) => return vec![Err(error)],
        };
        let mut elements = Vec::new();
        root.find_all(&self.0[0].1[0], &mut elements);
        let instance = |element: &Element| {
            let mut fields = Vec::new();
            for (name, steps) in &self.0 {
                let meaning = names.meaning(name).expect("the names have been checked");
                fields.extend(element.field(&steps[1..], meaning, text)?);
            }
            names.instance(&fields, &text.span_of(element.name))
        };
        elements.into_iter().map(instance).collect()
    }
}

impl<'a> Element<'a> {
    fn find_all<'e>(&'e self, step: &Step, found: &mut Vec<&'e Element<'a>>) {
        match step.fits(self) {
            true => found.push(self),
            false => self.children.iter().for_each(|it| it.find_all(step, found)),
        }
    }

    fn at(&self, steps: &[Step]) -> Vec<&Element<'a>> {
        steps.iter().fold(vec![self], |parents, step| {
            parents.into_iter().flat_map(|it| &it.children).filter(|it| step.fits(it)).collect()
        })
    }

    /// The last step gives the values, and the one before it the rows, if they are wanted.
    fn field<'m>(
        &self,
        steps: &[Step],
        meaning: &'m Meaning,
        text: &Text,
    ) -> Result<Option<Field<'m>>, Diagnostic> {
        let (above, last) = steps.split_at(steps.len() - 1);
        let (rows, leaves) = (self.at(above), self.at(steps));
        let Some(key) = rows.first().map(|it| text.span_of(it.name)) else { return Ok(None) };
        // An attribute that tells values apart, such as a colour, must not be lost.
        if let Some(odd) = leaves.iter().find(|it| it.attributes != leaves[0].attributes) {
            let message = format!("the values of `{}` differ in their attributes", meaning.name);
            return Err(bad(message, &text.span_of(odd.name), "the puzzle cannot tell this")
                .at(&text.span_of(leaves[0].name), "from this"));
        }
        let unread =
            |leaf: &&Element<'a>| leaf.more_text.or(leaf.children.first().map(|it| it.name));
        if let Some(part) = leaves.iter().find_map(unread) {
            let message = format!("a value of `{}` is broken up by markup", meaning.name);
            return Err(bad(message, &text.span_of(part), "this would not be read").help(
                "write the value as one piece of text, with no comment or element inside it",
            ));
        }
        let list = |leaves: Vec<&Element>, parent: &Element| {
            let items = leaves.into_iter().map(|leaf| {
                let word = leaf.text.unwrap_or(&leaf.name[..0]);
                item(word, text.span_of(word), meaning.drawing)
            });
            array(items.collect(), &text.span_of(parent.name))
        };
        let value = match &leaves[..] {
            _ if meaning.drawing.is_ragged || rows.len() > 1 && !meaning.is_list() => {
                Given::Items(array(rows.iter().map(|it| list(it.at(last), it)).collect(), &key))
            }
            [] => return Ok(None),
            [Element { text: Some(whole), .. }] => Given::Text(text.part(whole)),
            _ => Given::Items(list(leaves, self)),
        };
        Ok(Some(Field { meaning, key, value }))
    }
}

/// An element without a name, whose child is the document's root.
fn parse(text: &Text) -> Result<Element<'_>, Diagnostic> {
    let (mut open, mut current) = (Vec::new(), Element::default());
    let xml = text.value.trim_start();
    for token in Tokenizer::from(xml) {
        let token = token.map_err(|error| {
            let line = xml.lines().nth(error.pos().row as usize - 1).unwrap_or(xml);
            bad(format!("invalid XML: {error}"), &text.span_of(line), "on this line")
        })?;
        match token {
            Token::ElementStart { local, .. } if open.len() == limits::FILE_DEPTH => {
                let message = format!("the data is nested deeper than the limit of {}", open.len());
                return Err(bad(message, &text.span_of(local.as_str()), "here"));
            }
            Token::ElementStart { local, .. } => {
                let inner = Element { name: local.as_str(), ..Element::default() };
                open.push(std::mem::replace(&mut current, inner));
            }
            Token::Attribute { local, value, .. } => {
                current.attributes.push((local.as_str(), value.as_str()))
            }
            Token::Text { text: part } | Token::Cdata { text: part, .. } => {
                let part = Some(part.as_str().trim()).filter(|it| !it.is_empty());
                match current.text {
                    None => current.text = part,
                    Some(_) => current.more_text = current.more_text.or(part),
                }
            }
            Token::ElementEnd { end: ElementEnd::Close(_, name), .. }
                if name.as_str() != current.name =>
            {
                let message = format!("invalid XML: expected `</{}>`", current.name);
                return Err(bad(message, &text.span_of(name.as_str()), "here"));
            }
            Token::ElementEnd { end: ElementEnd::Close(..) | ElementEnd::Empty, .. } => {
                let done = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                current.children.push(done);
            }
            _ => {}
        }
    }
    match open.is_empty() {
        true => Ok(current),
        false => Err(bad(
            "invalid XML: an element is never closed",
            &text.span_of(current.name),
            "this one",
        )),
    }
}
