//! The ways in which a chat server may differ from what is usual for its vendor.

/// How a server differs from what is usual for its vendor. Only its refusals tell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Dialect {
    /// Of `max_tokens` and `max_completion_tokens`, it takes the other.
    pub other_cap_name: bool,
    /// It takes no schema, only the wish for JSON.
    pub plain_json: bool,
    /// The model says nothing unless it may think first.
    pub must_think: bool,
    /// The model refuses a cap on its reply that leaves room to reason.
    pub short_replies: bool,
}
