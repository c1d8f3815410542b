---@type vim.lsp.Config
return {
  cmd = { 'tdlsp' },
  filetypes = { 'tablegen', 'toml' },
  ---@param buffer integer
  ---@param start fun(folder: string?)
  root_dir = function(buffer, start)
    local name = vim.api.nvim_buf_get_name(buffer)
    if vim.bo[buffer].filetype == 'tablegen' or vim.fs.basename(name) == 'tablegen.toml' then
      -- Later, since a plugin may set a new buffer's file type before its name.
      vim.schedule(function()
        require('tdlsp.untitled').name(buffer)
      end)
      start(vim.fs.root(buffer, '.git') or vim.fs.root(buffer, 'tablegen.toml'))
    end
  end,
  capabilities = { experimental = { tablegenRename = true }, workspace = { codeLens = { refreshSupport = true } } },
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
    -- The server asks for this after each evaluation, also when only the disk has changed.
    ['workspace/codeLens/refresh'] = function(...)
      require('tdlsp').refresh()
      local default = vim.lsp.handlers['workspace/codeLens/refresh']
      return default and default(...) or vim.NIL
    end,
  },
  ---@param client vim.lsp.Client
  on_init = function(client)
    require('tdlsp.server').quieten_refusals(client)
  end,
  ---@param buffer integer
  on_attach = function(_, buffer)
    require('tdlsp.roots').update(buffer)
  end,
}
