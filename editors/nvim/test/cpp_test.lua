local same = require('editor').same

local USES = 'unsigned move() { return Toy::MOVE; }\n#define CASE(X) case Toy::MO##X:\nCASE(VE)\nvoid printSource() {}'
local CLIENTS = '#vim.lsp.get_clients({ bufnr = 0 })'
local USES_NOW = "table.concat(vim.fn.getbufline('Uses.cpp', 1, '$'), '\\n')"

---@param nvim table
---@param choice string
local function rename_move(nvim, choice)
  nvim:open('ToyInstructions.td', 'MOVE :')
  nvim:lua('vim.g.choice, vim.g.answer = ...', choice, 'MOVED')
  nvim:keys('grn')
end

return {
  {
    'a generated name in C++ has a hover and leads to its def, and nothing else is offered there',
    function(nvim)
      nvim:write('Uses.cpp', USES)
      nvim:command('edit +/MOVE Uses.cpp | normal! fM')
      nvim:await(CLIENTS, '1')
      same(nvim:lua("return vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/rename' })"), {})
      nvim:keys('K')
      nvim:beside('move %$rd, %$rs')
      nvim:keys('<C-]>')
      nvim:await("vim.fn.getline('.')", 'def MOVE :')
    end,
  },
  {
    'the name of a method leads to its C++',
    function(nvim)
      nvim:write('Uses.cpp', USES)
      nvim:open('ToyOperands.td', 'printSource')
      nvim:keys('<C-]>')
      nvim:await("vim.fn.getline('.')", 'void printSource')
    end,
  },
  {
    'a rename edits the certain uses in C++, and lists the possible one',
    function(nvim)
      nvim:write('Uses.cpp', USES)
      rename_move(nvim, 'Leave')
      nvim:await(USES_NOW, 'Toy::MOVED;.*CASE%(VE%)')
      same(nvim:lua('return vim.fn.getqflist()[1].text'), 'CASE(VE)')
    end,
  },
  {
    'a rename edits a possible use that is confirmed',
    function(nvim)
      nvim:write('Uses.cpp', USES)
      rename_move(nvim, 'Rename them')
      nvim:await(USES_NOW, 'Toy::MOVED;.*CASE%(VED%)')
    end,
  },
  {
    'C++ can be turned off, and a rename then wants it saved',
    function(nvim)
      nvim:write('Uses.cpp', USES)
      nvim:lua('vim.g.tdlsp_cpp = false')
      nvim:command('edit Uses.cpp | normal! Oint unsaved;')
      rename_move(nvim, 'Leave')
      nvim:await('vim.g.notices', 'save Uses.cpp first')
      same(nvim:lua("return vim.lsp.get_clients({ bufnr = vim.fn.bufnr('Uses.cpp') })"), {})
    end,
  },
  {
    'C++ is left alone until its project has a .td file',
    function(nvim)
      nvim:lua("vim.fn.mkdir('other/.git', 'p')")
      nvim:write('other/main.cpp', 'int main() {}')
      nvim:write('Uses.cpp', USES)
      nvim:command('edit other/main.cpp | edit Uses.cpp')
      nvim:await(CLIENTS, '1')
      nvim:command('buffer main.cpp')
      same(nvim:lua('return ' .. CLIENTS), 0)
      nvim:open('other/First.td')
      nvim:command('buffer main.cpp')
      nvim:await(CLIENTS, '1')
    end,
  },
  {
    'moving a file updates its include',
    function(nvim)
      nvim:open('ToyFormats.td')
      nvim:command('TdMove parts/Formats.td')
      nvim:await("vim.fn.filereadable('parts/Formats.td')", '1')
      nvim:command('wall | edit Toy.td')
      nvim:shows('include "parts/Formats.td"')
    end,
  },
}
