//! Gaussian elimination modulo any number. Without division it needs Howell's form (1986), in
//! which the rows from any one on span every sum that begins with as many zeros.

use num_integer::gcd;

/// Each row is a sum of the vectors, followed by how often each vector is in that sum.
pub struct Echelon {
    modulus: u8,
    /// The entries in a vector, and the vectors.
    size: (usize, usize),
    /// Each with the place of its first entry that is not 0, which rises.
    rows: Vec<(usize, Vec<u8>)>,
}

#[inline]
pub fn add(sum: &mut [u8], more: &[u8], modulus: u8) {
    for (sum, &more) in sum.iter_mut().zip(more) {
        let whole = sum.wrapping_add(more);
        *sum = whole.min(whole.wrapping_sub(modulus));
    }
}

fn add_times(sum: &mut [u8], more: &[u8], mut times: u8, modulus: u8) {
    if times == 1 {
        return add(sum, more, modulus);
    }
    let mut power = more.to_vec();
    while times > 0 {
        if times % 2 == 1 {
            add(sum, &power, modulus);
        }
        power.iter_mut().for_each(|it| *it = (2 * *it).min((2 * *it).wrapping_sub(modulus)));
        times /= 2;
    }
}

impl Echelon {
    pub fn new<'a>(
        modulus: u8,
        len: usize,
        vectors: impl ExactSizeIterator<Item = &'a [u8]>,
    ) -> Echelon {
        let (count, mut rows) = (vectors.len(), Vec::new());
        let labelled = vectors.enumerate().map(|(number, vector)| {
            vector
                .iter()
                .copied()
                .chain((0..count).map(|it| u8::from(it == number)))
                .collect::<Vec<_>>()
        });
        let mut left = Vec::from_iter(labelled);
        for column in 0..len + count {
            let Some(first) = left.iter().position(|it| it[column] != 0) else { continue };
            let mut pivot = left.remove(first);
            for row in &mut left {
                // Euclid's algorithm leaves the divisor of both entries in the pivot.
                while row[column] != 0 {
                    if row[column] < pivot[column] {
                        std::mem::swap(row, &mut pivot);
                    }
                    let times = row[column] / pivot[column];
                    add_times(&mut row[column..], &pivot[column..], modulus - times, modulus);
                }
            }
            if let order = modulus / gcd(pivot[column], modulus)
                && order < modulus
            {
                let mut cleared = vec![0; len + count];
                add_times(&mut cleared, &pivot, order, modulus);
                left.push(cleared);
            }
            rows.push((column, pivot));
        }
        Echelon { modulus, size: (len, count), rows }
    }

    /// Ways to add the vectors up to nothing, each with the number of its multiples that count.
    pub fn kernel(&self) -> impl Iterator<Item = (u8, &[u8])> {
        let idle = self.rows.iter().filter(|(first, _)| *first >= self.size.0);
        idle.map(|(first, row)| {
            (self.modulus / gcd(row[*first], self.modulus), &row[self.size.0..])
        })
    }

    /// How often to take each vector for them to add up to the `target`.
    pub fn solve(&self, target: &[u8]) -> Option<Vec<u8>> {
        let (modulus, (len, count)) = (self.modulus, self.size);
        let mut sum =
            Vec::from_iter(target.iter().map(|it| (modulus - it) % modulus).chain(vec![0; count]));
        for (first, row) in self.rows.iter().take_while(|(first, _)| *first < len) {
            let [held, each, all] = [sum[*first], row[*first], modulus].map(u32::from);
            let times = (0..modulus).find(|&times| (held + u32::from(times) * each) % all == 0)?;
            add_times(&mut sum, row, times, modulus);
        }
        sum[..len].iter().all(|&it| it == 0).then(|| sum.split_off(len))
    }
}
