-- Read-only buffers beside the source, which follow it as it is edited.

local server = require('tdlsp.server')

local M = {}

---@class tdlsp.Listing
---@field title string
---@field text string
---@field files table<string, string>? The URIs of the files that the text names.
---@field range lsp.Range? The name in the source that an expansion belongs to.
---@field key any What the server finds an expansion again by.

---@class tdlsp.View
---@field source integer
---@field command string
---@field key any That of the last good answer.
---@field anchor integer? An extmark on the name in the source.
---@field text string? The last good answer, which stays while a statement is half typed.
---@field files table<string, string>? Those of that answer.
---@field asking vim.lsp.Client? The server that a request is on its way to.
---@field is_stale boolean? The source has changed since then.

local PAUSE_MS = 150
local ANCHORS = vim.api.nvim_create_namespace('tdlsp.views')
local timer = assert(vim.uv.new_timer())
--- By the buffer that shows it.
---@type table<integer, tdlsp.View>
local views = {}

---@param buffer integer
---@param text string
local function fill(buffer, text)
  local lines = vim.split(text, '\n', { trimempty = true })
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
    vim.bo[buffer].modifiable = false
  end
end

--- Where the name is now, unless it has been deleted.
---@param view tdlsp.View
---@return lsp.Position?
local function anchored_position(view)
  if not view.anchor or not vim.api.nvim_buf_is_loaded(view.source) then
    return nil
  end
  local mark = vim.api.nvim_buf_get_extmark_by_id(view.source, ANCHORS, view.anchor, { details = true })
  local row, column, details = unpack(mark)
  if not row or details.invalid then
    return nil
  end
  return server.position(view.source, row, column)
end

---@param view tdlsp.View
local function drop_anchor(view)
  if view.anchor and vim.api.nvim_buf_is_loaded(view.source) then
    vim.api.nvim_buf_del_extmark(view.source, ANCHORS, view.anchor)
  end
  view.anchor = nil
end

--- Makes an answer the view's text, and what the next request starts from.
---@param view tdlsp.View
---@param listing tdlsp.Listing
local function take(view, listing)
  view.text, view.key, view.files = listing.text, listing.key, listing.files
  drop_anchor(view)
  if listing.range then
    local first, last = listing.range.start, listing.range['end']
    view.anchor = vim.api.nvim_buf_set_extmark(view.source, ANCHORS, first.line, server.column(view.source, first), {
      end_row = last.line,
      end_col = server.column(view.source, last),
      invalidate = true,
      strict = false,
    })
  end
end

---@param source integer
---@return integer?
local function tick(source)
  return vim.api.nvim_buf_is_loaded(source) and vim.api.nvim_buf_get_changedtick(source) or nil
end

--- One request at a time, so that typing does not queue up comparisons of a whole back end.
---@param buffer integer
---@param view tdlsp.View
local function refresh(buffer, view)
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
  local asked_at = tick(view.source)
  server.ask(view.source, view.command, { key = view.key, position = anchored_position(view) }, function(listing)
    if view.key and tick(view.source) ~= asked_at then
      -- An edit has overtaken the position, so the answer may be of another statement.
      view.asking = nil
      return views[buffer] == view and refresh(buffer, view)
    end
    if listing and views[buffer] == view then
      take(view, listing)
    end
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
  local view = views[buffer]
  views[buffer] = nil
  if view then
    drop_anchor(view)
  end
end

--- Goes to the first `FILE:LINE` on the cursor's line, in the window that was used before.
---@param view tdlsp.View
local function jump(view)
  local name, line = vim.api.nvim_get_current_line():match('([^%s]+):(%d+)')
  local uri = name and (view.files or {})[name]
  if uri then
    vim.cmd.wincmd('p')
    local position = { line = tonumber(line) - 1, character = 0 }
    vim.lsp.util.show_document({ uri = uri, range = { start = position, ['end'] = position } }, 'utf-8')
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
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modeline, vim.bo[buffer].undolevels = 'wipe', false, -1
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close the view' })
  vim.keymap.set('n', '<CR>', function()
    jump(views[buffer])
  end, { buffer = buffer, desc = 'Go to the place on this line' })
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buffer,
    callback = function()
      forget(buffer)
    end,
  })
  local window = vim.api.nvim_open_win(buffer, false, { split = vim.o.columns >= 140 and 'right' or 'below' })
  vim.wo[window][0].wrap, vim.wo[window][0].breakindent, vim.wo[window][0].linebreak = true, true, true
  return buffer
end

---@param view tdlsp.View
---@param listing tdlsp.Listing
local function open(view, listing)
  local buffer = view_buffer()
  forget(buffer)
  take(view, listing)
  views[buffer] = view
  vim.api.nvim_buf_set_name(buffer, ('tdlsp://%d/%s'):format(buffer, listing.title))
  -- A file type would bring the server and the source's commands with it.
  vim.bo[buffer].syntax = 'tablegen'
  fill(buffer, listing.text)
  vim.api.nvim_win_set_cursor(vim.fn.bufwinid(buffer), { 1, 0 })
end

---@param view tdlsp.View
---@param argument {name: string?, position: lsp.Position?}
---@param if_nothing string
local function request(view, argument, if_nothing)
  server.ask(view.source, view.command, argument, function(listing)
    if not listing then
      server.warn(if_nothing)
    elseif vim.api.nvim_buf_is_loaded(view.source) then
      open(view, listing)
    end
  end)
end

---@param place tdlsp.Place
function M.expand_at(place)
  local hint = "no record is made here. Put the cursor on a def, a defm, a class or a record's name"
  request({ source = vim.uri_to_bufnr(place.uri), command = 'expand' }, { position = place.position }, hint)
end

--- Shows the record of this name, or else what is at the cursor.
---@param name string?
function M.expand(name)
  local source = vim.api.nvim_get_current_buf()
  if name then
    return request(
      { source = source, command = 'expand' },
      { name = name },
      'this root has no record or class ' .. name
    )
  end
  local cursor = vim.lsp.util.make_position_params(0, server.encoding(source))
  M.expand_at({ uri = cursor.textDocument.uri, position = cursor.position })
end

function M.changes()
  request({ source = vim.api.nvim_get_current_buf(), command = 'changes' }, {}, 'there is nothing to compare')
end

local group = vim.api.nvim_create_augroup('tdlsp.views', {})

-- Extmarks keep their rows when a file is read again, whatever has come to stand there.
vim.api.nvim_create_autocmd('BufReadPost', {
  group = group,
  ---@param event {buf: integer}
  callback = function(event)
    for _, view in pairs(views) do
      if view.source == event.buf then
        drop_anchor(view)
        M.refresh_soon()
      end
    end
  end,
})

vim.api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, {
  group = group,
  callback = function()
    if vim.bo.filetype == 'tablegen' and next(views) then
      M.refresh_soon()
    end
  end,
})

return M
