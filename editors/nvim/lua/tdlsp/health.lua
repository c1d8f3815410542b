-- :checkhealth tdlsp

local M = {}

---@param program string
---@param report fun(message: string, advice: string) How bad it is if the program does not run.
local function check_program(program, report)
  local started, process = pcall(vim.system, { program, '--version' }, { text = true, timeout = 5000 })
  local result = started and process:wait() or nil
  if result and result.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(result.stdout), vim.fn.exepath(program)))
  else
    report('cannot run ' .. program, 'Install it, or give its path: see :help tdlsp-install')
  end
end

local function check_clients()
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('tdlsp') then
    vim.health.warn('the server is not enabled', "Add vim.lsp.enable('tdlsp') to init.lua")
  end
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[buffer].tdlsp_root then
      vim.health.info(('%s is evaluated in %s'):format(vim.fn.bufname(buffer), vim.b[buffer].tdlsp_root))
    end
  end
  if #vim.lsp.get_clients({ name = 'tblgen_lsp_server' }) > 0 then
    vim.health.warn("LLVM's server runs too, so errors may appear twice", "vim.lsp.enable('tblgen_lsp_server', false)")
  end
end

function M.check()
  vim.health.start('tdlsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('this plugin needs Neovim 0.11 or later')
  end
  check_program(require('tdlsp.server').program() or 'tdlsp', vim.health.error)
  check_program(require('tdlsp.prompt').program(), vim.health.warn)
  check_clients()
end

return M
