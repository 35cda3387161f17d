//! The diagnostics of `solve check`, as the protocol has them.

use gen_lsp_types::{self as lsp, DiagnosticSeverity};
use lsp_server::Notification;
use miette::{Diagnostic as _, Severity};
use puzzle_solve::Diagnostic;

use super::version::Version;

pub fn check(version: &Version, send: impl FnOnce(Notification)) {
    let found = version.draft().map(|it| it.diagnostics(version.limits())).unwrap_or_default();
    version.keep(found, |found| send(publication(version, found)));
}

pub fn publication(version: &Version, diagnostics: &[Diagnostic]) -> Notification {
    let params = lsp::PublishDiagnosticsParams {
        uri: version.uri.clone(),
        version: Some(version.number),
        diagnostics: diagnostics.iter().map(|it| converted(version, it)).collect(),
    };
    Notification::new("textDocument/publishDiagnostics".to_owned(), params)
}

/// One that has no place goes at the top of the file.
pub fn converted(version: &Version, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let mut spans = diagnostic.spans().into_iter().filter(|it| it.file == version.name());
    let (bytes, label) = spans.next().map_or((0..0, None), |it| (it.range, Some(it.label)));
    let related = spans.map(|it| lsp::DiagnosticRelatedInformation {
        location: lsp::Location { uri: version.uri.clone(), range: version.lines.range(it.range) },
        message: it.label,
    });
    let help = diagnostic.help().map(|it| format!("help: {it}"));
    let lines = Vec::from_iter([diagnostic.to_string()].into_iter().chain(label).chain(help));
    lsp::Diagnostic {
        range: version.lines.range(bytes),
        severity: Some(match diagnostic.severity() {
            Some(Severity::Warning) => DiagnosticSeverity::Warning,
            _ => DiagnosticSeverity::Error,
        }),
        code: diagnostic.code().map(|it| it.to_string().into()),
        code_description: None,
        source: Some("solve".to_owned()),
        message: lines.join("\n").into(),
        tags: None,
        related_information: Some(related.collect()).filter(|it: &Vec<_>| !it.is_empty()),
        data: None,
    }
}
