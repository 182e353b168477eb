//! Adds a search provider and a specialist: `cargo run --example extend`. The facts are invented.

use corrobora::{BoxError, Corrobora, Findings, Hit, Request};
use serde_json::{Value, json};

async fn intranet(_query: String) -> Result<Vec<Hit>, BoxError> {
    let text = "The Varde Bridge is 1,149 m long and opened in 1987.";
    Ok(vec![Hit::document("https://intranet.example/bridges", "Bridge register", text)])
}

async fn tides(payload: Value) -> Result<Findings, BoxError> {
    let sentence = format!("High water at {} is at 14:05.", payload["port"].as_str().ok_or("no port")?);
    let findings = Findings::new(json!({"high_water": "14:05"})).source("urn:tides", "Tide table", &sentence);
    Ok(findings.claim(&sentence, "urn:tides", &sentence))
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let home = tempfile::tempdir()?;
    let builder = Corrobora::builder().home(&home).offline(true).local_models(false);
    let (input, output) = (json!({"required": ["port"]}), json!({"required": ["high_water"]}));
    let corrobora =
        builder.search("intranet", intranet).specialist("tides", input, output, tides).open().await?;

    let tide = Request::specialist("tides", json!({"port": "Varde"}));
    for (request, fact) in [(Request::ask("How long is the Varde Bridge?"), "1,149"), (tide, "14:05")] {
        let answer = corrobora.start(request).await?.report().await?.answer().ok_or("no answer")?;
        assert!(answer.holds && answer.text.contains(fact));
        println!("{} ({})", answer.text, answer.verdict);
    }
    Ok(())
}
