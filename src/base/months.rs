//! Months by their names, in the languages in which course platforms write dates.

/// In the form that follows a day's number.
const NAMES: &[&str] = &[
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gener febrer març abril maig juny juliol agost setembre octubre novembre desembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mars april maj juni juli augusti september oktober november december",
    "januar februar marts april maj juni juli august september oktober november desember",
    "januari februari maret april mei juni juli agustus september oktober november desember",
    "január február március április május június július augusztus szeptember október november december",
    "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta",
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
    "ledna února března dubna května června července srpna září října listopadu prosince",
    "ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня",
];

/// The one month that these lower-case words name. A whole name comes before a short form, and
/// an English short form before any other.
pub fn month_among(words: &[&str]) -> Option<i8> {
    let months = |languages: &[&str], fits: fn(&str, &str) -> bool| {
        let names = languages.iter().flat_map(|language| (1..).zip(language.split(' ')));
        let named = names.filter(|(_, name)| words.iter().any(|word| fits(word, name)));
        Some(named.map(|(month, _)| month).collect::<Vec<i8>>()).filter(|found| !found.is_empty())
    };
    let shortens = |word: &str, name: &str| word.chars().count() > 2 && name.starts_with(word);
    let found = months(NAMES, |word, name| word == name)
        .or_else(|| months(&NAMES[..1], shortens))
        .or_else(|| months(NAMES, shortens))?;
    found.iter().all(|month| *month == found[0]).then_some(found[0])
}
