//! A tokenizer and a graph: a text or a pair of texts in, logits out.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use std::{slice, thread};

use flate2::read::GzDecoder;
use memmap2::Mmap;
use rten::{Model, ModelOptions, RunOptions, ThreadPool, Value};
use tokenizers::{Encoding, Tokenizer, TruncationParams};

use super::catalog::Spec;
use super::{Error, int8, weights};

/// English averages under five bytes a token, so text beyond this would be truncated anyway.
const MAX_BYTES_PER_TOKEN: usize = 12;

type Failure = Box<dyn std::error::Error + Send + Sync>;

thread_local! {
    /// A call uses one core, so that the caller alone decides how many are busy.
    static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

/// A model that is loaded by its first use. A failure to load is remembered too.
pub struct Encoder {
    spec: &'static Spec,
    folder: PathBuf,
    loaded: OnceLock<Result<Loaded, Error>>,
}

struct Loaded {
    tokenizer: Tokenizer,
    // Borrows from `_data`, so it must be declared, and thus dropped, first.
    model: Model,
    _data: Mmap,
}

impl Encoder {
    pub fn new(spec: &'static Spec, models: &Path) -> Self {
        Self { spec, folder: spec.folder(models), loaded: OnceLock::new() }
    }

    /// Runs one text or one pair. If it is too long, the longer text loses its end.
    pub fn run(&self, first: &str, second: Option<&str>) -> Result<(Encoding, Vec<f32>), Error> {
        let limit = self.spec.max_tokens * MAX_BYTES_PER_TOKEN;
        let first = &first[..first.floor_char_boundary(limit)];
        let second = second.map(|text| &text[..text.floor_char_boundary(limit)]);
        let pool = POOL.with(Arc::clone);
        // A rayon worker that waits for rten's pool takes on other jobs meanwhile, and would
        // deadlock on one that waits for this load. A plain thread just waits, and its `join`
        // turns a panic in a dependency into an error.
        thread::scope(|scope| {
            let work = || {
                let loaded = self.loaded.get_or_init(|| self.load());
                let loaded = loaded.as_ref().map_err(Error::clone)?;
                let started = Instant::now();
                let (encoding, logits) =
                    loaded.run(first, second, pool).map_err(|error| self.failed(error))?;
                tracing::debug!(model = self.spec.repo, tokens = encoding.len(), took = ?started.elapsed(), "ran");
                Ok((encoding, logits))
            };
            let spawned = thread::Builder::new().spawn_scoped(scope, work);
            let outcome = spawned.map_err(|error| self.failed(error))?.join();
            outcome.map_err(|_| self.failed("it panicked"))?
        })
    }

    /// Runs one pair through a model that gives `N` logits for the pair as a whole.
    pub fn classify<const N: usize>(&self, first: &str, second: &str) -> Result<[f32; N], Error> {
        let (_, logits) = self.run(first, Some(second))?;
        let wrong_shape = |_| self.failed("it gave the wrong number of logits");
        logits.try_into().map_err(wrong_shape)
    }

    fn load(&self) -> Result<Loaded, Error> {
        let started = Instant::now();
        let path = self.folder.join(self.spec.data.name);
        let file = weights::open(&path, &self.spec.data)?;
        // SAFETY: data files are replaced by renaming and never written in place.
        let data = unsafe { Mmap::map(&file) }.map_err(|error| Error::io(&path, error))?;
        // SAFETY: only the model sees this slice, and it is dropped before the mapping is.
        let bytes: &'static [u8] = unsafe { slice::from_raw_parts(data.as_ptr(), data.len()) };
        let path = self.folder.join(self.spec.tokenizer.name);
        weights::verify(&path, &self.spec.tokenizer)?;
        let tokenizer = load_tokenizer(&path, self.spec).map_err(|error| self.failed(error))?;
        let model = load_model(&file, bytes, self.spec).map_err(|error| self.failed(error))?;
        tracing::debug!(model = self.spec.repo, took = ?started.elapsed(), "loaded");
        Ok(Loaded { tokenizer, model, _data: data })
    }

    fn failed(&self, reason: impl ToString) -> Error {
        Error::Inference { model: self.spec.repo, reason: reason.to_string() }
    }
}

impl Loaded {
    fn run(
        &self,
        first: &str,
        second: Option<&str>,
        pool: Arc<ThreadPool>,
    ) -> Result<(Encoding, Vec<f32>), Failure> {
        let encoding = match second {
            Some(second) => self.tokenizer.encode((first, second), true)?,
            None => self.tokenizer.encode(first, true)?,
        };
        let mut inputs = Vec::new();
        // Graphs take token ids and then, only if the model uses them, segment ids.
        let columns = [encoding.get_ids(), encoding.get_type_ids()];
        for (&node, column) in self.model.input_ids().iter().zip(columns) {
            let column: Vec<i32> = column.iter().map(|id| id.cast_signed()).collect();
            inputs.push((node, Value::from_shape([1, column.len()], column)?.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(pool));
        let outputs = [self.model.node_id("logits")?];
        let [logits] = self.model.run_n(inputs, outputs, Some(options))?;
        let (_, logits) = logits.into_shape_vec::<f32, 2>()?;
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err("it gave a logit that is not a number".into());
        }
        Ok((encoding, logits))
    }
}

fn load_tokenizer(path: &Path, spec: &Spec) -> Result<Tokenizer, Failure> {
    let mut tokenizer = Tokenizer::from_file(path)?;
    // A "[SEP]" in a web page is text, not a separator.
    tokenizer.set_encode_special_tokens(true);
    // The graphs take no attention mask, so padding would be read as text.
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams {
        max_length: spec.max_tokens,
        ..TruncationParams::default()
    }))?;
    Ok(tokenizer)
}

fn load_model(file: &File, data: &'static [u8], spec: &Spec) -> Result<Model, Failure> {
    let mut graph = Vec::new();
    GzDecoder::new(spec.graph).read_to_end(&mut graph)?;
    let mut options = ModelOptions::with_all_ops();
    // Only integers are prepacked, which copies them. A graph of floats is arranged to use the mapped file in place.
    if let Some(matrices) = spec.int8_matrices {
        let matrices: Vec<int8::Matrix> = serde_json::from_str(matrices)?;
        options.prepack_weights(true).external_data(int8::LOCATION, int8::quantise(file, &matrices)?);
    }
    Ok(options.external_data_static(spec.data.name, data).load(graph)?)
}
