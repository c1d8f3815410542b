-- A Neovim of its own for each test, on a copy of the example, with the repository installed as a package.

local repository = vim.fs.normalize(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2)) .. '/../../../..')

local INIT = [[
  vim.lsp.config('tdlsp', { cmd = { vim.env.TDLSP } })
  vim.lsp.enable('tdlsp')
  vim.g.tdrepl = vim.env.TDREPL
  vim.o.columns, vim.o.lines, vim.o.swapfile = 160, 60, false
  vim.g.notices = ''
  vim.notify = function(message) vim.g.notices = vim.g.notices .. message .. '\n' end
  vim.ui.input = function(_, done) done(vim.g.answer) end
  vim.ui.select = function(items, options, done)
    done(vim.iter(items):find(function(item) return options.format_item(item):find(vim.g.choice, 1, true) end))
  end
]]

local M = { repository = repository }
M.__index = M

function M.same(actual, wanted)
  assert(vim.deep_equal(actual, wanted), ('wanted %s, got %s'):format(vim.inspect(wanted), vim.inspect(actual)))
end

local function run(command, folder)
  local result = vim.system(command, { cwd = folder }):wait()
  assert(result.code == 0, result.stderr)
end

function M.start()
  assert(vim.env.TDLSP and vim.env.TDREPL, 'set TDLSP and TDREPL to the two programs')
  local home = vim.fn.tempname()
  local folder, packages = home .. '/toy target', home .. '/data/nvim/site/pack/test/start'
  vim.fn.mkdir(packages, 'p')
  assert(vim.uv.fs_symlink(repository, packages .. '/tdlsp'))
  run({ 'cp', '-R', repository .. '/examples/toy', folder })
  run({ 'git', 'init', '-q' }, folder)
  vim.fn.writefile(vim.split(INIT, '\n'), home .. '/init.lua')
  local env = { TDREPL_HISTORY = home .. '/history' }
  for _, kind in ipairs({ 'config', 'data', 'state', 'cache' }) do
    env[('XDG_%s_HOME'):format(kind:upper())] = home .. '/' .. kind
  end
  local command = { vim.v.progpath, '--embed', '--headless', '-i', 'NONE', '-u', home .. '/init.lua' }
  return setmetatable({ folder = folder, job = vim.fn.jobstart(command, { rpc = true, cwd = folder, env = env }) }, M)
end

function M:stop()
  vim.rpcnotify(self.job, 'nvim_command', 'qall!')
  vim.fn.jobwait({ self.job }, 5000)
end

function M:commit()
  run({ 'git', 'add', '.' }, self.folder)
  local who = { '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false' }
  run(vim.iter({ 'git', who, 'commit', '-qm', 'toy' }):flatten():totable(), self.folder)
end

function M:write(file, text)
  vim.fn.writefile(vim.split(text, '\n'), self.folder .. '/' .. file)
end

function M:lua(code, ...)
  return vim.rpcrequest(self.job, 'nvim_exec_lua', code, { ... })
end

function M:command(command)
  vim.rpcrequest(self.job, 'nvim_command', command)
end

function M:keys(keys)
  vim.rpcrequest(self.job, 'nvim_input', keys)
end

--- Waits until a Lua expression, as text, matches a pattern.
function M:await(expression, pattern)
  local last
  local function matches()
    last = tostring(self:lua('return ' .. expression))
    return last:find(pattern) ~= nil
  end
  local deadline = vim.uv.hrtime() + 30e9
  while not matches() do
    local notices = self:lua('return vim.g.notices .. vim.v.errmsg')
    assert(vim.uv.hrtime() < deadline, ('wanted %s, got:\n%s\n%s'):format(pattern, last, notices))
    vim.wait(30)
  end
end

--- Waits until a window other than the current one shows a pattern.
function M:beside(pattern)
  local others = [[vim.iter(vim.api.nvim_list_wins()):fold('', function(text, window)
    local lines = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true)
    return window == vim.api.nvim_get_current_win() and text or text .. table.concat(lines, '\n')
  end)]]
  self:await(others, pattern)
end

function M:shows(pattern)
  self:await([[table.concat(vim.fn.getline(1, '$'), '\n')]], pattern)
end

--- Waits until the server has answered every request, and one more.
function M:settle()
  self:lua([[
    local client = vim.lsp.get_clients({ bufnr = 0 })[1]
    local params = { textDocument = vim.lsp.util.make_text_document_params() }
    assert(client:request_sync('textDocument/documentSymbol', params, 30000))
  ]])
  self:await('vim.tbl_count(vim.lsp.get_clients({ bufnr = 0 })[1].requests)', '^0$')
end

--- Opens a file, waits for its root, and puts the cursor at the start of `text`.
function M:open(file, text)
  self:command('edit ' .. file)
  self:await("require('tdlsp').status()", '%.td$')
  assert(not text or self:lua('return vim.fn.search(...)', '\\V' .. text) > 0, text)
end

return M
