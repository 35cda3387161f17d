//! A game's rules and win conditions as moves and reactions.

use indexmap::{IndexMap, IndexSet};

use super::expansion::{Expander, MOST_CELLS, Variant};
use super::game::{Condition, Game, Step};
use super::lines::{Word, is_letter};
use super::objects::Meaning;
use super::rule::{Cell, Item, ORTHOGONAL, Prefix, Rule, Side, Thing, Way};
use crate::source::{Reported, Reporter, Span};
use crate::spec::tree::{Kind, Node};

/// The rounds after which the language gives a group up, and play goes on.
const MOST_ROUNDS: i64 = 200;
/// Words that mean something else in a puzzle file.
const TAKEN: [&str; 8] = ["level", "layers", "won", "up", "down", "left", "right", "orthogonal"];

/// What the puzzle file calls things.
pub struct Names {
    taken: IndexSet<String>,
    pub pieces: Vec<String>,
    /// The properties that have been used, by the numbers of their names in the game.
    pub classes: IndexMap<usize, String>,
    /// Under `require_player_movement`, the piece that marks where a player stood.
    pub footprint: Option<String>,
}

impl Names {
    pub fn new(game: &Game) -> Names {
        let taken = TAKEN.map(str::to_owned).into();
        let mut names =
            Names { taken, pieces: Vec::new(), classes: IndexMap::new(), footprint: None };
        names.pieces = game.objects.list.iter().map(|it| names.fresh(&it.name.text)).collect();
        names.footprint =
            game.settings.contains_key("require_player_movement").then(|| names.fresh("footprint"));
        names
    }

    /// A name like the `wanted` one, that nothing has yet.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let stem = if wanted.chars().all(is_letter) { wanted } else { "class" };
        let names = (1..)
            .map(|number| if number == 1 { stem.to_owned() } else { format!("{stem}_{number}") });
        names.into_iter().find(|it| self.taken.insert(it.clone())).expect("they are endless")
    }
}

pub fn flag(value: bool, span: &Span) -> Node {
    Node { kind: Kind::Boolean(value), span: span.clone() }
}

pub fn array(items: Vec<Node>, span: &Span) -> Node {
    Node { kind: Kind::Array(items), span: span.clone() }
}

/// A string, or an array if there are more.
fn lines(texts: &[String], span: &Span) -> Node {
    match texts {
        [only] => Node::new_text(only, span),
        _ => array(texts.iter().map(|it| Node::new_text(it, span)).collect(), span),
    }
}

pub struct Turn<'a> {
    pub game: &'a Game,
    pub names: &'a mut Names,
}

