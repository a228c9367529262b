//! Reads text in the encodings that editors, spreadsheets and Korean Windows write.

use std::ffi::OsStr;

use encoding_rs::{EUC_KR, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    Cp949,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Utf8WithBom => "UTF-8 with BOM",
            Self::Utf16Le | Self::Utf16Be => "UTF-16",
            Self::Cp949 => "CP949",
        }
    }

    /// `None` if the text holds a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => Some(text.as_bytes().to_vec()),
            Self::Utf8WithBom => Some(format!("\u{feff}{text}").into_bytes()),
            Self::Utf16Le => Some(units().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Some(units().flat_map(u16::to_be_bytes).collect()),
            Self::Cp949 => {
                let (bytes, _, lacking) = EUC_KR.encode(text);
                (!lacking).then(|| bytes.into_owned())
            }
        }
    }
}

/// `None` if the bytes are not text in any known encoding.
pub fn decode(bytes: &[u8]) -> Option<(String, Encoding)> {
    let strictly = |codec: &'static encoding_rs::Encoding, bytes: &[u8], found: Encoding| {
        let text = codec.decode_without_bom_handling_and_without_replacement(bytes)?;
        (!text.contains('\0')).then(|| (text.into_owned(), found))
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => strictly(encoding_rs::UTF_8, rest, Encoding::Utf8WithBom),
        [0xff, 0xfe, rest @ ..] => strictly(UTF_16LE, rest, Encoding::Utf16Le),
        [0xfe, 0xff, rest @ ..] => strictly(UTF_16BE, rest, Encoding::Utf16Be),
        [1..=255, 0, ..] => strictly(UTF_16LE, bytes, Encoding::Utf16Le),
        [0, 1..=255, ..] => strictly(UTF_16BE, bytes, Encoding::Utf16Be),
        _ => strictly(encoding_rs::UTF_8, bytes, Encoding::Utf8).or_else(|| {
            let (text, found) = strictly(EUC_KR, bytes, Encoding::Cp949)?;
            is_plausibly_korean(&text).then_some((text, found))
        }),
    }
}

/// An accented Western letter and the ASCII letter after it also decode as CP949, but only to
/// rare syllables that stand alone. Korean has common syllables, or several in a row.
fn is_plausibly_korean(text: &str) -> bool {
    let is_common = |syllable: char| {
        let mut buffer = [0; 4];
        EUC_KR.encode(syllable.encode_utf8(&mut buffer)).0.iter().all(|&byte| byte >= 0xa1)
    };
    let (common, rare): (Vec<char>, Vec<char>) =
        text.chars().filter(|letter| !letter.is_ascii()).partition(|&letter| is_common(letter));
    common.len() > rare.len()
}

/// Joins decomposed Hangul, as macOS writes it, into syllables.
pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// A short piece of text, such as a name, for which a damaged reading is better than none.
pub fn readable(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) => composed(text),
        Err(_) => match EUC_KR.decode_without_bom_handling_and_without_replacement(bytes) {
            Some(text) => text.into_owned(),
            None => String::from_utf8_lossy(bytes).into_owned(),
        },
    }
}

pub fn readable_name(name: &OsStr) -> String {
    readable(name.as_encoded_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_back_what_it_wrote() {
        use Encoding::*;
        for encoding in [Utf8, Utf8WithBom, Utf16Le, Utf16Be, Cp949] {
            let bytes = encoding.encode("id,이름\r\n").unwrap();
            assert_eq!(decode(&bytes), Some(("id,이름\r\n".to_owned(), encoding)));
        }
    }

    #[test]
    fn western_accents_are_not_mistaken_for_hangul() {
        assert_eq!(decode(b"caf\xe9 au lait"), None);
        assert_eq!(decode(b"\xc5ngstrom"), None);
    }

    #[test]
    fn decomposed_and_cp949_names_become_syllables() {
        assert_eq!(readable("\u{1100}\u{1175}\u{11b7}".as_bytes()), "김");
        assert_eq!(readable(b"\xb1\xe8"), "김");
    }
}
