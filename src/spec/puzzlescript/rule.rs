//! One line of RULES, as it is written.

use super::lines::{Word, error, warning, words};
use super::objects::{Meaning, Objects};
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Reporter, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Way {
    Up,
    Down,
    Left,
    Right,
    Action,
}

pub const ORTHOGONAL: [Way; 4] = [Way::Up, Way::Down, Way::Left, Way::Right];

/// What is written before an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Prefix {
    None,
    No,
    Stationary,
    Going(Way),
    /// So many quarter turns clockwise from the rule's direction.
    Turned(usize),
    /// A word for several ways, such as `moving`.
    Several(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thing {
    Object(usize),
    /// The number of a name.
    Property(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Item {
    pub prefix: Prefix,
    pub thing: Thing,
}

/// `None` is an ellipsis.
pub type Cell = Option<Vec<Item>>;
/// The cells in each pair of brackets.
pub type Side = Vec<Vec<Cell>>;

#[derive(Default)]
pub struct Rule {
    /// Whether it begins with `+`.
    pub joins: bool,
    pub is_late: bool,
    pub is_rigid: bool,
    pub directions: Vec<Way>,
    pub left: Side,
    /// Empty if it only gives commands.
    pub right: Side,
    /// Those that affect play.
    pub commands: Vec<Word>,
}

const PREFIXES: [(&str, Prefix); 17] = [
    ("no", Prefix::No),
    ("stationary", Prefix::Stationary),
    ("up", Prefix::Going(Way::Up)),
    ("down", Prefix::Going(Way::Down)),
    ("left", Prefix::Going(Way::Left)),
    ("right", Prefix::Going(Way::Right)),
    ("action", Prefix::Going(Way::Action)),
    (">", Prefix::Turned(0)),
    ("v", Prefix::Turned(1)),
    ("<", Prefix::Turned(2)),
    ("^", Prefix::Turned(3)),
    ("moving", Prefix::Several("moving")),
    ("orthogonal", Prefix::Several("orthogonal")),
    ("horizontal", Prefix::Several("horizontal")),
    ("vertical", Prefix::Several("vertical")),
    ("parallel", Prefix::Several("parallel")),
    ("perpendicular", Prefix::Several("perpendicular")),
];
const COMMANDS: [&str; 5] = ["cancel", "restart", "win", "again", "checkpoint"];

impl Way {
    pub fn name(self) -> &'static str {
        ["up", "down", "left", "right", "action"][self as usize]
    }

    pub fn turned(self, turns: usize) -> Way {
        const CLOCKWISE: [Way; 4] = [Way::Up, Way::Right, Way::Down, Way::Left];
        CLOCKWISE.iter().position(|&it| it == self).map_or(self, |at| CLOCKWISE[(at + turns) % 4])
    }

    /// What a word for several ways stands for in a rule of this direction.
    pub fn several(self, word: &str) -> &'static [Way] {
        match (word, matches!(self, Way::Up | Way::Down)) {
            ("moving", _) => &[Way::Up, Way::Down, Way::Left, Way::Right, Way::Action],
            ("orthogonal", _) => &ORTHOGONAL,
            ("vertical", _) | ("parallel", true) | ("perpendicular", false) => &ORTHOGONAL[..2],
            _ => &ORTHOGONAL[2..],
        }
    }
}

pub fn unsupported(what: &str, span: &Span, why: &str) -> Diagnostic {
    Diagnostic::new(Code::Unsupported, format!("{what} is not supported"))
        .at(span, "this game uses it here")
        .help(why)
}

fn refuse_chance(word: &Word) -> Result<(), Diagnostic> {
    match &*word.text {
        "random" | "randomdir" => Err(unsupported(
            "randomness",
            &word.span,
            "a solution is a list of moves that always wins",
        )),
        _ => Ok(()),
    }
}

/// What has been read of a rule's brackets.
struct Reader<'a> {
    objects: &'a Objects,
    rule: Rule,
    /// The open bracket, its cells so far, and a prefix that waits for its object.
    bracket: Option<(Span, Vec<Cell>)>,
    prefix: Option<(Prefix, Span)>,
    arrow: Option<Span>,
}

