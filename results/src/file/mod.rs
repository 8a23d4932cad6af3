//! Result files on disk.

mod abridging;

use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::disk::write_atomically;
use crate::model::{Method, Module, Results, SweepPoint};
use crate::{Error, version_1};
use abridging::SharedKinds;

const FORMAT: &str = "irweigh-results";
const VERSION: u64 = 2;

/// Read first and alone, so that a newer file is called newer whatever else has changed in it.
#[derive(Deserialize)]
struct Header {
    #[serde(default)]
    format: Value,
    #[serde(default)]
    version: Value,
}

/// What `results.json` holds: everything that one run of irweigh measured.
#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ResultFile {
    /// Always `irweigh-results`.
    format: String,
    /// The version of the format, which is 2.
    version: u64,
    /// False in the file that an interrupted run leaves. What it holds is still valid.
    finished: bool,
    /// Where and how the figures were taken.
    method: Method,
    /// The kinds of each subject, by its name, if all its measurements have kinds of the same
    /// names. A measurement's own `kinds` are then only those whose layout differs from these.
    #[serde(default, skip_serializing_if = "SharedKinds::is_empty")]
    kinds: SharedKinds,
    /// The modules, in the order in which they were given.
    modules: Vec<Module>,
    /// Lookup time against table size.
    #[serde(default)]
    sweep: Vec<SweepPoint>,
}

impl From<Results> for ResultFile {
    fn from(mut results: Results) -> Self {
        let kinds = abridging::abridge(&mut results);
        let Results { finished, method, modules, sweep } = results;
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            finished,
            method,
            kinds,
            modules,
            sweep,
        }
    }
}

impl From<ResultFile> for Results {
    fn from(file: ResultFile) -> Self {
        let ResultFile { version, finished, method, kinds, modules, sweep, .. } = file;
        let mut results = Self { finished, method, modules, sweep };
        abridging::restore(&mut results, &kinds);
        if version == 1 {
            version_1::convert_results(&mut results);
        }
        results.share_kinds();
        results
    }
}

impl Results {
    /// Reads a result file of this version or an earlier one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = fs::read(path).map_err(|cause| Error::Read(path.into(), cause))?;
        let (json, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let damaged = |cause: &dyn ToString| Error::Damaged(path.into(), cause.to_string());
        match json.trim_ascii_start().chars().next() {
            Some('{') if malformed => {
                return Err(damaged(&format!("it is not valid {}", encoding.name())));
            }
            Some('{') => {}
            Some(_) => return Err(Error::NotResults(path.into())),
            None => return Err(damaged(&"it is empty")),
        }
        let header: Header = serde_json::from_str(&json).map_err(|cause| damaged(&cause))?;
        match (header.format.as_str(), header.version.as_u64()) {
            (Some(FORMAT), Some(1..=VERSION)) => {
                let file = serde_json::from_str::<ResultFile>(&json);
                Ok(file.map_err(|cause| damaged(&cause))?.into())
            }
            (Some(FORMAT), Some(found @ 1..)) => {
                Err(Error::Newer { path: path.into(), found, known: VERSION })
            }
            (Some(FORMAT), _) => Err(damaged(&"it has no version")),
            _ => Err(Error::NotResults(path.into())),
        }
    }

    /// Writes a result file, atomically.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let json = serde_json::to_string(&ResultFile::from(self.clone()));
        let json = json.map_err(|cause| Error::Write(path.into(), cause.into()))?;
        write_atomically(path, &(json + "\n"))
    }
}

/// Whether a file that starts so names the result format, of any version, whole or damaged.
pub fn has_result_format(start: &str, path: &Path) -> io::Result<bool> {
    if start.starts_with(&format!(r#"{{"format":"{FORMAT}","#)) {
        return Ok(true);
    }
    // Another program may have indented it, sorted its keys or changed its encoding.
    let bytes = fs::read(path)?;
    let (json, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(serde_json::from_str(&json).is_ok_and(|header: Header| header.format == FORMAT))
}
