//! Builds a mail and hands it to a server. Connecting and sending are apart, since only the first is always safe to repeat.

use std::time::Duration;

use lettre::address::Envelope;
use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, MultiPart};
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::{AsyncSmtpConnection, TlsParameters};
use lettre::transport::smtp::extension::ClientId;
use lettre::{Address, Message};

use crate::config::{Security, Smtp};
use crate::domain::shorten;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum Undelivered {
    /// It was not taken, and may be later.
    #[error("{0}")]
    Passing(String),
    #[error("{0}")]
    Refused(String),
    /// The server may or may not have taken it.
    #[error("{0}")]
    Unknown(String),
}

pub struct Mail {
    pub subject: String,
    pub text: String,
    pub html: String,
    /// An HTML file's name and content.
    pub attachment: (String, String),
}

/// One address, bare or as in `Ann <ann@example.org>`.
pub fn mailbox(text: &str) -> Result<Mailbox, String> {
    let shown = shorten(&text.escape_debug().to_string(), 80);
    if text.contains(char::is_control) {
        return Err(format!(
            "\"{shown}\" has a line break or another control character in it. Give the address alone"
        ));
    }
    text.trim().parse().map_err(|_| format!("\"{shown}\" is not an e-mail address such as ann@example.org"))
}

impl Mail {
    pub fn bytes(&self, from: &str, to: &str) -> Result<Vec<u8>, String> {
        let (name, content) = self.attachment.clone();
        let body = MultiPart::mixed()
            .multipart(MultiPart::alternative_plain_html(self.text.clone(), self.html.clone()));
        let body = body.singlepart(Attachment::new(name).body(content, ContentType::TEXT_HTML));
        let from = mailbox(from)?;
        let subject = shorten(&self.subject.replace(char::is_control, " "), 150);
        let id = format!("<{:032x}@{}>", fastrand::u128(..), from.email.domain());
        let message = Message::builder()
            .from(from)
            .to(mailbox(to)?)
            .subject(subject)
            .message_id(Some(id))
            .multipart(body);
        message.map(|message| message.formatted()).map_err(|error| error.to_string())
    }
}

pub struct Connection(AsyncSmtpConnection);

fn classify(error: &lettre::transport::smtp::Error, otherwise: fn(String) -> Undelivered) -> Undelivered {
    let words = shorten(&error.to_string(), 200);
    if error.is_permanent() || error.is_client() {
        Undelivered::Refused(words)
    } else if error.is_transient() {
        Undelivered::Passing(words)
    } else {
        otherwise(words)
    }
}

impl Connection {
    /// A password is never sent before the connection is encrypted, unless the server is on this machine and that was asked for.
    pub async fn open(smtp: &Smtp, sender: &str) -> Result<Self, Undelivered> {
        // Some relays refuse a client that calls itself localhost.
        let domain = mailbox(sender).map_err(Undelivered::Refused)?.email.domain().to_owned();
        let hello = ClientId::Domain(url::Host::parse(&domain).map_or(domain, |ascii| ascii.to_string()));
        let open = async {
            let tls = || TlsParameters::new(smtp.host.clone());
            let wrapped = (smtp.security == Security::Tls).then(tls).transpose()?;
            let mut connection = AsyncSmtpConnection::connect_tokio1(
                (smtp.host.as_str(), smtp.port),
                Some(PATIENCE),
                &hello,
                wrapped,
                None,
            )
            .await?;
            if smtp.security == Security::StartTls {
                connection.starttls(tls()?, &hello).await?;
            }
            if let Some((user, password)) = smtp.login.clone() {
                connection
                    .auth(&[Mechanism::Plain, Mechanism::Login], &Credentials::new(user, password))
                    .await?;
            }
            Ok(Self(connection))
        };
        let opened = tokio::time::timeout(PATIENCE, open)
            .await
            .map_err(|_| Undelivered::Passing("the server did not answer".to_owned()))?;
        opened.map_err(|error| classify(&error, Undelivered::Passing))
    }

    pub async fn send(mut self, from: &str, to: &str, message: &[u8]) -> Result<(), Undelivered> {
        let address = |text: &str| -> Result<Address, _> {
            mailbox(text).map(|mailbox| mailbox.email).map_err(Undelivered::Refused)
        };
        let envelope = Envelope::new(Some(address(from)?), vec![address(to)?])
            .map_err(|error| Undelivered::Refused(error.to_string()))?;
        let sent = tokio::time::timeout(PATIENCE * 2, self.0.send(&envelope, message)).await;
        sent.map_err(|_| Undelivered::Unknown("the server stopped answering".to_owned()))?
            .map_err(|error| classify(&error, Undelivered::Unknown))?;
        let _ = tokio::time::timeout(Duration::from_secs(2), self.0.quit()).await;
        Ok(())
    }
}
