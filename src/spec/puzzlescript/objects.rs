//! A game's objects, the names that its legend gives them, and their layers.

use indexmap::IndexMap;

use super::lines::{Line, Word, error, is_letter, warning};
use super::palettes::Palette;
use crate::source::wording::suggest;
use crate::source::{Diagnostic, Reporter, Span, limits};

const SPRITE_SIDE: usize = 5;

pub struct Object {
    pub name: Word,
    /// `None` is transparent.
    pub colors: Vec<Option<String>>,
    pub sprite: Vec<String>,
    pub layer: Option<usize>,
}

/// By the numbers of objects.
#[derive(Clone)]
pub enum Meaning {
    Object(usize),
    /// `a or b`: any one of them. Another name for it is another property.
    Property(Vec<usize>),
    /// `a and b`: all of them.
    Aggregate(Vec<usize>),
}

#[derive(Default)]
pub struct Objects {
    pub list: Vec<Object>,
    pub names: IndexMap<String, (Meaning, Span)>,
    /// The place of each layer.
    pub layers: Vec<Span>,
}

impl Meaning {
    pub fn members(&self) -> &[usize] {
        match self {
            Meaning::Object(object) => std::slice::from_ref(object),
            Meaning::Property(members) | Meaning::Aggregate(members) => members,
        }
    }
}

impl Objects {
    pub fn meaning(&self, name: &Word) -> Result<&Meaning, Diagnostic> {
        self.names.get(&name.text).map(|it| &it.0).ok_or_else(|| {
            error(format!("there is no object `{}`", name.span.text()))
                .at(&name.span, "not in OBJECTS, nor in the LEGEND above")
                .help(suggest(&name.text, "names", self.names.keys().map(String::as_str)))
        })
    }

    /// Every object has one, once the game has been read.
    pub fn layer(&self, object: usize) -> usize {
        self.list[object].layer.unwrap_or(0)
    }

    /// The layer, if all of them are on one.
    pub fn only_layer(&self, members: &[usize]) -> Option<usize> {
        let first = self.layer(*members.first()?);
        members.iter().all(|&it| self.layer(it) == first).then_some(first)
    }

    fn declare(&mut self, name: &Word, meaning: Meaning) -> Result<(), Diagnostic> {
        if let Some((_, first)) = self.names.get(&name.text) {
            let error = error(format!("`{}` is defined twice", name.span.text()));
            return Err(error.at(&name.span, "here").at(first, "and here"));
        }
        self.names.insert(name.text.clone(), (meaning, name.span.clone()));
        Ok(())
    }

    /// Each has a line of names, one of colours, and perhaps a sprite.
    pub fn read(lines: &[Line], palette: Palette, reporter: &mut Reporter) -> Objects {
        let (mut objects, mut lines) =
            (Objects::default(), lines.iter().map(|it| it.words(&[])).peekable());
        while let Some(names) = lines.next() {
            let Some((first, others)) = names.split_first() else { continue };
            let length =
                first.span.text().find(|it| !is_letter(it)).unwrap_or(first.span.text().len());
            if length == 0 {
                let warning =
                    warning("this is no object's name, and is passed over").at(&first.span, "here");
                reporter.report(warning.help("a sprite is 5 wide and 5 high"));
                continue;
            }
            let [name, rest] = [0..length, length..first.span.text().len()]
                .map(|it| Word::of(first.span.part(it)));
            for name in [&name, &rest].into_iter().filter(|it| !it.text.is_empty()).chain(others) {
                _ = reporter.check(objects.declare(name, Meaning::Object(objects.list.len())));
            }
            let written = lines.next_if(|it| !it.is_empty()).unwrap_or_default();
            let colors = colors(&name, &written, palette, reporter);
            let is_row = |words: &Vec<Word>| {
                words.first().is_some_and(|it| {
                    it.text.starts_with(|it: char| it == '.' || it.is_ascii_digit())
                })
            };
            let rows = std::iter::from_fn(|| lines.next_if(is_row)).take(SPRITE_SIDE);
            let sprite = rows
                .map(|row| row.iter().flat_map(|it| it.text.chars()).take(SPRITE_SIDE).collect())
                .collect();
            objects.list.push(Object { name, colors, sprite, layer: None });
        }
        objects
    }

