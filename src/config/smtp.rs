//! The server through which mail is sent.

use percent_encoding::percent_decode_str;
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Security {
    Tls,
    StartTls,
    None,
}

#[derive(Clone)]
pub struct Smtp {
    pub host: String,
    pub port: u16,
    pub security: Security,
    pub login: Option<(String, String)>,
}

impl Smtp {
    /// The value is never echoed, since it may hold a password.
    pub(super) fn read(value: &str) -> Result<Self, String> {
        let wrong = "this is not like smtp://user:password@host:587, or smtps://host for port 465";
        let url = Url::parse(value).map_err(|_| wrong)?;
        let host =
            url.host_str().filter(|host| !host.is_empty()).ok_or(wrong)?.trim_matches(['[', ']']).to_owned();
        let (security, port) = match (url.scheme(), url.query()) {
            ("smtps", None) => (Security::Tls, 465),
            ("smtp", None) => (Security::StartTls, 587),
            ("smtp", Some("tls=none")) if is_this_machine(&host) => (Security::None, 25),
            ("smtp", Some("tls=none")) => {
                return Err("tls=none is only for a server on this machine".to_owned());
            }
            _ => return Err(wrong.to_owned()),
        };
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let login = (!url.username().is_empty())
            .then(|| (plain(url.username()), plain(url.password().unwrap_or_default())));
        Ok(Self { host, port: url.port().unwrap_or(port), security, login })
    }
}

pub fn is_this_machine(host: &str) -> bool {
    host.trim_end_matches('.') == "localhost"
        || host
            .trim_matches(['[', ']'])
            .parse()
            .is_ok_and(|ip: std::net::IpAddr| ip.to_canonical().is_loopback())
}

impl std::fmt::Debug for Smtp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}
