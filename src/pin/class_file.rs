//! Pure: turns a compiled JVM class's calls for random numbers, the time and sleep to the kit's.
//! No instruction moves, so line numbers and stack maps stay right.

use std::collections::HashMap;
use std::ops::Range;

const PINS: &str = "homeplate/Pins";
/// Static methods, each with the name of the kit's method that has the same descriptor.
const STATIC_CALLS: &[(&str, &str, &str, &str)] = &[
    ("java/lang/Math", "random", "()D", "random"),
    ("java/lang/StrictMath", "random", "()D", "random"),
    ("java/util/Collections", "shuffle", "(Ljava/util/List;)V", "shuffle"),
    ("java/util/Collections", "shuffle", "(Ljava/util/List;Ljava/util/Random;)V", "shuffle"),
    ("java/util/UUID", "randomUUID", "()Ljava/util/UUID;", "randomUuid"),
    ("java/security/SecureRandom", "getInstanceStrong", "()Ljava/security/SecureRandom;", "strong"),
    ("java/lang/System", "currentTimeMillis", "()J", "currentTimeMillis"),
    ("java/lang/System", "nanoTime", "()J", "nanoTime"),
    ("java/lang/Thread", "sleep", "(J)V", "sleep"),
    ("java/lang/Thread", "sleep", "(JI)V", "sleep"),
    ("java/lang/Thread", "sleep", "(Ljava/time/Duration;)V", "sleep"),
    ("java/util/concurrent/locks/LockSupport", "parkNanos", "(J)V", "park"),
    ("java/util/concurrent/locks/LockSupport", "parkNanos", "(Ljava/lang/Object;J)V", "park"),
    ("java/time/Instant", "now", "()Ljava/time/Instant;", "instant"),
    ("java/time/LocalDate", "now", "()Ljava/time/LocalDate;", "localDate"),
    ("java/time/LocalTime", "now", "()Ljava/time/LocalTime;", "localTime"),
    ("java/time/LocalDateTime", "now", "()Ljava/time/LocalDateTime;", "localDateTime"),
    ("java/time/ZonedDateTime", "now", "()Ljava/time/ZonedDateTime;", "zonedDateTime"),
    ("java/util/Calendar", "getInstance", "()Ljava/util/Calendar;", "calendar"),
];
/// Classes of which the kit's subclass is made, or extended, instead.
const SUBCLASSES: &[(&str, &str)] = &[
    ("java/util/Random", "homeplate/Pins$Dice"),
    ("java/security/SecureRandom", "homeplate/Pins$SecureDice"),
    ("java/util/Date", "homeplate/Pins$Now"),
];
/// It cannot be extended, and no other class of the JDK names it, so it is replaced outright.
const REPLACED: (&str, &str) = ("java/util/concurrent/ThreadLocalRandom", "homeplate/Pins$Dice");
/// Methods of final classes. The kit's static method of the same name takes the object first.
const CALLS_ON_OBJECTS: &[(&str, &str, &str)] = &[
    ("java/util/concurrent/TimeUnit", "sleep", "(J)V"),
    ("java/io/Console", "readLine", "()Ljava/lang/String;"),
    ("java/io/Console", "readLine", "(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;"),
];

const TEXT: u8 = 1;
const CLASS: u8 = 7;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;
const INVOKE_VIRTUAL: u8 = 0xb6;
const INVOKE_STATIC: u8 = 0xb8;
const NEW: u8 = 0xbb;

/// `None` if the class needs no change, or is no class that we can read. Only a class that
/// `is_the_students` may be the one that is started.
pub fn redirected(class: &[u8], is_the_students: bool) -> Option<Vec<u8>> {
    let mut reader = Reader { bytes: class, at: 8 };
    let mut pool = Pool::read(&mut reader).filter(|_| class.starts_with(b"\xca\xfe\xba\xbe"))?;
    let (before, mut body) = (pool.bytes(), class[reader.at..].to_vec());
    let mut instructions: HashMap<(u8, u16), (u8, u16)> = HashMap::new();
    for index in 1..pool.0.len() as u16 {
        pool.redirect(index, &mut instructions)?;
    }
    if is_the_students && pool.0.contains(&(TEXT, b"main".to_vec())) {
        let interfaces = Reader { bytes: &body, at: 6 }.u16()?.checked_add(1)?;
        let watched = pool.add_class("homeplate/Pins$Watched")?;
        body.splice(6..8, [interfaces, watched].into_iter().flat_map(u16::to_be_bytes));
    }
    let after = pool.bytes();
    if after == before {
        return None;
    }
    let parent = Reader { bytes: &body, at: 4 }.u16()?;
    if let Some((_, subclass)) = instructions.get(&(NEW, parent)) {
        body[4..6].copy_from_slice(&subclass.to_be_bytes());
    }
    for code in codes(&body, &pool)? {
        patch(body.get_mut(code)?, &instructions)?;
    }
    Some([&class[..8], &after, &body].concat())
}

