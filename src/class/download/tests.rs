//! Downloads and sheets, from the files to whose work each is. Nothing is graded here.

use std::fs;

use crate::class::sheets::matching::Matcher;
use crate::class::{Download, Roster};
use crate::report::Layout;

fn download(files: &[&str], layout: Option<Layout>) -> Download {
    let folder = tempfile::tempdir().unwrap();
    for name in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "user-a,1\n").unwrap();
    }
    let top = files[0].split('/').next().unwrap();
    Download::open(&folder.path().join(top), layout, &[]).unwrap()
}

fn ids(download: &Download) -> Vec<&str> {
    download.entries.iter().map(|entry| entry.hand_in.id.as_str()).collect()
}

/// For each submission, the ids of its students. A doubt is a `?`.
fn owners(files: &[&str], sheet: &str) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, sheet).unwrap();
    let (roster, all) = (Roster::read(file.path()).unwrap(), download(files, None).hand_ins());
    let matcher = Matcher::new(&roster, &all.iter().collect::<Vec<_>>());
    let told = |hand_in| {
        let placing = matcher.place(hand_in);
        let ids = placing.rows.iter().map(|row| roster.students[*row].id());
        ids.chain(placing.doubt.map(|_| "?")).collect::<Vec<_>>().join(" ")
    };
    all.iter().map(told).collect()
}

#[test]
fn a_name_never_overrules_an_id() {
    let sheet = "id,name\n20260001,김하나\n20260002,이두리\n";
    for (file, wanted) in [
        ("20260001_김하나.py", "20260001"),
        ("김하나.py", "20260001"),
        ("20269999_김하나.py", "?"),
        ("20260002_김하나.py", "?"),
        ("20260001_20260002.py", "?"),
    ] {
        assert_eq!(owners(&[&format!("class/{file}")], sheet), [wanted], "{file}");
    }
    assert_eq!(owners(&["class/김하나.py"], "id,name\n1,김하나\n2,김하나\n"), ["?"]);
}

#[test]
fn a_name_that_is_only_like_the_ids_is_a_doubt() {
    let sheet =
        "id,name\n20260001,Amy Lee\n20260002,May Lee\n20260003,Amy Leeds\n20260004,김하나\n";
    for (file, wanted) in [
        ("20260001_May Lee.py", "?"),
        ("20260001_Amy Leeds.py", "?"),
        ("20260003_Leeds Amy.py", "20260003"),
    ] {
        assert_eq!(owners(&[&format!("class/{file}")], sheet), [wanted], "{file}");
    }
    assert_eq!(
        owners(
            &["d/하나 김_4_assignsubmission_file_/a.py"],
            "Identifier,Full name\nParticipant 4,김하나\n"
        ),
        ["Participant 4"]
    );
}

#[test]
fn a_moodle_teams_number_is_no_participants() {
    let teams =
        ["d/Team A_31_assignsubmission_file_/a.py", "d/Team B_32_assignsubmission_file_/a.py"];
    let worksheet = "Identifier,Full name,Group\nParticipant 31,Student C,Team B\n\
        Participant 40,Student A,Team A\nParticipant 41,Student B,Team A\n";
    assert_eq!(owners(&teams, worksheet), ["Participant 40 Participant 41", "Participant 31"]);
    assert_eq!(owners(&teams, "Identifier,Full name\nParticipant 31,Student C\n"), ["?", "?"]);
}

#[test]
fn a_canvas_group_is_all_its_members_and_a_doubt_where_they_are_unknown() {
    let files = ["d/redteam_4021_901_a.py", "d/studentc_4023_902_a.py"];
    let sheet = "canvas_user_id,name,group_name\n4021,Student A,Red Team\n4022,Student B,Red Team\n4023,Student C,\n";
    assert_eq!(owners(&files, sheet), ["4021 4022", "4023"]);
    let sheet = "canvas_user_id,name\n4021,Student A\n4023,Student C\n";
    assert_eq!(owners(&files, sheet), ["4021 ?", "4023"]);
}

#[test]
fn a_canvas_suffix_is_undone_unless_it_tells_two_files_apart() {
    let download = download(
        &[
            "d/studenta_4021_901_Main-0f8fad5b-d9cb-469f-a165-70867728950e.java",
            "d/studentb_4022_902_hw-1.c",
            "d/studentb_4022_903_hw-2.c",
        ],
        None,
    );
    let pieces = download.entries.iter().flat_map(|entry| &entry.pieces);
    let names: Vec<&str> = pieces.map(|(name, _)| name.as_str()).collect();
    assert_eq!(names, ["Main.java", "hw-1.c", "hw-2.c"]);
}

