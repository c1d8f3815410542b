-- Runs the tests and reports them as TAP: nvim --clean --headless -l editors/nvim/test/run.lua

local here = vim.fs.dirname(vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2)))
package.path = here .. '/?.lua;' .. package.path
local editor = require('editor')

local failed = 0
for _, file in ipairs({ 'server_test', 'cpp_test', 'text_test' }) do
  for _, case in ipairs(require(file)) do
    local name, body = unpack(case)
    local nvim = editor.start()
    local ok, problem = xpcall(function()
      body(nvim)
      editor.same(nvim:lua('return vim.v.errmsg'), '')
    end, debug.traceback)
    nvim:stop()
    io.write(ok and 'ok - ' or 'not ok - ', name, '\n', ok and '' or problem .. '\n')
    failed = failed + (ok and 0 or 1)
  end
end
os.exit(failed == 0 and 0 or 1)
