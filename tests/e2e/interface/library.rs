//! The Rust API of each release. Nothing here is run: the test is that it compiles.
//!
//! A release that adds to the API adds lines here, and changes none.

#![expect(dead_code, reason = "these functions only have to compile")]

use std::fmt::Debug;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::process::ExitCode;

use corrobora::{
    BoxError, Builder, Claim, Corrobora, Error, Event, Findings, Hit, Mission, Quote, Report, Request, Source,
};
use futures_util::stream::BoxStream;
use serde_json::Value;

fn crosses_threads<T: Send + Sync + Unpin + 'static>() {}
fn is_clone<T: Clone>() {}
fn is_plain_data<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
fn is_error<T: std::error::Error + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}

/// The future has to be `Send`, or a program could not await it in a spawned task.
fn resolves_to<T>(_: impl Future<Output = T> + Send) {}

fn traits() {
    crosses_threads::<Builder>();
    crosses_threads::<Corrobora>();
    crosses_threads::<Mission>();
    is_clone::<Corrobora>();
    is_clone::<Mission>();
    is_plain_data::<Claim>();
    is_plain_data::<Event>();
    is_plain_data::<Findings>();
    is_plain_data::<Hit>();
    is_plain_data::<Quote>();
    is_plain_data::<Report>();
    is_plain_data::<Request>();
    is_plain_data::<Source>();
    is_error::<Error>();
    let _: Builder = Default::default();
}

fn plain_functions() {
    let _: fn() -> ExitCode = corrobora::main;
    let _: fn() -> Builder = Corrobora::builder;
    let _: fn(Builder, &str, &str) -> Builder = Builder::set;
    let _: fn(&str) -> Request = Request::ask;
    let _: fn(&str) -> Request = Request::of_kind;
    let _: fn(&Mission) -> &str = Mission::id;
    let _: fn(&Mission) -> BoxStream<'static, Event> = Mission::events;
    let _: fn(&Report) -> Option<Claim> = Report::answer;
    let _: fn(&Report) -> Vec<Claim> = Report::claims;
    let _: fn(&Report, &str) -> Option<Source> = Report::source;
    let _: fn(&Report) -> Vec<String> = Report::gaps;
    let _: fn(&Report) -> String = Report::markdown;
    let _: fn(&Report) -> String = Report::html;
    let _: fn(&Report) -> Value = Report::json;
    let _: fn(&str) -> Hit = Hit::page;
    let _: fn(&str, &str, &str) -> Hit = Hit::document;
    let _: fn(Value) -> Findings = Findings::new;
    let _: fn(Findings, &str, &str, &str) -> Findings = Findings::source;
    let _: fn(Findings, &str, &str, &str) -> Findings = Findings::claim;
    let _: fn(Findings, &str) -> Findings = Findings::gap;
}

fn async_functions(builder: Builder, corrobora: &Corrobora, mission: &Mission, request: Request, id: &str) {
    resolves_to::<Result<Corrobora, Error>>(Builder::open(builder));
    resolves_to::<Result<Mission, Error>>(Corrobora::start(corrobora, request));
    resolves_to::<Result<Mission, Error>>(Corrobora::mission(corrobora, id));
    resolves_to::<Result<Report, Error>>(Mission::report(mission));
    resolves_to::<Result<(), Error>>(Mission::pause(mission));
    resolves_to::<Result<(), Error>>(Mission::resume(mission));
    resolves_to::<Result<(), Error>>(Mission::cancel(mission));
}

// Each generic function is called with no more than its released bounds, so a stricter bound fails.

fn home(builder: Builder, folder: impl AsRef<Path>) -> Builder {
    Builder::home(builder, folder)
}

fn parser(builder: Builder, program: impl AsRef<Path>) -> Builder {
    Builder::parser(builder, program)
}

fn with(request: Request, name: &str, value: impl Into<Value>) -> Request {
    Request::with(request, name, value)
}

