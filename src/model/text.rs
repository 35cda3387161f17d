//! Python's operations on strings, for symbols.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::eval::{Evaluated, Evaluator, check_length};
use crate::lang::expr::TextOp;
use crate::lang::value::{Symbol, Value};
use crate::source::{Code, Diagnostic, Span};

impl Evaluator<'_> {
    pub(super) fn text(
        &mut self,
        op: TextOp,
        arguments: &[Value],
        span: &Span,
    ) -> Evaluated<Value> {
        let symbols = self.symbols;
        let name = |value: &Value| symbols.name(Symbol(value.int() as u32));
        let symbol = |text: &str| Value::Symbol(symbols.intern_shared(text));
        let letter = |letter: char| symbol(letter.encode_utf8(&mut [0; 4]));
        let fault =
            |code, message: &str, label: String| Diagnostic::new(code, message).at(span, label);
        let text = if let Value::Symbol(_) = arguments[0] { name(&arguments[0]) } else { "" };
        self.spend(text.len() / 4, span)?;
        let (other, length) = (|| name(&arguments[1]), |text: &str| text.chars().count() as i64);
        let all = |test: fn(char) -> bool| Value::Bool(!text.is_empty() && text.chars().all(test));
        let (has_lower, has_upper) =
            (|| text.contains(char::is_lowercase), || text.contains(char::is_uppercase));
        let has_title =
            || text.contains(|it: char| it.general_category() == GeneralCategory::TitlecaseLetter);
        Ok(match op {
            TextOp::Length => Value::Int(length(text)),
            TextOp::Letters => Value::list(text.chars().map(letter).collect()),
            TextOp::Select => {
                let letters: Vec<_> = text.chars().collect();
                let chosen = arguments[1].cells().filter_map(|at| letters.get(at.int() as usize));
                symbol(&chosen.collect::<String>())
            }
            TextOp::Concatenate => {
                check_length(text.len() + other().len(), span)?;
                symbol(&[text, other()].concat())
            }
            TextOp::Join => {
                let words: Vec<_> = arguments[1].cells().map(|word| name(&word)).collect();
                let bytes = words.iter().map(|word| word.len() + text.len()).sum();
                check_length(bytes, span).and_then(|()| self.spend(bytes, span))?;
                symbol(&words.join(text))
            }
            TextOp::Contains => Value::Bool(text.contains(other())),
            TextOp::Count => Value::Int(text.matches(other()).count() as i64),
            TextOp::Find => {
                let missing = || {
                    fault(
                        Code::NothingFound,
                        "`find` found nothing",
                        format!("there is no `{}` in it", other()),
                    )
                };
                Value::Int(length(
                    &text[..text
                        .find(other())
                        .ok_or_else(|| missing().help("test with `in` first"))?],
                ))
            }
            TextOp::Lower => symbol(&text.to_lowercase()),
            TextOp::Upper => symbol(&text.to_uppercase()),
            TextOp::IsLower => Value::Bool(has_lower() && !has_upper() && !has_title()),
            TextOp::IsUpper => Value::Bool(has_upper() && !has_lower() && !has_title()),
            TextOp::IsDigit => all(|it| it.is_ascii_digit()),
            TextOp::IsAlpha => {
                all(|it| it.general_category_group() == GeneralCategoryGroup::Letter)
            }
            TextOp::Ord => match text.parse::<char>() {
                Ok(only) => Value::Int(u32::from(only).into()),
                Err(_) => {
                    return Err(fault(
                        Code::WrongValue,
                        "`ord` needs one character",
                        format!("it was given `{text}`"),
                    ));
                }
            },
            TextOp::Chr => {
                let number = arguments[0].int();
                letter(u32::try_from(number).ok().and_then(char::from_u32).ok_or_else(|| {
                    fault(
                        Code::WrongValue,
                        "`chr` needs the number of a character",
                        format!("it was given {number}"),
                    )
                })?)
            }
            TextOp::ToInt => Value::Int(text.trim().parse().map_err(|_| {
                fault(
                    Code::WrongValue,
                    "`int` needs the digits of an integer",
                    format!("it was given `{text}`"),
                )
                .help("test with `isdigit` first")
            })?),
            TextOp::FromInt => symbol(&arguments[0].int().to_string()),
        })
    }
}
