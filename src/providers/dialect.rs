//! The ways in which a chat server may differ from what is usual for its vendor.

/// These are learnt from the requests that a server rejects, since none declares them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dialect {
    /// It wants `max_tokens` where its vendor usually takes `max_completion_tokens`, or the reverse.
    pub other_cap_name: bool,
    /// It can be asked for JSON, but rejects a schema.
    pub plain_json: bool,
    /// The model says nothing unless it may think first.
    pub must_think: bool,
    /// The model rejects a cap on its reply that is high enough to leave room for reasoning.
    pub short_replies: bool,
}
