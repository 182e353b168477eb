//! Asks the built-in notes, watches the mission, and checks a quote: `cargo run --example ask`.

use corrobora::{BoxError, Corrobora, Request};
use futures_util::StreamExt;

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let home = tempfile::tempdir()?;
    let corrobora = Corrobora::builder().home(&home).offline(true).local_models(false).open().await?;
    let mission = corrobora.start(Request::ask("Why did Rome fall?").sample()).await?;

    let mut events = mission.events();
    while let Some(event) = events.next().await {
        if event.kind == "narration" {
            println!("{}", event.json["text"]);
        }
    }

    let report = mission.report().await?;
    let quote = report.answer().and_then(|answer| answer.quotes.into_iter().next()).ok_or("no answer")?;
    let source = report.source(&quote.source).ok_or("no source")?;
    assert_eq!(source.text[quote.range], quote.text);
    println!("{}", report.markdown());
    Ok(())
}
