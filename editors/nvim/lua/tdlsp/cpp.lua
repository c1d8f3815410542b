-- tdlsp in C++ buffers, where it answers for generated names beside the C++ server.

local M = {}

--- A project may be huge and have no TableGen, so the search for it ends here.
local MOST_FOLDERS = 20000
local ANSWERED = { ['textDocument/definition'] = true, ['textDocument/hover'] = true }

--- For each project that has been searched, whether it has `.td` files.
---@type table<string, boolean>
local has_tables = {}

---@param buffer integer
---@return boolean
function M.is_cpp(buffer)
  return vim.bo[buffer].filetype == 'cpp' or vim.bo[buffer].filetype == 'c'
end

---@return boolean
local function is_enabled()
  return vim.g.tdlsp_cpp ~= false and vim.g.tdlsp_cpp ~= 0
end

--- Looks for a `.td` file, breadth first and in the background.
---@param top string
---@param done fun(found: boolean)
local function search(top, done)
  local folders = { top }
  ---@param index integer
  local function visit(index)
    if index > math.min(#folders, MOST_FOLDERS) then
      return done(false)
    end
    vim.uv.fs_scandir(folders[index], function(_, entries)
      while entries do
        local name, kind = vim.uv.fs_scandir_next(entries)
        if not name then
          break
        elseif kind == 'directory' and not vim.startswith(name, '.') then
          table.insert(folders, folders[index] .. '/' .. name)
        elseif vim.endswith(name, '.td') then
          return done(true)
        end
      end
      visit(index + 1)
    end)
  end
  visit(1)
end

--- Calls `start` if the buffer is in a project with `.td` files.
---@param buffer integer
---@param project string? Without one, the working folder stands in.
---@param start fun()
function M.start_if_wanted(buffer, project, start)
  local top = project or assert(vim.uv.cwd())
  local is_inside = vim.fs.relpath(top, vim.api.nvim_buf_get_name(buffer)) ~= nil
  if not is_enabled() or not is_inside or (not project and top == vim.uv.os_homedir()) then
    return
  end
  ---@param found boolean
  local function decide(found)
    has_tables[top] = has_tables[top] or found
    if has_tables[top] and vim.api.nvim_buf_is_loaded(buffer) then
      start()
    end
  end
  if has_tables[top] == nil then
    search(top, vim.schedule_wrap(decide))
  else
    decide(has_tables[top])
  end
end

--- Attaches the open C++ of a project that has just turned out to have a `.td` file.
---@param client vim.lsp.Client
function M.attach_open_buffers(client)
  if not client.root_dir or has_tables[client.root_dir] or not is_enabled() then
    return
  end
  has_tables[client.root_dir] = true
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local is_inside = vim.fs.relpath(client.root_dir, vim.api.nvim_buf_get_name(buffer)) ~= nil
    if vim.api.nvim_buf_is_loaded(buffer) and M.is_cpp(buffer) and is_inside then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
end

--- Makes the client deny its other features in C++, so that Neovim asks only the C++ server to rename or complete.
---@param client vim.lsp.Client
function M.offer_only_navigation(client)
  local supports_method = client.supports_method
  ---@param self vim.lsp.Client
  ---@param method string
  ---@param buffer integer?
  ---@return boolean
  function client.supports_method(self, method, buffer)
    local is_feature = type(method) == 'string' and method:find('^textDocument/') and not method:find('/did')
    if is_feature and not ANSWERED[method] and type(buffer) == 'number' and M.is_cpp(buffer) then
      return false
    end
    return supports_method(self, method, buffer)
  end
end

return M
