//! `[display]`: the glyphs and colours of values.

use unicode_width::UnicodeWidthStr;

use super::{Builder, all};
use crate::lang::check::Checked;
use crate::model::{Look, Looks};
use crate::source::wording::{closest, is_control};
use crate::source::{Code, Diagnostic};
use crate::spec::{self, Document, Node};

/// Columns of a terminal.
const WIDEST_GLYPH: usize = 8;

impl Builder<'_> {
    pub(super) fn display(&mut self) -> Checked<Looks> {
        let Document { file, root, .. } = self.document;
        all(file.display.iter().map(|(key, written)| {
            self.warn_if_never_shown(key, root.get("display"));
            let look = look(written, root.get("display").get(key));
            Ok((key.clone(), self.check(look)?))
        }))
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
            Some(near) => format!("did you mean `{near}`?"),
            None => "a key is a value, after any `legend`, or the name of a variable".to_owned(),
        };
        let warning = Diagnostic::warning(Code::UnknownSymbol, format!("nothing here is `{key}`"));
        self.checker.reporter.report(warning.at(table.key(key), "this is never shown").help(help));
    }
}

fn look(written: &spec::Look, node: &Node) -> Result<Look, Diagnostic> {
    let (glyph, color) = match written {
        spec::Look::Glyph(glyph) => (Some(glyph), None),
        spec::Look::Styled(style) => (style.glyph.as_ref(), style.color.as_ref()),
    };
    if glyph.is_some_and(|it| it.contains(is_control) || it.width() > WIDEST_GLYPH || it.len() > 64)
    {
        let message = format!("a glyph is plain text, at most {WIDEST_GLYPH} columns wide");
        let error =
            Diagnostic::new(Code::WrongValue, message).at(&node.get("glyph").span, "this is not");
        return Err(error.help("to give a colour, write `{ color = \"red\" }`"));
    }
    let color = color.map(|name| match csscolorparser::parse(name) {
        Ok(color) => {
            let [red, green, blue, _] = color.to_rgba8();
            Ok([red, green, blue])
        }
        Err(_) => {
            let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
            let near = closest(name, names).map(|near| format!("did you mean `{near}`?"));
            Err(Diagnostic::new(Code::WrongValue, format!("there is no colour `{name}`"))
                .at(&node.get("color").span, "not a colour")
                .help(near.as_deref().unwrap_or("write a CSS name such as `teal`, or `#1b9e77`")))
        }
    });
    Ok(Look { glyph: glyph.cloned(), color: color.transpose()? })
}
