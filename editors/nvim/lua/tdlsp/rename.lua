-- Applying a rename, of a name or of a file.

local server = require('tdlsp.server')

local M = {}

local LEAVE = 'Leave them in the quickfix list'
local RENAME = 'Rename them too'

--- A buffer with changes that the server has not seen, in a file that the edit is for.
---@param edit lsp.WorkspaceEdit
---@param client vim.lsp.Client
---@return integer?
local function unseen_buffer(edit, client)
  for _, change in ipairs(edit.documentChanges) do
    local buffer = vim.uri_to_bufnr(change.textDocument.uri)
    if vim.bo[buffer].modified and not client.attached_buffers[buffer] then
      return buffer
    end
  end
end

--- The places of the replacements that need a confirmation.
---@param edit lsp.WorkspaceEdit
---@return lsp.Location[]
local function possible_uses(edit)
  local places = {}
  for _, change in ipairs(edit.documentChanges) do
    for _, replacement in ipairs(change.edits) do
      if replacement.annotationId then
        table.insert(places, { uri = change.textDocument.uri, range = replacement.range })
      end
    end
  end
  return places
end

--- Takes the annotations off first. Neovim would ask for each file, and a No would drop its certain uses too.
---@param edit lsp.WorkspaceEdit
---@param client vim.lsp.Client
---@param with_possible boolean
local function apply(edit, client, with_possible)
  local changes = {}
  for _, change in ipairs(edit.documentChanges) do
    local chosen = {}
    for _, replacement in ipairs(change.edits) do
      if with_possible or not replacement.annotationId then
        table.insert(chosen, { range = replacement.range, newText = replacement.newText })
      end
    end
    if #chosen > 0 then
      table.insert(changes, { textDocument = change.textDocument, edits = chosen })
    end
  end
  vim.lsp.util.apply_workspace_edit({ documentChanges = changes }, client.offset_encoding)
end

--- Applies the server's answer to a rename, after asking about the possible uses.
---@param failure lsp.ResponseError?
---@param edit lsp.WorkspaceEdit?
---@param context lsp.HandlerContext
function M.on_answer(failure, edit, context)
  if failure or not (edit and edit.documentChanges) then
    return failure and server.warn(failure.message)
  end
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local unseen = unseen_buffer(edit, client)
  if unseen then
    return server.warn(('Cannot rename: save %s first'):format(vim.fn.bufname(unseen)))
  end
  local places = possible_uses(edit)
  if #places == 0 then
    return apply(edit, client, false)
  end
  local items = vim.lsp.util.locations_to_items(places, client.offset_encoding)
  vim.fn.setqflist({}, ' ', { title = 'Possible uses in C++', items = items })
  vim.cmd('botright copen | wincmd p | redraw')
  local prompt = ('Possible uses in C++, which only a compiler could tell: %d'):format(#places)
  vim.ui.select({ LEAVE, RENAME }, { prompt = prompt, format_item = tostring }, function(choice)
    if choice then
      apply(edit, client, choice == RENAME)
    end
  end)
end

--- Moves the current buffer's file, and updates the includes that this would break.
---@param path string
function M.file(path)
  local client = server.client(0)
  local old = vim.api.nvim_buf_get_name(0)
  local new = vim.fn.fnamemodify(path, ':p')
  if vim.fn.isdirectory(new) == 1 then
    new = vim.fs.joinpath(new, vim.fs.basename(old))
  end
  if not client then
    return server.warn('the server is not running for this buffer. See :checkhealth tdlsp')
  elseif vim.uv.fs_stat(new) then
    return server.warn(path .. ' exists already')
  elseif not vim.uv.fs_stat(old) then
    return server.warn('write this buffer first')
  end
  local files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } }
  client:request('workspace/willRenameFiles', { files = files }, function(failure, edit)
    if failure then
      return server.warn(failure.message)
    elseif edit and edit.documentChanges then
      apply(edit, client, false)
    end
    vim.lsp.util.rename(old, new)
  end)
end

return M
