use crate::class::{classroom, grade};
use crate::support::*;

/// Uses the page as an instructor would, and leaves what it saw in the title.
const USER: &str = r##"<script>
const ids = () => [...document.querySelectorAll("#grid tbody a")].map((link) => link.textContent).join(" ");
const seen = [ids()];
document.querySelector("[data-sort=grade]").click();
seen.push(ids());
document.querySelector("#search").value = "greets b";
document.querySelector("#search").dispatchEvent(new Event("input"));
seen.push(ids());
document.querySelector("#grid tbody button").click();
seen.push(document.querySelector("dialog[open] pre").textContent.includes("onerror"), document.images.length);
document.title = seen.join("|");
</script>"##;

#[test]
fn the_class_page_sorts_searches_and_opens_a_dialogue_offline() {
    needs!("python3", "chromium");
    let markup = b"input(); print('</script><img src=x onerror=document.write(1)>')";
    let desk = classroom(&[
        ("class/a.py", GREETER.as_bytes()),
        ("class/b.py", markup),
        ("class/c.zip", b"broken"),
    ]);
    grade(&desk, "class").success();
    let page = desk.read("out/index.html");
    assert!(
        !page.contains("http")
            && page.contains("Look at these first")
            && page.contains("Commonest mistakes")
    );
    let mut chromium = desk.command("chromium");
    chromium.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split(' '));
    #[cfg(unix)]
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium
        .arg(format!("--user-data-dir={}", desk.path("profile").display()))
        .arg(desk.write("out/used.html", page + USER));
    let shown = String::from_utf8(chromium.output().unwrap().stdout).unwrap();
    assert_eq!(shown.split("title>").nth(1), Some("a.py b.py c.zip|c.zip b.py a.py|b.py|true|0</"));
}
