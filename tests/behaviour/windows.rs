//! These need programs/windows_misbehaver.c, built and on the PATH; scripts/test-windows does that.

use crate::support::*;

fn check(desk: &Desk, how: &str) -> Checked {
    let asks_in_korean = "limits = { seconds = 4, cpu-seconds = 2 }\nmessage.question.shows = '이름?'\nstart.expect = 'question'";
    desk.write("task/assignment.toml", format!("{GREETING}\n{asks_in_korean}"));
    desk.check(&format!("-a task -- windows_misbehaver {how}"))
}

#[test]
fn a_prompt_in_cp949_is_read() {
    needs!("windows_misbehaver");
    check(&Desk::new(), "").passes();
}

#[test]
fn a_program_that_buffers_its_prompt_is_unclear_and_not_failed() {
    needs!("windows_misbehaver");
    assert_eq!(
        check(&Desk::new(), "buffer").says("greets", "buffered").with_status("unclear"),
        ["greets"].into()
    );
}

#[test]
fn a_program_that_spins_is_stopped() {
    needs!("windows_misbehaver");
    check(&Desk::new(), "spin").fails_only(&["greets"]);
}

#[test]
fn a_child_does_not_outlive_the_check() {
    needs!("windows_misbehaver");
    let (desk, outside) = (Desk::new(), Desk::new());
    check(&desk, &format!("orphan {}", quoted(outside.path("alive")))).passes();
    std::thread::sleep(std::time::Duration::from_secs(5));
    assert!(!outside.path("alive").exists());
}
