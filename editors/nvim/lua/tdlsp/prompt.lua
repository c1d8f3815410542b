-- tdrepl in a terminal. No shell is involved, so nothing is left to run the text when it ends.

local server = require('tdlsp.server')
local untitled = require('tdlsp.untitled')

local M = {}

---@class tdlsp.Prompt
---@field buffer integer
---@field job integer?
---@field has_loaded boolean It has drawn its first `td> `.
---@field waiting string What was sent before that.

--- By command line, so that each root has its own.
---@type table<string, tdlsp.Prompt>
local prompts = {}

--- `g:tdrepl`, or else the one beside the server, or else the one on PATH.
---@return string
function M.program()
  local beside = vim.fs.joinpath(vim.fs.dirname(vim.fn.exepath(server.program() or '')), 'tdrepl')
  return vim.g.tdrepl or (vim.fs.dirname(beside) ~= '.' and vim.fn.executable(beside) == 1 and beside) or 'tdrepl'
end

---@param root tdlsp.Root
---@return string[]
local function command_line(root)
  local words = { M.program(), root.root }
  for _, folder in ipairs(root.includeDirs) do
    table.insert(words, '-I' .. folder)
  end
  for _, name in ipairs(root.defines) do
    table.insert(words, '-D' .. name)
  end
  return vim.list_extend(words, { type(root.llvmVersion) == 'number' and '--llvm-version=' .. root.llvmVersion or nil })
end

--- Text typed ahead would be echoed with its escapes, so it waits until the root has loaded.
---@param prompt tdlsp.Prompt
local function feed(prompt)
  if prompt.has_loaded and prompt.waiting ~= '' then
    vim.fn.chansend(prompt.job, prompt.waiting)
    prompt.waiting = ''
  end
end

---@param prompt tdlsp.Prompt
---@param key string
---@param root tdlsp.Root
local function start(prompt, key, root)
  prompt.job = vim.fn.jobstart(command_line(root), {
    term = true,
    cwd = vim.fs.dirname(root.root),
    on_stdout = function(_, lines)
      prompt.has_loaded = prompt.has_loaded or table.concat(lines):find('td> ', 1, true) ~= nil
      feed(prompt)
    end,
    on_exit = function()
      prompts[key] = nil
    end,
  })
end

---@param buffer integer
---@return integer window
local function reveal(buffer)
  local window = vim.fn.bufwinid(buffer)
  return window ~= -1 and window or vim.api.nvim_open_win(buffer, false, { split = 'below', win = -1, height = 15 })
end

--- The prompt reads the disk, so it would say that a def which is not saved yet does not exist.
local function mention_unsaved()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.bo[buffer].modified and vim.bo[buffer].filetype == 'tablegen' and not untitled.is_untitled(buffer) then
      return server.warn(
        ('the prompt does not see the changes in %s until you :write it'):format(vim.fn.bufname(buffer))
      )
    end
  end
end

--- Shows the prompt on the current buffer's root, after starting it if need be.
---@param use fun(prompt: tdlsp.Prompt, window: integer)
local function with_prompt(use)
  local problem = server.missing(M.program())
  if problem then
    return server.warn(problem)
  end
  if untitled.is_untitled(0) then
    return server.warn('write this buffer to a file first: the prompt reads it from the disk')
  end
  mention_unsaved()
  server.ask(vim.api.nvim_get_current_buf(), 'root', {}, function(root)
    local key = table.concat(command_line(root), '\n')
    local prompt = prompts[key] or { buffer = vim.api.nvim_create_buf(false, true), has_loaded = false, waiting = '' }
    prompts[key] = prompt
    local window = reveal(prompt.buffer)
    vim.api.nvim_win_call(window, function()
      if not prompt.job then
        start(prompt, key, root)
      end
      -- A terminal scrolls with its output only while the cursor is on the last line.
      vim.api.nvim_win_set_cursor(window, { vim.fn.line('$'), 0 })
    end)
    use(prompt, window)
  end)
end

function M.open()
  with_prompt(function(_, window)
    vim.api.nvim_set_current_win(window)
    vim.cmd.startinsert()
  end)
end

--- The selected characters if the range is the last selection, or else its whole lines.
---@param call tdlsp.Call
---@return string[]
local function selected(call)
  local first, last = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  if call.range == 2 and call.line1 == first[2] and call.line2 == last[2] then
    return vim.fn.getregion(first, last, { type = vim.fn.visualmode() })
  end
  return vim.api.nvim_buf_get_lines(0, call.line1 - 1, call.line2, true)
end

--- Text with nothing in it that the prompt would take for a key. Several lines are pasted as one input.
---@param lines string[]
---@return string
local function as_input(lines)
  local text = vim.trim((table.concat(lines, '\n'):gsub('[%z\1-\8\11-\31\127]', ''):gsub('\194[\128-\159]', '')))
  if vim.fn.has('win32') == 1 then
    return (text:gsub('\t', ' '):gsub('\n', '\r')) .. '\r'
  end
  return '\27[200~' .. text .. '\27[201~\r'
end

---@param call tdlsp.Call
function M.send(call)
  local input = as_input(selected(call))
  with_prompt(function(prompt)
    prompt.waiting = prompt.waiting .. input
    feed(prompt)
  end)
end

return M
