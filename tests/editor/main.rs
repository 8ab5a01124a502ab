//! `pegasus lsp` and `pegasus dap`, driven as an editor would.

mod client;
mod dap;
mod lsp;
mod neovim;

/// A folder with these files. Its name has a space, which a URI must escape.
fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("my mod").tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}
