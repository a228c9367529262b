//! `homeplate review` as a server: whom it answers, and what outlives it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use predicates::str::contains;
use serde_json::{Value, json};

use crate::class::{RIGHT, WRONG, classroom, grade};
use crate::support::*;

struct Server {
    process: Child,
    client: Client,
}

#[derive(Clone)]
struct Client {
    host: String,
    key: String,
}

impl Server {
    fn start(desk: &Desk, folder: &str) -> Self {
        let mut command = desk.command(&*HOMEPLATE);
        command
            .args(["review", folder, "--no-open"])
            .args((!cfg!(target_os = "linux")).then_some("--no-sandbox"));
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let address =
            BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, key) =
            address.strip_prefix("http://127.0.0.1:").unwrap().split_once("/?key=").unwrap();
        Self { process, client: Client { host: format!("127.0.0.1:{port}"), key: key.to_owned() } }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

impl Client {
    /// The status and the body. `head` is the request's first line, less its version, and its headers.
    fn send(&self, (line, headers): (&str, &str), body: &str) -> io::Result<(u16, String)> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host)?, String::new());
        let usual = format!(
            "Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close",
            body.len()
        );
        stream.write_all(
            format!("{line} HTTP/1.1\r\n{headers}\r\n{usual}\r\n\r\n{body}").as_bytes(),
        )?;
        stream.read_to_string(&mut answer)?;
        let (head, body) = answer.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok((head[9..12].parse().unwrap(), body.to_owned()))
    }

    fn post(&self, path: &str, body: Value) -> io::Result<Value> {
        let head = (format!("POST /{path}?key={}", self.key), format!("Host: {}", self.host));
        let (status, answer) = self.send((&head.0, &head.1), &body.to_string())?;
        assert_eq!(status, 200, "{answer}");
        Ok(serde_json::from_str(&answer)?)
    }
}

#[test]
fn a_request_without_the_key_or_from_another_site_is_refused() {
    let desk = classroom(&[("class/1/notes.txt", b"")]);
    grade(&desk, "class").success();
    let server = Server::start(&desk, "out");
    let (Client { host, key }, mark) =
        (&server.client, r#"{"seen":0,"marks":[{"id":"1","points":"1"}]}"#);
    let (ours, port) = (format!("Host: {host}"), host.rsplit(':').next().unwrap());
    for path in ["GET /", "GET /news", "GET /script.js", "POST /mark"] {
        let with_the_key = format!("{path}?key={key}");
        for (line, headers) in [
            (path, ours.clone()),
            (&format!("{path}?key={}", &key[1..]), ours.clone()),
            (&with_the_key, format!("Host: example.com:{port}")),
            (&with_the_key, format!("{ours}\r\nOrigin: http://example.com")),
            (&with_the_key, format!("{ours}\r\nOrigin: null")),
        ] {
            let body = if path.starts_with("POST") { mark } else { "" };
            assert_eq!(
                server.client.send((line, &headers), body).unwrap().0,
                403,
                "{line} {headers}"
            );
        }
    }
    assert!(!desk.path("out/marks.jsonl").exists());
    let own = format!("{ours}\r\nOrigin: http://{host}");
    assert_eq!(server.client.send((&format!("POST /mark?key={key}"), &own), mark).unwrap().0, 200);
    grade(&desk, "class").code(2).stderr(contains("review"));
}

#[test]
fn a_kill_amid_marks_loses_none_that_was_answered_and_halves_none() {
    let desk = classroom(&[("class/1/notes.txt", b""), ("class/2/notes.txt", b"")]);
    grade(&desk, "class").success();
    let answered = AtomicUsize::new(0);
    for round in 1..=3 {
        let server = Server::start(&desk, "out");
        let client = server.client.clone();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for count in answered.load(SeqCst) + 1.. {
                    let comment = format!("#{count} {}", "x".repeat(9000));
                    let marks = ["1", "2"].map(|id| json!({ "id": id, "comment": comment }));
                    let Ok(_) = client.post("mark", json!({ "seen": u32::MAX, "marks": marks }))
                    else {
                        return;
                    };
                    answered.store(count, SeqCst);
                }
            });
            eventually("marks are stored", || answered.load(SeqCst) >= 5 * round);
            drop(server);
        });
        grade(&desk, "class").success();
        let grades = desk.read("out/grades.csv");
        let count = |part: &str| part.split(' ').next().unwrap().parse().unwrap();
        let counts: Vec<usize> = grades.split('#').skip(1).map(count).collect();
        assert!(counts[0] == counts[1] && counts[0] >= answered.load(SeqCst), "{counts:?}");
    }
}

