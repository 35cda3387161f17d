//! The ways in which a puzzle says that its data may be read.

use super::expected::expected;
use super::layout::Layout;
use super::names::Names;
use super::records::Records;
use super::xml::Paths;
use crate::model::build::Replacements;
use crate::source::Diagnostic;
use crate::spec::Document;

pub struct Plan {
    /// For data without names: `read`, patterns, or else the main board in any size.
    pub own: Option<Own>,
    pub names: Names,
    pub paths: Option<Paths>,
}

pub enum Own {
    Layout(Layout),
    Records(Records),
}

impl Own {
    fn declared(
        document: &Document,
        replacements: &Replacements,
    ) -> Result<Option<Own>, Diagnostic> {
        match Records::of(document) {
            Some(records) => Ok(Some(Own::Records(records?.with_all_targets()?))),
            None => Ok(Layout::of(document, replacements).transpose()?.map(Own::Layout)),
        }
    }

    fn layout(&self) -> Option<&Layout> {
        match self {
            Own::Layout(layout) => Some(layout),
            Own::Records(_) => None,
        }
    }

    /// The params and variables that every instance gives.
    fn targets(&self) -> Vec<String> {
        match self {
            Own::Layout(layout) => layout.targets(),
            Own::Records(records) => {
                let columns = records.columns.values().filter(|it| it.target.is_some());
                columns.map(|it| it.name.text.clone()).collect()
            }
        }
    }
}

impl Plan {
    pub fn of(document: &Document, replacements: &Replacements) -> Result<Plan, Diagnostic> {
        let own = match Own::declared(document, replacements)? {
            None => Layout::implied(document).transpose()?.map(Own::Layout),
            declared => declared,
        };
        let targets = own.as_ref().map_or(Vec::new(), Own::targets);
        let names =
            Names::new(document, replacements, own.as_ref().and_then(Own::layout), targets)?;
        Ok(Plan { own, names, paths: Paths::of(document)? })
    }

    /// Finds the errors in `[input]`, for a run that has no data.
    pub fn check(document: &Document, replacements: &Replacements) -> Result<(), Diagnostic> {
        let input = &document.file.input;
        match input.names.is_empty() && input.xml.is_empty() {
            true => Own::declared(document, replacements).map(drop),
            false => Plan::of(document, replacements).map(drop),
        }
    }

    /// The lines of an example of the data.
    pub fn expected(&self, document: &Document) -> Vec<String> {
        expected(document, self.own.as_ref().and_then(Own::layout))
    }
}
