//! Solves any permutation puzzle point by point, from a table of sequences that each bring one piece
//! home and leave the earlier ones alone. The table is filled, and its sequences are shortened, as
//! in Minkwitz, "An algorithm for solving the factorization problem in permutation groups" (1998).

use foldhash::HashMap;

use super::scramble::{Scramble, counted};
use crate::analysis::group::{Element, inverse, product, unit};
use crate::search::Status;
use crate::search::watch::Watch;
use crate::strategy::run::Run;
use crate::strategy::technique::{Declaration, Grounds, Technique, Turn};

pub const DECLARATION: Declaration = Declaration::always::<BySifting>(Grounds::Speed);

/// The random words that a turn sifts into the table. An eighth as many are tried in front of the solution.
const WORDS_PER_TURN: u64 = 4000;
const LONGEST_RANDOM_WORD: usize = 8;
/// The moves in the longest word that is worth keeping, at first and at last.
const LONGEST: (usize, usize) = (16, 20_000);

/// Generators in the order in which they are played, with their product.
#[derive(Clone)]
struct Word {
    generators: Vec<u8>,
    moves: usize,
    element: Element,
}

struct Entry {
    word: Word,
    is_new: bool,
}

/// How words are put together.
struct Alphabet {
    letters: Vec<Word>,
    inverses: Vec<u8>,
    /// Two generators that do what one does in no more moves, or that do nothing.
    merged: HashMap<[u8; 2], Option<u8>>,
}

/// Empty until the puzzle has been looked at.
#[derive(Default)]
struct BySifting(Option<Option<Sifting>>);

struct Sifting {
    scramble: Scramble,
    alphabet: Alphabet,
    /// For each point and each later one, a word that takes the second to the first and fixes all before.
    table: Vec<Vec<Option<Entry>>>,
    longest: usize,
    random: fastrand::Rng,
}

impl Alphabet {
    fn new(Scramble { generators, start }: &Scramble) -> Alphabet {
        let generators = &generators.all;
        let numbered = || (0u8..).zip(generators);
        let numbers: HashMap<_, _> = numbered().map(|(number, it)| (&it.element, number)).collect();
        let (mut merged, unit) = (HashMap::default(), unit(start.len()));
        for ((a, first), (b, second)) in numbered().flat_map(|a| numbered().map(move |b| (a, b))) {
            let both = product(&second.element, &first.element);
            let is_shorter =
                |&it: &u8| generators[usize::from(it)].repeats <= first.repeats + second.repeats;
            let one = numbers.get(&both).copied().filter(is_shorter);
            merged.extend((one.is_some() || both == unit).then_some(([a, b], one)));
        }
        let letters = numbered().map(|(number, it)| Word {
            generators: vec![number],
            moves: it.repeats,
            element: it.element.clone(),
        });
        let inverses = generators.iter().map(|it| numbers[&inverse(&it.element)]).collect();
        Alphabet { letters: letters.collect(), inverses, merged }
    }

    fn word(&self, generators: Vec<u8>, element: Element) -> Word {
        let moves = generators.iter().map(|&it| self.letters[usize::from(it)].moves).sum();
        Word { generators, moves, element }
    }

    fn joined(&self, first: &Word, then: &Word) -> Word {
        let (mut all, mut rest) = (first.generators.clone(), &then.generators[..]);
        while let (Some(&last), [next, later @ ..]) = (all.last(), rest)
            && let Some(merged) = self.merged.get(&[last, *next])
        {
            all.pop();
            all.extend(merged);
            rest = later;
        }
        all.extend(rest);
        self.word(all, product(&then.element, &first.element))
    }

    fn undoing(&self, word: &Word) -> Word {
        let generators = word.generators.iter().rev().map(|&it| self.inverses[usize::from(it)]);
        self.word(generators.collect(), inverse(&word.element))
    }
}

impl Sifting {
    fn new(scramble: Scramble) -> Self {
        let row = |_| scramble.start.iter().map(|_| None).collect();
        let (table, random) =
            (scramble.start.iter().map(row).collect(), fastrand::Rng::with_seed(0));
        Sifting { alphabet: Alphabet::new(&scramble), scramble, table, longest: LONGEST.0, random }
    }

    /// A random word that is played on `element`.
    fn random_word(&mut self, element: Element) -> Word {
        let (letters, empty) =
            (&self.alphabet.letters, Word { generators: Vec::new(), moves: 0, element });
        (0..self.random.usize(..=LONGEST_RANDOM_WORD)).fold(empty, |word, _| {
            self.alphabet.joined(&word, &letters[self.random.usize(..letters.len())])
        })
    }

