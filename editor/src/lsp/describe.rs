//! A symbol in words: its declaration, its signature and its comment.

use super::project::{Cursor, Project};
use super::text::{COMMENT, Text};
use lsp_types::{
    Documentation, Hover, HoverContents, MarkupContent, MarkupKind, ParameterInformation,
    ParameterLabel, SignatureHelp, SignatureInformation,
};
use pegasus_qcc::index::{Extent, Role, Shape, Storage, Symbol};

/// A longer value or macro is cut short.
const MAX_SHOWN_BYTES: u32 = 200;

impl Project {
    /// One line of QuakeC that declares the symbol.
    pub(super) fn declaration(&self, symbol: &Symbol) -> String {
        let Symbol { name, definition, declaration, .. } = symbol;
        let source = |start: u32| {
            let end = declaration.end.min(start + MAX_SHOWN_BYTES);
            let text = self.text(declaration.file).show(start as usize..end as usize);
            let words: Vec<_> = text.split_whitespace().filter(|&word| word != "\\").collect();
            words.join(" ") + if end < declaration.end { " ..." } else { "" }
        };
        let Some(ty) = symbol.ty.map(|ty| &self.index.types[ty]) else {
            return match symbol.storage {
                Storage::Literal([bits, ..]) => format!("${name} = {}", f32::from_bits(bits)),
                _ => source(declaration.start),
            };
        };
        let dot = if matches!(ty.shape, Shape::Field(_)) { "." } else { "" };
        match (self.signature(symbol), symbol.role, symbol.storage) {
            (_, Role::Type, _) => format!("typedef {} {name}", ty.name),
            (Some((result, parameters)), ..) => {
                format!("{dot}{result}({}) {name}", parameters.join(", "))
            }
            (_, _, Storage::Literal([bits, ..])) => {
                format!("{} {name} = {}", ty.name, f32::from_bits(bits))
            }
            (_, Role::Constant, _) if definition.end < declaration.end => {
                format!("{} {name} {}", ty.name, source(definition.end))
            }
            _ => format!("{} {name}", ty.name),
        }
    }

    /// The result and the parameters of a function, or of a field that holds one.
    fn signature(&self, symbol: &Symbol) -> Option<(&str, Vec<String>)> {
        let Shape::Function { result, parameters, variadic } = &self.value_type(symbol)?.shape
        else {
            return None;
        };
        let names = symbol.parameters.iter().map(String::as_str).chain(std::iter::repeat(""));
        let spelt = parameters.iter().zip(names).map(|(&ty, name)| {
            format!("{} {name}", self.index.types[ty].name).trim_end().to_owned()
        });
        Some((
            &self.index.types[*result].name,
            spelt.chain(variadic.then(|| "...".into())).collect(),
        ))
    }

    /// The comment at its definition, or else at another of its declarations.
    fn comment(&self, number: usize) -> Vec<String> {
        let symbol = &self.index.symbols[number];
        let mentions = self.index.mentions.iter().filter(|m| m.symbol == number && m.declares);
        let others = mentions.map(|mention| (mention.extent, mention.extent.start));
        let places = [(symbol.definition, symbol.declaration.start)].into_iter().chain(others);
        let mut comments = places.filter_map(|(name, start): (Extent, u32)| {
            let text = self.text(name.file);
            // What stands above a parameter or a local is seldom about it.
            let above = || comment_above(text, start as usize).filter(|_| symbol.scope.is_none());
            let own =
                comment_after(text, name.end as usize).filter(|_| symbol.role != Role::Parameter);
            Some(prose(&own.or_else(above)?, &symbol.name))
        });
        comments.find(|lines| !lines.is_empty()).unwrap_or_default()
    }
}

fn comment_after(text: &Text, offset: usize) -> Option<String> {
    let line = text.code().get(offset..)?.split(|&byte| byte == b'\n').next()?;
    let start = line.iter().position(|&byte| byte == COMMENT)?;
    Some(text.show(offset + start..offset + line.len()))
}

/// The last run of comments before the line at `offset`, if no more than one blank line parts them.
fn comment_above(text: &Text, offset: usize) -> Option<String> {
    let code = text.code().get(..offset)?;
    let line = memchr::memrchr(b'\n', code)?;
    let after_code = match text.end_of_code(line) {
        0 => 0,
        end => end + memchr::memchr(b'\n', &code[end..])?,
    };
    let gap = text.show(after_code..line).replace('\r', "");
    let comments = gap.trim_end();
    if gap[comments.len()..].matches('\n').count() > 1 {
        return None;
    } else if comments.ends_with("*/") {
        return Some(comments[comments.rfind("/*")?..].to_owned());
    }
    let own = comments.lines().rev().take_while(|line| line.trim_start().starts_with("//")).count();
    Some(comments.lines().skip(comments.lines().count() - own).collect::<Vec<_>>().join("\n"))
}

/// A comment's lines, without its marks, its rules of `=====` and a title that only repeats `name`.
fn prose(comment: &str, name: &str) -> Vec<String> {
    let lines = comment.lines().map(|line| line.trim().trim_matches(['/', '*']).trim());
    let is_prose = |line: &&str| line.contains(char::is_alphanumeric) && *line != name;
    lines.filter(is_prose).map(str::to_owned).collect()
}

pub(super) fn hover(cursor: Cursor) -> Option<Hover> {
    let (project, (number, extent)) = (cursor.project, cursor.symbol()?);
    // The comment stays a comment, so that nothing in it is taken for Markdown.
    let comment: String =
        project.comment(number).iter().map(|line| format!("// {line}\n")).collect();
    let declaration = project.declaration(&project.index.symbols[number]);
    let value = format!("```quakec\n{comment}{declaration}\n```");
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
    Some(Hover { contents, range: Some(project.location(extent).range) })
}

/// The signature of the innermost call that is open at the cursor.
pub(super) fn signature_help(mut cursor: Cursor) -> Option<SignatureHelp> {
    let project = cursor.project;
    loop {
        let (bracket, argument) = cursor.open_bracket()?;
        cursor = cursor.at(bracket);
        let callee = cursor.at(cursor.text().end_of_code(bracket));
        let is_call = cursor.text().code()[bracket] == b'(' && !callee.word().is_empty();
        let Some((number, _)) = callee.symbol().filter(|_| is_call) else { continue };
        let symbol = &project.index.symbols[number];
        let label = project.declaration(symbol);
        let parameters = match project.signature(symbol) {
            Some((_, parameters)) => parameters,
            None => {
                let list =
                    label.strip_prefix(&format!("#define {}(", symbol.name))?.split(')').next()?;
                list.split(',').map(|name| name.trim().to_owned()).collect()
            }
        };
        let is_variadic = parameters.last().is_some_and(|last| last == "...");
        let active = if is_variadic { argument.min(parameters.len() as u32 - 1) } else { argument };
        let parameters = parameters.into_iter().map(|label| ParameterInformation {
            label: ParameterLabel::Simple(label),
            documentation: None,
        });
        let comment = project.comment(number).join("\n");
        let signature = SignatureInformation {
            label,
            documentation: (!comment.is_empty()).then_some(Documentation::String(comment)),
            parameters: Some(parameters.collect()),
            active_parameter: None,
        };
        return Some(SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter: Some(active),
        });
    }
}