/// Whether the class has a call that goes by the real time, and for which the kit cannot stand in.
pub fn calls_the_real_clock(class: &[u8]) -> bool {
    let Some(pool) = Pool::read(&mut Reader { bytes: class, at: 8 }) else { return false };
    let mut calls = (1..pool.0.len() as u16).filter_map(|index| pool.call(index));
    calls.any(|[owner, name, descriptor]| match (&*owner, &*name) {
        ("java/time/Clock" | "java/util/GregorianCalendar", _) => true,
        ("java/lang/Thread", "startVirtualThread" | "ofVirtual") => true,
        ("java/lang/Object", "wait") => true,
        (_, "now" | "getInstance")
            if owner.starts_with("java/time/") || owner.ends_with("Calendar") =>
        {
            !STATIC_CALLS.iter().any(|ours| (ours.0, ours.2) == (&owner, &descriptor))
        }
        _ => false,
    })
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at.checked_add(count)?)?;
        self.at += count;
        Some(taken)
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    fn i32(&mut self) -> Option<i32> {
        Some(i32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }

    fn length(&mut self) -> Option<usize> {
        self.i32()?.try_into().ok()
    }
}

/// Each constant's tag and contents. Place 0, and the place after a long or a double, have tag 0.
struct Pool(Vec<(u8, Vec<u8>)>);

impl Pool {
    fn read(reader: &mut Reader) -> Option<Self> {
        let (count, mut constants) = (reader.u16()?, vec![(0, Vec::new())]);
        while constants.len() < count.into() {
            let tag = reader.take(1)?[0];
            let length = match tag {
                TEXT => reader.u16()?.into(),
                CLASS | 8 | 16 | 19 | 20 => 2,
                15 => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => return None,
            };
            constants.push((tag, reader.take(length)?.to_vec()));
            constants.extend(matches!(tag, 5 | 6).then(|| (0, Vec::new())));
        }
        (constants.len() == usize::from(count)).then_some(Self(constants))
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = (self.0.len() as u16).to_be_bytes().to_vec();
        for (tag, contents) in self.0.iter().filter(|(tag, _)| *tag != 0) {
            bytes.push(*tag);
            if *tag == TEXT {
                bytes.extend((contents.len() as u16).to_be_bytes());
            }
            bytes.extend(contents);
        }
        bytes
    }

    /// The constant to which the first or second half of another refers.
    fn link(&self, index: u16, half: usize) -> Option<u16> {
        Reader { bytes: &self.0.get(usize::from(index))?.1, at: 2 * half }.u16()
    }

    /// Empty for the JVM's own forms of unusual characters, which none of our names has.
    fn text(&self, index: u16) -> Option<String> {
        Some(std::str::from_utf8(&self.0.get(usize::from(index))?.1).unwrap_or_default().to_owned())
    }

    /// The class, name and descriptor, if the constant is a method.
    fn call(&self, index: u16) -> Option<[String; 3]> {
        let method = Some(index).filter(|index| self.0[usize::from(*index)].0 == METHOD)?;
        let part = |one, two| self.text(self.link(self.link(method, one)?, two)?);
        Some([part(0, 0)?, part(1, 0)?, part(1, 1)?])
    }

    fn add(&mut self, tag: u8, contents: &[u8]) -> Option<u16> {
        self.0.push((tag, contents.to_vec()));
        Some(u16::try_from(self.0.len()).ok()? - 1)
    }

    fn add_class(&mut self, name: &str) -> Option<u16> {
        let name = self.add(TEXT, name.as_bytes())?;
        self.add(CLASS, &name.to_be_bytes())
    }

    /// The contents of a constant that names this method.
    fn method(&mut self, class: &str, name: &str, descriptor: &str) -> Option<Vec<u8>> {
        let texts = [self.add(TEXT, name.as_bytes())?, self.add(TEXT, descriptor.as_bytes())?];
        let both = self.add(NAME_AND_TYPE, &texts.map(u16::to_be_bytes).concat())?;
        Some([self.add_class(class)?, both].map(u16::to_be_bytes).concat())
    }

