//! Reports by mail, through real mailpit, and through a server that misbehaves.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::town::{STAY, Town};
use crate::support::*;

fn with_report(sandbox: Sandbox) -> Sandbox {
    sandbox.write("a.txt", "The Varde Bridge is 1,149 m long, says <b>the register</b>.");
    sandbox.run(&[QUESTION, "--docs", "a.txt", "--id", "m"]).expect(0);
    sandbox.with("CORROBORA_EMAIL_FROM", "ann@example.org")
}

const SEND: [&str; 5] = ["email", "m", "--to", "bo@example.org", "--yes"];

#[test]
fn a_report_is_sent_once_over_tls_and_only_when_confirmed() {
    let (mailpit, sandbox) = Mailpit::start(with_report(Sandbox::new()));
    sandbox.run(&SEND[..4]).expect(2).says("--yes");
    sandbox.run(&SEND).expect(0).says(": sent\n");
    sandbox.run(&SEND).expect(0).says(": sent earlier");
    let mail = mailpit.get("message/latest");
    assert_eq!(
        (mailpit.count(), mail["Subject"].as_str(), all(&mail["Attachments"], "FileName")),
        (1, Some(QUESTION), "how-long-is-the-varde-bridge.html".into())
    );
    assert!(
        mail["Text"].as_str().unwrap().contains("1,149 m")
            && mail["HTML"].as_str().unwrap().contains("&lt;b&gt;")
    );
    let greeting = mailpit.get("message/latest/headers")["Received"].to_string();
    assert!(greeting.contains("from example.org"), "{greeting}");
    assert!(!sandbox.home_holds(Mailpit::PASSWORD));
    // With a certificate that is not trusted, nothing is sent.
    sandbox
        .with("SSL_CERT_FILE", &certificate(&Sandbox::new()))
        .run(&["email", "m", "--to", "cy@example.org", "--yes"])
        .expect(1);
    assert_eq!(mailpit.count(), 1);
}

#[test]
fn a_crash_in_mid_send_leaves_the_outcome_unknown() {
    let (mailpit, sandbox) = Mailpit::start(with_report(Sandbox::new()));
    assert!(
        !sandbox.command(&SEND).env("CORROBORA_FAILPOINT", "after-send:1").output().unwrap().status.success()
    );
    sandbox.run(&SEND).expect(1).says("outcome unknown").says("outbox --resend 1");
    sandbox.run(&["outbox", "--send"]).says("outcome unknown");
    assert_eq!(mailpit.count(), 1);
    sandbox.run(&["outbox", "--resend", "1"]).expect(0).says(": sent");
    assert_eq!(mailpit.count(), 2);
}

#[test]
fn a_busy_server_is_tried_again_and_one_that_hangs_up_is_not() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let sandbox = with_report(Sandbox::new())
        .with("CORROBORA_SMTP_URL", &format!("smtp://{}?tls=none", listener.local_addr().unwrap()));
    std::thread::spawn(move || {
        for (mut stream, last_word) in
            listener.incoming().flatten().zip(["451 busy\r\n", "250 taken\r\n", "", "250 taken\r\n"])
        {
            let (mut in_data, _) = (false, stream.write_all(b"220 test\r\n"));
            for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
                let reply = match line.as_str() {
                    "." => last_word,
                    _ if in_data => continue,
                    "DATA" => "354 go on\r\n",
                    _ => "250 ok\r\n",
                };
                in_data = line == "DATA";
                if reply.is_empty() || stream.write_all(reply.as_bytes()).is_err() {
                    break;
                }
            }
        }
    });
    sandbox.run(&["email", "m", "--to", "bo@example.org,cy@example.org", "--yes"]).expect(1);
    let letters = sandbox.run(&["outbox", "--format", "json"]).lines();
    assert_eq!(
        (all(&letters.clone().into(), "state"), letters[0]["attempts"].as_u64()),
        ("sent\noutcome_unknown".into(), Some(2))
    );
}

#[test]
fn a_refresh_mails_only_news() {
    let town = Town::start();
    let (mailpit, sandbox) = Mailpit::start(town.sandbox());
    sandbox.run(&[&["hotels", "Varde", "--id", "h"], &STAY[..]].concat()).expect(0);
    let refresh = ["refresh", "h", "--email", "bo@example.org", "--yes", "--below", "210EUR"];
    sandbox.run(&refresh).expect(0);
    assert_eq!(mailpit.count(), 0);
    town.state.lock().unwrap().price = Some(720);
    (0..2).for_each(|_| drop(sandbox.run(&refresh).expect(0)));
    assert_eq!(
        (mailpit.count(), mailpit.get("message/latest")["Subject"].as_str()),
        (1, Some("Alma Palace Varde is now 200 EUR a night, below 210 EUR"))
    );
}
