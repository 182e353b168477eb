//! Which addresses may be connected to. Pure: nothing here touches the network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::domain::{Cause, Failure, Outcome};

/// Where one request may go.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reach {
    /// Addresses that are not public are allowed: for configured endpoints and `--allow-private`.
    pub private: bool,
    /// Nothing but loopback is allowed.
    pub offline: bool,
}

impl Reach {
    /// Checks what can be told without a resolver. IP literals never reach one, so they end here.
    pub fn check_url(self, url: &Url) -> Outcome<()> {
        if !matches!(url.scheme(), "http" | "https") {
            let message = format!("only http and https addresses are read, not {}:", url.scheme());
            return Err(Failure::new(Cause::Policy, message).remedy("Give local files with --docs."));
        }
        match url.host() {
            Some(Host::Ipv4(ip)) => self.check_ip(ip.into()),
            Some(Host::Ipv6(ip)) => self.check_ip(ip.into()),
            _ if is_loopback(url) => self.check_ip(Ipv4Addr::LOCALHOST.into()),
            _ if self.offline => Err(offline()),
            _ => Ok(()),
        }
    }

    pub fn check_ip(self, ip: IpAddr) -> Outcome<()> {
        let ip = ip.to_canonical();
        if self.offline && !ip.is_loopback() {
            Err(offline())
        } else if !self.private && !is_public(ip) {
            Err(private())
        } else {
            Ok(())
        }
    }

    /// Checks an address that `name` resolved to. A proxy's made-up address stands for the name, and so
    /// is admitted only here: written into a URL, it stands for whatever the proxy last gave it to.
    pub fn check_resolved(self, name: &str, ip: IpAddr, admits_fake_ips: bool) -> Outcome<()> {
        match self.check_ip(ip) {
            Err(failure) if failure.cause == Cause::Policy && is_fake(ip) => {
                if admits_fake_ips {
                    return self.check_name(name);
                }
                Err(failure.remedy(
                    "If a proxy such as Clash, Surge or sing-box answers names with made-up addresses, set `proxy_fake_ips = true`.",
                ))
            }
            checked => checked,
        }
    }

    /// All that can be checked of a name whose real address only a proxy knows.
    pub fn check_name(self, name: &str) -> Outcome<()> {
        if !self.private && crate::config::is_local_name(name) { Err(private()) } else { Ok(()) }
    }
}

fn private() -> Failure {
    Failure::new(Cause::Policy, "it is on a private address, so it was not read")
        .remedy("Pass --allow-private if you trust pages on your own network.")
}

/// Whether `ip` is in a range from which proxies such as Clash make up addresses by default. No real network uses
/// them.
fn is_fake(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => matches!(ip.octets(), [198, 18 | 19, ..]),
        IpAddr::V6(ip) => matches!(ip.segments(), [0xfc00, 0..0x4000, ..] | [0xfdfe, 0xdcba, 0x9876, ..]),
    }
}

fn offline() -> Failure {
    Failure::new(Cause::Offline, "it is not on this machine, and --offline allows only loopback")
        .remedy("Run without --offline, or retry with --offline=false.")
}

pub fn is_loopback(url: &Url) -> bool {
    url.host_str().is_some_and(crate::config::is_this_machine)
}

/// Globally reachable, by IANA's special-purpose address registries.
fn is_public(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => is_public_v4(ip),
        IpAddr::V6(ip) => is_public_v6(ip),
    }
}

fn is_public_v4(ip: Ipv4Addr) -> bool {
    let special = matches!(
        ip.octets(),
        [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [192, 88, 99, _] | [198, 18 | 19, ..]
    );
    !(special || ip.is_private() || ip.is_loopback() || ip.is_link_local() || ip.is_documentation())
}

fn is_public_v6(ip: Ipv6Addr) -> bool {
    let embedded = |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match ip.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGES: Reach = Reach { private: false, offline: false };

    fn cause(reach: Reach, url: &str) -> Option<Cause> {
        reach.check_url(&url.parse().unwrap()).err().map(|failure| failure.cause)
    }

    #[test]
    fn every_spelling_of_a_private_address_is_refused() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 017700000001 0.0.0.0 localhost LOCALHOST. 10.0.0.1 \
            172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 [::1] [::] \
            [::ffff:10.0.0.1] [::10.0.0.1] [fe80::1] [fd00::1] [ff02::1] [64:ff9b::a00:1] [2002:a00:1::] [2001::1]";
        for host in hosts.split_whitespace() {
            assert_eq!(cause(PAGES, &format!("http://{host}/")), Some(Cause::Policy), "{host}");
            assert_eq!(cause(Reach { private: true, ..PAGES }, &format!("http://{host}/")), None, "{host}");
        }
    }

    #[test]
    fn public_addresses_and_names_pass() {
        for host in ["93.184.216.34", "172.32.0.1", "[2606:4700::1]", "[64:ff9b::5db8:d822]", "example.org"] {
            assert_eq!(cause(PAGES, &format!("https://{host}/")), None, "{host}");
        }
    }

    #[test]
    fn a_proxys_made_up_addresses_are_admitted_for_public_names_and_nothing_else_is() {
        let check = |name, ip: &str, admits| PAGES.check_resolved(name, ip.parse().unwrap(), admits);
        for fake in ["198.18.0.7", "198.19.255.1", "fc00::5"] {
            assert!(check("example.org", fake, false).unwrap_err().with_remedy().contains("proxy_fake_ips"));
            assert!(check("example.org", fake, true).is_ok() && check("nas.local", fake, true).is_err());
        }
        for private in ["10.0.0.1", "127.0.0.1", "169.254.169.254", "fd00::1"] {
            assert!(check("example.org", private, true).is_err(), "{private}");
        }
        let offline = Reach { offline: true, ..PAGES };
        assert!(offline.check_resolved("example.org", [198, 18, 0, 7].into(), true).is_err());
    }

    #[test]
    fn a_name_that_is_left_to_a_proxy_must_be_a_public_one() {
        assert!(PAGES.check_name("example.org").is_ok());
        for name in ["wiki", "wiki.", "nas.local", "db.internal.", "router.home.arpa", "a.localhost"] {
            assert!(PAGES.check_name(name).is_err(), "{name}");
        }
    }

    #[test]
    fn offline_allows_only_loopback() {
        let reach = Reach { private: true, offline: true };
        assert_eq!(cause(reach, "http://localhost:8080/"), None);
        assert_eq!(cause(reach, "http://[::1]/"), None);
        for host in ["example.org", "10.0.0.1", "93.184.216.34", "localhost.example.org"] {
            assert_eq!(cause(reach, &format!("http://{host}/")), Some(Cause::Offline), "{host}");
        }
    }

    #[test]
    fn a_url_is_never_a_local_path() {
        for url in ["file:///etc/passwd", "ftp://example.org/", "data:text/plain,x"] {
            assert_eq!(cause(Reach { private: true, ..PAGES }, url), Some(Cause::Policy), "{url}");
        }
    }
}
