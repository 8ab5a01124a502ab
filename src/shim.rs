pub(crate) fn catch() {}
pub(crate) fn check() -> anyhow::Result<()> {
    Ok(())
}
pub(crate) fn table(_: &str, rows: impl Iterator<Item = [String; 6]>) -> String {
    rows.map(|r| r.join("\t") + "\n").collect()
}
