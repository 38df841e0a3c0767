-- Drives `meliorate lsp` from a real Neovim, with the lines that the docs give. `scripts/test-editors` runs it.

dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "meliorate.lua"))

local folder = vim.fn.tempname() .. " é"
vim.fn.mkdir(folder .. "/.git", "p")
vim.fn.writefile({ "use dialect arith;", "/// Twice a value.", "fn twice(x: Value) -> Value = arith.addi(x, x);" }, folder .. "/help.rules")
vim.fn.writefile({
  'use dialect arith;',
  'import "help.rules";',
  'pass "tidy" = walk {',
  '/* 𝄞 */ rule double: arith.muli(v, constant(2))=>twise(v);',
  '}',
}, folder .. "/main.rules")
vim.cmd.edit(vim.fn.fnameescape(folder .. "/main.rules"))
local buffer = vim.api.nvim_get_current_buf()

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(60000, holds, 10), what)
  print("ok: " .. what .. "\n")
end

---@return string
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

--- Puts the cursor on the first letter of a piece of the text.
---@param piece string
local function go(piece)
  vim.api.nvim_set_current_buf(buffer)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. piece, "c") > 0, piece)
end

---@param method string
---@return string
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  params.context = method == "references" and { includeDeclaration = true } or nil
  local _, answer = next(vim.lsp.buf_request_sync(buffer, "textDocument/" .. method, params, 60000) or {})
  return vim.json.encode(answer.result)
end

---@param method string
---@param wanted string
local function expect(method, wanted)
  local answer = ask(method)
  assert(answer:find(wanted, 1, true), answer)
  print("ok: " .. method .. "\n")
end

await("a diagnostic", function() return #vim.diagnostic.get(buffer) == 1 end)
go("twise")
assert(vim.diagnostic.get(buffer)[1].col == vim.fn.col(".") - 1, "its column")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.kind == "quickfix" end })
await("its quick fix", function() return text():find("twice(v)", 1, true) ~= nil and #vim.diagnostic.get(buffer) == 0 end)

vim.lsp.buf.format({ timeout_ms = 60000 })
await("formatting", function() return text():find("constant(2)) => twice(v);", 1, true) ~= nil end)

go("twice")
expect("hover", "Twice a value.")
expect("references", "help.rules")
go("muli")
expect("hover", "multiplication")
expect("definition", "ArithOps.td")
expect("completion", '"divsi"')
go("constant")
expect("signatureHelp", '"activeParameter":1')
expect("documentSymbol", '"double"')

vim.lsp.inlay_hint.enable()
await("inlay hints", function() return #vim.lsp.inlay_hint.get({ bufnr = buffer }) == 2 end)
go("twice")
local function colour()
  vim.cmd.redraw()
  return (vim.lsp.semantic_tokens.get_at_pos(buffer) or {})[1]
end
await("semantic tokens", function() return colour() ~= nil and colour().type == "function" end)

local said = ""
vim.lsp.handlers["window/showMessage"] = function(_, shown) said = shown.message end
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == "Prove `double`" end })
await("a proof", function() return said:find("double: proved", 1, true) ~= nil end)

vim.lsp.buf.rename("doubled")
await("a rename", function() return text():find("doubled(v)", 1, true) ~= nil end)
go("doubled")
vim.lsp.buf.definition()
await("a definition in another, unsaved file", function() return vim.api.nvim_get_current_line():find("fn doubled(", 1, true) ~= nil end)
