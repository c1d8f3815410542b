if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = 1

vim.bo.commentstring = '// %s'
vim.bo.comments = 's1:/*,mb:*,ex:*/,:///,://'
vim.bo.include = [[^\s*include]]
vim.bo.suffixesadd = '.td'
vim.opt_local.matchpairs:append('<:>')
vim.opt_local.formatoptions:remove('t')
vim.opt_local.formatoptions:append('croql')
vim.b.match_words = [[^\s*#ifn\=def\>:^\s*#else\>:^\s*#endif\>]]
local undo = { 'setlocal cms< com< inc< sua< mps< fo<', 'unlet! b:match_words' }

if vim.g.tablegen_recommended_style ~= 0 and vim.g.tablegen_recommended_style ~= false then
  vim.bo.expandtab, vim.bo.shiftwidth, vim.bo.softtabstop = true, 2, 2
  table.insert(undo, 'setlocal et< sw< sts<')
end

for name, command in pairs(require('tdlsp').commands) do
  vim.api.nvim_buf_create_user_command(0, name, command.run, command.options)
  table.insert(undo, 'delcommand -buffer ' .. name)
end
vim.b.undo_ftplugin = table.concat(undo, ' | ')

require('tdlsp.server').warn_if_missing()
