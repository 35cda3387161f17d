//! Checks states that come from a peer or a file. Generated code trusts every state that it is given.

pub struct Validator<'a> {
    /// For each word, the bits that belong to no field.
    padding: Vec<u64>,
    has_only_codes: Box<CodeTest<'a>>,
}

/// Whether each field of a state holds a code of its variable.
type CodeTest<'a> = dyn Fn(&[u64]) -> bool + 'a;

impl<'a> Validator<'a> {
    pub fn new(padding: Vec<u64>, has_only_codes: impl Fn(&[u64]) -> bool + 'a) -> Self {
        Validator { padding, has_only_codes: Box::new(has_only_codes) }
    }

    /// For states that never left this process.
    pub fn trusting(width: usize) -> Self {
        Validator::new(vec![0; width], |_| true)
    }

    /// Whether it has the right size, which is enough to look it up.
    #[inline(always)]
    pub fn fits(&self, state: &[u64]) -> bool {
        state.len() == self.padding.len()
            && state.iter().zip(&self.padding).all(|(word, padding)| word & padding == 0)
    }

    #[inline]
    pub fn passes(&self, state: &[u64]) -> bool {
        self.fits(state) && (self.has_only_codes)(state)
    }
}
