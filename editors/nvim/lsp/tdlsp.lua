---@type vim.lsp.Config
return {
  cmd = { 'tdlsp' },
  filetypes = { 'tablegen', 'toml', 'c', 'cpp' },
  ---@param buffer integer
  ---@param start fun(folder: string?)
  root_dir = function(buffer, start)
    local name = vim.api.nvim_buf_get_name(buffer)
    local project = vim.fs.root(buffer, '.git') or vim.fs.root(buffer, 'tablegen.toml')
    if require('tdlsp.cpp').is_cpp(buffer) then
      require('tdlsp.cpp').start_if_wanted(buffer, project, function()
        start(project)
      end)
    elseif vim.bo[buffer].filetype == 'tablegen' or vim.fs.basename(name) == 'tablegen.toml' then
      -- Later, since a plugin may set a new buffer's file type before its name.
      vim.schedule(function()
        require('tdlsp.untitled').name(buffer)
      end)
      start(project)
    end
  end,
  capabilities = {
    experimental = { tablegenRename = true },
    workspace = {
      codeLens = { refreshSupport = true },
      workspaceEdit = { documentChanges = true, changeAnnotationSupport = { groupsOnLabel = true } },
    },
  },
  commands = {
    ---@param command lsp.Command
    ['tablegen.showExpansion'] = function(command)
      require('tdlsp.views').expand_at(command.arguments[1])
    end,
    ---@param command lsp.Command
    ---@param context {client_id: integer}
    ['tablegen.rename'] = function(command, context)
      require('tdlsp.server').rename_at(command.arguments[1], context.client_id)
    end,
  },
  handlers = {
    ['textDocument/rename'] = function(...)
      require('tdlsp.rename').on_answer(...)
    end,
    -- The server asks for this after each evaluation, also when only the disk has changed.
    ['workspace/codeLens/refresh'] = function(...)
      require('tdlsp').refresh()
      local default = vim.lsp.handlers['workspace/codeLens/refresh']
      return default and default(...) or vim.NIL
    end,
  },
  ---@param params lsp.InitializeParams
  before_init = function(params)
    params.initializationOptions = { switchedRoots = require('tdlsp.roots').switched() }
  end,
  ---@param client vim.lsp.Client
  on_init = function(client)
    require('tdlsp.server').quieten_refusals(client)
    require('tdlsp.cpp').offer_only_navigation(client)
  end,
  ---@param client vim.lsp.Client
  ---@param buffer integer
  on_attach = function(client, buffer)
    if vim.bo[buffer].filetype == 'tablegen' then
      require('tdlsp.cpp').attach_open_buffers(client)
    end
    require('tdlsp.roots').update(buffer)
  end,
}
