//! Confirms and sends a report by mail, and shows the outbox.

use std::io::IsTerminal;

use super::Exit;
use super::output::Output;
use crate::app::{App, AppError, Parcel};
use crate::config::Settings;
use crate::domain::MissionId;
use crate::engine::Ended;
use crate::store::{Delivery, Letter};

/// Refuses beforehand a mail that nobody could confirm.
pub fn check(settings: &Settings) -> Result<(), AppError> {
    match settings.email.is_empty() || settings.yes || std::io::stdin().is_terminal() {
        true => Ok(()),
        false => {
            Err(AppError::Usage("there is no terminal at which to confirm the mail. Add --yes".to_owned()))
        }
    }
}

/// Mails the report to those whom the mission, or this run, names. It gives `exit`, unless a letter was not sent.
pub async fn send(
    app: &App,
    ended: &Ended,
    alerts: &[String],
    exit: Exit,
    output: &Output,
) -> Result<Exit, AppError> {
    let Some((report, sources)) = &ended.report else { return Ok(exit) };
    let settings = app.settings_of(&report.id).await?;
    if settings.email.is_empty() {
        return Ok(exit);
    }
    check(&settings)?;
    let page = if output.quotes_only {
        crate::render::html_of_quotes(report, sources)
    } else {
        crate::render::html(report, sources)
    };
    let parcel = Parcel::new(settings.email, report, page, alerts);
    if !settings.yes {
        output.tell(&format!("\n{}\nSend it? [y/N]", parcel.details()));
        let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await;
        if !matches!(answer, Ok(Some(Ok(line))) if ["y", "yes"].contains(&line.trim().to_lowercase().as_str()))
        {
            output.tell(&format!(
                "Nothing was sent. To send it later: corrobora email {} --to ADDRESS",
                report.id
            ));
            return Ok(exit);
        }
    }
    let began = chrono::Utc::now();
    let letters = app.mail(parcel).await?;
    letters.iter().for_each(|letter| match letter.state {
        Delivery::Sent if letter.updated_at < began => {
            output.remark(&format!("{} earlier, and not again", line(letter)))
        }
        Delivery::Sent => output.remark(&line(letter)),
        _ => output.tell(&line(letter)),
    });
    Ok(if letters.iter().all(|letter| letter.state == Delivery::Sent) { exit } else { Exit::Failed })
}

pub async fn email(app: &App, id: &MissionId, output: &Output) -> Result<Exit, AppError> {
    send(app, &app.engine()?.ended(id).await?, &[], Exit::Done, output).await
}

pub async fn outbox(app: &App, send: bool, again: Option<i64>, output: &Output) -> Result<Exit, AppError> {
    let letters = app.outbox(send || again.is_some(), again).await?;
    if letters.is_empty() {
        output.remark("The outbox is empty.");
    }
    letters.iter().try_for_each(|letter| output.record(letter, || line(letter)))?;
    let is_stuck = |letter: &Letter| {
        (send && letter.state == Delivery::Queued)
            || (Some(letter.number) == again && letter.state != Delivery::Sent)
    };
    Ok(if letters.iter().any(is_stuck) { Exit::Failed } else { Exit::Done })
}

fn line(Letter { number, recipient, subject, state, error, .. }: &Letter) -> String {
    let (why, again) = (
        error.iter().map(|error| format!(" ({error})")).collect::<String>(),
        format!("corrobora outbox --resend {number}"),
    );
    let state = match state {
        Delivery::Sent => "sent".to_owned(),
        Delivery::Sending => "being sent".to_owned(),
        Delivery::Queued => format!("queued{why}. To try now: corrobora outbox --send"),
        Delivery::Failed => format!("failed{why}. To try again: {again}"),
        Delivery::OutcomeUnknown => format!("outcome unknown{why}. If it did not arrive: {again}"),
    };
    format!("Letter {number} to {recipient}, “{subject}”: {state}")
}
