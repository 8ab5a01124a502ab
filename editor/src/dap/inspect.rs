//! Answers questions about the moment at which the run has stopped.

use super::breakpoints::Watched;
use super::debug_info::{Type, Variable};
use super::expression::Expression;
use super::memory::show;
use super::timeline::Timeline;
use pegasus_progs::Kind;
use pegasus_qcc::index::Storage;
use pegasus_server::whole_fields;
use pegasus_text::readable;
use pegasus_vm::Entity;
use serde_json::{Value, json};

/// Something that the client can unfold.
#[derive(Clone)]
enum Node {
    /// Of a call, counted from the innermost.
    Locals(usize),
    Globals,
    Entities,
    Value(Item),
}

#[derive(Clone)]
struct Item {
    name: String,
    ty: Type,
    words: Vec<u32>,
    /// Its name as the target of a data breakpoint, if it can be one.
    data_id: Option<String>,
}

/// The nodes that the client has references to, which last until the run moves.
#[derive(Default)]
pub(super) struct Inspector {
    nodes: Vec<Node>,
}

impl Timeline {
    /// Each call's entry for a stack trace. Its id counts from 1.
    pub(super) fn stack(&self, first_line: u32) -> Vec<Value> {
        let program = &self.info.program;
        let calls = (1..).zip(&self.capture.calls).map(|(id, &(frame, _))| {
            let name = readable(program.function_name(frame.function));
            let line = program.source().lines.get(frame.statement as usize).filter(|line| line.number > 0);
            let Some(line) = line else { return json!({"id": id, "name": name, "line": 0, "column": 0}) };
            let mut source = json!({"name": program.source().files[line.file as usize].name});
            match &self.info.paths[line.file as usize] {
                Some(path) => source["path"] = path.to_string_lossy().into(),
                None => source["sourceReference"] = (line.file + 1).into(),
            }
            json!({"id": id, "name": name, "source": source, "line": line.number - 1 + first_line, "column": 1})
        });
        // Globals and entities are shown under a call, so there must be one.
        let engine = json!({"id": 1, "name": "(the engine)", "line": 0, "column": 0});
        calls.chain(self.capture.calls.is_empty().then_some(engine)).collect()
    }

    fn item(&self, variable: &Variable, call: usize) -> Option<Item> {
        let Variable { name, ty, storage, .. } = variable;
        let data_id = matches!(storage, Storage::Global(_)).then(|| name.clone());
        Some(Item {
            name: name.clone(),
            ty: ty.clone(),
            words: self.memory(call).read(variable)?,
            data_id,
        })
    }

    /// The variable that a call means by `name`.
    fn named(&self, name: &str, call: usize) -> Option<Item> {
        let all = self.info.globals.iter().chain(self.info.locals(self.memory(call).function()));
        self.item(all.rev().find(|variable| variable.name == name)?, call)
    }

    fn children(&self, node: &Node) -> Vec<Item> {
        let listed = |variables: &[Variable], call| {
            let varying = variables.iter().filter(|variable| variable.varies);
            varying.filter_map(|variable| self.item(variable, call)).collect()
        };
        match node {
            Node::Locals(call) => listed(self.info.locals(self.memory(*call).function()), *call),
            Node::Globals => listed(&self.info.globals, 0),
            Node::Entities => {
                let live = (0..self.server().vm.entity_count() as u32)
                    .filter(|&n| self.server().is_live(Entity(n)));
                let ty = Type::Plain(Kind::Entity);
                live.map(|n| Item {
                    name: n.to_string(),
                    ty: ty.clone(),
                    words: vec![n],
                    data_id: None,
                })
                .collect()
            }
            Node::Value(Item { ty: Type::Plain(Kind::Entity), words, .. }) => {
                self.fields(Entity(words[0]))
            }
            Node::Value(whole) => {
                let part = |(ending, ty, offset): (String, Type, u32)| Item {
                    name: ending.strip_prefix(['_', '.']).unwrap_or(&ending).into(),
                    words: whole.words[offset as usize..][..ty.words() as usize].to_vec(),
                    data_id: whole.data_id.as_ref().map(|id| format!("{id}{ending}")),
                    ty,
                };
                whole.ty.parts().into_iter().map(part).collect()
            }
        }
    }

