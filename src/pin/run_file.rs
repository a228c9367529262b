//! The file from which a kit learns one run's seed, clock and draws, and in which it notes what it
//! observes: a row of 64-bit words, each with its highest byte first. Every kit has these places too.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::draws::Draws;
use super::kit::{Needs, Pinning};

// Word 0 is the seed, and word 1 the clock's start in nanoseconds since 1970, or 0 for the real clock.
/// The nanoseconds that typing has taken.
const PASSED: u64 = 2;
/// 0: no draws are listed. 1: they are, and no others will be. 2: a list may come at any turn.
const LISTED: u64 = 3;
/// The kit's notes, of one byte each: the program has drawn; it has shuffled; and the two `Needs`.
const NOTES: u64 = 4;
/// The uncaught exception's class and its ancestors, a line each.
const RAISED: u64 = 5;
/// How many of the list the program has taken. The kit writes this one too.
const TAKEN: u64 = 64;
// Word 65 is the length of the list, and two words follow for each draw.

const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;
/// Clocks start within a year of 1 January 2026.
const FIRST_START: i64 = 1_767_225_600 * SECOND;
const YEAR: i64 = 365 * 24 * HOUR;

/// What a kit saw of one run. The program can write here too, so this never makes a pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observed {
    /// It took a random number from the kit, listed or not.
    pub has_drawn_any: bool,
    /// It called a library's shuffle or sample, or drew inside a JavaScript sort.
    pub has_shuffled: bool,
    /// The simple class name of the uncaught exception, and then those of its ancestors.
    pub raised: Vec<String>,
}

pub struct RunFile {
    path: PathBuf,
    file: File,
    seed: u64,
    needs: Needs,
    has_a_clock: bool,
    passed: i64,
}

impl RunFile {
    /// `more_may_come`: a later turn may list draws.
    pub fn create(
        folder: &Path,
        needs: &Needs,
        seed: u64,
        draws: Option<&Draws>,
        more_may_come: bool,
    ) -> io::Result<Self> {
        let path = folder.join("pins");
        // An earlier run may have left anything under this name.
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        let file = File::options().read(true).write(true).create_new(true).open(&path)?;
        let (pinning, needs) = (needs.pinning(), needs.clone());
        let mut run = Self { path, file, seed, needs, has_a_clock: pinning.clock, passed: 0 };
        let listed = if more_may_come { 2 } else { i64::from(draws.is_some()) };
        run.write(0, [seed as i64, start(pinning, seed), 0].into_iter())?;
        run.write(LISTED, [listed].into_iter().chain((NOTES..TAKEN + 2).map(|_| 0)))?;
        draws.map_or(Ok(()), |draws| run.list(draws))?;
        Ok(run)
    }

    /// What the program's environment gains. Python orders a set of texts by its hash seed.
    pub fn environment(&self) -> [(String, String); 2] {
        let hash_seed = 1 + self.seed % u64::from(u32::MAX);
        [
            ("HOMEPLATE_PINS".to_owned(), self.path.to_string_lossy().into_owned()),
            ("PYTHONHASHSEED".to_owned(), hash_seed.to_string()),
        ]
    }

    /// Typing a line takes a little over a second, so that `srand(time(0))` gets a new seed.
    pub fn pass_a_turn(&mut self) -> io::Result<()> {
        if !self.has_a_clock {
            return Ok(());
        }
        let uneven = fastrand::Rng::with_seed(self.seed ^ self.passed as u64).i64(0..SECOND / 4);
        self.passed += SECOND + uneven;
        self.write(PASSED, [self.passed].into_iter())
    }

    /// Takes the place of what is left of any earlier list.
    pub fn list(&mut self, draws: &Draws) -> io::Result<()> {
        self.write(TAKEN, [0, draws.values.len() as i64].into_iter().chain(draws.words()))
    }

    /// What this run shows will not change how later ones are pinned.
    pub fn keep_to_itself(&mut self) {
        self.needs = Needs::default();
    }

    pub fn has_drawn(&self) -> bool {
        self.read(TAKEN) != [0; 8]
    }

    pub fn observed(&self) -> Observed {
        let [has_drawn_any, has_shuffled] = self.read(NOTES).map(|note| note != 0);
        let raised: [u8; 8 * (TAKEN - RAISED) as usize] = self.read(RAISED);
        let raised = String::from_utf8_lossy(&raised);
        let names = raised.split('\0').take(1).flat_map(str::lines);
        let simple = names.filter_map(|name| name.split('<').next()?.rsplit("::").next());
        let raised = simple.filter(|name| !name.is_empty()).map(String::from).collect();
        Observed { has_drawn_any, has_shuffled, raised }
    }

    /// Zeros where the program has cut the file short.
    fn read<const BYTES: usize>(&self, place: u64) -> [u8; BYTES] {
        let (mut file, mut bytes) = (&self.file, [0; BYTES]);
        let read = file.seek(SeekFrom::Start(8 * place)).and_then(|_| file.read_exact(&mut bytes));
        read.map_or([0; BYTES], |()| bytes)
    }

    fn write(&mut self, place: u64, words: impl Iterator<Item = i64>) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(8 * place))?;
        self.file.write_all(&words.flat_map(i64::to_be_bytes).collect::<Vec<u8>>())
    }
}

impl Drop for RunFile {
    fn drop(&mut self) {
        let [_, _, real_clock, real_date] = self.read(NOTES).map(|note| note != 0);
        self.needs.add([real_clock, real_date]);
        let _ = fs::remove_file(&self.path);
    }
}

fn start(pinning: Pinning, seed: u64) -> i64 {
    let within = |span: i64| (seed % span as u64) as i64;
    if !pinning.clock {
        0
    } else if pinning.keeps_the_date {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as i64);
        now - now % HOUR + within(HOUR / 2)
    } else {
        FIRST_START + within(YEAR)
    }
}
