//! Pure: reads a date and a time as assignments and course platforms write them, and counts days.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{self, Offset, TimeZone};
use jiff::{Timestamp, ZonedDateTime};
use lazy_regex::regex;

use super::months::month_among;

const DAY: i64 = 24 * 3600;
/// The most by which clocks are put forward or back.
const HOUR: i64 = 3600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    on_the_clock: DateTime,
    zone: Option<Offset>,
}

impl Moment {
    /// `None` also for `03/04/2026`, whose day cannot be told from its month.
    pub fn read(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let usual = regex!(
            r"(?<hour>[0-9]{1,2})[:h](?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:\.[0-9]+)?)?\s*(?:(?<half>[ap])\.?\s?m\b\.?\s*)?(?:(?:utc|gmt)?(?<sign>[+-])(?<hours>[0-9]{2}):?(?<minutes>[0-9]{2})?|(?<utc>z\b|utc$|gmt$))?"
        );
        let dotted = || regex!(r"\s(?<hour>[0-9]{1,2})\.(?<minute>[0-9]{2})$").captures(&text);
        let time = usual.captures(&text).or_else(dotted)?;
        let rest = text.replacen(&time[0], " ", 1);
        let part = |name: &str| time.name(name).map_or("", |found| found.as_str());
        let number = |name: &str| part(name).parse::<i8>().unwrap_or(0);
        let says = |any: [&str; 3]| any.iter().any(|word| rest.contains(word));
        let hour = match number("hour") {
            hour if part("half") == "p" || says(["오후", "午後", "下午"]) => hour % 12 + 12,
            hour if part("half") == "a" || says(["오전", "午前", "上午"]) => hour % 12,
            hour => hour,
        };
        let east = i32::from(number("hours")) * 3600 + i32::from(number("minutes")) * 60;
        let zone = match (part("sign"), part("utc")) {
            ("", "") => None,
            (sign, _) => Some(Offset::from_seconds(if sign == "-" { -east } else { east }).ok()?),
        };
        let time = Time::new(hour, number("minute"), number("second"), 0).ok()?;
        Some(Self { on_the_clock: date(&rest)?.to_datetime(time), zone })
    }

    /// Whether a text holds a year and a time of day, in any language.
    pub fn may_be_in(text: &str) -> bool {
        regex!(r"20[0-9]{2}.*[0-9][:h.][0-9]{2}|[0-9]:[0-9]{2}.*20[0-9]{2}").is_match(text)
    }

    pub fn on_the_clock(self) -> DateTime {
        self.on_the_clock
    }

    /// `None` if it names no zone.
    pub fn exact(self) -> Option<ZonedDateTime> {
        self.beside_offset(self.zone?)
    }

    /// On the clock of `due`. One that names no zone is taken to be in that of `due`.
    pub fn beside(self, due: &ZonedDateTime) -> Option<ZonedDateTime> {
        self.beside_offset(due.offset())
    }

    fn beside_offset(self, zone: Offset) -> Option<ZonedDateTime> {
        let exact = self.zone.unwrap_or(zone).to_timestamp(self.on_the_clock).ok()?;
        Some(exact.to_zoned_datetime(TimeZone::fixed(zone)))
    }

    /// How many days have begun since `due`. A day ends when the class's clock shows the time of
    /// `due` again. An offset does not say whether that clock was changed since, so there can be two
    /// answers, unless this moment is written by that clock.
    pub fn days_since(self, due: &ZonedDateTime) -> Option<RangeInclusive<u32>> {
        let at = self.beside(due)?.timestamp();
        let seconds = at.as_second() - due.timestamp().as_second();
        let days =
            |shift: i64| ((seconds + shift + DAY - 1) / DAY).clamp(1, u32::MAX.into()) as u32;
        let Some(own) = self.zone.filter(|_| days(-HOUR) != days(HOUR)) else {
            return Some(days(0)..=days(0));
        };
        let mut clocks = offsets_at(at, due);
        if clocks.contains(&own) {
            clocks = [own].into();
        }
        let by = |clock: &Offset| days((clock.seconds() - due.offset().seconds()).into());
        Some(by(clocks.first()?)..=by(clocks.last()?))
    }
}