impl Rule {
    /// `None` for one that the language passes over with a warning.
    pub fn read(
        line: &Span,
        objects: &Objects,
        reporter: &mut Reporter,
    ) -> Result<Option<Rule>, Diagnostic> {
        let mut rule = Rule { joins: line.text().starts_with('+'), ..Rule::default() };
        let words =
            words(&line.part(usize::from(rule.joins)..line.text().len()), &["[", "]", "|", "->"]);
        let first = words.iter().position(|it| it.text == "[").unwrap_or(words.len());
        words[..first].iter().try_for_each(|word| rule.add_modifier(word))?;
        let mut reader = Reader { objects, rule, bracket: None, prefix: None, arrow: None };
        for word in &words[first..] {
            let is_passed_over = match &*word.text {
                "message" if reader.arrow.is_some() && !objects.names.contains_key("message") => {
                    break;
                }
                "]" if reader.bracket.is_none() => {
                    return Ok(skipped(&word.span, "this closes no bracket", reporter));
                }
                _ => !reader.add(word)?,
            };
            if is_passed_over {
                reporter.report(
                    warning("this is out of place, and is passed over").at(&word.span, "here"),
                );
            }
        }
        let Reader { mut rule, arrow: Some(arrow), .. } = reader else {
            if let Some(arrow) = words.iter().find(|it| it.text == "->") {
                return Ok(skipped(&arrow.span, "its arrow is inside brackets", reporter));
            }
            return Err(error("a rule needs an arrow")
                .at(line, "this has no `->`")
                .help("a comment cannot be inside a rule"));
        };
        let has_commands = words
            .iter()
            .any(|it| COMMANDS.contains(&&*it.text) || it.text == "message" || is_sound(&it.text));
        if rule.left.is_empty() {
            return Err(error("a rule needs a pattern").at(&arrow, "there is none before this"));
        } else if rule.left.len() != rule.right.len() && !(rule.right.is_empty() && has_commands) {
            return Ok(skipped(
                &arrow,
                "the two sides have different numbers of brackets",
                reporter,
            ));
        }
        rule.check(line)?;
        if rule.directions.is_empty() {
            rule.directions = ORTHOGONAL.into();
        }
        let mut items = rule.left.iter().chain(&rule.right).flatten().flatten().flatten();
        let is_relative = |it: &Item| {
            matches!(it.prefix, Prefix::Turned(_) | Prefix::Several("parallel" | "perpendicular"))
        };
        if !items.any(is_relative) && rule.left.iter().all(|it| it.len() == 1) {
            rule.directions.truncate(1);
        }
        Ok(Some(rule))
    }

    fn add_modifier(&mut self, word: &Word) -> Result<(), Diagnostic> {
        refuse_chance(word)?;
        match (&*word.text, PREFIXES.iter().find(|it| it.0 == word.text).map(|it| it.1)) {
            ("late", _) => self.is_late = true,
            ("rigid", _) => self.is_rigid = true,
            (_, Some(Prefix::Going(way))) if way != Way::Action => self.directions.push(way),
            (word @ ("horizontal" | "vertical" | "orthogonal" | "moving"), _) => {
                self.directions
                    .extend(Way::Up.several(word).iter().filter(|it| **it != Way::Action));
            }
            _ => {
                return Err(error(format!("a rule cannot begin with `{}`", word.span.text()))
                    .at(&word.span, "expected `[`")
                    .help("before it may come `+`, `late`, `rigid`, and directions such as `up` or `horizontal`"));
            }
        }
        Ok(())
    }

    fn check(&self, line: &Span) -> Result<(), Diagnostic> {
        let fault = |message: &str, label: String| Err(error(message).at(line, label));
        if self.is_late && self.is_rigid {
            return fault("a late rule cannot be rigid", "nothing moves after it".to_owned());
        }
        for (left, right) in self.left.iter().zip(&self.right) {
            if left.len() != right.len() {
                let label = format!("{} become {}", count(left.len(), "cell"), right.len());
                return fault("a bracket must have as many cells on both sides", label);
            } else if left.iter().zip(right).any(|(a, b)| a.is_some() != b.is_some()) {
                return fault(
                    "an ellipsis must be in the same place on both sides",
                    "in this rule".to_owned(),
                );
            }
        }
        match self.left.iter().any(|it| it[0].is_none() || it[it.len() - 1].is_none()) {
            true => fault("an ellipsis needs a cell on each side", "in this rule".to_owned()),
            false => Ok(()),
        }
    }
}

