//! A game as its text gives it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::lines::{Line, Word, error, is_letter, sections, warning, words};
use super::objects::{Meaning, Objects};
use super::palettes::Palette;
use super::rule::{Rule, unsupported};
use crate::source::wording::{closest, did_you_mean};
use crate::source::{Diagnostic, Reported, Reporter, Source, Span};

/// What a prelude may say. The first three affect play.
const SETTINGS: [&str; 21] = [
    "run_rules_on_level_start",
    "require_player_movement",
    "noaction",
    "title",
    "author",
    "homepage",
    "color_palette",
    "background_color",
    "text_color",
    "key_repeat_interval",
    "again_interval",
    "flickscreen",
    "zoomscreen",
    "youtube",
    "norepeat_action",
    "debug",
    "verbose_logging",
    "throttle_movement",
    "noundo",
    "norestart",
    "scanline",
];

pub struct Game {
    pub start: Span,
    /// The rest of each line of the prelude.
    pub settings: IndexMap<String, Span>,
    pub objects: Objects,
    pub rules: Vec<(Span, Step)>,
    pub conditions: Vec<Condition>,
    /// The rows of each.
    pub levels: Vec<Vec<Span>>,
}

pub enum Step {
    Rule(Rule),
    StartLoop,
    EndLoop,
}

/// `all a on b`, `some a on b` or `no a on b`. The second part may be left out.
pub struct Condition {
    pub line: Span,
    pub quantifier: Word,
    pub subject: Word,
    pub ground: Option<Word>,
}

impl Game {
    pub fn read(source: &Arc<Source>, reporter: &mut Reporter) -> Result<Game, Reported> {
        let [prelude, objects, legend, _sounds, layers, rules, conditions, levels] =
            sections(source, reporter);
        let start = source.span(0..0);
        if objects.iter().all(|it| it.stretches.is_empty()) {
            let error = error(format!("`{}` is no PuzzleScript game", source.name))
                .at(&start, "it has no OBJECTS");
            return Err(reporter.report(error.help(
                "a puzzle file's name ends in `.toml` or `.ron`; data goes after `--input`",
            )));
        }
        let settings: IndexMap<_, _> = prelude
            .iter()
            .filter_map(|it| reporter.check(setting(it.stretches.first()?)).ok())
            .collect();
        let palette =
            settings.get("color_palette").and_then(|it| Palette::named(&it.text().to_lowercase()));
        let mut objects = Objects::read(&objects, palette.unwrap_or_default(), reporter);
        legend.iter().for_each(|it| _ = reporter.check(objects.add_legend_line(it)));
        layers.iter().for_each(|it| _ = reporter.check(objects.add_layer(it)));
        if reporter.error_count() > 0 {
            return Err(Reported);
        }
        objects.check_layers(reporter);
        for name in
            ["player", "background"].into_iter().filter(|it| !objects.names.contains_key(*it))
        {
            let error = error(format!("the game has no `{name}`"))
                .at(&objects.list[0].name.span, "the objects begin here");
            reporter.report(error.help("give that name to an object, or define it in the LEGEND"));
        }

        if let Some((Meaning::Aggregate(_), span)) = objects.names.get("background") {
            reporter.report(
                error("the background cannot be several objects at once")
                    .at(span, "this is defined with `and`"),
            );
        }

        let mut game = Game {
            start,
            settings,
            objects,
            rules: Vec::new(),
            conditions: Vec::new(),
            levels: Vec::new(),
        };
        for line in rules.iter().filter_map(|it| it.stretches.first()) {
            let step = match &*line.text().to_lowercase() {
                "startloop" => Ok(Some(Step::StartLoop)),
                "endloop" => Ok(Some(Step::EndLoop)),
                _ => Rule::read(line, &game.objects, reporter).map(|it| it.map(Step::Rule)),
            };
            game.rules.extend(reporter.check(step).ok().flatten().map(|it| (line.clone(), it)));
        }
        _ = reporter.check(game.check_order());
        for line in conditions.iter().filter_map(|it| it.stretches.first()) {
            game.conditions.extend(reporter.check(condition(line, &game.objects)));
        }
        game.read_levels(&levels, reporter);
        if reporter.error_count() > 0 { Err(Reported) } else { Ok(game) }
    }

