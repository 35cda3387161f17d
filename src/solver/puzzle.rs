//! A puzzle file, and the values that replace its own.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use web_time::Instant;

use super::Options;
use super::cache::TaskCache;
use super::naming::check_names;
use super::scramble::Scrambler;
use super::stack::on_large_stack;
use crate::input::{Plan, with_example};
use crate::lang::syntax::Name;
use crate::model::build::{Replacement, Replacements, build, build_within};
use crate::model::play::Interpreter;
use crate::model::{Declared, Model, Role, Supplied};
use crate::search::question::Distinct;
use crate::search::stop::Stop;
use crate::source::{self, Code, Diagnostic, Error, Reporter, Source, Span, Text, limits};
use crate::spec::{self, Document, Kind, Node, Syntax};

/// A puzzle file that has been read, with anything that replaces its values.
///
/// Types and shapes depend on the replacements, so expressions are checked by
/// [`check`](Self::check) and [`solve`](Self::solve), not by loading.
#[derive(Clone)]
pub struct Puzzle {
    pub(crate) document: Arc<Document>,
    pub(super) syntax: Syntax,
    pub(super) default_name: String,
    pub(crate) replacements: Replacements,
    /// Where it stands in its data file, if it came from one.
    pub(super) instance: Option<Span>,
    /// Heuristics beside the file's, by name.
    pub(super) supplied: IndexMap<String, Supplied>,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) read_time: Duration,
    /// Shared by the instances of a batch.
    pub(crate) tasks: Option<Arc<TaskCache>>,
    /// The numbers of the instances to read, if not all.
    pub(super) selection: Vec<RangeInclusive<usize>>,
    /// What cuts short the work on it that has no limits of its own, such as a check.
    pub(crate) stop: Stop,
}

impl Puzzle {
    /// Reads a file whose name ends in `.toml` or `.ron`, or in `.txt` for a PuzzleScript game.
    pub fn load(path: impl AsRef<Path>) -> Result<Puzzle, Error> {
        let (path, began) = (path.as_ref(), Instant::now());
        let source = Source::open(path, limits::PUZZLE_BYTES);
        let Some(syntax) = Syntax::of(path) else {
            let message = format!("`{}` is not a puzzle file", path.display());
            let error = source.err().unwrap_or_else(|| Diagnostic::new(Code::Usage, message));
            return Err(error.help("a puzzle file's name ends in `.toml` or `.ron`, and a PuzzleScript game's in `.txt`").into());
        };
        Puzzle::read(&source?, syntax, Stop::new(Default::default(), began))
    }

    /// Reads TOML text. Diagnostics call it `name`.
    pub fn from_toml(name: &str, text: &str) -> Result<Puzzle, Error> {
        Puzzle::read(&Source::new(name, text), Syntax::Toml, Stop::default())
    }

    /// Reads RON text. Diagnostics call it `name`.
    pub fn from_ron(name: &str, text: &str) -> Result<Puzzle, Error> {
        Puzzle::read(&Source::new(name, text), Syntax::Ron, Stop::default())
    }

    /// Reads the text of a PuzzleScript game. Diagnostics call it `name`.
    pub fn from_puzzlescript(name: &str, text: &str) -> Result<Puzzle, Error> {
        Puzzle::read(&Source::new(name, text), Syntax::PuzzleScript, Stop::default())
    }

    /// The file as TOML, whatever it is written in, without its comments and what has been set.
    pub fn to_toml(&self) -> Result<String, Error> {
        let mut reporter = Reporter::default();
        let text = on_large_stack(|| {
            spec::to_toml(&self.document.root.span.source, self.syntax, &mut reporter)
        });
        Ok(reporter.finish(text)?.0)
    }

    /// How many levels the file has of its own, unless something replaces them.
    pub fn level_count(&self) -> usize {
        let Replacements { named, start, .. } = &self.replacements;
        let is_replaced = start.is_some() || named.iter().any(|it| it.0.text == spec::LEVEL);
        self.document
            .file
            .level
            .as_ref()
            .filter(|_| !is_replaced)
            .map_or(0, |it| it.board.all().len())
    }

    /// Which of the file's own levels it is, counted from 1.
    pub fn level_number(&self) -> usize {
        self.replacements.level + 1
    }

