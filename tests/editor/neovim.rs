//! A client that is not ours: Neovim edits a mod through the language server.

use crate::client::{PEGASUS, statements};
use crate::folder_with;

/// Each step prints what Neovim made of an answer.
const SESSION: &str = r#"
vim.o.hidden, vim.o.swapfile = true, false
local patience = 120000
local id = vim.lsp.start_client({ cmd = { vim.env.PEGASUS, "lsp" }, root_dir = vim.fn.getcwd() })
vim.lsp.buf_attach_client(0, id)
local function say(...) io.stdout:write(table.concat({ ... }, " "), "\n") end
local function wait_for_problems(count)
    assert(vim.wait(patience, function() return #vim.diagnostic.get(0) == count end))
end
local function ask(method, line, column, more)
    vim.api.nvim_win_set_cursor(0, { line, column })
    local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
    return vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, patience)[id].result
end

vim.api.nvim_buf_set_lines(0, 1, 1, true, { "    self.hungre = 1;" })
wait_for_problems(1)
local problem = vim.diagnostic.get(0)[1]
say("problem", problem.lnum, problem.col, problem.message:match("[^\n]*"))
say("completion", ask("completion", 2, 13)[1].label)
vim.api.nvim_buf_set_lines(0, 1, 2, true, {})
wait_for_problems(0)
local definition = ask("definition", 2, 15)
say("definition", definition.uri:match("[^/]*$"), definition.range.start.character)
say("hover", vim.lsp.util.convert_input_to_markdown_lines(ask("hover", 2, 15).contents)[2])
say("signature", ask("signatureHelp", 2, 9).signatures[1].label)
say("references", #ask("references", 2, 15, { context = { includeDeclaration = true } }))
vim.lsp.util.apply_workspace_edit(ask("rename", 2, 15, { newName = "appetite" }), "utf-16")
vim.cmd("wall")
"#;

#[test]
#[ignore = "needs Neovim"]
fn neovim_is_told_of_errors_and_renames_across_a_latin1_file() {
    let fields = b"string S = \"\xe1\xa0\xe2\"; .float hunger;\nvoid(float amount) feed = {};\n";
    let folder = folder_with(&[
        ("progs.src", b"progs.dat\n#include \"pegasus:defs.qc\"\nfields.qc\ndog.qc\n"),
        ("fields.qc", fields),
        ("dog.qc", b"void() dog_eat = {\n    feed(self.hunger);\n};\n"),
        ("session.lua", SESSION.as_bytes()),
    ]);
    let before = statements(folder.path());
    let mut neovim = std::process::Command::new("nvim");
    neovim.args(["--headless", "--clean", "dog.qc", "-c", "luafile session.lua", "-c", "qall!"]);
    neovim
        .env("PEGASUS", PEGASUS)
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())));
    let output = neovim.current_dir(&folder).output().unwrap();
    let said = "problem 1 9 unknown field `hungre`\ncompletion hunger\ndefinition fields.qc 25\n\
        hover .float hunger\nsignature void(float amount) feed\nreferences 2\n";
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        said,
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let renamed = std::fs::read(folder.path().join("fields.qc")).unwrap();
    assert!(renamed.starts_with(b"string S = \"\xe1\xa0\xe2\"; .float appetite;\n"));
    assert_eq!(statements(folder.path()), before);
}
