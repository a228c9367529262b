//! Excel's and LibreOffice's workbooks, turned into the CSV that each would save.

use std::error::Error;
use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetType, SheetVisible};

pub fn is_a_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Each visible sheet, with its rows on the lines of their numbers.
pub fn as_csv(bytes: &[u8]) -> Result<Vec<Vec<u8>>, Box<dyn Error>> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    sheets.iter().map(|sheet| saved(&workbook.worksheet_range(&sheet.name)?)).collect()
}

fn saved(cells: &Range<Data>) -> Result<Vec<u8>, Box<dyn Error>> {
    let empty_rows = cells.start().map_or(0, |(row, _)| row as usize);
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    let above = std::iter::repeat_n(vec![String::new(); cells.width()], empty_rows);
    for row in above.chain(cells.rows().map(|row| row.iter().map(shown).collect())) {
        writer.write_record(row)?;
    }
    Ok(["\u{feff}".as_bytes(), &writer.into_inner()?].concat())
}

fn shown(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            // A date alone must not pass for a time of hand-in.
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}:{second:02}"),
            }
        }
        other => other.to_string(),
    }
}
