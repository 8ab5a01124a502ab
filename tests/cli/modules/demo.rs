use super::events;
use crate::Scratch;
use serde_json::Value;

#[test]
fn bots_use_all_four_modules_in_the_demo() {
    let scratch = Scratch::new();
    let link = "--latency 100 --jitter 30 --loss 0.1";
    let run = scratch.ok(&format!(
        "run --bots 4 --frames 2880 {link} --events events.jsonl --json run.json --replay run.html"
    ));
    let story = run.stdout;
    for told in
        ["status bar spots Bot", " loots ", "slips through gate", "Bot2 joined", "(timed out)"]
    {
        assert!(story.contains(told), "no `{told}` in\n{story}");
    }
    assert!(story.lines().count() < 40, "{story}");

    let views: Vec<_> =
        (1..=4).flat_map(|client| events(&scratch, "module_view", client)).collect();
    assert!(views.iter().any(|view| view["panel"]["items"][0].is_string()));
    assert!(views.iter().any(|view| view["sparkles"][0].is_number()));
    let page = scratch.read("run.html");
    assert!(page.contains("function showScreen") && page.contains(r#""sparkles":["#));

    let summary: Value = serde_json::from_str(&scratch.read("run.json")).unwrap();
    let bytes = |name: &str| summary["modules"]["status_bar"][name].as_u64().unwrap();
    assert!(0 < bytes("bytes") && bytes("bytes") * 5 < bytes("bytes_as_text"));
}
