//! Costs as callers see them.

use std::fmt;
use std::str::FromStr;

use crate::model::Model;
use crate::model::cost::{LARGEST_SCORE, TOLL};
use crate::search::space::BILLION;

/// A cost, exact to nine decimal places. Where a score is maximised, the cost is minus the score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount {
    whole: i64,
    billionths: u32,
}

impl Amount {
    pub(crate) const ZERO: Amount = Amount::whole(0);

    pub(crate) const fn whole(whole: i64) -> Amount {
        Amount { whole, billionths: 0 }
    }

    pub(crate) fn new(units: u64, model: &Model) -> Amount {
        let unit = model.scale.unit();
        Amount { whole: model.net(units) / unit as i64, billionths: (units % unit) as u32 }
    }

    /// A lower bound on the total. Until it covers every toll, it says nothing of the score.
    pub(crate) fn bound(units: u64, model: &Model) -> Amount {
        match model.horizon {
            Some(moves) if units + TOLL / 2 < moves as u64 * TOLL => {
                Amount { whole: -moves * LARGEST_SCORE, billionths: 0 }
            }
            _ => Amount::new(units, model),
        }
    }

    /// The amount, if it is a whole number and not negative.
    pub fn as_integer(self) -> Option<u64> {
        self.whole.try_into().ok().filter(|_| self.billionths == 0)
    }

    /// The score that a cost stands for. Scores are whole.
    pub fn score(self) -> i64 {
        -self.whole
    }

    /// The sum of two amounts.
    pub fn saturating_add(self, other: Amount) -> Amount {
        let billionths = u64::from(self.billionths + other.billionths);
        let whole =
            self.whole.saturating_add(other.whole).saturating_add((billionths / BILLION) as i64);
        Amount { whole, billionths: (billionths % BILLION) as u32 }
    }

    /// The nearest float.
    pub fn as_f64(self) -> f64 {
        self.whole as f64 + f64::from(self.billionths) / 1e9
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = if f.sign_plus() && self.whole >= 0 { "+" } else { "" };
        let decimal = format!("{sign}{}.{:09}", self.whole, self.billionths);
        f.pad(decimal.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// Reads `20`, `2.5` or `1e3`, to the nearest billionth. Only a whole amount may be negative.
impl FromStr for Amount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Amount, Self::Err> {
        let number: f64 = text.parse().or(Err("a cost is a number"))?;
        // A float loses the last digits of a large amount, so it is only the second choice.
        let exact = |text: &str| {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            let billionths =
                format!("{fraction:0<9}").parse().ok().filter(|_| fraction.len() <= 9)?;
            Some(Amount { whole: whole.parse().ok()?, billionths })
                .filter(|_| number >= 0.0 || billionths == 0)
        };
        exact(text).or_else(|| exact(&format!("{number:.9}"))).ok_or("no cost can be this")
    }
}
