//! `[display]`: the glyphs and colours of values, and the layers of the picture.

use unicode_width::UnicodeWidthStr;

use super::layers::variables_read;
use super::{Builder, all};
use crate::lang::check::Checked;
use crate::model::Variable;
use crate::model::display::{Display, Look, Sprite, parse_color};
use crate::source::wording::{closest, did_you_mean, is_control};
use crate::source::{Code, Diagnostic};
use crate::spec::board::Board;
use crate::spec::display::{Look as Written, Style};
use crate::spec::{Document, Node, Scalar};

/// Columns of a terminal.
const WIDEST_GLYPH: usize = 8;
const LARGEST_SPRITE: usize = 400;

impl Builder<'_> {
    pub(super) fn display(&mut self, variables: &[Variable]) -> Checked<Display> {
        let Document { file, root, .. } = self.document;
        let (table, mut display) = (root.get("display"), Display::default());
        let () = all(file.display.iter().map(|(key, written)| {
            let (glyph, color) = match written {
                Written::Glyph(glyph) => (Some(glyph), None),
                Written::Styled(style) => (style.glyph.as_ref(), style.color.as_ref()),
                Written::Layers(layers) if key == "layers" => {
                    display.layers = self.layers(layers, table.get(key), variables)?;
                    return Ok(());
                }
                Written::Layers(_) => return self.fail(misnamed_layers(key, table)),
            };
            let mut look = self.check(look(glyph, color, table.get(key)))?;
            if let Written::Styled(style) = written {
                look.sprite = self.check(sprite(style, table.get(key), file.level.is_some()))?;
            }
            display.looks.insert(key.clone(), look);
            Ok(())
        }))?;
        display.looks.keys().for_each(|key| self.warn_if_never_shown(key, table));
        display.drawn = variables_read(&display.layers);
        display.layer_count = self.layer_count();
        display.flags = self.won().into_iter().chain(self.stop_flag()).collect();
        display.signs = self.level.take().map(|it| it.signs).unwrap_or_default();
        for written in file.moves.iter().filter(|it| it.slide.is_some()) {
            display.sliding.extend(variables.iter().position(|it| match &written.on {
                Some(name) => it.name.text == *name,
                None => it.ty.item().is_some(),
            }));
            display.walls.extend(written.walls.iter().flatten().map(Scalar::written));
        }
        Ok(display)
    }

    /// A replacement may lack some of the file's symbols, so only the file's own run can tell.
    fn warn_if_never_shown(&mut self, key: &str, table: &Node) {
        let (symbols, variables) = (&self.checker.symbols, &self.document.file.state);
        let is_known = symbols.find(key).is_some()
            || variables.contains_key(key)
            || key.parse::<i64>().is_ok()
            || key.parse::<bool>().is_ok();
        if is_known || !self.replaced.is_empty() || self.checker.reporter.error_count() > 0 {
            return;
        }
        let names = symbols.names().chain(variables.keys().map(String::as_str));
        let help = match closest(key, names.chain(["true", "false"])) {
            Some(near) => did_you_mean(near),
            None => "a key is a value, after any `legend`, or the name of a variable".to_owned(),
        };
        let warning = Diagnostic::warning(Code::UnknownSymbol, format!("nothing here is `{key}`"));
        self.checker.reporter.report(warning.at(table.key(key), "this is never shown").help(help));
    }
}

fn misnamed_layers(key: &str, table: &Node) -> Diagnostic {
    Diagnostic::new(Code::WrongValue, format!("`{key}` must be a string or a table"))
        .at(table.key(key), "this is an array")
        .help("the layers of a picture are written `[[display.layers]]`")
}

fn look(glyph: Option<&String>, color: Option<&String>, node: &Node) -> Result<Look, Diagnostic> {
    if glyph.is_some_and(|it| it.contains(is_control) || it.width() > WIDEST_GLYPH || it.len() > 64)
    {
        let message = format!("a glyph is plain text, at most {WIDEST_GLYPH} columns wide");
        let error =
            Diagnostic::new(Code::WrongValue, message).at(&node.get("glyph").span, "this is not");
        return Err(error.help("to give a colour, write `{ color = \"red\" }`"));
    }
    let color = color.map(|name| parse_color(name, &node.get("color").span));
    Ok(Look { glyph: glyph.cloned(), color: color.transpose()?, sprite: None })
}

fn sprite(style: &Style, node: &Node, has_level: bool) -> Result<Option<Sprite>, Diagnostic> {
    let error =
        |code, message: &str, key: &str| Diagnostic::new(code, message).at(node.key(key), "here");
    let (drawing, colors) = match (&style.sprite, &style.colors) {
        (None, None) => return Ok(None),
        (Some(_), _) if !has_level => {
            return Err(error(
                Code::WrongValue,
                "only a piece of a `[level]` can have a sprite",
                "sprite",
            ));
        }
        (Some(drawing), Some(colors)) => {
            (node.get("sprite").text(drawing), node.get("colors").text(colors))
        }
        (Some(_), None) => {
            return Err(error(Code::MissingKey, "a `sprite` needs `colors`", "sprite"));
        }
        (None, Some(_)) => {
            return Err(error(Code::MissingKey, "`colors` needs a `sprite`", "colors")
                .help("for one colour, write `color`"));
        }
    };
    let colors =
        colors.value.split_whitespace().map(|name| parse_color(name, &colors.span_of(name)));
    let (colors, board) =
        (colors.collect::<Result<Vec<_>, _>>()?, Board::draw(&drawing, None, false)?);
    if board.len() > LARGEST_SPRITE {
        return Err(Diagnostic::new(
            Code::Limit,
            format!("a sprite has a limit of {LARGEST_SPRITE} pixels"),
        )
        .at(&board.span, "this has more"));
    }
    let pixels = board.cells().enumerate().map(|(at, sign)| {
        match sign.parse::<usize>().ok().and_then(|it| colors.get(it)) {
            None if sign != "." => {
                Err(Diagnostic::new(Code::NotAValue, format!("the sprite has no colour `{sign}`"))
                    .at(
                        &board.cell_span(at),
                        format!("expected `.`, or a number below {}", colors.len()),
                    ))
            }
            color => Ok(color.copied()),
        }
    });
    Ok(Some(
        pixels.collect::<Result<Vec<_>, _>>()?.chunks(board.shape.width()).map(Vec::from).collect(),
    ))
}