    pub(crate) fn read(source: &Arc<Source>, syntax: Syntax, stop: Stop) -> Result<Puzzle, Error> {
        source::check_size(&source.name, source.text.len(), limits::PUZZLE_BYTES)?;
        let (document, warnings) = on_large_stack(|| {
            let mut reporter = Reporter::default();
            let document = spec::read(source, syntax, &mut reporter)
                .and_then(|document| reporter.check(with_example(document)));
            // Loading is about to fail, so the errors in the expressions are found now as well.
            if let Some(document) = document.as_ref().ok().filter(|it| it.has_strays) {
                let _only_for_its_errors = build_within(
                    document,
                    "",
                    &Replacements::default(),
                    &stop,
                    None,
                    &mut reporter,
                );
                check_names(document, None, &mut reporter);
                if let Err(error) = Plan::check(document, &Replacements::default())
                    && document.set_aside.is_empty()
                {
                    reporter.report(error);
                }
            }
            reporter.finish(document)
        })?;
        Ok(Puzzle {
            document: Arc::new(document),
            syntax,
            default_name: Path::new(&source.name)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            replacements: Replacements::default(),
            instance: None,
            supplied: IndexMap::new(),
            warnings,
            read_time: stop.elapsed(),
            tasks: None,
            selection: Vec::new(),
            stop,
        })
    }

