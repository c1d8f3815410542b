-- The commands of a TableGen buffer, and what a configuration may call.

local prompt = require('tdlsp.prompt')
local rename = require('tdlsp.rename')
local roots = require('tdlsp.roots')
local server = require('tdlsp.server')
local views = require('tdlsp.views')

local M = {}

---@alias tdlsp.Call vim.api.keyset.create_user_command.command_args

---@type table<string, {run: fun(call: tdlsp.Call), options: vim.api.keyset.user_command}>
M.commands = {
  TdExpand = {
    run = function(call)
      views.expand(call.fargs[1])
    end,
    options = { nargs = '?', desc = 'Show the record or expansion at the cursor, or the record of this name' },
  },
  TdChanges = { run = views.changes, options = { bar = true, desc = 'Show the records changed since HEAD' } },
  TdRoot = {
    run = function(call)
      roots.switch(call.fargs[1])
    end,
    options = { nargs = '?', complete = 'file', desc = 'Switch the root that this file is evaluated in' },
  },
  TdMove = {
    run = function(call)
      rename.file(call.fargs[1])
    end,
    options = { nargs = 1, complete = 'file', desc = 'Rename or move this file, and update its includes' },
  },
  TdPrompt = { run = prompt.open, options = { bar = true, desc = 'Open tdrepl on this root' } },
  TdSend = { run = prompt.send, options = { range = true, desc = 'Send the selection or the line to tdrepl' } },
  TdRestart = { run = server.restart, options = { bar = true, desc = 'Restart tdlsp' } },
}

--- The name of the current buffer's root, for a status line.
---@return string
function M.status()
  return vim.fs.basename(vim.b.tdlsp_root or '')
end

--- Brings what is on the screen up to date with the server.
function M.refresh()
  views.refresh_soon()
  vim.iter(vim.fn.tabpagebuflist()):each(roots.update)
end

return M