#[test]
fn the_last_releases_results_are_marked_and_played() {
    needs!("python3");
    let desk = crate::released::stored("6b7348d");
    let book = |score: &str| format!("id,Quiz,Lab 3\n2001,10,10\n2002,6,{score}\n2003,,10\n");
    desk.write("results/gradebook.csv", book("7.5"));
    let released = desk.read("results/grades.csv");
    let server = Server::start(&desk, "results");
    let mark = json!({ "seen": 1, "marks": [{ "id": "2002", "rule": "style", "points": "1" }] });
    server.client.post("mark", mark).unwrap();
    eventually("the gradebook has it", || desk.read("results/gradebook.csv") == book("8"));
    server.client.post("undo", json!({ "number": 2 })).unwrap();
    eventually("all is as it was", || desk.read("results/grades.csv") == released);
    let started = server.client.post("play", json!({ "id": "2003" })).unwrap();
    assert!(started["ending"].is_null() && started["caveat"].is_string(), "{started}");
}

#[test]
fn one_exercise_of_a_homework_is_played_with_its_provided_files() {
    needs!("python3");
    let task = "rule.says = {}\n[[test]]\nrule = 'says'\noutput = '...'\n";
    let program = "print(open('word.txt').read())\n";
    let desk = Desk::with(&[
        ("course/course.toml", "[homework.week]\n"),
        ("course/week/a/assignment.toml", task),
        ("course/week/a/provided/word.txt", "first"),
        ("course/week/b/assignment.toml", task),
        ("course/week/b/provided/word.txt", "second"),
        ("repositories/1/week/a/main.py", program),
        ("repositories/2/week/a/main.py", program),
        ("repositories/2/week/b/main.py", program),
        ("downloads/week/1/a/main.py", program),
        ("downloads/week/2/a/main.py", program),
        ("downloads/week/2/b/main.py", program),
    ]);
    for class in ["repositories", "downloads"] {
        desk.homeplate(&format!("{GRADE} {class} -a course --out term")).assert().success();
        let server = Server::start(&desk, "term/week");
        let play = |entry: Option<&str>| {
            let started = server.client.post("play", json!({ "id": "2", "entry": entry })).unwrap();
            (started["printed"].as_str().unwrap().trim().to_owned(), started["caveat"].is_string())
        };
        assert_eq!(play(None), ("first".to_owned(), false));
        assert_eq!(play(Some("b/main.py")), ("second".to_owned(), false));
        let folder = if class == "downloads" { "downloads/week/2" } else { "repositories/2/week" };
        desk.write(&format!("{folder}/b/main.py"), "print('changed')\n");
        assert_eq!(play(Some("b/main.py")), ("changed".to_owned(), true));
        std::fs::remove_dir_all(desk.path(class)).unwrap();
        assert_eq!(play(Some("b/main.py")), ("second".to_owned(), true));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_is_played_with_its_own_files_and_sees_no_others() {
    needs!("python3");
    let program = b"import sys\nprint(open('data.txt').read(), sys.argv[1])\nwhile True:\n try: print(open(input()).read())\n except OSError: print('no')";
    let desk = classroom(&[
        ("class/1/a.py", program),
        ("class/1/data.txt", b"mine"),
        ("class/2/a.py", RIGHT),
        ("class/3/a.py", WRONG),
    ]);
    grade(&desk, "class").success();
    let server = Server::start(&desk, "out");
    let started = server.client.post("play", json!({ "id": "1", "arguments": "'a b'" })).unwrap();
    assert_eq!((&started["printed"], &started["caveat"]), (&json!("mine a b\n"), &Value::Null));
    for file in ["class/2/a.py", "out/results.json", "task/assignment.toml"] {
        let said = json!({ "play": started["play"], "line": desk.path(file) });
        assert_eq!(server.client.post("say", said).unwrap()["printed"], "no\n");
    }
}
