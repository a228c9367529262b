//! Pure: holds the files that a run has left to those that its test wants.

use super::part::PlayedTest;
use super::script::Left;
use crate::base::disk::encoding::readable;
use crate::reply::{Comparison, Fault, Mismatch};

pub fn fault(PlayedTest { case, script, played, .. }: PlayedTest) -> Option<Fault> {
    let comparison = Comparison { has_wildcards: true, ..case.comparison(script) };
    script.writes.iter().zip(&played.files).find_map(|((name, wanted), got)| {
        let file = name.clone();
        match (wanted, got) {
            (Left::Nothing, got) => got.as_ref().map(|_| Fault::Written(file)),
            (_, None) => Some(Fault::NotWritten(file)),
            (Left::Text(wanted), Some(got)) => {
                let mismatch = comparison.mismatch(wanted, &readable(got).replace("\r\n", "\n"))?;
                Some(Fault::Differs(Mismatch { file: Some(file), ..mismatch }.into()))
            }
            (Left::Bytes(wanted), Some(got)) => {
                let offset =
                    (0..wanted.len().max(got.len())).find(|at| wanted.get(*at) != got.get(*at))?;
                let [wanted, got] =
                    [&wanted[..], got].map(|it| (it.get(offset).copied(), it.len()));
                Some(Fault::BytesDiffer { file, offset, wanted, got })
            }
        }
    })
}
