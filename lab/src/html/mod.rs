//! What all HTML reports share. A report is one file that loads nothing: its data is embedded as
//! JSON, and its script builds the page from that with text nodes alone.

mod plan;

pub(crate) use plan::Plan;
use serde::Serialize;

/// One kind of report. Each part is the text of a file beside the code that fills it.
pub(crate) struct Page {
    /// What goes in `<main>`.
    pub(crate) body: &'static str,
    /// Rules that follow `shell.css`.
    pub(crate) style: &'static str,
    /// Runs after `shell.js` and `plan.js`, and finds its data in `DATA`.
    pub(crate) script: &'static str,
}

impl Page {
    pub(crate) fn render(&self, title: &str, data: &impl Serialize) -> String {
        let data = serde_json::to_string(data).expect("a report's maps have text for keys");
        format!(
            include_str!("shell.html"),
            title = title.replace('&', "&amp;").replace('<', "&lt;"),
            style = [include_str!("shell.css"), self.style].concat(),
            body = self.body,
            // In JSON a `<` can only be in a string, and without one nothing can end the element.
            data = data.replace('<', "\\u003c"),
            script = [include_str!("shell.js"), include_str!("plan.js"), self.script].concat(),
        )
    }
}

#[test]
fn names_from_a_mod_cannot_become_markup() {
    let name = "</script><!--<img src=x> & {body}";
    let page = Page { body: "", style: "", script: "" }.render(name, &[name]);
    assert!(!page.contains("<img") && !page.contains("<!--"));
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    assert_eq!(serde_json::from_str::<[String; 1]>(data).unwrap(), [name]);
}
