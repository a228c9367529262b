//! The grader's dice and clock, in each language's own ways of drawing and sleeping.

use crate::support::*;

/// Its failure shows all that the program printed.
const SHOWS: &str =
    "limits.seconds = 5\nrule.shows = {}\n[[test]]\nrule = 'shows'\ndialogue = 'never'";

/// One language's program, with its statements left open.
struct Language {
    file: &'static str,
    frame: &'static str,
    /// The statement that prints `@`.
    print: &'static str,
    /// Expressions that differ from run to run on a real machine.
    entropy: &'static [&'static str],
    own_seed: &'static str,
    /// Expressions for a number from 1 to 6.
    dice: &'static [&'static str],
    /// Statements that each take five seconds.
    sleeps: &'static [&'static str],
    seconds: &'static str,
}

const PYTHON: Language = Language {
    file: "main.py",
    frame: "import datetime, os, random, secrets, time, uuid\n@",
    print: "print(@)",
    entropy: &[
        "random.random()",
        "random.Random().random()",
        "random.SystemRandom().random()",
        "secrets.token_hex()",
        "os.urandom(8).hex()",
        "uuid.uuid4()",
        "hash('a')",
        "time.time()",
    ],
    own_seed: "random.Random(7).random()",
    dice: &[
        "random.randint(1, 6)",
        "random.randrange(6) + 1",
        "random.choice('123456')",
        "int(random.random() * 6) + 1",
        "random.choices(range(1, 7))[0]",
        "random.sample(range(1, 7), 1)[0]",
        "secrets.randbelow(6) + 1",
        "int(random.uniform(1, 7))",
        "1 + 5 * random.getrandbits(1)",
    ],
    sleeps: &["time.sleep(5)", "end = time.monotonic() + 5\nwhile time.monotonic() < end: pass"],
    seconds: "time.time()",
};

const CPP: Language = Language {
    file: "main.cpp",
    frame: "#include <chrono>\n#include <iostream>\n#include <random>\n#include <thread>\n#include <unistd.h>\n\
        using namespace std;\nint main() { random_device device; mt19937 engine(device());\n@\n}",
    print: "cout << (@) << endl;",
    entropy: &[
        "device()",
        "engine()",
        "(srand(time(0)), rand())",
        "chrono::steady_clock::now().time_since_epoch().count()",
    ],
    own_seed: "srand(7), rand()",
    dice: &[
        "rand() % 6 + 1",
        "int(rand() / (RAND_MAX + 1.0) * 6) + 1",
        "engine() % 6 + 1",
        "uniform_int_distribution<>(1, 6)(engine)",
        "int(uniform_real_distribution<>(1, 7)(engine))",
        "bernoulli_distribution()(engine) ? 1 : 6",
    ],
    sleeps: &[
        "sleep(5);",
        "usleep(5000000);",
        "this_thread::sleep_for(5s);",
        "for (clock_t start = clock(); clock() - start < 5 * CLOCKS_PER_SEC;) {}",
    ],
    seconds: "time(0)",
};

const JAVA: Language = Language {
    file: "Main.java",
    frame: "import java.util.*;\nimport java.util.concurrent.*;\npublic class Main {\n\
        static Object mixed() { var all = new ArrayList<>(List.of(\"abcdefghijklmnop\".split(\"\"))); Collections.shuffle(all); return all; }\n\
        public static void main(String[] words) throws Exception {\n@\n} }",
    print: "System.out.println(@);",
    entropy: &[
        "new Random().nextLong()",
        "Math.random()",
        "ThreadLocalRandom.current().nextLong()",
        "mixed()",
        "new java.security.SecureRandom().nextLong()",
        "UUID.randomUUID()",
        "System.nanoTime()",
    ],
    own_seed: "new Random(7).nextLong()",
    dice: &[
        "new Random().nextInt(6) + 1",
        "(int) (Math.random() * 6) + 1",
        "ThreadLocalRandom.current().nextInt(1, 7)",
        "Math.abs(new Random().nextInt()) % 6 + 1",
        "new Random().ints(1, 7).findFirst().getAsInt()",
        "new java.security.SecureRandom().nextInt(6) + 1",
        "new Random().nextBoolean() ? 6 : 1",
    ],
    sleeps: &[
        "Thread.sleep(5000);",
        "TimeUnit.SECONDS.sleep(5);",
        "for (long end = System.currentTimeMillis() + 5000; System.currentTimeMillis() < end;) {}",
    ],
    seconds: "System.currentTimeMillis() / 1000",
};

