//! What each request does.

use super::breakpoints::{Breakpoints, Source, Target, Wanted};
use super::timeline::{Motion, Timeline};
use super::tracker::{Goal, Stop};
use super::{Launcher, State, THREAD};
use emmy_dap_types::requests::{
    DataBreakpointInfoArguments, EvaluateArguments, ScopesArguments, SetBreakpointsArguments,
    SetDataBreakpointsArguments, SetFunctionBreakpointsArguments, SourceArguments,
    StackTraceArguments, VariablesArguments,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

type Answer<T = Value> = Result<T, String>;

const NOT_RUNNING: &str = "no mod is running";

/// A launch configuration.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Configuration {
    /// The mod, if it is not among the arguments.
    program: Option<String>,
    args: Vec<String>,
    cwd: Option<PathBuf>,
    stop_on_entry: bool,
    no_debug: bool,
}

fn parse<T: DeserializeOwned>(arguments: &Value) -> Answer<T> {
    T::deserialize(arguments).map_err(|cause| format!("bad arguments: {cause}"))
}

/// The call that a stack frame's id stands for, counted from the innermost.
fn call(id: Option<i64>) -> usize {
    id.map_or(0, |id| (id as usize).saturating_sub(1))
}

impl State {
    pub(super) fn answer(
        &mut self,
        command: &str,
        arguments: &Value,
        launcher: &Launcher,
    ) -> Answer {
        match command {
            "initialize" => {
                self.counts_lines_from_0 = arguments["linesStartAt1"] == false;
                self.events.push(("initialized", json!({})));
                return Ok(json!({
                    "supportsConfigurationDoneRequest": true,
                    "supportsConditionalBreakpoints": true,
                    "supportsFunctionBreakpoints": true,
                    "supportsDataBreakpoints": true,
                    "supportsEvaluateForHovers": true,
                    "supportsStepBack": true,
                }));
            }
            "launch" => self.launch(parse(arguments)?, launcher)?,
            "configurationDone" => self.is_configured = true,
            "disconnect" | "setExceptionBreakpoints" => {}
            "setBreakpoints" | "setFunctionBreakpoints" | "setDataBreakpoints" => {
                return self.set_breakpoints(command, arguments);
            }
            "threads" => {
                let name = self.timeline.as_ref().map_or("server".into(), Timeline::title);
                return Ok(json!({"threads": [{"id": THREAD, "name": name}]}));
            }
            "pause" if self.motion.is_some() => self.stop(Stop::because("pause")),
            "pause" => {}
            "continue" | "next" | "stepIn" | "stepOut" | "stepBack" | "reverseContinue" => {
                self.set_off(command)?
            }
            _ => return self.inspect(command, arguments),
        }
        Ok(json!({}))
    }

    fn launch(&mut self, mut configuration: Configuration, launcher: &Launcher) -> Answer<()> {
        let line = &mut configuration.args;
        if !line.first().is_some_and(|first| first == "run" || first == "test") {
            line.insert(0, "run".into());
        }
        line.splice(1..1, configuration.program);
        let launch = launcher(line, configuration.cwd.as_deref())?;
        self.timeline = Some(Timeline::new(launch).map_err(|fault| fault.to_string())?);
        self.never_stops = configuration.no_debug;
        let is_held = configuration.stop_on_entry && !self.never_stops;
        let goal = if is_held { Goal::Line(usize::MAX) } else { Goal::Nowhere };
        self.motion = Some(Motion { goal, is_backward: false });
        let changed =
            |breakpoint| ("breakpoint", json!({"reason": "changed", "breakpoint": breakpoint}));
        let statuses = self.arm_breakpoints();
        self.events.extend(statuses.into_iter().map(changed));
        Ok(())
    }

    fn set_off(&mut self, command: &str) -> Answer<()> {
        let depth = self.timeline.as_ref().ok_or(NOT_RUNNING)?.capture.calls.len();
        let goal = match command {
            "continue" | "reverseContinue" => Goal::Nowhere,
            _ if depth == 0 || command == "stepIn" => Goal::Line(usize::MAX),
            "stepOut" => Goal::Return(depth),
            _ => Goal::Line(depth),
        };
        self.motion =
            Some(Motion { goal, is_backward: matches!(command, "stepBack" | "reverseContinue") });
        Ok(())
    }