    /// Keeps a word that takes `from` to `point`, if none as short is known.
    fn keep(&mut self, point: usize, from: usize, word: Word) {
        let known = &mut self.table[point][from];
        if known.as_ref().is_none_or(|it| word.moves < it.word.moves) {
            *known = Some(Entry { word, is_new: true });
        }
    }

    /// Brings one point after another home, and keeps what is short on the way.
    fn sift(&mut self, mut word: Word) {
        for point in 0..self.table.len() {
            let at = usize::from(word.element[point]);
            if word.moves > self.longest {
                return;
            } else if at == point {
                continue;
            }
            let known = self.table[point][at].as_ref().map(|it| &it.word);
            let rest = known.map(|it| self.alphabet.joined(&word, it));
            if known.is_none_or(|it| word.moves < it.moves) {
                let undoing = self.alphabet.undoing(&word);
                self.keep(point, undoing.element[point].into(), word);
                self.keep(point, at, undoing);
            }
            let Some(rest) = rest else { return };
            word = rest;
        }
    }

    /// Sifts the products of each point's words, since those are short and already fix much.
    fn combine(&mut self, watch: &mut Watch) -> Result<(), Status> {
        for point in 0..self.table.len() {
            let entries = self.table[point].iter_mut().flatten();
            let words: Vec<_> =
                entries.map(|it| (it.word.clone(), std::mem::take(&mut it.is_new))).collect();
            for (first, then) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
                if first.1 || then.1 {
                    watch.step()?;
                    self.sift(self.alphabet.joined(&first.0, &then.0));
                }
            }
        }
        Ok(())
    }

    /// A later point's word may take a piece to where one of this point's words can fetch it.
    fn extend(&mut self, watch: &mut Watch) -> Result<(), Status> {
        for point in (0..self.table.len()).rev() {
            let (earlier, later) = self.table.split_at_mut(point + 1);
            for Entry { word: first, .. } in later.iter().flatten().flatten() {
                watch.step()?;
                let row = &mut earlier[point];
                for (from, &to) in first.element.iter().enumerate() {
                    let most = row[from].as_ref().map_or(self.longest, |it| it.word.moves);
                    if let Some(then) = row[usize::from(to)]
                        .as_ref()
                        .filter(|it| first.moves + it.word.moves < most)
                    {
                        row[from] = Some(Entry {
                            word: self.alphabet.joined(first, &then.word),
                            is_new: true,
                        });
                    }
                }
            }
        }
        Ok(())
    }

    /// `None` if the table still lacks a word that it needs.
    fn solution(&self, opening: Word) -> Option<Word> {
        (0..self.table.len()).try_fold(opening, |word, point| {
            match usize::from(word.element[point]) {
                at if at == point => Some(word),
                at => Some(self.alphabet.joined(&word, &self.table[point][at].as_ref()?.word)),
            }
        })
    }

    fn search(&mut self, watch: &mut Watch) -> Result<Option<Word>, Status> {
        let words = watch.schedule.after(WORDS_PER_TURN);
        for _ in 0..words {
            watch.step()?;
            let word = self.random_word(unit(self.table.len()));
            self.sift(word);
        }
        self.combine(watch).and_then(|()| self.extend(watch))?;
        let (mut best, mut has_gaps) = (None::<Word>, false);
        for _ in 0..words.div_ceil(8) {
            watch.step()?;
            let opening = self.random_word(self.scramble.start.clone());
            let solution = self.solution(opening);
            has_gaps |= solution.is_none();
            best = best.into_iter().chain(solution).min_by_key(|it| it.moves);
        }
        if has_gaps {
            self.longest = (self.longest * 3 / 2).min(LONGEST.1);
            self.table.iter_mut().flatten().flatten().for_each(|it| it.is_new = true);
        }
        Ok(best)
    }
}

impl Technique for BySifting {
    fn due(&self, _: &Run) -> Option<u64> {
        (!matches!(self.0, Some(None))).then_some(0)
    }

    fn description(&self) -> Option<String> {
        Some("A table of sequences that each bring one piece home".to_owned())
    }

    fn take_turn(&mut self, run: &mut Run) -> Turn {
        if self.0.is_none() {
            self.0 = Some(Scramble::find(run)?.map(Sifting::new));
        }
        let Some(Some(sifting)) = &mut self.0 else { return Ok(()) };
        let known = run.best.as_ref().map_or(usize::MAX, |it| it.path.iter().len() - 1);
        let found = counted(run, |watch| sifting.search(watch))?.filter(|it| it.moves < known);
        found.map_or(Ok(()), |it| sifting.scramble.offer(&it.generators, run))
    }
}