    /// Replaces a param or a variable's start by a number, a boolean, a board or an array.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        let source = Source::new("--set", &format!("{name}={value}"));
        let value = Text::verbatim(source.span(name.len() + 1..source.text.len()));
        self.replace(name, &source, value)
    }

    /// Like [`set`](Self::set), with the value read from a file.
    pub fn set_from_file(
        &mut self,
        name: &str,
        path: impl AsRef<Path>,
    ) -> Result<&mut Self, Error> {
        let value = Text::of(&Source::open(path.as_ref(), limits::DATA_BYTES)?);
        let option = Source::new("--set", &format!("{name}=@{}", path.as_ref().display()));
        Ok(self.replace(name, &option, value))
    }

    fn replace(&mut self, name: &str, option: &Arc<Source>, value: Text) -> &mut Self {
        let name = Name { text: name.trim().to_owned(), span: option.span(0..name.len()) };
        self.replacements.named.push((name, Replacement::Written(value)));
        self
    }

    /// Replaces the main board. It may also be one instance of [data](Self::instances).
    pub fn set_start(&mut self, board: &str) -> &mut Self {
        self.replacements.start = Some(Text::of(&Source::new("--start", board)));
        self
    }

    /// Like [`set_start`](Self::set_start), with the board read from a file.
    pub fn set_start_from_file(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, Error> {
        self.replacements.start = Some(Text::of(&Source::open(path.as_ref(), limits::DATA_BYTES)?));
        Ok(self)
    }

    /// Replaces the whole goal by a board for the main variable.
    pub fn set_goal(&mut self, board: &str) -> &mut Self {
        self.replacements.goal = Some(Text::of(&Source::new("--goal", board)));
        self
    }

    /// Like [`set_goal`](Self::set_goal), with the board read from a file.
    pub fn set_goal_from_file(&mut self, path: impl AsRef<Path>) -> Result<&mut Self, Error> {
        self.replacements.goal = Some(Text::of(&Source::open(path.as_ref(), limits::DATA_BYTES)?));
        Ok(self)
    }

    /// Replaces a key of `[generate]`, such as `grade` or `unique`. The value is written without quotes.
    pub fn set_generate(&mut self, key: &str, value: &str) -> Result<&mut Self, Error> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let is_flag = matches!(key, "unique" | "no_idle") && value.parse::<bool>().is_ok();
        let name = if crate::lang::is_name(key) { key.to_owned() } else { quoted(key) };
        let text = format!("{name} = {}", if is_flag { value.to_owned() } else { quoted(value) });
        let (source, mut reporter) =
            (Source::new(&format!("--{}", key.replace('_', "-")), &text), Reporter::default());
        let document =
            on_large_stack(|| spec::with_generate(&self.document, &source, &mut reporter));
        self.document = Arc::new(reporter.finish(document)?.0);
        Ok(self)
    }

    /// The same puzzle, from a file that has been changed.
    pub(crate) fn edited(&self, edit: impl FnOnce(&mut Node)) -> Result<Puzzle, Error> {
        let mut root = self.document.root.clone();
        edit(&mut root);
        Ok(Puzzle { document: Arc::new(Document::new(root)?), tasks: None, ..self.clone() })
    }

    /// The file's `name`, or else the stem of its file name.
    pub fn name(&self) -> &str {
        self.document.file.name.as_deref().unwrap_or(&self.default_name)
    }

    /// The names in the file's `[report]`, after `score` if it maximises one.
    pub fn report_names(&self) -> impl Iterator<Item = &str> {
        let file = &self.document.file;
        file.is_scored()
            .then_some("score")
            .into_iter()
            .chain(file.report.keys().map(String::as_str))
    }

    /// Whether it has cells to fill in, in place of moves. Its outcomes then have an
    /// [`answer`](super::Outcome::answer) and no steps, and the tools for moves refuse it.
    pub fn is_fill_in(&self) -> bool {
        self.document.file.is_fill_in()
    }

    /// An error if it is a fill-in puzzle.
    pub(crate) fn require_moves(&self) -> Result<(), Diagnostic> {
        let Document { file, root, .. } = &*self.document;
        let Some((name, _)) = file.state.iter().find(|it| it.1.unknown.is_some()) else {
            return Ok(());
        };
        Err(Diagnostic::new(Code::Usage, "this needs a puzzle with moves, and a fill-in puzzle has none")
            .at(root.get("state").get(name).key("unknown"), "this makes it a fill-in puzzle")
            .help("it can be solved, also with `--count`, `--all` or `--unique`, and given to `check`, `test` and `generate`"))
    }

    /// Starts from the goal, after the moves of these names.
    pub fn set_scramble(&mut self, moves: &str) -> &mut Self {
        self.replacements.scramble = Some(Text::of(&Source::new("--scramble", moves)));
        self
    }

    /// For the tools that need moves.
    pub(crate) fn model(&self, options: &Options) -> Result<(Model, Vec<Diagnostic>), Error> {
        self.require_moves()?;
        self.any_model(options)
    }

    /// The same, for those that can take a fill-in puzzle too.
    pub(crate) fn any_model(&self, options: &Options) -> Result<(Model, Vec<Diagnostic>), Error> {
        self.model_within(options, &self.stop.afresh())
    }

    pub(crate) fn model_within(
        &self,
        options: &Options,
        stop: &Stop,
    ) -> Result<(Model, Vec<Diagnostic>), Error> {
        self.with_start_read(options, stop).1.map_err(|error| self.blame_data(error, stop))
    }

    /// A start is taken for the main board, and not for data.
    pub(super) fn model_as_given(
        &self,
        options: &Options,
        stop: &Stop,
    ) -> Result<(Model, Vec<Diagnostic>), Error> {
        let mut reporter = Reporter::default();
        for warning in &self.warnings {
            reporter.report(warning.clone());
        }
        let batch = self.tasks.as_ref().map(|it| &it.built);
        let build = |replacements: &Replacements, reporter: &mut Reporter| {
            build_within(&self.document, &self.default_name, replacements, stop, batch, reporter)
        };
        let model = build(&self.replacements, &mut reporter);
        // An instance of a batch has no more to read.
        if self.tasks.is_none()
            && let Err(error) = Plan::check(&self.document, &self.replacements)
        {
            reporter.report(error);
        }
        let asked = options.heuristic.as_ref().filter(|name| !self.supplied.contains_key(*name));
        check_names(&self.document, asked, &mut reporter);
        let (mut model, warnings) = reporter.finish(model)?;
        if let Some(moves) = &self.replacements.scramble {
            self.require_moves()?;
            let wider = self.with_scramble_moves()?;
            let start =
                Scrambler::new(&self.document, &model, wider.as_ref())?.state_after(moves)?;
            if !self.document.file.goal.state_from.is_empty() {
                let (scrambled, mut reporter) = (Some(start.clone()), Reporter::default());
                let again =
                    build(&Replacements { scrambled, ..self.replacements.clone() }, &mut reporter);
                model = reporter.finish(again)?.0;
            }
            model.start = start;
        }
        for (name, function) in &self.supplied {
            let span = Source::new("a function", name).whole();
            model.heuristics.insert(name.clone(), Declared::Supplied(Arc::clone(function), span));
        }
        // Moves are told apart by their names, so interchangeable pieces must keep theirs.
        if options.tells_apart() == Some(Distinct::Moves) && !model.merges_on_trust {
            model.rules.retain(|rule| rule.role != Role::Unshown);
        }
        let mut interpreter = Interpreter::new(&model);
        let shown_start = interpreter.settled(model.start.clone())?;
        let start = interpreter.normalised(Role::Unshown, shown_start.clone())?;
        Ok((Model { start, restart: shown_start.clone(), shown_start, ..model }, warnings))
    }

    /// The model in which `[[scramble]]` are moves too, if the file has any.
    pub(super) fn with_scramble_moves(&self) -> Result<Option<Model>, Error> {
        let mut root = self.document.root.clone();
        let Some(extra) = root.find("scramble") else { return Ok(None) };
        let moves = root.find("moves").into_iter().chain([extra]).flat_map(Node::items);
        let moves = Node { kind: Kind::Array(moves.cloned().collect()), span: extra.span.clone() };
        root.insert("moves", moves);
        let mut reporter = Reporter::default();
        let model = build(&Document::new(root)?, "", &self.replacements, &mut reporter);
        Ok(Some(reporter.finish(model)?.0))
    }
}

impl std::fmt::Debug for Puzzle {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Puzzle")
            .field("file", &self.document.root.span.source.name)
            .finish_non_exhaustive()
    }
}