    fn check_order(&self) -> Result<(), Diagnostic> {
        let (mut open, mut has_rule, mut commands) = (None, false, Vec::new());
        for (line, step) in &self.rules {
            match (step, open) {
                (Step::StartLoop, None) => open = Some(line),
                (Step::StartLoop, Some(outer)) => {
                    return Err(error("loops cannot nest")
                        .at(line, "this one")
                        .at(outer, "is inside this"));
                }
                (Step::EndLoop, None) => {
                    return Err(error("this ends no loop").at(line, "no `startloop` is open"));
                }
                (Step::EndLoop, Some(_)) => open = None,
                (Step::Rule(rule), _) if rule.joins && !has_rule => {
                    return Err(error("`+` joins a rule to the one before it")
                        .at(line, "none comes directly before this"));
                }
                (Step::Rule(rule), _) => commands.extend(&rule.commands),
            }
            has_rule = matches!(step, Step::Rule(_));
        }
        let [checkpoint, restart] =
            ["checkpoint", "restart"].map(|name| commands.iter().find(|it| it.text == name));
        if let Some((checkpoint, restart)) = checkpoint.zip(restart) {
            let error = unsupported(
                "`checkpoint` beside `restart`",
                &checkpoint.span,
                "where a restart leads would not show on the board",
            );
            return Err(error.at(&restart.span, "and this restarts"));
        }
        open.map_or(Ok(()), |line| {
            Err(error("this loop never ends").at(line, "no `endloop` follows"))
        })
    }

    fn read_levels(&mut self, lines: &[Line], reporter: &mut Reporter) {
        let is_row = |it: &Line| !it.stretches.is_empty() && !it.is_message();
        // A message between two rows ends the level, as a blank line does.
        for level in lines.split(|it| !is_row(it)).filter(|it| !it.is_empty()) {
            let rows = Vec::from_iter(level.iter().map(|it| it.stretches[0].clone()));
            let length = |row: &Span| row.text().chars().count();
            if let Some(other) = rows.iter().find(|it| length(it) != length(&rows[0])) {
                let warning = warning("the rows of a level differ in length")
                    .at(other, "this one is cut, or its last sign repeated");
                reporter.report(warning.at(&rows[0], "to fit this"));
            }
            let signs = rows.iter().flat_map(|row| {
                row.text().char_indices().map(|(at, it)| row.part(at..at + it.len_utf8()))
            });
            _ = reporter.check(signs.map(Word::of).try_for_each(|sign| {
                match self.objects.names.get(&sign.text) {
                    Some((Meaning::Property(_), defined)) => Err(error(format!(
                        "it is not clear which object `{}` is",
                        sign.span.text()
                    ))
                    .at(&sign.span, "in this level")
                    .at(defined, "this is defined with `or`")),
                    Some(_) => Ok(()),
                    None => Err(error(format!("the legend has no `{}`", sign.span.text()))
                        .at(&sign.span, "this stands for nothing")),
                }
            }));
            self.levels.push(rows);
        }
        if self.levels.is_empty() {
            let end = self.start.source.text.trim_end().len();
            reporter.report(
                error("the game has no level")
                    .at(&self.start.source.span(end..end), "draw one under LEVELS"),
            );
        }
    }
}

fn setting(line: &Span) -> Result<(String, Span), Diagnostic> {
    let text = line.text();
    let length = text.find(|it| !is_letter(it)).unwrap_or(text.len());
    let (key, value) = (
        Word::of(line.part(0..length)),
        line.part(text.len() - text[length..].trim_start().len()..text.len()),
    );
    if key.text == "realtime_interval" {
        return Err(unsupported(
            "real time",
            &key.span,
            "a solution is a list of moves, with no clock",
        ));
    } else if SETTINGS.contains(&&*key.text) {
        return Ok((key.text, value));
    }
    let error = error("the prelude has no such setting")
        .at(if length == 0 { line } else { &key.span }, "not in PuzzleScript");
    Err(error.help(
        closest(&key.text, SETTINGS)
            .map_or("what its forks add is not supported".to_owned(), did_you_mean),
    ))
}

fn condition(line: &Span, objects: &Objects) -> Result<Condition, Diagnostic> {
    let (quantifier, subject, ground) = match &words(line, &[])[..] {
        [quantifier, subject] => (quantifier.clone(), subject.clone(), None),
        [quantifier, subject, on, ground] if on.text == "on" => {
            (quantifier.clone(), subject.clone(), Some(ground.clone()))
        }
        _ => {
            return Err(error("this is no win condition")
                .at(line, "expected `all A on B`, `some A`, `no A` or the like"));
        }
    };
    if !["all", "any", "some", "no"].contains(&&*quantifier.text) {
        return Err(error("this is no win condition")
            .at(&quantifier.span, "expected `all`, `some` or `no`"));
    }
    ground.iter().chain([&subject]).try_for_each(|name| objects.meaning(name).map(drop))?;
    Ok(Condition { line: line.clone(), quantifier, subject, ground })
}
