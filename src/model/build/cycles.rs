//! Lowers `cycles` to writes, with a version for each power that is asked for.

use indexmap::IndexMap;

use super::Builder;
use super::draft::Draft;
use crate::lang::check::Checked;
use crate::lang::syntax::{Name, Piece};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::model::Variable;
use crate::source::wording::count;
use crate::source::{Code, Diagnostic, Span, Text};
use crate::spec::board::is_separator;
use crate::spec::{Move, Node};

const MOST_POWERS: usize = 1000;

impl Builder<'_> {
    pub(super) fn cycles(
        &mut self,
        draft: &mut Draft,
        cycles: &str,
        written: &Move,
        node: &Node,
    ) -> Checked<()> {
        let text = node.get("cycles").text(cycles);
        let (span, index) =
            (&text.content(), self.board_named(written.on.as_deref(), node, "cycles")?);
        let variable = self.resolved(index)?.variable.clone();
        let cycles = self.check(parse(&text, &variable))?;
        let order = cycles
            .iter()
            .fold(1, |order, cycle| num_integer::lcm(order, cycle.len()).min(u32::MAX as usize))
            as i64;
        let powers: Vec<_> = match (written.powers, written.inverse) {
            (Some(true), _) if order as usize > MOST_POWERS => {
                let error = Diagnostic::new(
                    Code::Limit,
                    format!("`cycles` has a limit of {}", count(MOST_POWERS, "power")),
                );
                return self.fail(error.at(span, "this takes longer to come round"));
            }
            (Some(true), _) => (1..order)
                .map(|power| if 2 * power > order { power - order } else { power })
                .collect(),
            (_, Some(true)) if order > 2 => vec![1, -1],
            _ => vec![1],
        };
        let number = self.add_versions(draft, powers.len(), span)?;
        let power = self.by_version(&number, powers.iter().map(|&it| Value::Int(it)), Type::Int);
        self.checker.bind(Name::new("power", span), power);
        let suffix = |&power: &i64| {
            let times = if power.abs() > 1 { power.abs().to_string() } else { String::new() };
            Value::Symbol(self.checker.symbols.intern(&(times + if power < 0 { "'" } else { "" })))
        };
        let suffixes: Vec<_> = powers.iter().map(suffix).collect();
        draft.name_suffix = Some(self.by_version(&number, suffixes.into_iter(), Type::Symbol)?);
        draft.default_name =
            vec![Piece::Text(text.value.split_whitespace().collect::<Vec<_>>().join(" "))];

        let cells = self.start[index].as_seq().clone();
        let places_after = |&power: &i64| {
            let turned = cycles.iter().flat_map(|it| {
                it.iter().cycle().skip(power.rem_euclid(it.len() as i64) as usize).take(it.len())
            });
            Value::list(turned.map(|&position| cells.place(position)).collect())
        };
        let places = Type::list(variable.place_type());
        let sources =
            self.by_version(&number, powers.iter().map(|_| places_after(&0)), places.clone())?;
        let targets = self.by_version(&number, powers.iter().map(places_after), places)?;
        let board = self.checker.global_name(&variable.name.text, span)?;
        let values = self.checker.derived("[a[p] for p in b]", &[&board, &sources], span)?;
        draft.statements.push(self.checker.assign_slice(&board, &targets, &values, span)?);
        Ok(())
    }
}

/// The positions in each cycle.
fn parse(text: &Text, variable: &Variable) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let error = |message: &str, span: &Span, label: &str| {
        Diagnostic::new(Code::Cycles, message).at(span, label)
    };
    let (mut cycles, mut seen, len) = (Vec::new(), IndexMap::new(), variable.shape.cell_count());
    for part in text
        .value
        .split_inclusive(')')
        .map(|it| it.trim_matches(is_separator))
        .filter(|it| !it.is_empty())
    {
        let Some(inner) = part
            .strip_prefix('(')
            .and_then(|it| it.strip_suffix(')'))
            .filter(|it| !it.contains('('))
        else {
            return Err(error(
                "a cycle needs one pair of round brackets",
                &text.span_of(part),
                "this has not",
            )
            .help("write the positions of each cycle, as in `(0 1 3 2)(4 5)`"));
        };
        let positions = inner.split(is_separator).filter(|it| !it.is_empty()).map(|written| {
            let span = text.span_of(written);
            let position = written.parse().ok().filter(|&it| it < len).ok_or_else(|| {
                error(
                    &format!("`{written}` is not a position in `{}`", variable.name.text),
                    &span,
                    "in this cycle",
                )
                .at(&variable.name.span, format!("this has {}", count(len, "cell")))
                .help("positions count from 0, row by row")
            })?;
            match seen.insert(position, span.clone()) {
                Some(first) => {
                    Err(error(&format!("position {position} is listed twice"), &span, "again here")
                        .at(&first, "first here")
                        .help("the cycles of one move share no position"))
                }
                None => Ok(position),
            }
        });
        cycles.extend(
            Some(positions.collect::<Result<Vec<_>, _>>()?).filter(|cycle| cycle.len() > 1),
        );
    }
    if cycles.is_empty() {
        return Err(error(
            "these cycles move nothing",
            &text.content(),
            "no cycle has two positions",
        ));
    }
    Ok(cycles)
}