    /// `name = a`, `name = a or b` or `name = a and b`.
    pub fn add_legend_line(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let words = line.words(&["="]);
        let Some((name, rest)) = words.split_first() else { return Ok(()) };
        let malformed = |word: &Word, label: &str| {
            error("this line of the legend is malformed")
                .at(&word.span, label)
                .help("write `A = B`, `A = B or C`, or `A = B and C`")
        };
        let joint = rest.get(2).map_or("", |it| &it.text);
        let mut meanings = Vec::new();
        for (nth, pair) in rest.chunks(2).enumerate() {
            match pair {
                [sign, _] if nth == 0 && sign.text != "=" => {
                    return Err(malformed(sign, "expected `=`"));
                }
                [word, _] if nth > 0 && !(word.text == joint && matches!(joint, "and" | "or")) => {
                    return Err(malformed(
                        word,
                        if nth > 1 {
                            "expected the same word as before"
                        } else {
                            "expected `and` or `or`"
                        },
                    ));
                }
                [_, member] => meanings.push((member, self.meaning(member)?.clone())),
                _ => return Err(malformed(&pair[0], "a name must follow")),
            }
        }
        let members = Vec::from_iter(
            meanings.iter().flat_map(|it| it.1.members()).copied().take(limits::REACTIONS),
        );
        let mixed = meanings.iter().find(|it| {
            matches!((joint, &it.1), ("or", Meaning::Aggregate(_)) | ("and", Meaning::Property(_)))
        });
        let meaning = match (joint, meanings.first()) {
            _ if let Some((member, _)) = mixed => {
                let error = error("`and` and `or` cannot be mixed in the legend");
                return Err(error.at(&member.span, "this is defined with the other"));
            }
            ("or", _) => Meaning::Property(members),
            ("and", _) => Meaning::Aggregate(members),
            (_, Some((_, only))) => only.clone(),
            (_, None) => return Err(malformed(name, "`=` must follow")),
        };
        self.declare(name, meaning)
    }

    /// An object that is named on two lines belongs to the later.
    pub fn add_layer(&mut self, line: &Line) -> Result<(), Diagnostic> {
        let Some(place) = line.stretches.first() else { return Ok(()) };
        self.layers.push(place.clone());
        for name in line.words(&[","]).iter().filter(|it| it.text != ",") {
            let members = match self.meaning(name)? {
                Meaning::Aggregate(_) => {
                    let error = error("objects that share a cell cannot share a layer");
                    return Err(error.at(&name.span, "this is defined with `and`"));
                }
                meaning => meaning.members().to_vec(),
            };
            members.into_iter().for_each(|it| self.list[it].layer = Some(self.layers.len() - 1));
        }
        Ok(())
    }

    /// Reports each object that has no layer, and each aggregate that cannot be in one cell.
    pub fn check_layers(&self, reporter: &mut Reporter) {
        for Object { name, .. } in self.list.iter().filter(|it| it.layer.is_none()) {
            let error = error(format!("`{}` is on no layer", name.span.text()))
                .at(&name.span, "this object");
            reporter.report(error.help("add it to a line of COLLISIONLAYERS"));
        }
        for (meaning, span) in
            self.names.values().filter(|it| matches!(it.0, Meaning::Aggregate(_)))
        {
            let members = meaning.members();
            let pairs = members
                .iter()
                .enumerate()
                .flat_map(|(nth, a)| members[..nth].iter().map(move |b| [*b, *a]));
            let layer = |object: usize| self.list[object].layer;
            if let Some(pair) = pairs
                .into_iter()
                .find(|&[a, b]| a != b && layer(a).is_some() && layer(a) == layer(b))
            {
                let [a, b] = pair.map(|it| self.list[it].name.span.text());
                reporter.report(
                    error(format!("`{a}` and `{b}` cannot share a cell"))
                        .at(span, "this has both, and they are on one layer"),
                );
            }
        }
    }
}

fn colors(
    name: &Word,
    written: &[Word],
    palette: Palette,
    reporter: &mut Reporter,
) -> Vec<Option<String>> {
    if written.is_empty() {
        reporter.report(
            error(format!("`{}` has no colour", name.span.text()))
                .at(&name.span, "the next line should give one"),
        );
    }
    // Hexadecimal colours need no space between them.
    let words = written.iter().flat_map(|word| {
        let starts =
            Vec::from_iter(word.text.match_indices('#').map(|it| it.0).filter(|&it| it > 0));
        let ranges =
            [0].into_iter().chain(starts.clone()).zip(starts.into_iter().chain([word.text.len()]));
        ranges.map(move |(start, end)| (word, &word.text[start..end]))
    });
    let color = |(word, text): (&Word, &str)| {
        let color = palette.color(text);
        if color.is_none() && text != "transparent" {
            let error = error(format!("there is no colour `{text}`"))
                .at(&word.span, format!("expected a colour for `{}`", name.span.text()));
            reporter.report(
                error.help("write a name such as `darkgreen`, `transparent`, or `#1b9e77`"),
            );
        }
        color
    };
    words.map(color).collect()
}
