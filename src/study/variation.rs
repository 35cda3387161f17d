//! What `[generate]` says may vary, checked against the kind of puzzle.

use std::ops::RangeInclusive;

use crate::model::build::variation;
use crate::model::variation::Variation;
use crate::solver::{Amount, Puzzle};
use crate::source::wording::suggest;
use crate::source::{Code, Diagnostic, Error, Reporter};
use crate::spec::Node;

const FOR_CLUES: [&str; 2] = ["grade", "symmetry"];
const FOR_LEVELS: [&str; 4] = ["cost", "unique", "no_idle", "uses"];

/// A move or a reaction of the file.
#[derive(Clone)]
pub struct WrittenRule {
    /// `moves` or `reactions`, and its place there.
    pub section: &'static str,
    pub index: usize,
    /// Its `name`, or else its number.
    pub name: String,
    pub line: usize,
}

impl Puzzle {
    /// `None` if the file names nothing to vary, and has no one board.
    pub(crate) fn variation(&self) -> Result<Option<Variation>, Error> {
        let (puzzle, mut reporter) = (self.with_start_resolved(), Reporter::default());
        let variation =
            variation(&puzzle.document, &puzzle.replacements, self.stop.afresh(), &mut reporter);
        Ok(reporter.finish(variation)?.0)
    }

    pub(crate) fn require_variation(&self) -> Result<Variation, Error> {
        self.variation()?.ok_or_else(|| {
            let error = Diagnostic::new(Code::Ambiguous, "it is not clear which board may vary");
            error
                .help("name a param or a variable with `vary` in `[generate]`, or with `--vary`")
                .into()
        })
    }

    /// Finds the mistakes in `[generate]`, if the file has one.
    pub(crate) fn check_generate(&self) -> Result<(), Error> {
        let (file, Some(table)) = (&self.document.file, self.document.root.find("generate")) else {
            return Ok(());
        };
        let refuse = |key: &str, why: &str| {
            let error = Diagnostic::new(Code::UnknownKey, format!("`{key}` {why}"));
            table
                .find(key)
                .map_or(Ok(()), |_| Err(error.at(table.key(key), "here").help("leave it out")))
        };
        if !self.is_fill_in() {
            FOR_CLUES
                .iter()
                .try_for_each(|it| refuse(it, "is for fill-in puzzles, and this one has moves"))?;
            self.wanted_cost()?;
            self.needed_rule()?;
            if file.maximise.is_some() {
                refuse("vary", "cannot make levels for a score")?;
            }
        } else {
            FOR_LEVELS.iter().try_for_each(|it| refuse(it, "is for puzzles with moves"))?;
            let has_objective = file.goal.minimise.is_some() || file.goal.maximise.is_some();
            match &file.generate.vary {
                Some(name) if file.params.contains_key(name) && has_objective => {
                    refuse("vary", "cannot name a param where the goal has an objective")?
                }
                Some(name) if file.params.contains_key(name) => {}
                Some(name) if file.state.get(name).is_some_and(|it| it.unknown.is_none()) => {
                    refuse("vary", "must name a param, or a variable that is filled in")?
                }
                Some(name) if !file.state.contains_key(name) => _ = self.variation()?,
                _ => ["values", "blank"]
                    .iter()
                    .try_for_each(|it| refuse(it, "needs `vary` to name a param"))?,
            }
            if has_objective {
                refuse("grade", "is by steps, which know nothing of an objective")?;
            }
        }
        let has = |keys: &[&str]| keys.iter().any(|it| table.find(it).is_some());
        if has(&["vary", "where", "values", "blank"]) {
            self.require_variation()?;
        } else if has(&["when"]) {
            self.variation()?;
        }
        Ok(())
    }

    /// The one cost that `[generate]` asks of a puzzle with moves, for [`generate`](Self::generate).
    pub fn wanted_cost(&self) -> Result<Option<Amount>, Error> {
        let text = self.document.file.generate.cost.as_ref().filter(|_| !self.is_fill_in());
        match text.map(|it| it.written().parse()) {
            Some(Err(_)) => {
                Ok(self.wanted_costs()?.and_then(|it| it.start().to_string().parse().ok()))
            }
            cost => Ok(cost.and_then(Result::ok)),
        }
    }

    pub(crate) fn wanted_costs(&self) -> Result<Option<RangeInclusive<f64>>, Diagnostic> {
        let Some(text) = self.document.file.generate.cost.as_ref().map(|it| it.written()) else {
            return Ok(None);
        };
        let (low, high) = text.split_once("..").or(text.split_once('-')).unwrap_or((&text, &text));
        let high = if high.trim().is_empty() { Ok(f64::INFINITY) } else { high.trim().parse() };
        match (low.trim().parse::<f64>(), high) {
            (Ok(low), Ok(high)) if low.is_finite() && (0.0..=high).contains(&low) => {
                Ok(Some(low..=high))
            }
            _ => Err(Diagnostic::new(Code::WrongValue, "this is no cost, and no range of costs")
                .at(&self.document.root.get("generate").get("cost").span, "here")
                .help("write `20`, `3-12`, or `10-` for 10 and more")),
        }
    }

    /// The moves, and then the reactions.
    pub(crate) fn written_rules(&self) -> Vec<WrittenRule> {
        let root = &self.document.root;
        let all = ["moves", "reactions"].into_iter().flat_map(|section| {
            root.find(section)
                .into_iter()
                .flat_map(Node::items)
                .enumerate()
                .map(move |it| (section, it))
        });
        Vec::from_iter(
            (1..).zip(all).map(|(number, (section, (index, node)))| WrittenRule {
                section,
                index,
                name: node
                    .find("name")
                    .and_then(Node::as_text)
                    .map_or(format!("{number}"), str::to_owned),
                line: 1 + node.span.source.text[..node.span.range().start].matches('\n').count(),
            }),
        )
    }

    /// The one that `uses` names.
    pub(crate) fn needed_rule(&self) -> Result<Option<WrittenRule>, Diagnostic> {
        let Some(text) = self.document.file.generate.uses.as_ref().map(|it| it.written()) else {
            return Ok(None);
        };
        let (rules, span) =
            (self.written_rules(), &self.document.root.get("generate").get("uses").span);
        let numbered = text.parse::<usize>().ok().and_then(|it| rules.get(it.checked_sub(1)?));
        // The words of a name are enough, without its holes.
        let is_named = |it: &&WrittenRule| {
            it.name == text || it.name.split('{').next().map(str::trim) == Some(&text)
        };
        match Vec::from_iter(rules.iter().filter(is_named))[..] {
            _ if numbered.is_some() => Ok(numbered.cloned()),
            [only] => Ok(Some(only.clone())),
            [] => Err(Diagnostic::new(Code::UnknownName, format!("there is no rule `{text}`"))
                .at(span, "no move or reaction has this name")
                .help(suggest(&text, "rules", rules.iter().map(|it| &*it.name)))),
            _ => Err(Diagnostic::new(Code::Ambiguous, format!("several rules are named `{text}`"))
                .at(span, "here")
                .help("give its number instead: the moves count from 1, and the reactions go on from there")),
        }
    }
}
