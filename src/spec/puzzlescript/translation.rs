//! A game as a puzzle file's tree.

use indexmap::IndexMap;

use super::game::Game;
use super::lines::Word;
use super::objects::Object;
use super::turn::{Names, Turn, array, flag};
use crate::source::{Reported, Reporter, Span};
use crate::spec::level::LEVEL;
use crate::spec::tree::Node;

pub fn translate(game: &Game, reporter: &mut Reporter) -> Result<Node, Reported> {
    let (span, names) = (&game.start, &mut Names::new(game));
    let mut turn = Turn { game, names };
    let (moves, reactions) = (turn.moves(), turn.reactions(reporter)?);
    let mut root = Node::empty_table(span);
    let setting = |key: &str| game.settings.get(key).filter(|it| !it.text().is_empty());
    if let Some(title) = setting("title") {
        root.insert("name", Node::new_text(title.text(), title));
    }
    if let Some(author) = setting("author") {
        root.insert("description", Node::new_text(&format!("By {}", author.text()), author));
    }
    if let Some(span) = game.settings.get("run_rules_on_level_start") {
        root.insert("react_on_start", flag(true, span));
    }
    let classes = names.classes.iter().map(|(&name, class)| {
        let (meaning, span) = &game.objects.names[name];
        (class.as_str(), Node::new_text(&listed(names, meaning.members()), span))
    });
    let classes = Node::table(classes, span);
    if classes.fields().next().is_some() {
        root.insert("classes", classes);
    }
    let can_be_won = gives_win(&reactions);
    root.insert("moves", moves);
    root.insert("reactions", reactions);
    if !can_be_won {
        root.insert("goal", Node::table([("when", flag(false, span))], span));
    }
    root.insert(LEVEL, level(game, names));
    let looks = game
        .objects
        .list
        .iter()
        .zip(&names.pieces)
        .map(|(object, name)| (name.as_str(), look(object)));
    root.insert("display", Node::table(looks, span));
    Ok(root)
}

fn gives_win(reactions: &Node) -> bool {
    reactions.items().iter().any(|reaction| {
        let commands =
            reaction.find("finally").into_iter().flat_map(|it| it.items().iter().chain([it]));
        commands.into_iter().any(|it| it.as_text() == Some("win"))
            || reaction.find("group").is_some_and(gives_win)
    })
}

fn listed(names: &Names, objects: &[usize]) -> String {
    let distinct =
        indexmap::IndexSet::<_>::from_iter(objects.iter().map(|&it| names.pieces[it].as_str()));
    Vec::from_iter(distinct).join(" ")
}

fn level(game: &Game, names: &mut Names) -> Node {
    let (objects, span) = (&game.objects, &game.start);
    let mut layers = Node::empty_table(span);
    for (layer, place) in objects.layers.iter().enumerate() {
        let own = Vec::from_iter((0..objects.list.len()).filter(|&it| objects.layer(it) == layer));
        if !own.is_empty() {
            layers.insert(
                &names.fresh(&format!("layer{}", layer + 1)),
                Node::new_text(&listed(names, &own), place),
            );
        }
    }
    if let Some(footprint) = names.footprint.clone() {
        layers.insert(&names.fresh("footprints"), Node::new_text(&footprint, span));
    }
    let mut legend = Legend::new(game);
    let boards = Vec::from_iter(game.levels.iter().map(|rows| legend.board(rows)));
    let signs = Vec::from_iter(legend.signs.iter().map(|(sign, (held, span))| {
        (sign.to_string(), Node::new_text(&listed(names, held), span))
    }));
    let legend =
        Node::table(signs.iter().map(|(sign, pieces)| (sign.as_str(), pieces.clone())), span);
    Node::table([("layers", layers), ("legend", legend), ("board", array(boards, span))], span)
}

/// What each sign puts in a cell, its background included.
struct Legend<'a> {
    game: &'a Game,
    background: usize,
    signs: IndexMap<char, (Vec<usize>, Span)>,
}

