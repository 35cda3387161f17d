//! The questions that an editor asks about a place in a file.

use std::collections::HashMap;
use std::time::Duration;

use gen_lsp_types::{self as lsp, CompletionItemKind, LspRequestMethod as Method, TextEdit};
use lsp_server::ErrorCode;
use puzzle_solve::editor::{Category, Completions, Explanation};
use puzzle_solve::search::Limits;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::checking::converted;
use super::version::Version;

/// After this long, an answer goes without the types and values that are still unknown.
const PATIENCE: Duration = Duration::from_millis(300);

type Answer<T> = Result<T, (ErrorCode, String)>;

/// There is no `version` if the file is not open.
pub fn answer(method: &str, params: Json, version: Option<&Version>) -> Answer<Json> {
    let at = |params| parsed::<lsp::TextDocumentPositionParams>(params).map(|it| it.position);
    Ok(match Method::from(method) {
        Method::TextDocumentCompletion => {
            let position = at(params)?;
            json!(version.and_then(|it| completions(it, position)).unwrap_or_default())
        }
        Method::TextDocumentHover => {
            let position = at(params)?;
            json!(version.and_then(|it| hover(it, position)))
        }
        Method::TextDocumentDefinition => {
            let position = at(params)?;
            json!(version.and_then(|it| definition(it, position)))
        }
        Method::TextDocumentCodeAction => {
            let range = parsed::<lsp::Range>(params["range"].clone())?;
            json!(version.map(|it| quick_fixes(it, range)).unwrap_or_default())
        }
        _ => return Err((ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    })
}

fn parsed<T: DeserializeOwned>(params: Json) -> Answer<T> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

fn brief() -> Limits {
    let mut limits = Limits::default();
    limits.time = Some(PATIENCE);
    limits
}

fn completions(version: &Version, position: lsp::Position) -> Option<Vec<lsp::CompletionItem>> {
    let Completions { range, items } =
        version.draft()?.completions(version.lines.offset(position), brief())?;
    let range = version.lines.range(range);
    let items = items.into_iter().enumerate().map(|(rank, it)| lsp::CompletionItem {
        kind: Some(kind(it.category)),
        detail: Some(it.detail),
        documentation: (!it.documentation.is_empty()).then(|| it.documentation.into()),
        sort_text: Some(format!("{rank:06}")),
        filter_text: Some(it.text.trim_matches('"').to_owned()),
        text_edit: Some(TextEdit { range, new_text: it.text.clone() }.into()),
        label: it.text,
        ..Default::default()
    });
    Some(items.collect())
}

fn kind(category: Category) -> CompletionItemKind {
    match category {
        Category::Key => CompletionItemKind::Property,
        Category::Choice | Category::Piece => CompletionItemKind::EnumMember,
        Category::Param => CompletionItemKind::Constant,
        Category::Variable | Category::Local => CompletionItemKind::Variable,
        Category::Definition | Category::Heuristic => CompletionItemKind::Value,
        Category::Function | Category::BuiltIn => CompletionItemKind::Function,
        Category::Class => CompletionItemKind::Class,
        Category::Keyword => CompletionItemKind::Keyword,
    }
}

fn explanation(version: &Version, position: lsp::Position) -> Option<Explanation> {
    version.draft()?.explanation(version.lines.offset(position), brief())
}

/// It quotes the file, so it is plain text: Markdown could load a picture from anywhere.
fn hover(version: &Version, position: lsp::Position) -> Option<lsp::Hover> {
    let Explanation { range, paragraphs, .. } = explanation(version, position)?;
    let text =
        lsp::MarkupContent { kind: lsp::MarkupKind::PlainText, value: paragraphs.join("\n\n") };
    Some(lsp::Hover { contents: text.into(), range: Some(version.lines.range(range)) })
}

fn definition(version: &Version, position: lsp::Position) -> Option<lsp::Location> {
    let range = version.lines.range(explanation(version, position)?.declaration?);
    Some(lsp::Location { uri: version.uri.clone(), range })
}

/// For the diagnostics that touch the range.
fn quick_fixes(version: &Version, range: lsp::Range) -> Vec<lsp::CodeAction> {
    let diagnostics = version.diagnostics(PATIENCE);
    let fixes = diagnostics.iter().filter_map(|diagnostic| {
        let ((bytes, meant), shown) = (diagnostic.correction()?, converted(version, diagnostic));
        let edit = TextEdit { range: version.lines.range(bytes), new_text: meant.to_owned() };
        let changes = Some(HashMap::from([(version.uri.clone(), vec![edit])]));
        (shown.range.start <= range.end && range.start <= shown.range.end).then(|| {
            lsp::CodeAction {
                title: format!("Change to `{meant}`"),
                kind: Some(lsp::CodeActionKind::QuickFix),
                diagnostics: Some(vec![shown]),
                is_preferred: Some(true),
                edit: Some(lsp::WorkspaceEdit { changes, ..Default::default() }),
                ..Default::default()
            }
        })
    });
    fixes.collect()
}
