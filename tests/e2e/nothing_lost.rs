//! Reports, files and service survive a moved folder, a full disk, odd files and a crowd.

use std::ffi::OsStr;
use std::io::Read;
use std::net::TcpStream;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";

fn answered() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.txt", FACT);
    sandbox.run(&[QUESTION, "--docs", "docs", "--id", "m"]).expect(0);
    sandbox
}

#[test]
fn a_retry_keeps_the_earlier_reports_and_refuses_a_folder_that_has_moved() {
    let sandbox = answered();
    std::fs::rename(sandbox.path("docs"), sandbox.path("moved")).unwrap();
    sandbox.run(&["retry", "m"]).expect(2).says("its new place with --docs");
    sandbox.run(&["export", "m"]).expect(0).says("1,149");

    sandbox.write("moved/a.txt", "Tolls were lifted in 1999.");
    sandbox.run(&["retry", "m", "--docs", "moved"]).expect(3).says("--revisions");
    sandbox.run(&["prune"]).expect(0);
    let listed = sandbox.run(&["export", "m", "--revisions", "--format", "json"]).expect(0).lines();
    assert_eq!(all(&json!(listed), "status"), "success\nno_evidence");
    sandbox.run(&["export", "m", "--revision", "1", "-o", "first.zip"]).expect(0);
    sandbox.run(&["verify", "first.zip"]).expect(0);
    sandbox.run(&["export", "m", "--revision", "3"]).expect(2).says("it has 2");
    let api = Api::start(&sandbox, &[]);
    assert_eq!(api.get("/api/missions/m/revisions"), json!(listed));
    assert_eq!(api.get("/api/missions/m/report?revision=1")["summary"][0]["text"], FACT);
}

#[test]
fn a_full_disk_leaves_the_older_file_alone() {
    let sandbox = answered();
    let script = "echo older > small/r.html; cat /dev/zero > small/filler 2>/dev/null
        $C export m -o small/r.html; code=$?; cat small/r.html; ls -A small; exit $code";
    let ran = sandbox.on_a_small_disk("64k", script).expect(1).says("could not be written");
    assert_eq!(ran.out, "older\nfiller\nr.html\n");

    sandbox.write("real.md", "older");
    symlink("real.md", sandbox.path("link.md")).unwrap();
    sandbox.run(&["export", "m", "-o", "link.md"]).expect(0);
    assert!(sandbox.read("real.md").contains(FACT) && sandbox.path("link.md").is_symlink());
}

#[test]
fn a_home_that_is_full_or_read_only_can_be_listed_and_exported() {
    let fill = "cat /dev/zero > small/filler 2>/dev/null; true";
    let protect = "mount -o remount,ro small";
    for has_crashed in [false, true] {
        for hinder in [fill, protect] {
            let sandbox = answered();
            if has_crashed {
                // That leaves a running mission, and commits that only the write-ahead log has.
                let mut command = sandbox.command(&[QUESTION, "--docs", "docs", "--id", "crashed"]);
                assert!(
                    !command.env("CORROBORA_FAILPOINT", "after-commit:4").output().unwrap().status.success()
                );
                std::fs::remove_file(sandbox.path("home/missions.db-shm")).unwrap();
            }
            let script = format!(
                "cp -r home small && {hinder} && export CORROBORA_HOME=small/home &&
                $C list && $C status m && $C export m && $C verify m && ! $C 'Why?' --docs docs"
            );
            let ran = sandbox.on_a_small_disk("4m", &script).expect(0).says(FACT).says("disk");
            assert_eq!(ran.out.contains("crashed"), has_crashed);
        }
    }
}

#[test]
fn a_database_that_is_damaged_or_emptied_is_named() {
    for name in ["index.db", "missions.db"] {
        let sandbox = answered();
        sandbox.run(&["doctor"]).expect(0).says("the home takes");
        let path = format!("home/{name}");
        let mut bytes = std::fs::read(sandbox.path(&path)).unwrap();
        let last_pages = bytes.len() - 3 * 4096;
        bytes[last_pages..].fill(0xAB);
        sandbox.write(&path, bytes);
        sandbox.run(&["doctor"]).expect(1).says(name).says("damaged");
        sandbox.write(&path, "");
        sandbox.run(&[QUESTION, "--docs", "docs"]).expect(1).says(&format!("{name} has no bytes"));
        std::fs::remove_file(sandbox.path(&path)).unwrap();
        sandbox.run(&[QUESTION, "--docs", "docs"]).expect(0);
    }
}