const KOTLIN: Language = Language {
    file: "Main.kt",
    frame: "import kotlin.random.Random\nfun main() {\n@\n}",
    print: "println(@)",
    entropy: &[
        "Random.nextLong()",
        "(1..20).shuffled()",
        "(1..Int.MAX_VALUE).random()",
        "Math.random()",
    ],
    own_seed: "Random(7).nextLong()",
    dice: &[
        "(1..6).random()",
        "Random.nextInt(1, 7)",
        "Random.nextInt(6) + 1",
        "(1..6).toList().random()",
        "if (Random.nextBoolean()) 6 else 1",
    ],
    sleeps: &["Thread.sleep(5000)"],
    seconds: "System.currentTimeMillis() / 1000",
};

const JAVASCRIPT: Language = Language {
    file: "main.mjs",
    frame: "import { randomBytes, randomInt, randomUUID } from 'node:crypto';\n\
        import { setTimeout as wait } from 'node:timers/promises';\n@",
    print: "console.log(@);",
    entropy: &[
        "Math.random()",
        "randomInt(1e12)",
        "randomBytes(8).toString('hex')",
        "randomUUID()",
        "Date.now()",
    ],
    own_seed: "new Date(7).getTime()",
    dice: &["Math.floor(Math.random() * 6) + 1", "Math.ceil(Math.random() * 6)", "randomInt(1, 7)"],
    sleeps: &[
        "await new Promise((done) => setTimeout(done, 5000));",
        "await wait(5000);",
        "for (const end = Date.now() + 5000; Date.now() < end; );",
    ],
    seconds: "Date.now() / 1000",
};

fn printed(desk: &Desk, options: &str) -> Vec<String> {
    let checked = desk.check(&format!("work -a shows --verbose {options}"));
    let text = checked.rule("shows")["failures"][0]["dialogue"][0]["printed"].as_str();
    text.unwrap_or_else(|| panic!("{:#}", checked.0)).lines().map(str::to_owned).collect()
}

impl Language {
    fn prints<'a>(&self, all: impl IntoIterator<Item = &'a &'a str>) -> Vec<String> {
        all.into_iter().map(|one| self.print.replace('@', one)).collect()
    }

    fn desk(&self, statements: &[String]) -> Desk {
        let source = self.frame.replace('@', &statements.join("\n"));
        Desk::with(&[(&format!("work/{}", self.file), &source), ("shows/assignment.toml", SHOWS)])
    }

    /// One program holds it all, as a build can take seconds.
    fn is_pinned(&self) {
        let mut statements = self.prints(self.dice.iter().chain(self.dice));
        statements.extend(self.prints(self.entropy.iter().chain([&self.own_seed, &self.seconds])));
        statements.extend(self.sleeps.iter().map(|sleep| sleep.to_string()));
        statements.extend(self.prints([&self.seconds]));
        let desk = self.desk(&statements);
        let rolls: Vec<u8> = [1, 6].iter().flat_map(|end| vec![*end; self.dice.len()]).collect();
        desk.write(
            "shows/assignment.toml",
            format!("{SHOWS}\ndraws = {{ from = 1, to = 6, values = {rolls:?} }}"),
        );

        let [first, again, other] = [1, 1, 2].map(|seed| printed(&desk, &format!("--seed {seed}")));
        assert_eq!(first, again);
        assert_eq!(first[..rolls.len()], rolls.iter().map(u8::to_string).collect::<Vec<_>>());
        let mut pairs = first.iter().zip(&other).skip(rolls.len());
        for (source, (one, another)) in self.entropy.iter().zip(&mut pairs) {
            assert_ne!(one, another, "{source}");
        }
        assert!(pairs.next().is_some_and(|(one, another)| one == another), "its own seed is kept");
        let times: Vec<f64> = pairs.map(|(time, _)| time.parse().unwrap()).collect();
        let slept = 5.0 * self.sleeps.len() as f64;
        assert!((slept..=slept + 1.0).contains(&(times[1] - times[0])), "{times:?}");
    }
}

