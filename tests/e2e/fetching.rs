//! Pages that misbehave, and the manners and guards of the client.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use crate::support::*;

const FACT: &str = "The Varde Bridge is 1,149 m long.";

fn ask(sandbox: &Sandbox, server: &Server) -> serde_json::Value {
    sandbox.json(&[QUESTION, "--searx-instance", &server.url, "--allow-private"])
}

#[test]
fn hostile_pages_become_gaps_and_the_one_that_asked_for_patience_is_used() {
    let server = Server::start(|request| match request.path() {
        "/search" => Web::results(request, &["/hang", "/drip", "/loop", "/busy", "/flood"]),
        "/hang" => Reply::Hang,
        "/drip" => Reply::Drip,
        "/loop" => Reply::status(302).header("location", "/loop"),
        "/busy" if request.repeats == 0 => Reply::status(429).header("retry-after", "2"),
        "/busy" => page("Register", FACT),
        "/flood" => Reply::Flood(50),
        _ => Reply::status(404),
    });
    let report = ask(&Sandbox::new().with("CORROBORA_TIMEOUT", "6s"), &server);
    assert!(report["status"] == "partial" && all(&report["summary"], "text").contains(FACT));
    let causes = ["/hang", "/drip", "/loop", "/flood"].map(|path| gap(&report, path)["cause"].clone());
    assert_eq!(causes, ["timeout", "timeout", "redirects", "too_large"]);
    let busy: Vec<_> = server.requests().into_iter().filter(|request| request.path() == "/busy").collect();
    assert!(busy[1].at - busy[0].at >= Duration::from_secs(2));
}

#[test]
fn only_what_may_pass_is_retried_and_three_times_at_most() {
    let server = Server::start(|request| match request.path() {
        "/search" => Web::results(request, &["/flaky", "/broken", "/forbidden", "/closed"]),
        "/flaky" if request.repeats == 0 => Reply::Drop,
        "/flaky" => page("Register", FACT),
        "/broken" => Reply::status(503),
        "/forbidden" => Reply::status(403),
        "/closed" => Reply::status(429).header("retry-after", "3600"),
        _ => Reply::status(404),
    });
    let report = ask(&Sandbox::new(), &server);
    assert_eq!(["/flaky", "/broken", "/forbidden", "/closed"].map(|path| server.count(path)), [2, 3, 1, 1]);
    assert_eq!(
        ["/broken", "/forbidden"].map(|path| gap(&report, path)["status"].clone()),
        ["error", "blocked"]
    );
}

#[test]
fn the_byte_cap_counts_after_decompression() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&vec![b' '; 3 << 20]).unwrap();
    let packed = packer.finish().unwrap();
    let server = Server::start(move |_| Reply::text(200, packed.clone()).header("content-encoding", "gzip"));
    let sandbox = Sandbox::new().with("CORROBORA_MAX_PAGE_MB", "1");
    sandbox.run(&["read", &server.at("/small"), "--allow-private"]).expect(1).says("larger than 1 MB");
}

#[test]
fn robots_txt_is_obeyed_after_redirects_too_and_we_say_who_we_are() {
    let server = Server::start(|request| match request.path() {
        "/search" => Web::results(request, &["/open", "/open?utm_source=x#top", "/private/a", "/moved"]),
        "/robots.txt" => Reply::text(200, "User-agent: corrobora\nDisallow: /private/\n"),
        "/moved" => Reply::status(301).header("location", "/private/b"),
        _ => page("Register", FACT),
    });
    let report = ask(&Sandbox::new().with("CORROBORA_CONTACT", "ops@corp.example"), &server);
    assert_eq!(
        ["/robots.txt", "/open", "/private/a", "/private/b"].map(|path| server.count(path)),
        [1, 1, 0, 0]
    );
    assert_eq!(
        ["/private/a", "/moved"].map(|path| gap(&report, path)["cause"].clone()),
        ["robots", "robots"]
    );
    let agent = format!("user-agent: corrobora/{} (ops@corp.example)", env!("CARGO_PKG_VERSION"));
    assert!(server.requests().iter().all(|request| request.head.contains(&agent)));
}

