//! The models, each pinned to one revision, and their weight-free graphs.
//!
//! A graph refers to weights by their offset, so a new pin needs a new run of `export_graphs.py`.

use std::path::{Path, PathBuf};

use crate::domain::ModelFamily;
use crate::text::Need;

/// A file whose content is known in advance.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub name: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

/// One model.
#[derive(Clone, Copy)]
pub struct Spec {
    /// `owner/name` on the model hub.
    pub repo: &'static str,
    pub revision: &'static str,
    /// An SPDX identifier.
    pub licence: &'static str,
    /// Downloaded and kept.
    pub tokenizer: Pin,
    /// Downloaded, and needed only to make `data`.
    pub safetensors: Pin,
    /// Made by [`convert`](super::weights::convert).
    pub data: Pin,
    /// Gzipped ONNX.
    pub(super) graph: &'static [u8],
    /// The weights that the graph expects as integers, as a JSON list of `int8::Matrix`.
    pub(super) int8_matrices: Option<&'static str>,
    /// For both texts together. Below the model's own limit, to bound the cost of a call.
    pub(super) max_tokens: usize,
}

impl Spec {
    /// Where this model's files are kept under the `models` folder.
    pub fn folder(&self, models: &Path) -> PathBuf {
        let mut folder = models.to_owned();
        folder.extend(self.repo.split('/'));
        folder
    }

    /// The path of one of the files to download, on the model hub or a mirror of it.
    pub fn url_path(&self, file: &Pin) -> String {
        format!("/{}/resolve/{}/{}", self.repo, self.revision, file.name)
    }
}

/// The model that meets `need`.
pub fn meeting(need: Need) -> &'static Spec {
    match need {
        Need::Embedding(ModelFamily::English) => &EMBED,
        Need::Embedding(ModelFamily::Multilingual) => &EMBED_MULTILINGUAL,
        Need::Reranking(ModelFamily::English) => &RERANK,
        Need::Reranking(ModelFamily::Multilingual) => &RERANK_MULTILINGUAL,
        Need::Spans => &SPAN,
        Need::Inference | Need::InferenceIfFetched => &NLI,
    }
}

/// Ranks passages for a question.
pub const RERANK: Spec = Spec {
    repo: "cross-encoder/ms-marco-MiniLM-L6-v2",
    revision: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    licence: "Apache-2.0",
    tokenizer: Pin {
        name: "tokenizer.json",
        size: 711_396,
        sha256: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    },
    safetensors: Pin {
        name: "model.safetensors",
        size: 90_870_598,
        sha256: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
    data: Pin {
        name: "weights.data",
        size: 90_854_404,
        sha256: "bd92b4348dd79ec131e18f7846afb0ac473727bdad91cf545b067e575508fcc7",
    },
    graph: include_bytes!("graphs/rerank.onnx.gz"),
    int8_matrices: Some(include_str!("graphs/rerank.int8.json")),
    max_tokens: 256,
};

/// Judges entailment and contradiction.
pub const NLI: Spec = Spec {
    repo: "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    revision: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    licence: "MIT",
    tokenizer: Pin {
        name: "tokenizer.json",
        size: 8_656_646,
        sha256: "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
    },
    safetensors: Pin {
        name: "model.safetensors",
        size: 368_877_646,
        sha256: "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    },
    data: Pin {
        name: "weights.data",
        size: 737_697_804,
        sha256: "c5fb7433a58f184badc7107fb656783ed9afc0f4b8d00a49eadc297770c3f167",
    },
    graph: include_bytes!("graphs/nli.onnx.gz"),
    int8_matrices: None,
    max_tokens: 256,
};

/// Finds the words that answer a question.
pub const SPAN: Spec = Spec {
    repo: "deepset/tinyroberta-squad2",
    revision: "12b287c9df677e28b07f0a023850dba68c997dbf",
    licence: "CC-BY-4.0",
    tokenizer: Pin {
        name: "tokenizer.json",
        size: 1_355_881,
        sha256: "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
    },
    safetensors: Pin {
        name: "model.safetensors",
        size: 326_133_904,
        sha256: "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
    },
    data: Pin {
        name: "weights.data",
        size: 326_117_384,
        sha256: "e710a6083a14188da98e9fa00a43c9db977a694881e7a9f67b946618c346ec4b",
    },
    graph: include_bytes!("graphs/span.onnx.gz"),
    int8_matrices: Some(include_str!("graphs/span.int8.json")),
    max_tokens: 384,
};

/// Turns an English text into a vector of its meaning.
pub const EMBED: Spec = Spec {
    repo: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    licence: "Apache-2.0",
    tokenizer: Pin {
        name: "tokenizer.json",
        size: 466_247,
        sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
    safetensors: Pin {
        name: "model.safetensors",
        size: 90_868_376,
        sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    },
    data: Pin {
        name: "weights.data",
        size: 90_852_864,
        sha256: "c0ea33e8ff1e4653e24cead32b60307dddff61a40bb71e19b666d6797311658f",
    },
    graph: include_bytes!("graphs/embed.onnx.gz"),
    int8_matrices: Some(include_str!("graphs/embed.int8.json")),
    max_tokens: 192,
};

/// The same for some fifty languages, whose vectors can be compared with each other.
pub const EMBED_MULTILINGUAL: Spec = Spec {
    repo: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    licence: "Apache-2.0",
    tokenizer: Pin {
        name: "tokenizer.json",
        size: 9_081_518,
        sha256: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    safetensors: Pin {
        name: "model.safetensors",
        size: 470_641_600,
        sha256: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    data: Pin {
        name: "weights.data",
        size: 470_615_040,
        sha256: "eb826824aef88200a150290bfacb310370453e5d78a759b48164796c994c90bf",
    },
    graph: include_bytes!("graphs/embed-multilingual.onnx.gz"),
    int8_matrices: Some(include_str!("graphs/embed-multilingual.int8.json")),
    max_tokens: 128,
};

/// Ranks passages for a question, each in any of many languages.
pub const RERANK_MULTILINGUAL: Spec = Spec {
    repo: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision: "1427fd652930e4ba29e8149678df786c240d8825",
    licence: "Apache-2.0",
    tokenizer: Pin {
        name: "tokenizer.json",
        size: 17_082_660,
        sha256: "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
    },
    safetensors: Pin {
        name: "model.safetensors",
        size: 470_592_698,
        sha256: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    },
    data: Pin {
        name: "weights.data",
        size: 470_564_356,
        sha256: "2662f9f0794d5d9b2616dbc433d6751308fbb8ae892f4704bfbb470c36ee42b2",
    },
    graph: include_bytes!("graphs/rerank-multilingual.onnx.gz"),
    int8_matrices: Some(include_str!("graphs/rerank-multilingual.int8.json")),
    max_tokens: 256,
};