#[test]
fn python_gets_the_graders_dice_and_clock() {
    needs!("python3");
    PYTHON.is_pinned();
}

#[test]
fn python_has_one_date_and_ends_without_a_word_of_ours() {
    needs!("python3");
    let program = "import datetime, time, warnings\nwarnings.simplefilter('always')\n\
        time.sleep(200_000)\nprint(str(datetime.date.today()) == time.strftime('%Y-%m-%d'))";
    let task = "rule.ends = {}\n[[test]]\nrule = 'ends'\ndialogue = 'True'\ncompare = 'exact'";
    let checked = Desk::with(&[("a.py", program), ("task.toml", task)]).check("a.py -a task.toml");
    assert_eq!(checked.passes().0["pinned"].to_string(), r#"["dice","clock"]"#);
}

#[test]
fn c_and_cpp_get_the_graders_dice_and_clock() {
    needs!("g++");
    CPP.is_pinned();
}

#[test]
fn the_kit_leaves_nothing_on_the_stack() {
    needs!("gcc");
    // The C library itself uses the array's upper end, on its way to `main`.
    let source = "#include <stdio.h>\nint main(void) { volatile char unset[8000]; char name[99]; int seen = 0;
        for (int at = 1000; at < 3000; at++) seen |= unset[at];
        scanf(\"%98s\", name); printf(\"Hello, %s\\n\", seen ? \"rubbish\" : name); }";
    Desk::with(&[("task.toml", GREETING), ("a.c", source)]).check("a.c -a task.toml").passes();
}

#[test]
fn java_gets_the_graders_dice_and_clock() {
    needs!("javac");
    JAVA.is_pinned();
}

#[test]
fn kotlin_gets_the_graders_dice_and_clock() {
    needs!("kotlinc");
    KOTLIN.is_pinned();
}

#[test]
fn javascript_gets_the_graders_dice_and_clock() {
    needs!("node");
    JAVASCRIPT.is_pinned();
}

#[test]
fn a_loop_that_sleeps_for_ever_is_a_hang() {
    needs!("python3", "g++", "javac", "node");
    for (language, endless) in [
        (PYTHON, "while True: time.sleep(1)"),
        (CPP, "for (;;) sleep(1);"),
        (JAVA, "for (;;) Thread.sleep(1000);"),
        (JAVASCRIPT, "for (;;) await wait(1000);"),
    ] {
        let desk = language.desk(&[endless.to_owned()]);
        desk.write("shows/assignment.toml", SHOWS.replace("= 5", "= 2"));
        desk.check("work -a shows").says("shows", "time limit of 2 s");
    }
}

#[test]
fn the_result_says_what_was_pinned_and_an_option_turns_it_off() {
    needs!("python3");
    let pinned = |desk: &Desk, options: &str| {
        desk.check(&format!("work -a shows {options}")).0["pinned"].to_string()
    };
    let desk = PYTHON.desk(&PYTHON.prints(&["random.random()"]));
    assert_eq!(pinned(&desk, ""), r#"["dice","clock"]"#);
    assert_eq!(pinned(&desk, "--no-pinning"), "[]");
    assert_ne!(printed(&desk, "--no-pinning"), printed(&desk, "--no-pinning"));
    let race = "import threading\nthreading.Timer(0.1, print, ['timer']).start()\ntime.sleep(1)\nprint('main')";
    let desk = PYTHON.desk(&[race.to_owned()]);
    assert_eq!(pinned(&desk, ""), r#"["dice"]"#);
    assert_eq!(printed(&desk, ""), ["timer", "main"]);
}

#[test]
fn a_game_that_sleeps_before_every_line_is_explored_as_fully() {
    needs!("python3");
    let slow = "import builtins, time\ndef print(*words):\n    time.sleep(1)\n    builtins.print(*words)\n";
    let [plain, sleeper] = ["", slow].map(|head| {
        let desk =
            Desk::with(&[("baseball_game.py", &format!("{head}{}", crate::support::PYTHON))]);
        desk.check("").passes().0["inputs"].clone()
    });
    assert_eq!(plain, sleeper);
}

#[test]
fn the_again_command_shows_the_same_dialogue_with_its_secrets() {
    needs!("gcc");
    let desk = Desk::with(&[("game.c", &edited(C, &[("balls++", "balls += secret[1] != '7'")]))]);
    let checked = desk.check_whole("--seed 5");
    checked.fails_only(&["scoring"]);
    let again = checked.rule("scoring")["rerun"].as_str().unwrap();
    let again = desk.check_whole(again.strip_prefix("homeplate check").unwrap());
    assert_eq!(again.rule("scoring")["failures"], checked.rule("scoring")["failures"]);
}

/// Whether the program drew and shuffled, as `1` or `-` each, and then what it raised.
fn noted(language: &Language, name: &str, run: &str, statements: &str) -> String {
    let shows = r#"read own _ </proc/self/stat
        env $(tr '\0' '\n' </proc/$own/environ | grep ^LD_PRELOAD) "$@" >/dev/null 2>&1
        echo $(tail -c +33 $HOMEPLATE_PINS | head -c 2 | tr '\0' -) $(tail -c +41 $HOMEPLATE_PINS | head -c 400 | tr -d '\0')"#;
    let desk = language.desk(&[statements.to_owned()]);
    let run = format!(
        "toolchain.{name}.run = ['sh', '-c', '''exec 2>/dev/null; {shows}''', 'sh', {run}]"
    );
    let draws = "draws = { from = 1, to = 6, values = [1] }";
    desk.write("shows/assignment.toml", format!("{run}\n{SHOWS}\n{draws}"));
    printed(&desk, "").concat()
}

#[test]
fn each_kit_notes_draws_shuffles_and_the_ancestors_of_an_uncaught_exception() {
    needs!("python3", "g++", "javac", "node");
    for (language, name, run, shuffles, raises, kinds) in [
        (
            PYTHON,
            "python",
            "'{python}', '{entry}'",
            "random.shuffle([1, 2, 3])",
            "class Own(KeyError): pass\nraise Own()",
            "Own KeyError LookupError Exception BaseException",
        ),
        (
            CPP,
            "cpp",
            "'{program}'",
            "int all[3] = {}; shuffle(all, all + 3, engine);",
            "struct Own : out_of_range { Own() : out_of_range(\"\") {} }; throw Own();",
            "main::Own std::out_of_range std::logic_error std::exception",
        ),
        (
            JAVA,
            "java",
            "'{javac-home}/bin/java', '-cp', '{classpath}', '{main-class}'",
            "mixed();",
            "class Own extends IllegalStateException {} throw new Own();",
            "Own IllegalStateException RuntimeException Exception Throwable",
        ),
        (
            JAVASCRIPT,
            "javascript",
            "'{node}', '{entry}'",
            "[1, 2, 3].sort(() => Math.random() - 0.5);",
            "class Own extends RangeError {}; throw new Own();",
            "Own RangeError Error",
        ),
    ] {
        let draws = language.prints([&language.dice[0]]).concat();
        assert_eq!(noted(&language, name, run, shuffles), "11", "{name}");
        assert_eq!(
            noted(&language, name, run, &format!("{draws}\n{raises}")),
            format!("1- {kinds}")
        );
    }
    assert_eq!(noted(&PYTHON, "python", "'{python}', '{entry}'", "print('grand total')"), "--");
}

#[test]
fn dice_are_pinned_where_a_package_has_imported_random_first() {
    needs!("python3");
    // The set keeps the second from being forked.
    for more in ["", "set()"] {
        let desk = PYTHON.desk(&[PYTHON.prints(&PYTHON.entropy[..4]).join("\n"), more.to_owned()]);
        let made = desk.command("python3").args(["-m", "venv", "--without-pip", "venv"]).status();
        assert!(made.unwrap().success());
        let version = std::fs::read_dir(desk.path("venv/lib")).unwrap().next().unwrap().unwrap();
        std::fs::write(version.path().join("site-packages/early.pth"), "import secrets").unwrap();
        let path =
            format!("{}:{}", desk.path("venv/bin").display(), std::env::var("PATH").unwrap());
        let [first, again, other] = [1, 1, 2].map(|seed| {
            let mut check = desk.homeplate(&format!("check work -a shows -f json --seed {seed}"));
            Checked::of(check.env("PATH", &path)).rule("shows")["failures"][0]["dialogue"].clone()
        });
        assert!(first == again && first != other, "{first} {again}");
    }
}

#[test]
fn a_timer_that_runs_gets_the_real_clock_and_a_word_for_one_does_not() {
    needs!("python3", "g++", "javac", "node");
    for (language, races) in [
        (
            PYTHON,
            "import signal\nsignal.signal(14, lambda *_: print(1))\nsignal.setitimer(0, 0.05)\ntime.sleep(0.5)",
        ),
        (PYTHON, "import asyncio\nasyncio.run(asyncio.sleep(0.1))\nprint(1)"),
        (CPP, "thread([] { usleep(50000); cout << 1 << endl; }).detach(); usleep(500000);"),
        (
            JAVA,
            "new Timer(true).schedule(new TimerTask() { public void run() { System.out.println(1); } }, 50); Thread.sleep(500);",
        ),
        (
            JAVASCRIPT,
            "const tick = setInterval(() => { console.log(1); clearInterval(tick); }, 50); await wait(500);",
        ),
    ] {
        let last = language.prints(&["2"]).concat();
        assert_eq!(
            printed(&language.desk(&[races.to_owned(), last.clone()]), ""),
            ["1", "2"],
            "{races}"
        );
        let words = "timeout = Timer setInterval pthread_create";
        let words = format!("{} {words}", if language.file == PYTHON.file { "#" } else { "//" });
        let sleeps = language.sleeps[0].to_owned();
        assert_eq!(printed(&language.desk(&[words, sleeps.clone(), sleeps, last]), ""), ["2"]);
    }
}

#[test]
fn a_time_limit_in_javascript_leaves_time_to_answer() {
    needs!("node");
    let program = "const limit = setTimeout(() => process.exit(0), 5900);\n\
        require('readline').createInterface({ input: process.stdin })\n\
        .on('line', (name) => { console.log('Hello,', name); process.exit(0); });";
    Desk::with(&[("a.js", program), ("task.toml", GREETING)]).check("a.js -a task.toml").passes();
}

#[test]
fn a_program_and_a_model_that_read_the_calendar_get_the_real_year() {
    needs!("python3", "g++", "javac", "node");
    let year = Desk::new().command("date").args(["-u", "+%Y"]).output().unwrap().stdout;
    let year = String::from_utf8(year).unwrap();
    let task = "rule.dates = {}\n[[test]]\nrule = 'dates'\n";
    for (language, reads) in [
        (PYTHON, "str(datetime.datetime.now())[:4]"),
        (CPP, "[] { time_t now = time(0); return gmtime(&now)->tm_year + 1900; }()"),
        (JAVA, "java.time.LocalDate.now().getYear()"),
        (JAVASCRIPT, "new Date().toISOString().slice(0, 4)"),
    ] {
        assert_eq!(printed(&language.desk(&language.prints([&reads])), ""), [year.trim()]);
    }
    Desk::with(&[
        ("task/assignment.toml", &format!("model = 'solution/a.py'\n{task}input = []")),
        ("task/solution/a.py", "import time\nprint(time.ctime()[-4:])"),
        ("a.py", &format!("print({year})")),
    ])
    .check("a.py -a task")
    .passes();
}

#[test]
fn a_function_that_sleeps_keeps_the_pinned_clock() {
    needs!("python3");
    let task = "rule.one = {}\nfunction.one = { rule = 'one', times = 1, returns = '1' }";
    let program = "import time\ndef one():\n    time.sleep(60)\n    return 1";
    let checked = Desk::with(&[("task.toml", task), ("a.py", program)]).check("a.py -a task.toml");
    assert_eq!(checked.passes().0["pinned"][1], "clock");
}

#[test]
fn kotlins_coroutines_get_the_real_clock() {
    needs!("kotlinc");
    let waits = "kotlinx.coroutines.runBlocking { kotlinx.coroutines.delay(200) }\nprintln(1)";
    assert_eq!(printed(&KOTLIN.desk(&[waits.to_owned()]), ""), ["1"]);
}
