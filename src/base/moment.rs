//! Pure: reads a date and a time as assignments, Gradescope and Moodle's worksheets write them.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime};
use lazy_regex::{Lazy, Regex, lazy_regex};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
static TIME: Lazy<Regex> = lazy_regex!(
    r"(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:\.[0-9]+)?)?\s*(?<zone>[+-][0-9]{2}:?[0-9]{2}|z\b|utc$|gmt$)?"
);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    on_the_clock: NaiveDateTime,
    zone: Option<FixedOffset>,
}

impl Moment {
    /// `None` also for `03/04/2026`, whose day cannot be told from its month.
    pub fn read(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let time = TIME.captures(&text)?;
        let rest = text.replacen(&time[0], " ", 1);
        let words: Vec<&str> = rest.split(|letter: char| !letter.is_alphabetic()).collect();
        let says = |any: [&str; 2]| words.iter().any(|word| any.contains(word));
        let number = |name: &str| {
            time.name(name).map_or(Some(0), |digits| digits.as_str().parse::<u32>().ok())
        };
        let hour = match number("hour")? {
            hour if says(["pm", "오후"]) => hour % 12 + 12,
            hour if says(["am", "오전"]) => hour % 12,
            hour => hour,
        };
        let zone = match time.name("zone").map(|zone| zone.as_str()) {
            Some(zone) if zone.starts_with(['+', '-']) => Some(zone.parse().ok()?),
            Some(_) => FixedOffset::east_opt(0),
            None => None,
        };
        let on_the_clock =
            date(&rest, &words)?.and_hms_opt(hour, number("minute")?, number("second")?)?;
        Some(Self { on_the_clock, zone })
    }

    /// `None` if it names no zone.
    pub fn exact(self) -> Option<DateTime<FixedOffset>> {
        self.seen_from(self.zone?)
    }

    /// One that names no zone is taken to be in this one.
    pub fn seen_from(self, zone: FixedOffset) -> Option<DateTime<FixedOffset>> {
        let exact = self.on_the_clock.and_local_timezone(self.zone.unwrap_or(zone)).single()?;
        Some(exact.with_timezone(&zone))
    }
}

fn date(text: &str, words: &[&str]) -> Option<NaiveDate> {
    let digits = text.split(|letter: char| !letter.is_ascii_digit());
    let numbers: Vec<u32> = digits.filter_map(|number| number.parse().ok()).collect();
    let named = (1..).zip(MONTHS).find(|(_, name)| words.iter().any(|word| word.starts_with(name)));
    let (year, month, day) = match (&numbers[..], named) {
        (&[day, year], Some((month, _))) => (year, month, day),
        (&[year @ 1000..=9999, month, day], None) => (year, month, day),
        (&[day, month, year], None) if text.contains(&format!("{month}월")) => (year, month, day),
        _ => return None,
    };
    NaiveDate::from_ymd_opt(
        year.try_into().ok().filter(|year| (1000..10_000).contains(year))?,
        month,
        day,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platforms_form_gives_the_same_moment_and_an_ambiguous_one_none() {
        let due = Moment::read("2026-03-10T23:59:00+09:00").unwrap().exact().unwrap();
        for text in [
            "2026-03-10 23:59 +0900",
            "2026-03-10 14:59:00.000000000 Z",
            "2026-03-10 06:59:00.123456000 -08:00",
            "Tuesday, 10 March 2026, 11:59 PM",
            "Tuesday, March 10, 2026, 11:59\u{202f}PM",
            "2026년 3월 10일 화요일, 오후 11:59",
            "화요일, 10 3월 2026, 11:59 오후",
            "2026. 3. 10. 23:59",
        ] {
            assert_eq!(
                Moment::read(text).and_then(|one| one.seen_from(*due.offset())),
                Some(due),
                "{text}"
            );
        }
        assert_eq!(Moment::read("11 March 2026, 12:05 AM"), Moment::read("2026-03-11 00:05"));
        for text in
            ["03/04/2026 10:00", "2026-03-10", "2026-02-30 10:00", "10 March 26, 10:00", "-"]
        {
            assert_eq!(Moment::read(text), None, "{text}");
        }
    }
}