    /// Replaces the breakpoints of one file, those on functions, or those on data.
    fn set_breakpoints(&mut self, command: &str, arguments: &Value) -> Answer {
        let new: Vec<(Target, Option<String>)> = match command {
            "setBreakpoints" => {
                let SetBreakpointsArguments { source, breakpoints, .. } = parse(arguments)?;
                let source = match (source.source_reference, source.path) {
                    (Some(reference @ 1..), _) => Source::Number(reference as u32 - 1),
                    (_, path) => Source::Path(path.ok_or("the source has no path")?.into()),
                };
                self.wanted
                    .retain(|old| !matches!(&old.target, Target::Line(file, _) if *file == source));
                let line = |line: i64| {
                    u32::try_from(line)
                        .unwrap_or(u32::MAX)
                        .saturating_add(self.counts_lines_from_0.into())
                };
                let breakpoints = breakpoints.into_iter().flatten();
                breakpoints
                    .map(|new| (Target::Line(source.clone(), line(new.line)), new.condition))
                    .collect()
            }
            "setFunctionBreakpoints" => {
                let SetFunctionBreakpointsArguments { breakpoints } = parse(arguments)?;
                self.wanted.retain(|old| !matches!(old.target, Target::Function(_)));
                breakpoints
                    .into_iter()
                    .map(|new| (Target::Function(new.name), new.condition))
                    .collect()
            }
            _ => {
                let SetDataBreakpointsArguments { breakpoints } = parse(arguments)?;
                self.wanted.retain(|old| !matches!(old.target, Target::Data(_)));
                breakpoints
                    .into_iter()
                    .map(|new| (Target::Data(new.data_id), new.condition))
                    .collect()
            }
        };
        let kept = self.wanted.len();
        for (target, condition) in new {
            self.last_breakpoint_id += 1;
            self.wanted.push(Wanted { id: self.last_breakpoint_id, target, condition });
        }
        Ok(json!({"breakpoints": self.arm_breakpoints()[kept..]}))
    }

    /// Finds each wanted breakpoint in the program, and says how that went.
    fn arm_breakpoints(&mut self) -> Vec<Value> {
        let mut armed = Breakpoints::default();
        let statuses = self.wanted.iter().map(|wanted| {
            let timeline = self.timeline.as_ref().ok_or_else(|| NOT_RUNNING.to_owned());
            match timeline.and_then(|timeline| armed.add(wanted, &timeline.info)) {
                Ok(None) => json!({"id": wanted.id, "verified": true}),
                Ok(Some(line)) => {
                    json!({"id": wanted.id, "verified": true, "line": line.saturating_sub(self.counts_lines_from_0.into())})
                }
                Err(cause) => json!({"id": wanted.id, "verified": false, "message": cause}),
            }
        });
        let statuses = statuses.collect();
        self.breakpoints = Arc::new(armed);
        statuses
    }

    fn inspect(&mut self, command: &str, arguments: &Value) -> Answer {
        let timeline = self.timeline.as_ref().ok_or(NOT_RUNNING);
        match command {
            "stackTrace" => {
                let StackTraceArguments { start_frame, levels, .. } = parse(arguments)?;
                let stack = timeline?.stack((!self.counts_lines_from_0).into());
                let levels = levels
                    .filter(|&levels| levels > 0)
                    .map_or(usize::MAX, |levels| levels as usize);
                let page: Vec<_> =
                    stack.iter().skip(start_frame.unwrap_or(0) as usize).take(levels).collect();
                Ok(json!({"stackFrames": page, "totalFrames": stack.len()}))
            }
            "scopes" => {
                let ScopesArguments { frame_id } = parse(arguments)?;
                Ok(self.inspector.scopes(timeline?, call(Some(frame_id))))
            }
            "variables" => self
                .inspector
                .variables(timeline?, parse::<VariablesArguments>(arguments)?.variables_reference),
            "evaluate" => {
                let EvaluateArguments { expression, frame_id, .. } = parse(arguments)?;
                self.inspector.evaluate(timeline?, &expression, call(frame_id))
            }
            "dataBreakpointInfo" => {
                let DataBreakpointInfoArguments { variables_reference, name, frame_id } =
                    parse(arguments)?;
                Ok(
                    match self.inspector.data_id(
                        timeline?,
                        variables_reference,
                        &name,
                        call(frame_id),
                    ) {
                        Ok(id) => {
                            json!({"dataId": id, "description": id, "accessTypes": ["write"]})
                        }
                        Err(cause) => json!({"dataId": null, "description": cause}),
                    },
                )
            }
            "source" => {
                let number = (parse::<SourceArguments>(arguments)?.source_reference as usize)
                    .wrapping_sub(1);
                let file = timeline?
                    .info
                    .program
                    .source()
                    .files
                    .get(number)
                    .ok_or("there is no such source")?;
                Ok(json!({"content": String::from_utf8_lossy(&file.text)}))
            }
            _ => Err(format!("there is no request `{command}`")),
        }
    }
}
