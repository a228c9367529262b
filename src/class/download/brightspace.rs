//! Brightspace's names: `<user>-<assignment> - <name> - <time>`, for a folder, or with ` - <file>`.
//! A download holds every attempt.

use std::collections::BTreeMap;

use lazy_regex::regex_captures;

use super::content::{Content, Contents, Entry, Items};
use crate::base::error::Result;
use crate::base::moment::Moment;
use crate::report::{HandIn, LeftOut};

const LIST: &str = "index.html";

struct Attempt<'a> {
    item: &'a str,
    /// Some sites put the student's number or login before the name.
    who: Vec<&'a str>,
    time: String,
    file: &'a str,
    content: &'a Content,
}

pub fn read(items: &Items) -> Result<Contents> {
    let (mut by_user, mut reading) = (BTreeMap::<&str, Vec<Attempt>>::new(), Contents::default());
    for (item, content) in items {
        match regex_captures!(
            r"^([0-9]+-[0-9]+) - (.+?) ?- ([^-]*[0-9]{4}[^-]*? [0-9]{1,2})[_:]?([0-9]{2}(?:\s?[AP]M)?)(?: - (.+))?$",
            item
        ) {
            Some((_, user, who, hour, minute, file)) => {
                by_user.entry(user).or_default().push(Attempt {
                    item,
                    who: who.split(" - ").collect(),
                    time: format!("{hour}:{minute}"),
                    file,
                    content,
                })
            }
            None if item == LIST => {
                reading.others.push(LeftOut::new(item, "it is the platform's own list", false))
            }
            None => reading.misfits.push(item.clone()),
        }
    }
    for (user, mut attempts) in by_user {
        attempts.sort_by_key(|attempt| Moment::read(&attempt.time).map(Moment::on_the_clock));
        let mut newest = BTreeMap::new();
        for attempt in &attempts {
            let files = match attempt.file.is_empty() && attempt.content.is_folder() {
                true => attempt.content.items(&[])?,
                false => [(attempt.file.to_owned(), attempt.content.clone())].into(),
            };
            for (name, content) in files {
                if let Some((older, _)) = newest.insert(name.clone(), (attempt.item, content)) {
                    reading.others.push(LeftOut::new(
                        older,
                        &format!("a later attempt has {name} too"),
                        false,
                    ));
                }
            }
        }
        let Some((last, (name, ids))) =
            attempts.last().and_then(|last| Some((last, last.who.split_last()?)))
        else {
            continue;
        };
        let mut entry = Entry::of(HandIn {
            id: user.to_owned(),
            signed: Some((*name).to_owned()),
            aliases: ids.iter().map(|id| (*id).to_owned()).collect(),
            handed_in: Some(last.time.clone()),
            ..HandIn::default()
        });
        newest.into_iter().for_each(|(name, (_, content))| entry.add(&name, content));
        reading.entries.push(entry);
    }
    Ok(reading)
}