/// The offsets, at some later time, of the places whose clocks agreed with `due`.
fn offsets_at(later: Timestamp, due: &ZonedDateTime) -> BTreeSet<Offset> {
    static ZONES: LazyLock<Vec<TimeZone>> = LazyLock::new(|| {
        tz::db().available().filter_map(|name| tz::db().get(name.as_str()).ok()).collect()
    });
    let agreed = ZONES.iter().filter(|zone| zone.to_offset(due.timestamp()) == due.offset());
    agreed.map(|zone| zone.to_offset(later)).chain([due.offset()]).collect()
}

fn date(text: &str) -> Option<Date> {
    let words: Vec<&str> = text
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let digits = text.split(|letter: char| !letter.is_ascii_digit());
    let numbers: Vec<i16> = digits.filter_map(|number| number.parse().ok()).collect();
    let is_day_first = |day: i16, month: i16| {
        day > 12
            || day == month
            || regex!(r"[0-9]\. ?[0-9]{1,2}\. ?[0-9]{4}|[0-9] [0-9]{1,2}[월月]|tháng")
                .is_match(text)
    };
    let (year, month, day) = match numbers[..] {
        [year @ 1000..=9999, day] | [day, year] => (year, month_among(&words)?.into(), day),
        [year @ 1000..=9999, month, day] => (year, month, day),
        [day, month, year] if is_day_first(day, month) => (year, month, day),
        [month, day @ 13..=31, year] => (year, month, day),
        _ => return None,
    };
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok().filter(|_| year >= 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(text: &str) -> ZonedDateTime {
        Moment::read(text).unwrap().exact().unwrap()
    }

    #[test]
    fn each_platforms_form_gives_the_same_moment_and_an_ambiguous_one_none() {
        let due = exact("2026-03-10T23:59:00+09:00");
        for text in [
            "2026-03-10 23:59 +0900",
            "2026-03-10 14:59:00.000000000 Z",
            "2026-03-10 06:59:00.123456000 -08:00",
            "Tuesday, 10 March 2026, 11:59 PM",
            "Tuesday, March 10, 2026, 11:59\u{202f}PM",
            "Mar 10, 2026 11:59 p.m.",
            "2026년 3월 10일 화요일, 오후 11:59",
            "화요일, 10 3월 2026, 11:59 오후",
            "2026. 3. 10. 23:59",
            "10.03.2026 23:59",
            "Dienstag, 10. März 2026, 23:59",
            "am 10. März 2026 um 23:59",
            "mardi 10 mars 2026, 23h59",
            "tiistaina 10. maaliskuuta 2026, 23.59",
            "вторник, 10 марта 2026, 23:59",
            "2026年03月10日 星期二 下午11:59",
        ] {
            assert_eq!(
                Moment::read(text).and_then(|one| one.beside(&due)),
                Some(due.clone()),
                "{text}"
            );
        }
        for (text, same) in [
            ("11 March 2026, 12:05 AM", "2026-03-11 00:05"),
            ("martes, 14 de abril de 2026, 10:00", "2026-04-14 10:00"),
            ("4/14/2026 10:00", "2026-04-14 10:00"),
            ("14/4/2026 10:00", "2026-04-14 10:00"),
        ] {
            assert_eq!(Moment::read(text), Some(Moment::read(same).unwrap()), "{text}");
        }
        for text in [
            "03/04/2026 10:00",
            "2026-03-10",
            "2026-02-30 10:00",
            "10 March 26, 10:00",
            "mar, 14 apr 2026 10:00",
            "-",
        ] {
            assert_eq!(Moment::read(text), None, "{text}");
        }
    }

    #[test]
    fn a_day_ends_by_the_clock_however_the_time_is_written() {
        let (autumn, spring) = ("2026-10-31T20:00:00-04:00", "2026-03-07T20:00:00-05:00");
        for (due, at, days) in [
            (autumn, "2026-11-01 19:30", 1..=1),
            (autumn, "2026-11-01 19:30 -05:00", 1..=1),
            (autumn, "2026-11-01 20:01 -05:00", 2..=2),
            (autumn, "2026-11-01 16:30 -08:00", 1..=2),
            (spring, "2026-03-08 20:30", 2..=2),
            (spring, "2026-03-08 20:30 -04:00", 2..=2),
            (spring, "2026-03-09 00:30 Z", 1..=2),
            ("2026-10-31T20:00:00+09:00", "2026-11-01 11:30 Z", 2..=2),
            ("2026-06-01T20:00:00-04:00", "2026-06-02 17:30 -07:00", 2..=2),
        ] {
            assert_eq!(Moment::read(at).unwrap().days_since(&exact(due)), Some(days), "{at}");
        }
    }
}
