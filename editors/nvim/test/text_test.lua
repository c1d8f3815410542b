local editor = require('editor')

local INDENTED = [==[
include "Target.td"
#ifdef A
class A<int first,
        string second = "(">
  : B<first> {
  // a bracket: {
  list<int> Numbers = [
    1, 2,
    3
  ];
  code C = [{ if (a) { }];
  let Inst{3-0} = !add(first,
                       1);
  dag In = (ins GPR:$a,
                GPR:$b);
}
#endif
multiclass M<
    int n> {
  let Size = 4 in
  def a : A<n>;
  foreach i = [1] in
    def b#i;
  if n then {
    def c;
  } else {
    def d;
  }
}
def E;]==]

local COLOURED = {
  ['class ‸A<int n>;'] = 'tablegenClass',
  ['def : A<(ins GPR:‸$in)>;'] = 'tablegenLabel',
  ['defvar a = ‸!add(1, 2);'] = 'tablegenOperator',
  ['def : A<"\\" ‸// b">;'] = 'tablegenString',
  ['/* /* */ ‸def */'] = 'tablegenBlockComment',
  ['code c = [{\n  ‸return 1;\n}];'] = 'cStatement',
  ["let description = [{\n  It's to ‸return.\n}];"] = 'tablegenProse',
  ['code c = [{ if (a) { f(" /* }]; ‸def A;'] = 'tablegenKeyword',
  ['code c = [{ // a }]; ‸def A;'] = 'tablegenKeyword',
}

return {
  {
    'indenting follows brackets and statements',
    function(nvim)
      nvim:write('A.td', (INDENTED:gsub('\n +', '\n')))
      nvim:command('edit A.td')
      nvim:command('silent normal! gg=G')
      editor.same(nvim:lua([[return table.concat(vim.fn.getline(1, '$'), '\n')]]), INDENTED)
    end,
  },
  {
    'typed parents and code are indented as the file has them',
    function(nvim)
      nvim:write('A.td', 'def A\n    : B;')
      nvim:command('edit A.td')
      nvim:keys('Godef C<CR>: D,<CR>E {<CR>code c = [{<CR>f();<CR>}];<CR>}<Esc>')
      nvim:shows('\ndef C\n    : D,\n      E {\n  code c = %[{\n    f%(%);\n  }%];\n}$')
    end,
  },
  {
    'colours know TableGen, and C++ only inside a code block',
    function(nvim)
      for marked, group in pairs(COLOURED) do
        -- synID() remembers a buffer's colours until it is drawn.
        nvim:command('enew! | set syntax=tablegen')
        local before = vim.split(marked:match('(.*)‸'), '\n')
        nvim:lua('vim.api.nvim_buf_set_lines(0, 0, -1, true, ...)', vim.split(marked:gsub('‸', ''), '\n'))
        local at = ('vim.fn.synID(%d, %d, 1)'):format(#before, #before[#before] + 1)
        editor.same({ marked, nvim:lua(("return vim.fn.synIDattr(%s, 'name')"):format(at)) }, { marked, group })
      end
    end,
  },
  {
    'another file type undoes the settings and commands',
    function(nvim)
      nvim:command('edit Toy.td')
      local state = "return { vim.bo.shiftwidth, vim.fn.exists(':TdExpand') }"
      editor.same(nvim:lua(state), { 2, 2 })
      nvim:command('set filetype=text')
      editor.same(nvim:lua(state), { 8, 0 })
    end,
  },
  {
    'every command has help, and the tags are current',
    function(nvim)
      for name in pairs(nvim:lua("return vim.tbl_map(function() return 1 end, require('tdlsp').commands)")) do
        nvim:command('help :' .. name)
        nvim:await("vim.fn.getline('.')", '%*:' .. name .. '%*')
      end
      local doc = editor.repository .. '/editors/nvim/doc/'
      assert(vim.uv.fs_copyfile(doc .. 'tdlsp.txt', nvim.folder .. '/tdlsp.txt'))
      nvim:command('helptags .')
      editor.same(vim.fn.readfile(doc .. 'tags'), vim.fn.readfile(nvim.folder .. '/tags'))
    end,
  },
}
