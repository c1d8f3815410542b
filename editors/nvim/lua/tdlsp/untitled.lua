-- Calls an unnamed buffer `untitled://PID/NUMBER` until it gets a name.
-- Neovim finds the buffer of an error, an edit or a definition by its name, and to it every unnamed one is `file://`.

local M = {}

local PREFIX = 'untitled://'
local group = vim.api.nvim_create_augroup('tdlsp.untitled', {})

---@param buffer integer
---@return boolean
function M.is_untitled(buffer)
  return vim.startswith(vim.api.nvim_buf_get_name(buffer), PREFIX)
end

--- Closes the buffer in its servers now, and opens it again under the name that it is about to get.
--- Neovim itself tells them of a new name only at a write, and garbles an old one that is no path.
---@param buffer integer
local function reopen_soon(buffer)
  local clients = vim.lsp.get_clients({ bufnr = buffer })
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buffer, client.id)
  end
  vim.schedule(function()
    M.name(buffer)
    for _, client in ipairs(clients) do
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end)
end

---@param event {buf: integer}
local function before_rename(event)
  vim.api.nvim_clear_autocmds({ group = group, buffer = event.buf })
  reopen_soon(event.buf)
  -- Neovim keeps the old name as a buffer of its own.
  local name = vim.api.nvim_buf_get_name(event.buf)
  vim.schedule(function()
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      if buffer ~= event.buf and vim.api.nvim_buf_get_name(buffer) == name then
        vim.api.nvim_buf_delete(buffer, {})
      end
    end
  end)
end

--- Takes the name off and writes again, since only a buffer without one takes that of its file.
---@param event {file: string}
local function write(event)
  local file = vim.startswith(event.file, PREFIX) and '' or vim.fn.fnameescape(event.file)
  local command = ('write%s %s %s'):format(vim.v.cmdbang == 1 and '!' or '', vim.v.cmdarg, file)
  vim.cmd('silent keepalt 0file')
  local ok, problem = pcall(vim.api.nvim_command, command)
  if not ok then
    vim.notify(problem:match('E%d+:.*') or problem, vim.log.levels.ERROR)
  end
end

--- Names the buffer if it has no name. The process is part of it, so that two Neovims do not share a swap file.
---@param buffer integer
function M.name(buffer)
  if
    not vim.api.nvim_buf_is_loaded(buffer)
    or vim.api.nvim_buf_get_name(buffer) ~= ''
    or vim.bo[buffer].buftype ~= ''
  then
    return
  end
  reopen_soon(buffer)
  vim.api.nvim_buf_set_name(buffer, ('%s%d/%d'):format(PREFIX, vim.fn.getpid(), buffer))
  vim.api.nvim_create_autocmd('BufFilePre', { group = group, buffer = buffer, callback = before_rename })
  vim.api.nvim_create_autocmd('BufWriteCmd', { group = group, buffer = buffer, nested = true, callback = write })
end

-- CTRL-] jumps only into a file that exists or that something can read. There is no text to read, only a type to keep.
vim.api.nvim_create_autocmd('BufReadCmd', {
  group = group,
  pattern = PREFIX .. '*',
  nested = true,
  command = 'setlocal filetype=tablegen',
})

return M
