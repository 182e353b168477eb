//! A model writes its reply's members in the order of the schema, so it must find the thought before the action there.
//!
//! `serde_json` sorts members by name, and its `preserve_order` would change the hash of every stored request.

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::reply;
use crate::net::Body;

/// `body` with the `properties` of each schema in it in the order of that schema's `required`.
pub fn body(body: &Value) -> Body {
    Body::JsonText(serde_json::to_string(&Ordered { value: body, order: &[] }).unwrap_or_default())
}

struct Ordered<'a> {
    value: &'a Value,
    /// The names of the members that come first.
    order: &'a [Value],
}

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(object) = self.value.as_object() else { return self.value.serialize(serializer) };
        let mut members: Vec<(&String, &Value)> = object.iter().collect();
        members.sort_by_key(|(name, _)| self.order.iter().position(|own| own == *name).unwrap_or(usize::MAX));
        serializer.collect_map(members.into_iter().map(|(name, value)| {
            let order = if name == "properties" { reply::items(&self.value["required"]) } else { &[] };
            (name, Ordered { value, order })
        }))
    }
}