fn search<F>(
    builder: Builder,
    name: &'static str,
    run: impl Fn(String) -> F + Send + Sync + 'static,
) -> Builder
where
    F: Future<Output = Result<Vec<Hit>, BoxError>> + Send + 'static,
{
    Builder::search::<F>(builder, name, run)
}

fn specialist<F>(
    builder: Builder,
    name: &str,
    input: Value,
    output: Value,
    run: impl Fn(Value) -> F + Send + Sync + 'static,
) -> Builder
where
    F: Future<Output = Result<Findings, BoxError>> + Send + 'static,
{
    Builder::specialist::<F>(builder, name, input, output, run)
}

fn fields(event: Event, claim: Claim, quote: Quote, source: Source) {
    let _: u64 = event.seq;
    let _: String = event.kind;
    let _: Value = event.json;
    let _: String = claim.text;
    let _: String = claim.verdict;
    let _: bool = claim.holds;
    let _: Vec<Quote> = claim.quotes;
    let _: String = quote.source;
    let _: String = quote.text;
    let _: Range<usize> = quote.range;
    let _: String = source.id;
    let _: String = source.uri;
    let _: String = source.title;
    let _: String = source.text;
}

fn errors(boxed: Vec<BoxError>) {
    let _: fn(String) -> Error = Error::Invalid;
    let _: fn(String) -> Error = Error::Stopped;
    let _: fn(String) -> Error = Error::Other;
    // A bare box would be coerced, and so would hide a change of the alias. One in a list is not.
    let _: Vec<Box<dyn std::error::Error + Send + Sync>> = boxed;
}

mod added_in_0_2_0 {
    use corrobora::{Conflict, Depth, EventKind, Gap, Query, ReportStatus, Section, State, Status, Verdict};

    use super::*;

    fn builders(builder: Builder, request: Request, earlier: &Mission) {
        let builder = builder.offline(true).local_models(false).depth(Depth::Quick);
        let _: Builder =
            builder.search_provider("own", |_: Query| async { Ok::<Vec<Hit>, BoxError>(Vec::new()) });
        let _: Request = request.docs("a").url("b").follow_up(earlier).sample().web(true).depth(Depth::Deep);
        let _: [Request; 2] = [Request::audit("a"), Request::market("b")];
    }

    fn missions(corrobora: &Corrobora, mission: Mission) {
        let _: Option<&str> = corrobora.settings_notice();
        resolves_to::<Result<Vec<Status>, Error>>(corrobora.list());
        resolves_to::<Result<Status, Error>>(mission.status());
        resolves_to::<Result<(), Error>>(mission.retry());
        resolves_to::<Result<Mission, Error>>(mission.refresh());
        resolves_to::<Result<(), Error>>(mission.delete());
    }

    fn accessors(report: &Report, event: &Event, claim: &Claim) {
        let _: ReportStatus = report.status();
        let _: Vec<Claim> = report.summary();
        let _: Vec<Section> = report.sections();
        let _: Vec<Conflict> = report.conflicts();
        let _: Vec<Source> = report.sources();
        let _: Vec<Gap> = report.gap_details();
        let _: String = report.html_quotes_only();
        let _: EventKind = event.kind();
        let _: Verdict = claim.verdict();
    }

    fn fields(status: Status, gap: Gap, section: Section, conflict: Conflict, quote: Quote, query: Query) {
        let _: (String, String, State, Option<Gap>) = (status.id, status.title, status.state, status.failure);
        let _: (String, String, Option<String>, bool) =
            (gap.subject, gap.message, gap.remedy, gap.is_retryable);
        let _: (String, Vec<Claim>) = (section.title, section.claims);
        let _: Option<&Option<String>> = conflict.sides.first().map(|side| &side.context);
        let _: (Option<u32>, Option<u32>, Option<String>) = (quote.page, quote.line, quote.heading);
        let _: (String, Vec<String>, String, usize) = (query.text, query.keywords, query.lang, query.limit);
        let _: [Option<String>; 2] = [query.since, query.until];
    }
}