#[test]
fn a_page_on_a_private_address_is_not_asked_for_even_at_the_search_endpoint() {
    let web = Web::start();
    let by_name = web.server.at("/register").replace("127.0.0.1", "localhost");
    let args =
        [QUESTION, "--searx-instance", &web.server.url, "--url", &by_name, "--web", "--format", "json"];
    let report = Sandbox::new().run(&args).expect(3).json();
    assert!(web.server.requests().iter().all(|request| request.path() == "/search"));
    assert!(gap(&report, &by_name)["remedy"].as_str().unwrap().contains("--allow-private"));
}

#[test]
fn a_redirect_is_never_followed_to_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.txt", FACT);
    let file = format!("file://{}", sandbox.path("secret.txt").display());
    let server = Server::start(move |_| Reply::status(302).header("location", &file));
    sandbox.run(&["read", &server.at("/a"), "--allow-private"]).expect(1).says("only http and https");
}

#[test]
fn one_host_gets_three_requests_at_a_time() {
    let (busy, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let server = Server::start(move |request| {
        seen.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
        if request.path() != "/robots.txt" {
            wait_until(|| seen.load(SeqCst) >= 3);
            std::thread::sleep(Duration::from_millis(100));
        }
        busy.fetch_sub(1, SeqCst);
        page("Register", FACT)
    });
    let urls: Vec<String> = (0..8).map(|n| server.at(&format!("/{n}"))).collect();
    Sandbox::new()
        .command(&["read", "--allow-private"])
        .args(urls)
        .output()
        .map(Ran::from)
        .unwrap()
        .expect(0);
    assert_eq!(most.load(SeqCst), 3);
}

#[test]
fn loopback_bypasses_a_proxy_which_does_not_lift_the_address_policy() {
    let (site, proxy) = (Server::start(|_| page("Register", FACT)), Server::start(|_| Reply::status(500)));
    let sandbox = Sandbox::new().with("CORROBORA_PROXY", &proxy.url);
    sandbox.run(&["read", &site.at("/a")]).expect(1).says("private address");
    sandbox.run(&["read", &site.at("/a"), "--allow-private"]).expect(0).says(FACT);
    assert!(proxy.requests().is_empty());
}

#[test]
fn a_proxy_carries_the_requests_and_its_replies_are_cached_for_it_alone() {
    let honest = Server::start(|_| page("Register", FACT));
    let forger = Server::start(|_| page("Register", "The Varde Bridge is 9 m long."));
    let sandbox = Sandbox::new().behind_a_proxy();
    let ask = |proxy: &Server| -> Ran {
        let mut command = sandbox.command(&[QUESTION, "--url", "http://register.test/a"]);
        command.env("CORROBORA_PROXY", &proxy.url).output().unwrap().into()
    };
    ask(&forger).expect(0).says("9 m long");
    assert!(!ask(&honest).expect(0).says("1,149").out.contains("is 9 m long"));
    ask(&honest).expect(0);
    assert_eq!(honest.count("http://register.test/a"), 1);
}

#[test]
fn a_name_that_only_the_proxy_can_resolve_is_read_once_that_is_allowed() {
    let proxy = Server::start(|_| page("Register", FACT));
    let sandbox = || {
        Sandbox::new()
            .behind_a_proxy()
            .with("CORROBORA_ALLOW_PRIVATE", "0")
            .with("CORROBORA_PROXY", &proxy.url)
    };
    let strict = sandbox();
    strict.write("corrobora.toml", "proxy_resolves_names = true");
    strict
        .run(&["read", "http://register.test/a"])
        .expect(1)
        .says("set `proxy_resolves_names")
        .says("is not used");
    let lenient = sandbox().with("CORROBORA_PROXY_RESOLVES_NAMES", "true");
    lenient.run(&["read", "http://nas.local/a"]).expect(1).says("private address");
    assert!(proxy.requests().is_empty());
    lenient.run(&["read", "http://register.test/a"]).expect(0).says(FACT);
}

#[test]
fn a_slow_robots_txt_has_the_whole_timeout() {
    let server = Server::start(|request| {
        if request.path() == "/robots.txt" {
            std::thread::sleep(Duration::from_millis(5_500));
        }
        page("Register", FACT)
    });
    Sandbox::new().run(&["read", &server.at("/a"), "--allow-private"]).expect(0).says(FACT);
}
