//! Adds to the tree the params and variables that other sections imply, as if the file had them.

use super::level::{LEVEL, NO_PIECE};
use super::tree::{Kind, Node};
use crate::source::{Code, Diagnostic, Span};

/// The variable that `[maximise]` adds to the state.
pub const MOVES_LEFT: &str = "moves_left";
/// It adds this too, if a rule might mistake the `stop` of a solution for a move.
pub const HAS_STOPPED: &str = "has_stopped_early";
/// The one that a reaction which wins adds.
pub const WON: &str = "won";

/// A level needs no `[state]`, and a game that a reaction wins no `[goal]`.
pub fn add_empty_sections(root: &mut Node) {
    let causes = [("state", root.find(LEVEL).map(|it| it.span.clone())), ("goal", winner(root))];
    for (section, cause) in causes {
        if let Some(span) = cause.filter(|_| root.find(section).is_none()) {
            root.insert(section, Node::empty_table(&span));
        }
    }
}

/// The tree must follow the schema.
pub fn add_variables(root: &mut Node) -> Result<(), Diagnostic> {
    add_layers(root)?;
    let mut state = root.get("state").clone();
    if let Some(limit) = root.find("maximise").map(|it| it.get("moves"))
        && state.find(MOVES_LEFT).is_none()
    {
        let written = match &limit.kind {
            Kind::Text(text) => text.clone(),
            _ => limit.to_json().to_string(),
        };
        let keys = [("values", format!("range(max({written}\n, 0) + 1)")), ("start_from", written)];
        let keys = keys.map(|(key, text)| (key, Node::new_text(&text, &limit.span)));
        state.insert(MOVES_LEFT, Node::table(keys, &limit.span));
        let mut sections = ["goal", "avoid", "define"].into_iter().filter_map(|it| root.find(it));
        if root.find("normalise").is_some()
            || sections.any(|it| it.to_json().to_string().contains(MOVES_LEFT))
        {
            add_flag(&mut state, HAS_STOPPED, &limit.span, "`[maximise]`")?;
        }
    }
    if let Some(span) = winner(root) {
        add_flag(&mut state, WON, &span, "a reaction that wins")?;
    }
    if let Kind::Table(variables) = &mut state.kind {
        for variable in variables.values_mut().map(|it| &mut it.value) {
            if variable.find("keys").is_some() && variable.find("unknown").is_none() {
                let span = variable.key("keys").clone();
                variable.insert_at("unknown", &span, Node::new_text("?", &span));
            }
        }
        let growing = variables.values_mut().map(|it| &mut it.value);
        for variable in growing.filter(|it| it.find("capacity").and(it.find("blank")).is_some()) {
            variable.insert("pad", Node { kind: Kind::Boolean(true), span: variable.span.clone() });
        }
    }
    root.insert("state", state);
    Ok(())
}

/// The place of the first command to win.
fn winner(parent: &Node) -> Option<Span> {
    let mut reactions =
        ["reactions", "group"].into_iter().filter_map(|key| parent.find(key)).flat_map(Node::items);
    reactions.find_map(|reaction| {
        let commands = ["then", "finally"].into_iter().filter_map(|key| reaction.find(key));
        let is_win =
            |it: &&Node| matches!(&it.kind, Kind::Text(word) if word.eq_ignore_ascii_case("win"));
        let win = commands.flat_map(|it| it.items().iter().chain([it])).find(is_win);
        win.map(|it| it.span.clone()).or_else(|| winner(reaction))
    })
}

fn add_flag(state: &mut Node, name: &str, cause: &Span, what: &str) -> Result<(), Diagnostic> {
    refuse_own(state, name, cause, what)?;
    let start = Node { kind: Kind::Boolean(false), span: cause.clone() };
    state.insert(name, Node::table([("start", start)], cause));
    Ok(())
}

fn refuse_own(table: &Node, name: &str, cause: &Span, what: &str) -> Result<(), Diagnostic> {
    match table.find(name) {
        None => Ok(()),
        Some(_) => {
            Err(Diagnostic::new(Code::Duplicate, format!("{what} gives `{name}` its own meaning"))
                .at(table.key(name), "so this needs another name")
                .at(cause, "this does"))
        }
    }
}

/// The drawing becomes a param, so that data can replace it, and each layer a variable.
fn add_layers(root: &mut Node) -> Result<(), Diagnostic> {
    let Some(level) = root.find(LEVEL).cloned() else { return Ok(()) };
    let (span, own_state) = (root.key(LEVEL).clone(), root.get("state").clone());
    let mut state = Node::empty_table(&own_state.span);
    for (name, layer) in level.get("layers").fields() {
        refuse_own(&own_state, name, &layer.key, "a layer")?;
        let text = |word: &str| Node::new_text(word, &layer.value.span);
        let lines = layer.value.items().iter().chain([&layer.value]).filter_map(Node::as_text);
        let values = [NO_PIECE].into_iter().chain(lines.flat_map(str::split_whitespace)).map(text);
        let values = Node { kind: Kind::Array(values.collect()), span: layer.value.span.clone() };
        let keys = [("values", values), ("blank", text(NO_PIECE))];
        state.insert_at(name, &layer.key, Node::table(keys, &layer.key));
    }
    own_state.fields().for_each(|(name, it)| state.insert_at(name, &it.key, it.value.clone()));
    root.insert("state", state);

    let section = |key: &str| root.find(key).cloned().unwrap_or(Node::empty_table(&span));
    let (mut params, mut input) = (section("params"), section("input"));
    refuse_own(&params, LEVEL, &span, "`[level]`")?;
    let signs =
        level.get("legend").fields().map(|(sign, it)| (sign, Node::new_text(sign, &it.key)));
    let split = level.find("split").cloned().unwrap_or(Node::new_text("chars", &span));
    let boards = level.get("board");
    if boards.item(0).as_text().is_none() {
        return Err(Diagnostic::new(Code::Board, "the level has no board")
            .at(&boards.span, "this is empty"));
    }
    let keys = [
        ("board", boards.item(0).clone()),
        ("split", split),
        ("legend", Node::table(signs, &span)),
    ];
    params.insert_at(LEVEL, &span, Node::table(keys, &span));
    if input.find("main").is_none() {
        input.insert("main", Node::new_text(LEVEL, &span));
    }
    root.insert("params", params);
    root.insert("input", input);
    Ok(())
}