    /// Changes one constant, or notes the instructions that must change for it.
    fn redirect(&mut self, index: u16, changes: &mut HashMap<(u8, u16), (u8, u16)>) -> Option<()> {
        let subclass = |name: &str| SUBCLASSES.iter().find(|(parent, _)| *parent == name);
        let place = usize::from(index);
        match self.0[place].0 {
            TEXT => {
                let text = self.text(index)?;
                if text.contains(REPLACED.0) {
                    self.0[place].1 = text.replace(REPLACED.0, REPLACED.1).into_bytes();
                }
            }
            CLASS => {
                if let Some((_, ours)) = subclass(&self.text(self.link(index, 0)?)?) {
                    changes.insert((NEW, index), (NEW, self.add_class(ours)?));
                }
            }
            METHOD => {
                let [owner, name, descriptor] = self.call(index)?;
                let call = (&*owner, &*name, &*descriptor);
                if let Some(known) = STATIC_CALLS.iter().find(|one| (one.0, one.1, one.2) == call) {
                    self.0[place].1 = self.method(PINS, known.3, call.2)?;
                } else if let Some((_, ours)) = subclass(call.0).filter(|_| call.1 == "<init>") {
                    self.0[place].1 = self.method(ours, call.1, call.2)?;
                } else if CALLS_ON_OBJECTS.contains(&call) {
                    let ours =
                        self.method(PINS, call.1, &format!("(L{};{}", call.0, &call.2[1..]))?;
                    let ours = self.add(METHOD, &ours)?;
                    changes.insert((INVOKE_VIRTUAL, index), (INVOKE_STATIC, ours));
                }
            }
            _ => {}
        }
        Some(())
    }
}

/// Where each method's instructions lie in what follows the constants.
fn codes(body: &[u8], pool: &Pool) -> Option<Vec<Range<usize>>> {
    let (mut reader, mut codes) = (Reader { bytes: body, at: 6 }, Vec::new());
    let interfaces = reader.u16()?;
    reader.take(2 * usize::from(interfaces))?;
    for _fields_then_methods in 0..2 {
        for _ in 0..reader.u16()? {
            reader.take(6)?;
            for _ in 0..reader.u16()? {
                let (name, length) = (reader.u16()?, reader.length()?);
                if pool.text(name)? == "Code" {
                    let mut code = Reader { bytes: body, at: reader.at + 4 };
                    let length = code.length()?;
                    codes.push(code.at..code.at + length);
                }
                reader.take(length)?;
            }
        }
    }
    Some(codes)
}

fn patch(code: &mut [u8], changes: &HashMap<(u8, u16), (u8, u16)>) -> Option<()> {
    let mut at = 0;
    while at < code.len() {
        let operand = Reader { bytes: code, at: at + 1 }.u16();
        if let Some((opcode, operand)) = operand.and_then(|old| changes.get(&(code[at], old))) {
            code[at] = *opcode;
            code[at + 1..at + 3].copy_from_slice(&operand.to_be_bytes());
        }
        at = end_of_instruction(code, at)?;
    }
    Some(())
}

fn end_of_instruction(code: &[u8], at: usize) -> Option<usize> {
    // A switch's table follows its padding and its default.
    let mut table = Reader { bytes: code, at: (at + 1).next_multiple_of(4) + 4 };
    let length = match code[at] {
        0xaa => {
            let (low, high) = (table.i32()?, table.i32()?);
            return Some(table.at + 4 * (usize::try_from(high.checked_sub(low)?).ok()? + 1));
        }
        0xab => {
            let pairs = table.length()?;
            return Some(table.at + 8 * pairs);
        }
        0xc4 if code.get(at + 1) == Some(&0x84) => 6,
        0xb9 | 0xba | 0xc8 | 0xc9 => 5,
        0xc4 | 0xc5 => 4,
        0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 | 0xbb | 0xbd => 3,
        0xc0 | 0xc1 | 0xc6 | 0xc7 => 3,
        0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 2,
        _ => 1,
    };
    Some(at + length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A class with one method, whose instructions make a `Random`.
    fn class_with(code: &[u8]) -> Vec<u8> {
        let mut pool = Pool(vec![(0, Vec::new())]);
        assert_eq!(pool.add_class("java/util/Random"), Some(2));
        assert_eq!(pool.add(TEXT, b"Code"), Some(3));
        let length = |extra: usize| ((code.len() + extra) as u32).to_be_bytes();
        let method = [&[0; 6][..], &[0, 1, 0, 3], &length(8), &[0; 4], &length(0), code].concat();
        [&b"\xca\xfe\xba\xbe\0\0\0\x3d"[..], &pool.bytes(), &[0; 10], &[0, 1], &method].concat()
    }

    #[test]
    fn an_instruction_is_turned_and_an_operand_that_looks_like_one_is_not() {
        let switch = [0xab, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, NEW, 0, 2, 0, 0, 0, 0];
        let code = |class: u8| [&switch[..], &[0x11, NEW, 0, 2, NEW, 0, class]].concat();
        assert!(redirected(&class_with(&code(2)), true).unwrap().ends_with(&code(5)));
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_spoilt_class_is_left_alone_or_keeps_its_mark(at in 0..70usize, byte: u8, cut in 0..9usize) {
            let mut class = class_with(&[0xaa, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
            class[at] = byte;
            class.truncate(class.len() - cut);
            prop_assert!(redirected(&class, true).is_none_or(|new| new[..8] == class[..8]));
        }
    }
}
