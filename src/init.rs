//! `pegasus init`: a first test, a settings file and a workflow for a mod that exists.

use crate::mod_source::{self, Entry};
use crate::wording::quoted;
use crate::{io, project};
use anyhow::{Context, Result, bail, ensure};
use std::path::{Path, PathBuf};

const TESTS: &str = "pegasus_tests.qc";
pub(crate) const SETTINGS: &str = include_str!("../qc/template/pegasus.toml");
pub(crate) const WORKFLOW: &str = ".github/workflows/pegasus.yml";
/// A released program knows where it was built, and so where its action is.
const REPOSITORY: Option<&str> = option_env!("GITHUB_REPOSITORY");
const ANY_REPOSITORY: &str = "OWNER/pegasus";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The mod's folder, with a progs.src in it or one level down
    #[arg(value_name = "MOD", default_value = ".")]
    folder: PathBuf,
}

pub(crate) fn main(Arguments { folder }: &Arguments) -> Result<()> {
    let entry = mod_source::find(folder)?;
    ensure!(folder.is_dir(), "{} is a file; name the mod's folder", folder.display());
    let Entry::Source(list) = entry else {
        bail!("{} has no progs.src, and tests need the source", folder.display());
    };
    // GitHub looks for workflows at the top of a repository.
    let real = folder.canonicalize()?;
    let top = real.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&real);
    let way_down = real.strip_prefix(top)?;
    let way_up: PathBuf = way_down.iter().map(|_| "..").collect();
    let include = format!(
        "\n# Compiled after the mod's own files, by `pegasus test` alone.\ninclude = \"{TESTS}\"\n"
    );
    let settings = std::fs::read(folder.join(project::FILE));
    let lacks_tests = settings.is_ok_and(|text| !pegasus_text::readable(&text).contains(TESTS));
    for (path, text) in [
        (list.with_file_name(TESTS), include_str!("../qc/template/first_test.qc").into()),
        (folder.join(project::FILE), SETTINGS.to_owned() + &include),
        (folder.join(way_up).join(WORKFLOW), workflow(way_down)),
    ] {
        let shown = path.display();
        if path.symlink_metadata().is_ok() {
            io::report(&format!("kept {shown}, which exists already\n"));
            continue;
        }
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .with_context(|| format!("cannot write {shown}"))?;
        io::OutputFile::create(&path)?.finish_with(text)?;
        io::report(&format!("wrote {shown}\n"));
    }
    if lacks_tests {
        io::report(&format!("note: add `include = \"{TESTS}\"` to {}\n", project::FILE));
    }
    let argument = quoted(&folder.to_string_lossy());
    io::report(&format!(
        "{}Try:\n  pegasus test {argument}\n  pegasus check {argument}\n",
        workflow_note()
    ));
    Ok(())
}

/// For a mod in this folder of its repository.
pub(crate) fn workflow(folder: &Path) -> String {
    let parts: Vec<_> = folder.iter().map(|part| part.to_string_lossy()).collect();
    let folder = if parts.is_empty() { ".".into() } else { parts.join("/") };
    include_str!("../qc/template/workflow.yml")
        .replace(ANY_REPOSITORY, REPOSITORY.unwrap_or(ANY_REPOSITORY))
        .replace("VERSION", concat!("v", env!("CARGO_PKG_VERSION")))
        // A JSON string is a YAML one.
        .replace("\".\"", &serde_json::Value::from(folder).to_string())
}

pub(crate) fn workflow_note() -> String {
    match REPOSITORY {
        Some(_) => String::new(),
        None => format!(
            "note: in {WORKFLOW}, replace {ANY_REPOSITORY} by where on GitHub you got pegasus\n"
        ),
    }
}
