//! Checks states that come from a peer or a file. Generated code trusts every state that it is given.

use crate::lang::types::Type;
use crate::model::Model;
use crate::model::domain::Domain;
use crate::task::layout::{Field, Layout, Place};

pub struct Vetter<'a> {
    /// For each word, the bits that belong to no field.
    padding: Vec<u64>,
    /// The fields in which not every pattern of bits is a code.
    narrow: Vec<(Field, &'a Domain)>,
}

impl<'a> Vetter<'a> {
    pub fn new(model: &'a Model, layout: &Layout) -> Self {
        let mut vetter = Vetter { padding: vec![u64::MAX; layout.width()], narrow: Vec::new() };
        for (slot, place) in layout.places.iter().enumerate() {
            let (&Place::Stored(field), domain) = (place, &model.owner(slot).domain) else {
                continue;
            };
            vetter.padding[field.word()] &= !(field.mask() << field.shift());
            if matches!(domain, Domain::Cells(_)) || domain.code_count() <= field.mask() {
                vetter.narrow.push((field, domain));
            }
        }
        vetter
    }

    /// For states that never left this process.
    pub fn trusting(layout: &Layout) -> Self {
        Vetter { padding: vec![0; layout.width()], narrow: Vec::new() }
    }

    /// Whether it has the right size, which is enough to look it up.
    #[inline(always)]
    pub fn fits(&self, state: &[u64]) -> bool {
        state.len() == self.padding.len()
            && state.iter().zip(&self.padding).all(|(word, padding)| word & padding == 0)
    }

    /// Whether each field holds a code of its variable.
    #[inline]
    pub fn passes(&self, state: &[u64]) -> bool {
        let holds_code = |&(field, domain): &(Field, &Domain)| {
            let code = state[field.word()] >> field.shift() & field.mask();
            code < domain.code_count()
                && (!matches!(domain, Domain::Cells(_))
                    || domain.encode(&domain.decode(code, &Type::Int)).is_some())
        };
        self.fits(state) && self.narrow.iter().all(holds_code)
    }
}
