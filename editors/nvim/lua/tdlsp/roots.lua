-- The root that a buffer is evaluated in.

local server = require('tdlsp.server')

local M = {}

local MOST_REMEMBERED = 50

---@return string
local function memory()
  return vim.fs.joinpath(vim.fn.stdpath('state'), 'tdlsp-roots')
end

--- The roots that the user has switched to, the latest last.
---@return string[]
function M.switched()
  return vim.uv.fs_stat(memory()) and vim.fn.readfile(memory()) or {}
end

---@param path string
local function remember(path)
  local paths = vim.tbl_filter(function(other)
    return other ~= path
  end, M.switched())
  table.insert(paths, path)
  vim.fn.mkdir(vim.fs.dirname(memory()), 'p')
  vim.fn.writefile(vim.list_slice(paths, math.max(1, #paths - MOST_REMEMBERED + 1)), memory())
end

--- Keeps `b:tdlsp_root` true.
---@param buffer integer
function M.update(buffer)
  ---@param root tdlsp.Root
  local function note(root)
    if vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].tdlsp_root ~= root.root then
      vim.b[buffer].tdlsp_root = root.root
      vim.cmd.redrawstatus({ bang = true })
    end
  end
  if vim.bo[buffer].filetype == 'tablegen' then
    server.ask(buffer, 'root', {}, note, function() end)
  end
end

---@param buffer integer
---@param path string
local function switch_to(buffer, path)
  server.ask(buffer, 'switchRoot', { root = path }, function(root)
    remember(root.root)
    require('tdlsp').refresh()
  end)
end

---@param buffer integer
---@param all tdlsp.Root[]
local function choose(buffer, all)
  ---@param root tdlsp.Root
  ---@return string
  local function describe(root)
    local mark = root.root == vim.b[buffer].tdlsp_root and '* ' or '  '
    return ('%s%s (%s)'):format(mark, vim.fn.fnamemodify(root.root, ':~:.'), root.reason)
  end
  vim.ui.select(all, { prompt = 'The root to evaluate this file in', format_item = describe }, function(root)
    if root then
      switch_to(buffer, root.root)
    end
  end)
end

--- Switches the current buffer to the root at `path`, or to one that the user picks.
---@param path string?
function M.switch(path)
  local buffer = vim.api.nvim_get_current_buf()
  if path then
    return switch_to(buffer, vim.fn.fnamemodify(path, ':p'))
  end
  server.ask(buffer, 'roots', {}, function(all)
    choose(buffer, all)
  end)
end

return M
