-- Read-only buffers beside the source, which follow it as it is edited.

local server = require('tdlsp.server')

local M = {}

---@class tdlsp.Listing
---@field title string
---@field text string
---@field range lsp.Range? The name in the source that an expansion belongs to.

---@class tdlsp.View
---@field source integer
---@field command string
---@field name string? The record to show, unless an anchor says which.
---@field anchor integer? An extmark in the source.
---@field text string? The last good answer, which stays while a statement is half typed.
---@field asking vim.lsp.Client? The server that a request is on its way to.
---@field is_stale boolean? The source has changed since then.

---@type integer
local PAUSE_MS = 150
---@type integer
local ANCHORS = vim.api.nvim_create_namespace('tdlsp.views')
---@type uv.uv_timer_t
local timer = assert(vim.uv.new_timer())
--- By the buffer that shows it.
---@type table<integer, tdlsp.View>
local views = {}

---@param buffer integer
---@param text string
local function fill(buffer, text)
  ---@type string[]
  local lines = vim.split(text, '\n', { trimempty = true })
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
    vim.bo[buffer].modifiable = false
  end
end

---@param source integer
---@return string
local function encoding(source)
  ---@type vim.lsp.Client?
  local client = server.client(source)
  return client and client.offset_encoding or 'utf-8'
end

---@param source integer
---@param row integer
---@return string
local function line_at(source, row)
  return vim.api.nvim_buf_get_lines(source, row, row + 1, false)[1] or ''
end

---@param view tdlsp.View
---@return lsp.Position?
local function anchored_position(view)
  if view.anchor and vim.api.nvim_buf_is_loaded(view.source) then
    ---@type integer?, integer?
    local row, column = unpack(vim.api.nvim_buf_get_extmark_by_id(view.source, ANCHORS, view.anchor, {}))
    return row
      and { line = row, character = vim.str_utfindex(line_at(view.source, row), encoding(view.source), column, false) }
  end
end

---@param source integer
---@param position lsp.Position
---@return integer
local function anchor_at(source, position)
  ---@type integer
  local column = vim.str_byteindex(line_at(source, position.line), encoding(source), position.character, false)
  return vim.api.nvim_buf_set_extmark(source, ANCHORS, position.line, column, { strict = false })
end

--- One request at a time, so that typing does not queue up comparisons of a whole back end.
---@param buffer integer
---@param view tdlsp.View
local function refresh(buffer, view)
  ---@type vim.lsp.Client?
  local client = server.client(view.source)
  view.is_stale = client ~= nil and view.asking == client
  if view.is_stale then
    return
  end
  ---@param problem string?
  local function finish(problem)
    view.asking = nil
    if views[buffer] == view then
      fill(buffer, (problem and '// Out of date: ' .. problem .. '\n' or '') .. view.text)
      return view.is_stale and refresh(buffer, view)
    end
  end
  view.asking = client
  server.ask(view.source, view.command, { name = view.name, position = anchored_position(view) }, function(listing)
    view.text = listing and listing.text or view.text
    finish(not listing and 'the source no longer makes this.' or nil)
  end, finish)
end

function M.refresh_soon()
  timer:start(PAUSE_MS, 0, function()
    vim.schedule(function()
      vim.iter(pairs(views)):each(refresh)
    end)
  end)
end

---@param buffer integer
local function forget(buffer)
  ---@type tdlsp.View?
  local view = views[buffer]
  views[buffer] = nil
  if view and view.anchor and vim.api.nvim_buf_is_loaded(view.source) then
    vim.api.nvim_buf_del_extmark(view.source, ANCHORS, view.anchor)
  end
end

--- The buffer of this tab's view, in a new window if there is none.
---@return integer
local function view_buffer()
  for _, buffer in ipairs(vim.fn.tabpagebuflist()) do
    if views[buffer] then
      return buffer
    end
  end
  ---@type integer
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modeline, vim.bo[buffer].undolevels = 'wipe', false, -1
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close the view' })
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      forget(buffer)
    end,
  })
  ---@type integer
  local window = vim.api.nvim_open_win(buffer, false, { split = vim.o.columns >= 140 and 'right' or 'below' })
  vim.wo[window][0].wrap, vim.wo[window][0].breakindent, vim.wo[window][0].linebreak = true, true, true
  return buffer
end

---@param view tdlsp.View
---@param listing tdlsp.Listing
local function open(view, listing)
  ---@type integer
  local buffer = view_buffer()
  forget(buffer)
  view.text = listing.text
  view.anchor = listing.range and not view.name and anchor_at(view.source, listing.range.start) or nil
  views[buffer] = view
  vim.api.nvim_buf_set_name(buffer, ('tdlsp://%d/%s'):format(buffer, listing.title))
  -- A file type would bring the server and the source's commands with it.
  vim.bo[buffer].syntax = 'tablegen'
  fill(buffer, listing.text)
  vim.api.nvim_win_set_cursor(vim.fn.bufwinid(buffer), { 1, 0 })
end

---@param view tdlsp.View
---@param position lsp.Position?
---@param if_nothing string
local function request(view, position, if_nothing)
  server.ask(view.source, view.command, { name = view.name, position = position }, function(listing)
    if not listing then
      server.warn(if_nothing)
    elseif vim.api.nvim_buf_is_loaded(view.source) then
      open(view, listing)
    end
  end)
end

---@param place tdlsp.Place
function M.expand_at(place)
  ---@type string
  local hint = "no record is made here. Put the cursor on a def, a defm, a class or a record's name"
  request({ source = vim.uri_to_bufnr(place.uri), command = 'expand' }, place.position, hint)
end

--- Shows the record of this name, or else what is at the cursor.
---@param name string?
function M.expand(name)
  ---@type integer
  local source = vim.api.nvim_get_current_buf()
  if name then
    return request(
      { source = source, command = 'expand', name = name },
      nil,
      'this root has no record or class ' .. name
    )
  end
  ---@type lsp.TextDocumentPositionParams
  local cursor = vim.lsp.util.make_position_params(0, encoding(source))
  M.expand_at({ uri = cursor.textDocument.uri, position = cursor.position })
end

function M.changes()
  request({ source = vim.api.nvim_get_current_buf(), command = 'changes' }, nil, 'there is nothing to compare')
end

vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, {
  group = vim.api.nvim_create_augroup('tdlsp.views', {}),
  callback = function()
    if vim.bo.filetype == 'tablegen' and next(views) then
      M.refresh_soon()
    end
  end,
})

return M
