-- Talking to tdlsp.

local M = {}

---@class tdlsp.Root
---@field root string
---@field reason string
---@field includeDirs string[]
---@field defines string[]
---@field llvmVersion integer?

---@class tdlsp.Place
---@field uri string
---@field position lsp.Position

local CONTENT_MODIFIED = vim.lsp.protocol.ErrorCodes.ContentModified
local REQUEST_FAILED = vim.lsp.protocol.ErrorCodes.RequestFailed

---@param message string
function M.warn(message)
  vim.notify('tdlsp: ' .. message, vim.log.levels.WARN)
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = 'tdlsp', bufnr = buffer })[1]
end

---@param buffer integer
---@return string
function M.encoding(buffer)
  local client = M.client(buffer)
  return client and client.offset_encoding or 'utf-8'
end

---@param buffer integer
---@param row integer
---@return string
local function line_at(buffer, row)
  return vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ''
end

--- A row and a byte column, as the server counts.
---@param buffer integer
---@param row integer
---@param column integer
---@return lsp.Position
function M.position(buffer, row, column)
  return { line = row, character = vim.str_utfindex(line_at(buffer, row), M.encoding(buffer), column, false) }
end

--- The byte column of one of the server's positions.
---@param buffer integer
---@param position lsp.Position
---@return integer
function M.column(buffer, position)
  return vim.str_byteindex(line_at(buffer, position.line), M.encoding(buffer), position.character, false)
end

--- The server's program, unless the user starts it with a function.
---@return string?
function M.program()
  local command = vim.lsp.config.tdlsp.cmd
  return type(command) == 'table' and command[1] or nil
end

--- What to tell the user if the program is not installed.
---@param program string?
---@return string?
function M.missing(program)
  if program and vim.fn.executable(program) == 0 then
    return ('cannot find %s. Install it, or give its path: see :help tdlsp-install'):format(program)
  end
end

--- Neovim itself only writes this to a log.
function M.warn_if_missing()
  local problem = (not vim.lsp.is_enabled or vim.lsp.is_enabled('tdlsp')) and M.missing(M.program()) or nil
  if problem then
    vim.notify_once('tdlsp: ' .. problem, vim.log.levels.WARN)
  end
end

--- Runs one of the server's commands on a buffer, again whenever an edit overtakes it.
---@param buffer integer
---@param command string
---@param argument table
---@param on_answer fun(answer: any)
---@param on_failure? fun(message: string) Warns by default.
function M.ask(buffer, command, argument, on_answer, on_failure)
  on_failure = on_failure or M.warn
  local client = vim.api.nvim_buf_is_loaded(buffer) and M.client(buffer) or nil
  if not client then
    return on_failure('the server is not running for this buffer. See :checkhealth tdlsp')
  end
  argument.uri = vim.uri_from_bufnr(buffer)
  ---@param failure lsp.ResponseError?
  ---@param answer any
  local function handle(failure, answer)
    if not failure then
      on_answer(answer ~= vim.NIL and answer or nil)
    elseif failure.code == CONTENT_MODIFIED then
      M.ask(buffer, command, argument, on_answer, on_failure)
    else
      on_failure(failure.message)
    end
  end
  client:request(
    'workspace/executeCommand',
    { command = 'tdlsp.' .. command, arguments = { argument } },
    handle,
    buffer
  )
end

--- Moves the cursor to a name that a refactoring has made up, and asks for a better one.
--- If its edit was not made, something else is there and is left alone.
---@param place tdlsp.Place|{name: string}
---@param client_id integer
function M.rename_at(place, client_id)
  local buffer = vim.uri_to_bufnr(place.uri)
  local line, start = line_at(buffer, place.position.line), M.column(buffer, place.position) + 1
  if line:match('^%f[%w_][%w_]+', start) ~= place.name then
    return
  end
  local location = { uri = place.uri, range = { start = place.position, ['end'] = place.position } }
  vim.lsp.util.show_document(location, assert(vim.lsp.get_client_by_id(client_id)).offset_encoding, { focus = true })
  vim.lsp.buf.rename(nil, { name = 'tdlsp' })
end

--- Makes a refused code action one that does nothing. The server has said why, and Neovim would say it again.
---@param client vim.lsp.Client
function M.quieten_refusals(client)
  local request = client.request
  ---@param self vim.lsp.Client
  ---@param method string
  ---@param params table?
  ---@param handler lsp.Handler?
  ---@param ... any
  ---@return boolean, integer?
  function client.request(self, method, params, handler, ...)
    if method ~= 'codeAction/resolve' or not handler then
      return request(self, method, params, handler, ...)
    end
    return request(self, method, params, function(failure, action, context)
      if failure and failure.code == REQUEST_FAILED then
        return handler(nil, { title = params.title }, context)
      end
      return handler(failure, action, context)
    end, ...)
  end
end

function M.restart()
  local clients = vim.lsp.get_clients({ name = 'tdlsp' })
  for _, client in ipairs(clients) do
    client:stop(true)
  end
  vim.wait(2000, function()
    return #vim.lsp.get_clients({ name = 'tdlsp' }) == 0
  end)
  local problem = M.missing(M.program())
  if problem then
    return M.warn(problem)
  end
  vim.lsp.enable('tdlsp')
  -- Before 0.11.2, enabling does not look at buffers that are already open.
  vim.cmd.doautoall('nvim.lsp.enable FileType')
end

return M
