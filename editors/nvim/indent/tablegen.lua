if vim.b.did_indent then
  return
end
vim.b.did_indent = 1

vim.bo.autoindent = true
vim.bo.indentexpr = "v:lua.require'tdlsp.indent'.of(v:lnum)"
vim.bo.indentkeys = '0{,0},0),0],0<>>,0<:>,0#,!^F,o,O,0=else,0=}]'
vim.b.undo_indent = 'setlocal autoindent< indentexpr< indentkeys<'
