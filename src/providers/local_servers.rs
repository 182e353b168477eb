//! Asks a model server on the user's machine which models it has.

use super::{Endpoint, Service, ollama, openai, reply};
use crate::domain::Outcome;
use crate::net::{Request, Response};

pub struct LocalServer {
    /// Its name is also the prefix of `--model`.
    pub service: &'static Service,
    /// What to tell the user if it has no model.
    pub advice: &'static str,
    path: &'static str,
    /// Where the reply lists the models, and the member that names each.
    list: &'static str,
    name: &'static str,
}

pub static ALL: [LocalServer; 2] = [
    LocalServer {
        service: &ollama::SERVICE,
        advice: "Run `ollama pull qwen3`, and pass --model ollama:qwen3.",
        path: "/api/tags",
        list: "/models",
        name: "name",
    },
    LocalServer {
        service: &openai::LM_STUDIO,
        advice: "Download a model in LM Studio, and pass --model lmstudio:NAME.",
        path: "/v1/models",
        list: "/data",
        name: "id",
    },
];

impl LocalServer {
    pub fn request(&self, endpoint: &Endpoint) -> Request {
        Request::get(endpoint.at(self.path))
    }

    /// Those that only embed cannot write, and Ollama's cloud models do not run here, so both are left out.
    pub fn parse(&self, response: &Response) -> Outcome<Vec<String>> {
        let body = reply::json(response)?;
        let names = reply::list(&body, self.list, response)?
            .iter()
            .filter_map(|model| reply::text(&model[self.name]));
        Ok(names.filter(|name| !name.contains("embed") && !name.ends_with("cloud")).collect())
    }
}
