//! Every entity's fields at every frame, as a state log.

use crate::StateLog;
use pegasus_progs::Kind;
use pegasus_server::{Server, whole_fields};
use pegasus_text::readable;
use serde::{Serialize, Serializer};

/// The log ends here. It grows faster than the rest of the recording, which goes on without it.
const MAX_BYTES: usize = 32 << 20;

#[derive(Default, Serialize)]
pub(super) struct FieldLog {
    #[serde(serialize_with = "as_text")]
    log: Vec<u8>,
    /// The fields whose values are entity numbers.
    entity_fields: Vec<String>,
    /// The last frame in the log, if the run went on after it.
    until: Option<u64>,
    #[serde(skip)]
    writer: Option<StateLog>,
}

fn as_text<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

impl FieldLog {
    pub(super) fn record(&mut self, server: &Server, frame: u64) {
        const IN_MEMORY: &str = "writing to memory cannot fail";
        if self.log.len() > MAX_BYTES {
            self.until.get_or_insert(frame - 1);
            return;
        }
        let writer = self.writer.get_or_insert_with(|| {
            let progs = server.vm.program().progs();
            let entities = whole_fields(progs).into_iter().filter(|def| def.kind == Kind::Entity);
            self.entity_fields = entities.map(|def| readable(progs.string(def.name))).collect();
            StateLog::new(server, &mut self.log).expect(IN_MEMORY)
        });
        writer.record(server, frame, &mut self.log).expect(IN_MEMORY);
    }
}
