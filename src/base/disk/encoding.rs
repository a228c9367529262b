//! Bytes to text and back. The libraries tell the encoding; nothing here guesses.

use std::ffi::OsStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, UTF_8, UTF_16BE, UTF_16LE};
use unicode_normalization::UnicodeNormalization;

/// A name or a hint is too short to tell by itself, and most of them come from Korean courses.
const LIKELIEST_ORIGIN: &[u8] = b"kr";

pub struct Decoded {
    pub text: String,
    pub encoding: Encoding,
    /// Some bytes mean nothing in it, and stand as U+FFFD.
    pub garbled: bool,
}

/// For sources, assignments, CSV files, names and output alike.
pub fn decode(bytes: &[u8]) -> Decoded {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, codec, garbled) =
        detector.guess(Some(LIKELIEST_ORIGIN), Utf8Detection::Allow).decode(bytes);
    let has_bom = encoding_rs::Encoding::for_bom(bytes).is_some();
    Decoded { text: text.into_owned(), encoding: Encoding { codec, has_bom }, garbled }
}

impl Decoded {
    /// `None` where something would be lost, or where it is not text at all.
    pub fn if_whole(self) -> Option<Self> {
        (!self.garbled && !self.text.contains('\0')).then_some(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    codec: &'static encoding_rs::Encoding,
    has_bom: bool,
}

impl Encoding {
    /// As an editor calls it.
    pub fn name(self) -> &'static str {
        match self.codec {
            codec if codec == EUC_KR => "CP949",
            codec if codec == UTF_8 && self.has_bom => "UTF-8 with BOM",
            _ if self.has_bom => "UTF-16",
            codec => codec.name(),
        }
    }

    pub fn is_plain_utf8(self) -> bool {
        self.codec == UTF_8 && !self.has_bom
    }

    /// One country's encoding, such as CP949 or Windows-1252.
    pub fn is_a_code_page(self) -> bool {
        self.codec != UTF_8 && !self.has_bom
    }

    /// `None` if the text holds a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = format!("{}{text}", if self.has_bom { "\u{feff}" } else { "" });
        // The library reads UTF-16, but does not write it.
        let units = text.encode_utf16();
        match self.codec {
            codec if codec == UTF_16LE => Some(units.flat_map(u16::to_le_bytes).collect()),
            codec if codec == UTF_16BE => Some(units.flat_map(u16::to_be_bytes).collect()),
            codec => {
                let (bytes, _, lacking) = codec.encode(&text);
                (!lacking).then(|| bytes.into_owned())
            }
        }
    }
}

/// Joins decomposed Hangul, as macOS writes it, into syllables.
pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

pub fn readable(bytes: &[u8]) -> String {
    composed(&decode(bytes).text)
}

pub fn readable_name(name: &OsStr) -> String {
    readable(name.as_encoded_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_back_what_it_wrote() {
        for (codec, has_bom) in
            [(UTF_8, false), (UTF_8, true), (UTF_16LE, true), (UTF_16BE, true), (EUC_KR, false)]
        {
            let encoding = Encoding { codec, has_bom };
            let decoded = decode(&encoding.encode("id,이름\r\n").unwrap());
            assert_eq!((decoded.text.as_str(), decoded.encoding), ("id,이름\r\n", encoding));
        }
    }

    #[test]
    fn western_accents_are_not_mistaken_for_hangul() {
        for text in ["café au lait", "Ångström", "// José", "// Author: José García", "Müller,Zoë"]
        {
            assert_eq!(decode(&encoding_rs::WINDOWS_1252.encode(text).0).text, text);
        }
    }

    #[test]
    fn short_korean_texts_are_read_as_korean() {
        let texts = "김|이|박|볼|꽝|1볼|낫싱|아웃|정답|김하나|똠방각하|20260001_남궁민수.py|과제/야구.c|2스트라이크 1볼";
        for text in texts.split('|') {
            assert_eq!(decode(&EUC_KR.encode(text).0).text, text);
        }
    }

    #[test]
    fn decomposed_and_cp949_names_become_syllables() {
        assert_eq!(readable("\u{1100}\u{1175}\u{11b7}".as_bytes()), "김");
        assert_eq!(readable(b"\xb1\xe8"), "김");
    }
}