#[test]
fn a_layout_is_taken_only_if_all_of_the_download_fits_it() {
    let like_canvas = download(&["d/hw_1_20260001_kim.py", "d/hw_1_20260002_lee.py"], None);
    assert_eq!((like_canvas.layout, like_canvas.entries.len()), (Layout::Plain, 2));
    let files = ["d/kim_4021_901_a.py", "d/lee_4022_902_a.py", "d/park_4023_903_a.py", "d/mine.py"];
    let mixed = download(&files, None);
    assert_eq!((mixed.layout, mixed.entries.len()), (Layout::Plain, 4));
    assert!(mixed.warning.unwrap().contains("--layout canvas"));
    let forced = download(&files, Some(Layout::Canvas));
    assert_eq!(ids(&forced), ["4021", "4022", "4023"]);
    assert!(forced.left_out[0].name == "mine.py" && forced.left_out[0].matters);
}

#[test]
fn clones_in_a_folder_of_the_teachers_naming_are_told_by_their_scores() {
    let files = [
        "submissions/cs-1-hello-user-a/a.py",
        "submissions/cs-1-hello-user-b/a.py",
        "submissions/scores.csv",
    ];
    let download = download(&files, None);
    assert_eq!((download.layout, ids(&download)), (Layout::Classroom50, vec!["user-a", "user-b"]));
}

#[test]
fn an_outer_folder_is_looked_into_and_one_students_project_is_not() {
    assert_eq!(ids(&download(&["d/lab7/kim/a.py", "d/lab7/lee/a.py"], None)), ["kim", "lee"]);
    assert_eq!(ids(&download(&["d/kim/src/a.py", "d/kim/test/a.py"], None)), ["kim"]);
}

#[test]
fn a_teams_only_submission_counts_for_all_and_a_lab_sections_for_nobody_else() {
    let sheet = "id,team\na1,A\na2,A\nb1,B\nb2,B\nc1,C\nc2,C\nd1,D\nd2,D\nd3,D\ne1,\ne2,\n";
    let of = |ids: &str| {
        let files: Vec<String> = ids.split(' ').map(|id| format!("class/{id}/a.py")).collect();
        owners(&files.iter().map(String::as_str).collect::<Vec<_>>(), sheet)
    };
    assert_eq!(of("a1 b2 c1 e1"), ["a1 a2", "b1 b2", "c1 c2", "e1"]);
    assert_eq!(of("a1 b2 c1 d1 d2"), ["a1 a2", "b1 b2", "c1 c2", "d1 ?", "d2 ?"]);
    assert_eq!(of("a1 e1"), ["a1 a2 ?", "e1"]);
    assert_eq!(of("a1 a2 b1 b2 c1"), ["a1", "a2", "b1", "b2", "c1"]);
}

#[test]
fn brightspaces_attempts_are_one_submission_with_the_newest_file_of_each_name() {
    let files = [
        "d/501-77 - Ona Vale - Mar 9, 2026 915 AM - main.py",
        "d/501-77 - Ona Vale - Mar 9, 2026 915 AM - data - old.txt",
        "d/501-77 - Ona Vale - Mar 10, 2026 1159 PM - main.py",
        "d/502-77 - parden - Pim Arden-Lee- 10 March, 2026 102 PM/main.py",
        "d/index.html",
    ];
    let download = download(&files, None);
    assert_eq!((download.layout, ids(&download)), (Layout::Brightspace, vec!["501-77", "502-77"]));
    let first = &download.entries[0];
    assert_eq!(first.hand_in.handed_in.as_deref(), Some("Mar 10, 2026 11:59 PM"));
    assert_eq!(
        Vec::from_iter(first.pieces.iter().map(|(name, _)| name)),
        ["data - old.txt", "main.py"]
    );
    assert!(download.left_out.iter().any(|one| one.name == files[0][2..]));
    let sheet =
        "OrgDefinedId,Username,Last Name,First Name\n#701,#ovale,Vale,Ona\n#702,#parden,Lee,Pim\n";
    assert_eq!(owners(&files, sheet), ["701", "702"]);
}