/// Writes the file anew with the same size and time, so that only its content tells of the change.
fn rewrite_unnoticed(sandbox: &Sandbox, name: &str, content: &str) {
    let before = sandbox.path(name).metadata().unwrap();
    sandbox.write(name, format!("{content:width$}", width = before.len() as usize));
    let file = std::fs::File::options().write(true).open(sandbox.path(name)).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
}

#[test]
fn a_file_whose_parser_died_is_read_again() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.txt", format!("CORROBORA-FAILPOINT crash {FACT}"));
    sandbox.run(&[QUESTION, "--docs", "docs"]).expect(3).says("crashed");
    rewrite_unnoticed(&sandbox, "docs/a.txt", FACT);
    sandbox.run(&[QUESTION, "--docs", "docs"]).expect(0).says("1,149");
}

#[test]
fn fresh_and_refresh_read_a_file_whose_size_and_time_are_unchanged() {
    let sandbox = answered();
    rewrite_unnoticed(&sandbox, "docs/a.txt", "The Varde Bridge is 1,150 m long.");
    sandbox.run(&[QUESTION, "--docs", "docs", "--fresh"]).expect(0).says("1,150");
    rewrite_unnoticed(&sandbox, "docs/a.txt", "The Varde Bridge is 1,151 m long.");
    sandbox.run(&["refresh", "m"]).expect(0).says("1,151");
}

#[test]
fn files_whose_names_are_not_utf8_stay_apart() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("docs")).unwrap();
    for (name, text) in [(b"caf\xe8.txt", FACT), (b"caf\xe9.txt", "The Norvik Tunnel is 640 m long.")] {
        std::fs::write(sandbox.path("docs").join(OsStr::from_bytes(name)), text).unwrap();
    }
    sandbox.run(&[QUESTION, "--docs", "docs"]).expect(0).says("1,149").says("2 documents");
    sandbox.run(&["How long is the Norvik Tunnel?", "--docs", "docs"]).expect(0).says("640").says("0 new");
}

#[test]
fn a_file_counts_once_however_many_links_lead_to_it() {
    let sandbox = Sandbox::new();
    sandbox.write("level-15/a.txt", FACT);
    for level in 0..15 {
        std::fs::create_dir(sandbox.path(&format!("level-{level}"))).unwrap();
        for name in ["left", "right"] {
            symlink(format!("../level-{}", level + 1), sandbox.path(&format!("level-{level}/{name}")))
                .unwrap();
        }
    }
    sandbox.run(&[QUESTION, "--docs", "level-0"]).expect(0).says("Searched 1 document,");
    symlink("a.txt", sandbox.path("level-15/0-link.txt")).unwrap();
    symlink(".", sandbox.path("level-15/loop")).unwrap();
    assert!(
        all(&sandbox.json(&[QUESTION, "--docs", "level-15"])["sources"], "uri").ends_with("level-15/a.txt")
    );
}

#[test]
fn a_pipe_is_a_gap() {
    let sandbox = answered();
    assert!(sandbox.program("mkfifo").args(["pipe", "docs/inner"]).status().unwrap().success());
    let report = sandbox.json(&[QUESTION, "--docs", "docs", "--docs", "pipe"]);
    for name in ["/pipe", "/inner"] {
        assert!(gap(&report, name)["message"].as_str().unwrap().contains("a pipe"));
    }
}

#[test]
fn two_servers_make_one_mission_of_one_idempotency_key() {
    let sandbox = answered();
    let servers = [(); 2].map(|()| Api::start(&sandbox, &["--docs", "docs"]));
    for key in 0..10 {
        let request = json!({"question": QUESTION, "idempotency_key": key.to_string()});
        let [first, second] = std::thread::scope(|scope| {
            servers
                .each_ref()
                .map(|api| scope.spawn(|| api.submit(request.clone())))
                .map(|sent| sent.join().unwrap())
        });
        assert_eq!(first, second);
    }
    assert_eq!(sandbox.count("missions"), 11);
}

#[test]
fn idle_connections_are_closed_and_cannot_stop_a_server() {
    let sandbox = answered();
    let mut command = sandbox.program("sh");
    let api = Api::of(command.args([
        "-c",
        "ulimit -n 256; exec $0 serve --listen 127.0.0.1:0 --docs docs",
        BINARY,
    ]));
    let mut idle: Vec<TcpStream> = (0..300).map(|_| TcpStream::connect(&api.address).unwrap()).collect();
    api.wait(&api.submit(json!({"question": QUESTION})), "completed");
    // The newest was not needed to make room, and is closed only for being idle.
    let mut newest = idle.pop().unwrap();
    newest.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    newest.read_to_end(&mut Vec::new()).unwrap();
}