impl Turn<'_> {
    fn thing(&mut self, thing: Thing) -> String {
        match thing {
            Thing::Object(object) => self.names.pieces[object].clone(),
            Thing::Property(name) if let Some(known) = self.names.classes.get(&name) => {
                known.clone()
            }
            Thing::Property(name) => {
                let class =
                    self.names.fresh(self.game.objects.names.get_index(name).map_or("", |it| it.0));
                self.names.classes.entry(name).or_insert(class).clone()
            }
        }
    }

    /// The things that must all be in a cell for it to have what a name stands for.
    fn things(&self, name: &str) -> Vec<Thing> {
        match self.game.objects.names.get_full(name) {
            Some((number, _, (Meaning::Property(_), _))) => vec![Thing::Property(number)],
            found => IndexSet::<_>::from_iter(
                found.iter().flat_map(|it| it.2.0.members()).map(|&it| Thing::Object(it)),
            )
            .into_iter()
            .collect(),
        }
    }

    fn joined(&mut self, things: &[Thing], before: &str, after: &str) -> String {
        Vec::from_iter(things.iter().map(|&it| format!("{before}{}{after}", self.thing(it))))
            .join("+")
    }

    /// Each key marks every player.
    pub fn moves(&mut self) -> Node {
        let (objects, span) = (&self.game.objects, &self.game.objects.names["player"].1);
        let players = match &objects.names["player"].0 {
            Meaning::Property(members) if objects.only_layer(members).is_none() => {
                Vec::from_iter(members.iter().map(|&it| vec![Thing::Object(it)]))
            }
            _ => vec![self.things("player")],
        };
        let footprint = self.names.footprint.as_ref().map_or(String::new(), |it| format!("+{it}"));
        let marks =
            [Some(":>"), Some(":action").filter(|_| !self.game.settings.contains_key("noaction"))];
        let moves = marks.into_iter().flatten().map(|mark| {
            let rewrite = |it: &Vec<Thing>| {
                format!("{} -> {}{footprint}", self.joined(it, "", ""), self.joined(it, "", mark))
            };
            let name = Node::new_text(if mark == ":>" { "{dir}" } else { "action" }, span);
            let rewrites = lines(&Vec::from_iter(players.iter().map(rewrite)), span);
            Node::table(
                [("name", name), ("rewrite", rewrites), ("everywhere", flag(true, span))],
                span,
            )
        });
        array(moves.collect(), span)
    }

    pub fn reactions(&mut self, reporter: &mut Reporter) -> Result<Node, Reported> {
        let (game, span) = (self.game, &self.game.start);
        let mut expander = Expander { objects: &game.objects, cells_left: MOST_CELLS };
        let mut all = self.pass(false, &mut expander, reporter)?;
        all.push(Node::table([("advance", flag(true, span))], span));
        all.extend(self.pass(true, &mut expander, reporter)?);
        if let Some(footprint) = self.names.footprint.clone() {
            let (span, players) =
                (&game.settings["require_player_movement"], self.things("player"));
            let vacated = format!(
                "{footprint}+{} ; {footprint} -> ? ; !{footprint}",
                self.joined(&players, "!", "")
            );
            let text = |text: &str| Node::new_text(text, span);
            all.push(Node::table(
                [("rewrite", text(&vacated)), ("together", flag(true, span))],
                span,
            ));
            all.push(Node::table([("match", text(&footprint)), ("then", text("cancel"))], span));
        }
        all.extend(self.winning());
        // What happens within a turn is the game's own business.
        Ok(array(
            vec![Node::table([("show", flag(false, span)), ("group", array(all, span))], span)],
            span,
        ))
    }

    /// The groups of the early rules or of the late ones, in their loops.
    fn pass(
        &mut self,
        is_late: bool,
        expander: &mut Expander,
        reporter: &mut Reporter,
    ) -> Result<Vec<Node>, Reported> {
        let (mut all, mut looped, mut status) = (Vec::new(), None::<(usize, &Span)>, Ok(()));
        let mut steps = self.game.rules.iter().peekable();
        while let Some((line, step)) = steps.next() {
            match step {
                Step::StartLoop => looped = Some((all.len(), line)),
                Step::EndLoop => {
                    let Some((first, line)) = looped.take().filter(|it| it.0 < all.len()) else {
                        continue;
                    };
                    let members = array(all.split_off(first), line);
                    all.push(Node::table([("repeat", flag(true, line)), ("group", members)], line));
                }
                Step::Rule(first) => {
                    let mut group = vec![(line, first)];
                    while let Some((line, Step::Rule(rule))) =
                        steps.next_if(|it| matches!(&it.1, Step::Rule(rule) if rule.joins))
                    {
                        group.push((line, rule));
                    }
                    group.retain(|it| it.1.is_late == is_late);
                    let found = self.group(&group, expander, reporter);
                    status = status.and(found.map(|it| all.extend(it)));
                }
            }
        }
        status.map(|()| all)
    }

    fn group(
        &mut self,
        rules: &[(&Span, &Rule)],
        expander: &mut Expander,
        reporter: &mut Reporter,
    ) -> Result<Option<Node>, Reported> {
        let (is_rigid, mut members) = (rules.iter().any(|it| it.1.is_rigid), Vec::new());
        // A rule that only makes a sound or shows a message does nothing here.
        for &(line, rule) in rules {
            let variants = expander.expand(rule, line, reporter);
            let variants = reporter.check(variants)?;
            let commands = Vec::from_iter(
                rule.commands.iter().map(|it| it.text.clone()).filter(|it| it != "checkpoint"),
            );
            for (directions, patterns) in self
                .by_directions(&variants)
                .into_iter()
                .filter(|_| !rule.right.is_empty() || !commands.is_empty())
            {
                let mut member = Node::table(
                    [(
                        if rule.right.is_empty() { "match" } else { "rewrite" },
                        lines(&patterns, line),
                    )],
                    line,
                );
                let names = Vec::from_iter(directions.iter().map(|it| it.name()));
                let is_usual = match rule.left.iter().all(|it| it.len() == 1)
                    && !patterns.iter().any(|it| is_turned(it))
                {
                    true => names.len() == 1 && (rule.left.len() == 1 || rule.right.is_empty()),
                    false => directions == ORTHOGONAL,
                };
                let written = if names.len() == 1 {
                    names[0].to_owned()
                } else {
                    format!("[{}]", names.join(", "))
                };
                let keys = [
                    ("directions", (!is_usual).then(|| Node::new_text(&written, line))),
                    ("finally", (!commands.is_empty()).then(|| lines(&commands, line))),
                    ("rigid", (is_rigid && !rule.is_rigid).then(|| flag(false, line))),
                ];
                keys.into_iter()
                    .filter_map(|it| Some((it.0, it.1?)))
                    .for_each(|(key, value)| member.insert(key, value));
                members.push(member);
            }
        }
        let Some(span) = members.first().map(|it| it.span.clone()) else { return Ok(None) };
        let (changes, is_alone) =
            (members.iter().any(|it| it.find("rewrite").is_some()), members.len() == 1);
        let mut group = if is_alone { members.remove(0) } else { Node::empty_table(&span) };
        if changes {
            group.insert("repeat", Node { kind: Kind::Integer(MOST_ROUNDS), span: span.clone() });
        }
        if is_rigid && group.find("rigid").is_none() {
            group.insert("rigid", flag(true, &span));
        }
        if !is_alone {
            group.insert("group", array(members, &span));
        }
        Ok(Some(group))
    }

    /// Directions that follow one another share their patterns, if those read alike.
    fn by_directions(&mut self, variants: &[Variant]) -> Vec<(Vec<Way>, Vec<String>)> {
        let mut runs = Vec::<(Vec<Way>, [Option<Vec<String>>; 2])>::new();
        for run in variants.chunk_by(|a, b| a.direction == b.direction) {
            let forms = [false, true].map(|is_relative| {
                Some(run.iter().map(|it| self.pattern(it, is_relative)).collect())
            });
            match runs.last_mut().filter(|last| last.1.iter().zip(&forms).any(|(a, b)| a == b)) {
                Some((directions, shared)) => {
                    directions.push(run[0].direction);
                    shared
                        .iter_mut()
                        .zip(&forms)
                        .filter(|(a, b)| *a != *b)
                        .for_each(|it| *it.0 = None);
                }
                None => runs.push((vec![run[0].direction], forms)),
            }
        }
        runs.into_iter()
            .filter_map(|(directions, [absolute, relative])| {
                Some((directions, absolute.or(relative)?))
            })
            .collect()
    }

    fn pattern(
        &mut self,
        Variant { direction, left, right }: &Variant,
        is_relative: bool,
    ) -> String {
        let forward = is_relative.then_some(*direction);
        let before = self.side(left, None, forward);
        if right.is_empty() {
            before
        } else {
            format!("{before} -> {}", self.side(right, Some(left), forward))
        }
    }

    fn side(&mut self, side: &Side, left: Option<&Side>, forward: Option<Way>) -> String {
        let brackets = side.iter().enumerate().map(|(bracket, cells)| {
            let cells = cells.iter().enumerate().map(|(at, cell)| {
                self.cell(cell, left.and_then(|it| it[bracket][at].as_deref()), forward)
            });
            let mut cells = Vec::from_iter(cells);
            cells.dedup_by(|a, b| a == "..." && b == "...");
            cells.join(" ")
        });
        Vec::from_iter(brackets).join(" ; ")
    }

    /// On the right, `left` is what the same cell was.
    fn cell(&mut self, cell: &Cell, left: Option<&[Item]>, forward: Option<Way>) -> String {
        let Some(items) = cell else { return "...".to_owned() };
        let left = left.unwrap_or_default();
        let mut items = Vec::from_iter(
            items.iter().copied().filter(|it| it.prefix != Prefix::No || !left.contains(it)),
        );
        if items.is_empty() {
            items.extend(
                left.iter()
                    .filter(|it| it.prefix != Prefix::No)
                    .map(|it| Item { prefix: Prefix::No, ..*it }),
            );
        }
        let atoms = items.iter().map(|&Item { prefix, thing }| match (prefix, self.thing(thing)) {
            (Prefix::No, name) => format!("!{name}"),
            (Prefix::Stationary, name) => format!("{name}:still"),
            (Prefix::Going(way), name) => {
                let turns =
                    forward.and_then(|forward| (0..4).find(|&it| forward.turned(it) == way));
                format!("{name}:{}", turns.map_or(way.name(), |it| [">", "v", "<", "^"][it]))
            }
            (_, name) => name,
        });
        Some(Vec::from_iter(atoms).join("+")).filter(|it| !it.is_empty()).unwrap_or("?".to_owned())
    }

    /// `None` if the conditions can never be met.
    fn winning(&mut self) -> Option<Node> {
        let (mut present, mut absent) = (Vec::new(), Vec::new());
        for Condition { quantifier, subject, ground, .. } in &self.game.conditions {
            let [subject, ground] = [Some(subject), ground.as_ref()]
                .map(|it| it.map_or(Vec::new(), |it: &Word| self.things(&it.text)));
            let both = IndexSet::<_>::from_iter(subject.iter().chain(&ground).copied());
            let both = Vec::from_iter(both);
            let both = self.may_share_a_cell(&both).then(|| self.joined(&both, "", ""));
            match &*quantifier.text {
                "all" => {
                    absent.extend(ground.iter().map(|&it| {
                        format!("{}+!{}", self.joined(&subject, "", ""), self.thing(it))
                    }))
                }
                "no" => absent.extend(both),
                _ => present.push(both?),
            }
        }
        let span = &self.game.conditions.first()?.line.to(&self.game.conditions.last()?.line);
        let keys = [
            ("match", (!present.is_empty()).then(|| vec![present.join(" ; ")])),
            ("unless", (!absent.is_empty()).then_some(absent)),
        ];
        let keys = keys.into_iter().filter_map(|(key, texts)| Some((key, lines(&texts?, span))));
        Some(Node::table(keys.chain([("finally", Node::new_text("win", span))]), span))
    }

    fn may_share_a_cell(&self, things: &[Thing]) -> bool {
        let expander = Expander { objects: &self.game.objects, cells_left: 0 };
        let sets = Vec::from_iter(things.iter().map(|it| expander.members(it)));
        let layer = |members: &[usize]| self.game.objects.only_layer(members);
        let excludes = |a: &[usize], b: &[usize]| {
            layer(a).is_some() && layer(a) == layer(b) && !a.iter().any(|it| b.contains(it))
        };
        !sets.iter().any(|a| sets.iter().any(|b| excludes(a, b)))
    }
}

fn is_turned(pattern: &str) -> bool {
    [":>", ":v", ":<", ":^"].iter().any(|mark| pattern.contains(mark))
}