    /// Those that are set come first, since a mod may have a thousand.
    fn fields(&self, entity: Entity) -> Vec<Item> {
        let (vm, progs) = (&self.server().vm, self.info.program.progs());
        let Ok(entity) = vm.check_entity(entity) else { return Vec::new() };
        let field = |def: pegasus_progs::Def| {
            let name = readable(progs.string(def.name));
            let words = vm.entity_words(entity)[def.offset.into()..][..def.kind.words()].to_vec();
            Item {
                data_id: Some(format!("{}.{name}", entity.0)),
                name,
                ty: Type::Plain(def.kind),
                words,
            }
        };
        let mut fields: Vec<_> = whole_fields(progs).into_iter().map(field).collect();
        fields.sort_by_key(|field| field.words.iter().all(|&word| word == 0));
        fields
    }

    fn evaluate(&self, text: &str, call: usize) -> Result<(Item, String), String> {
        // Only a bare name can be a whole array or struct.
        if let Some(item) = self.named(text.trim(), call) {
            let shown = self.show(&item);
            return Ok((item, shown));
        }
        let memory = self.memory(call);
        let result = Expression::new(text, &self.info, memory.function())?.evaluate(memory)?;
        let (ty, words) = (Type::Plain(result.kind), result.words.to_vec());
        Ok((Item { name: text.into(), ty, words, data_id: None }, result.text))
    }

    fn show(&self, item: &Item) -> String {
        match &item.ty {
            Type::Plain(kind) => show(&self.server().vm, *kind, &item.words),
            Type::Field(_) => show(&self.server().vm, Kind::Field, &item.words),
            Type::Array(_, length) => format!("[{length}]"),
            Type::Struct(_) => "{...}".into(),
        }
    }
}

impl Inspector {
    fn refer(&mut self, node: Node) -> usize {
        if let Node::Value(Item { ty: Type::Plain(kind), .. }) = &node
            && !matches!(kind, Kind::Entity | Kind::Vector)
        {
            return 0;
        } else if let Node::Value(Item { ty: Type::Field(_), .. }) = &node {
            return 0;
        }
        self.nodes.push(node);
        self.nodes.len()
    }

    fn children(&self, timeline: &Timeline, reference: i64) -> Result<Vec<Item>, String> {
        let node = self.nodes.get((reference as usize).wrapping_sub(1));
        Ok(timeline.children(node.ok_or("there is no such variable any more")?))
    }

    pub(super) fn scopes(&mut self, timeline: &Timeline, call: usize) -> Value {
        let this = timeline.named("self", call).map(|this| ("self", Node::Value(this)));
        let scopes = [("Locals", Node::Locals(call))].into_iter().chain(this);
        let scopes = scopes.chain([("Globals", Node::Globals), ("Entities", Node::Entities)]);
        let scope = |(name, node)| json!({"name": name, "variablesReference": self.refer(node), "expensive": false});
        json!({"scopes": scopes.map(scope).collect::<Value>()})
    }

    pub(super) fn variables(
        &mut self,
        timeline: &Timeline,
        reference: i64,
    ) -> Result<Value, String> {
        let variables = self.children(timeline, reference)?.into_iter().map(|item| {
            let (name, value) = (item.name.clone(), timeline.show(&item));
            json!({"name": name, "value": value, "variablesReference": self.refer(Node::Value(item))})
        });
        Ok(json!({"variables": variables.collect::<Value>()}))
    }

    pub(super) fn evaluate(
        &mut self,
        timeline: &Timeline,
        text: &str,
        call: usize,
    ) -> Result<Value, String> {
        let (item, shown) = timeline.evaluate(text, call)?;
        Ok(json!({"result": shown, "variablesReference": self.refer(Node::Value(item))}))
    }

    /// The id of a data breakpoint on a child of `parent`, or else on an expression such as `self.think`.
    pub(super) fn data_id(
        &self,
        timeline: &Timeline,
        parent: Option<i64>,
        name: &str,
        call: usize,
    ) -> Result<String, String> {
        let id = match (parent.filter(|&reference| reference > 0), name.rsplit_once('.')) {
            (Some(parent), _) => self
                .children(timeline, parent)?
                .into_iter()
                .find(|item| item.name == name)
                .and_then(|item| item.data_id),
            (None, Some((owner, field)))
                if let Ok((Item { ty: Type::Plain(Kind::Entity), words, .. }, _)) =
                    timeline.evaluate(owner, call) =>
            {
                Some(format!("{}.{}", words[0], field.trim()))
            }
            (None, _) => timeline.named(name, call).map_or(Some(name.into()), |item| item.data_id),
        };
        let id = id.ok_or("only a global or an entity's field can be watched")?;
        Watched::parse(&id, &timeline.info).and(Ok(id))
    }
}