fn skipped(span: &Span, why: &str, reporter: &mut Reporter) -> Option<Rule> {
    reporter.report(warning("this rule is passed over").at(span, why));
    None
}

fn is_sound(word: &str) -> bool {
    word.strip_prefix("sfx").is_some_and(|number| matches!(number.parse(), Ok(0..=10)))
}

impl Reader<'_> {
    /// False if the word has no place where it stands.
    fn add(&mut self, word: &Word) -> Result<bool, Diagnostic> {
        refuse_chance(word)?;
        let prefix = PREFIXES.iter().find(|it| it.0 == word.text).map(|it| it.1);
        let is_name = prefix.is_none() && self.objects.names.contains_key(&word.text);
        if let Some((_, waiting)) = self
            .prefix
            .as_ref()
            .filter(|_| prefix.is_some() || ["|", "]", "..."].contains(&&*word.text))
        {
            return Err(error(format!("`{}` needs an object", waiting.text()))
                .at(waiting, "one should follow this"));
        }
        match (&*word.text, &mut self.bracket) {
            ("[", Some((_, cells)))
                if cells.last().is_some_and(|it| it.as_ref().is_some_and(Vec::is_empty)) =>
            {
                return Ok(false);
            }
            ("[", Some((open, _))) => {
                return Err(error("brackets cannot nest")
                    .at(&word.span, "this opens one")
                    .at(open, "inside this"));
            }
            ("[", None) => self.bracket = Some((word.span.clone(), vec![Some(Vec::new())])),
            ("]", bracket) => {
                let side =
                    if self.arrow.is_some() { &mut self.rule.right } else { &mut self.rule.left };
                side.extend(bracket.take().map(|it| it.1));
            }
            ("|", Some((_, cells))) => cells.push(Some(Vec::new())),
            ("->", None) if self.arrow.is_some() => {
                return Err(error("a rule has one arrow").at(&word.span, "this is a second"));
            }
            ("->", None) => self.arrow = Some(word.span.clone()),
            (_, Some(_)) if let Some(prefix) = prefix => {
                if self.rule.is_late && prefix != Prefix::No {
                    return Err(error("a late rule cannot speak of movement")
                        .at(&word.span, "everything has moved by then"));
                }
                self.prefix = Some((prefix, word.span.clone()));
            }
            ("...", Some((_, cells)))
                if cells.last().is_some_and(|it| it.as_ref().is_some_and(Vec::is_empty)) =>
            {
                cells.last_mut().into_iter().for_each(|it| *it = None);
            }
            ("...", Some(_)) => return Err(alone(word)),
            (_, Some(_)) if is_name => self.add_item(word)?,
            ("|" | "->" | "...", _) => return Ok(false),
            _ if is_name || prefix.is_some() => return Ok(false),
            (command, _)
                if COMMANDS.contains(&command) || is_sound(command) || command == "message" =>
            {
                if self.arrow.is_none() {
                    return Err(error("a command comes at the end of its rule")
                        .at(&word.span, "this is before the arrow"));
                }
                self.rule.commands.extend(COMMANDS.contains(&command).then(|| word.clone()));
            }
            _ => return self.objects.meaning(word).map(|_| true),
        }
        Ok(true)
    }

    fn add_item(&mut self, name: &Word) -> Result<(), Diagnostic> {
        let prefix = self.prefix.take().map_or(Prefix::None, |it| it.0);
        let things = match self.objects.meaning(name)? {
            Meaning::Property(_) => {
                Vec::from_iter(self.objects.names.get_index_of(&name.text).map(Thing::Property))
            }
            Meaning::Aggregate(_) if prefix == Prefix::No => {
                let error = error("`no` cannot be said of several objects at once");
                return Err(error.at(&name.span, "this is defined with `and`"));
            }
            meaning => meaning.members().iter().map(|&it| Thing::Object(it)).collect(),
        };
        let cell = self
            .bracket
            .as_mut()
            .and_then(|it| it.1.last_mut()?.as_mut())
            .ok_or_else(|| alone(name))?;
        cell.extend(things.into_iter().map(|thing| Item { prefix, thing }));
        Ok(())
    }
}

fn alone(word: &Word) -> Diagnostic {
    error("an ellipsis has its cell to itself").at(&word.span, "this shares one")
}