impl<'a> Legend<'a> {
    fn new(game: &'a Game) -> Self {
        let mut legend = Legend {
            game,
            background: game.objects.names["background"].0.members()[0],
            signs: IndexMap::new(),
        };
        for (meaning, span) in game.objects.names.values() {
            let mut letters = span.text().chars();
            // A board of one line would be cut into rows at a `/`.
            if let (Some(sign), None) = (letters.next().filter(|&it| it != '/'), letters.next())
                && !matches!(meaning, super::objects::Meaning::Property(_))
            {
                legend.signs.insert(
                    sign,
                    (legend.on_ground(meaning.members(), legend.background), span.clone()),
                );
            }
        }
        legend
    }

    fn ground_of(&self, held: &[usize]) -> Option<usize> {
        let layer = |object: usize| self.game.objects.layer(object);
        held.iter().copied().find(|&it| layer(it) == layer(self.background))
    }

    fn on_ground(&self, held: &[usize], ground: usize) -> Vec<usize> {
        let mut all = Vec::from_iter(
            held.iter().copied().chain(self.ground_of(held).is_none().then_some(ground)),
        );
        all.sort_by_key(|&it| self.game.objects.layer(it));
        all.dedup();
        all
    }

    /// A cell that has no background gets the first that the level has, column by column.
    fn board(&mut self, rows: &[Span]) -> Node {
        let (game, span) = (self.game, rows[0].to(&rows[rows.len() - 1]));
        let width = rows[0].text().chars().count();
        let cells = Vec::from_iter(rows.iter().map(|row| {
            let signs = row
                .text()
                .char_indices()
                .map(|(at, it)| Word::of(row.part(at..at + it.len_utf8())));
            let mut signs = Vec::from_iter(signs);
            signs.resize(width, signs[signs.len() - 1].clone());
            signs
        }));
        let held = |sign: &Word| game.objects.names[&sign.text].0.members();
        let mut by_columns = (0..width).flat_map(|col| cells.iter().map(move |row| &row[col]));
        let ground =
            by_columns.find_map(|sign| self.ground_of(held(sign))).unwrap_or(self.background);
        let rows = cells.iter().map(|row| {
            String::from_iter(
                row.iter().map(|sign| self.sign(sign, self.on_ground(held(sign), ground))),
            )
        });
        Node::new_text(&Vec::from_iter(rows).join("\n"), &span)
    }

    /// The game's own sign if that stands for these objects, and otherwise any that does.
    fn sign(&mut self, written: &Word, held: Vec<usize>) -> char {
        let own = self.game.objects.names[&written.text]
            .1
            .text()
            .chars()
            .next()
            .filter(|it| self.signs.get(it).is_some_and(|it| it.0 == held));
        own.or_else(|| self.signs.iter().find(|it| it.1.0 == held).map(|it| *it.0)).unwrap_or_else(
            || {
                let mut spare = ('a'..='z')
                    .chain('0'..='9')
                    .chain('α'..)
                    .filter(|it| it.is_alphanumeric() && !it.is_uppercase());
                let spare = spare
                    .find(|it| {
                        !self.signs.contains_key(it)
                            && !self.game.objects.names.contains_key(&it.to_string())
                    })
                    .expect("there are more letters than names");
                self.signs.insert(spare, (held, written.span.clone()));
                spare
            },
        )
    }
}

fn look(Object { name, colors, sprite, .. }: &Object) -> Node {
    let pixel = |sign: char| {
        sign.to_digit(10)
            .filter(|&it| matches!(colors.get(it as usize), Some(Some(_))))
            .map_or('.', |_| sign)
    };
    let rows = match sprite.is_empty() {
        true => vec![pixel('0').to_string()],
        false => sprite
            .iter()
            .map(|row| format!("{:.<5}", String::from_iter(row.chars().map(pixel))))
            .collect(),
    };
    let colors = Vec::from_iter(colors.iter().take(10).map(|it| it.as_deref().unwrap_or("white")));
    let keys = [("colors", colors.join(" ")), ("sprite", rows.join("/"))];
    Node::table(keys.map(|(key, text)| (key, Node::new_text(&text, &name.span))), &name.span)
}
