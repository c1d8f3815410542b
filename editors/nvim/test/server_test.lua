local same = require('editor').same

local ERRORS = '#vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })'
local MESSAGES = "vim.iter(vim.diagnostic.get(0)):map(function(found) return found.message end):join('|')"
local NAMES = "vim.iter(vim.api.nvim_list_bufs()):map(vim.fn.bufname):join(' ')"

--- Types a text into a new buffer without a name, and waits for its root.
---@param nvim table
---@param text string
local function unnamed(nvim, text)
  nvim:command('enew | set filetype=tablegen')
  nvim:lua("vim.fn.setline(1, vim.split(..., '\\n'))", text)
  nvim:await("require('tdlsp').status()", '%.td$')
end

--- A root with one pattern for each source.
---@param ... string
---@return string
local function patterns(...)
  local text = 'include "ToyCore.td"'
  for _, source in ipairs({ ... }) do
    text = text .. ('\ndef : Pat<(%s), (set 2)>;'):format(source)
  end
  return text
end

return {
  {
    'an included file opens in its root, where the hover of a domain shows its C++ name',
    function(nvim)
      nvim:open('ToyFormats.td', 'VectorDomain')
      same(nvim:lua("return require('tdlsp').status()"), 'Toy.td')
      nvim:keys('K')
      nvim:beside('TSFlags')
      nvim:beside('DomainVector')
    end,
  },
  {
    'a name that a defm makes leads into the multiclass',
    function(nvim)
      nvim:open('ToyInstructions.td', 'ADDrr')
      nvim:keys('<C-]>')
      nvim:await("vim.fn.getline('.')", 'def rr :')
    end,
  },
  {
    'extracting an operand class goes on to rename it',
    function(nvim)
      nvim:open('ToyOperands.td', 'ScalarSrc :')
      nvim:lua("vim.g.choice, vim.g.answer = 'Extract operand class', 'Source'")
      nvim:keys('gra')
      nvim:shows('class Source<.*def ScalarSrc%s*: Source<')
    end,
  },
  {
    'a refused extraction says why once, and renames nothing',
    function(nvim)
      local operands = {
        'class P { int X = 0; int Y = 0; }',
        'def ASrc : P { let X = 1; let Y = 2; }',
        'def BSrc : P { let X = 1; let Y = 2; }',
      }
      nvim:write('ops.td', table.concat(operands, '\n'))
      nvim:write('a.td', 'include "ops.td"')
      nvim:write('b.td', 'include "ops.td"\nclass SrcBase; def more : SrcBase;')
      nvim:open('ops.td', 'ASrc')
      nvim:lua("vim.g.choice, vim.g.answer = 'Extract', 'Source'")
      nvim:keys('gra')
      -- Neovim 0.11 echoes a server's warning, and 0.12 notifies it.
      local said = "vim.trim(vim.g.notices .. vim.fn.execute('messages'))"
      nvim:await(said, 'was not applied')
      nvim:settle()
      nvim:await(said, '^[^\n]* was not applied: [^\n]*SrcBase[^\n]*$')
      same(nvim:lua("return vim.fn.getline(1, '$')"), operands)
    end,
  },
  {
    'the rename after an extraction starts only on the name that was made',
    function(nvim)
      nvim:write('Named.td', 'class Made;\nclass MadeByHand;\nclass HandMade;')
      nvim:open('Named.td')
      local rename = [[
        vim.g.answer = 'Source'
        local line, character = ...
        local place = { uri = vim.uri_from_bufnr(0), position = { line = line, character = character }, name = 'Made' }
        vim.lsp.get_clients()[1]:exec_cmd({ command = 'tablegen.rename', arguments = { place } })
        return vim.api.nvim_win_get_cursor(0)
      ]]
      same(nvim:lua(rename, 1, 6), { 1, 0 })
      same(nvim:lua(rename, 2, 10), { 1, 0 })
      same(nvim:lua(rename, 9, 6), { 1, 0 })
      same(nvim:lua(rename, 0, 6), { 1, 6 })
      nvim:shows('^class Source;\nclass MadeByHand;\nclass HandMade;$')
    end,
  },
  {
    'an error comes and goes',
    function(nvim)
      nvim:open('ToyFormats.td', 'Format<2>')
      nvim:keys('f2r8')
      nvim:await(ERRORS, '^1$')
      nvim:keys('u')
      nvim:await(ERRORS, '^0$')
    end,
  },
  {
    'two unnamed buffers each get their own errors, edits and definitions',
    function(nvim)
      unnamed(nvim, 'def A : First;')
      unnamed(nvim, 'include "ToyCore.td"\ndef B : SDNode;\ndef C : Second;\ndefvar b = B;')
      nvim:await(MESSAGES, '^[^|]*Second[^|]*$')
      nvim:keys('G$h<C-]>')
      nvim:await("vim.fn.getline('.')", '^def B')
      nvim:keys('3Gdd')
      nvim:await(ERRORS, '^0$')
      nvim:lua("vim.g.answer = 'Better'")
      nvim:keys('2G0wgrn')
      nvim:shows('def Better :.*= Better;')
      nvim:command('buffer 1')
      nvim:await(MESSAGES, '^[^|]*First[^|]*$')
      nvim:await(NAMES, '^untitled://%d+/1 untitled://%d+/2$')
      nvim:command('TdPrompt')
      nvim:await('vim.g.notices', 'write this buffer to a file first')
    end,
  },
  {
    'an unnamed buffer takes the name that it is written to, and keeps its errors',
    function(nvim)
      for _, command in ipairs({ 'write', 'saveas', 'file' }) do
        unnamed(nvim, 'def A : First;')
        nvim:await(MESSAGES, 'First')
        nvim:command(('%s by\\ %s.td'):format(command, command))
        same(nvim:lua('return { vim.fn.bufname(), vim.bo.modified }'), { 'by ' .. command .. '.td', command == 'file' })
        nvim:await("require('tdlsp').status()", '^by ' .. command)
        nvim:await(MESSAGES, '^[^|]*First[^|]*$')
        nvim:command('substitute/First/Second/ | write')
        nvim:await(MESSAGES, '^[^|]*Second[^|]*$')
        same(vim.fn.readfile(('%s/by %s.td'):format(nvim.folder, command)), { 'def A : Second;' })
      end
      nvim:settle()
      same(nvim:lua('return ' .. NAMES), 'by write.td by saveas.td by file.td')
    end,
  },
  {
    'an unnamed buffer is not lost by a write without a name',
    function(nvim)
      unnamed(nvim, 'def A : First;')
      nvim:command('wq')
      nvim:await('vim.g.notices', '^E32')
      same(nvim:lua('return vim.bo.modified'), true)
      nvim:command('substitute/First/Second/')
      nvim:await(MESSAGES, '^[^|]*Second[^|]*$')
      nvim:await(NAMES, '^untitled://%d+/1$')
    end,
  },
  {
    'an old revision gets hover but no edits',
    function(nvim)
      local text = { 'class Old { int Width = !mul(6, 7); }', 'def Gone : Old;', 'def Typo : Olt;' }
      nvim:lua(
        "vim.api.nvim_buf_set_name(0, 'fugitive://' .. vim.uri_encode(vim.fn.getcwd()) .. '/.git//0123abc/Toy.td')"
      )
      nvim:lua("vim.fn.setline(1, ...); vim.bo.filetype = 'tablegen'", text)
      nvim:await("require('tdlsp').status()", '.')
      nvim:keys('2GwK')
      nvim:beside('42')
      nvim:lua("vim.g.answer = 'New'")
      nvim:keys('grn')
      nvim:await('vim.g.notices', 'is no file on disk')
      nvim:keys('3G$hgra')
      nvim:await('vim.g.notices', 'No code actions')
      same(nvim:lua("return vim.fn.getline(1, '$')"), text)
    end,
  },
  {
    'errors stay when a file with + and @ in its path is opened',
    function(nvim)
      vim.fn.mkdir(nvim.folder .. '/c++@2')
      nvim:write('c++@2/Top.td', 'include "a+b@c.td"')
      nvim:write('c++@2/a+b@c.td', 'def A : Missing;')
      nvim:open('c++@2/Top.td')
      nvim:await('#vim.diagnostic.get()', '^2$')
      nvim:open('c++@2/a+b@c.td')
      -- An error elsewhere comes after whatever the opening has sent.
      nvim:command('buffer Top.td')
      nvim:keys('odef B : Later;<Esc>')
      nvim:await(MESSAGES, 'Later')
      nvim:settle()
      nvim:command('buffer a+b@c.td')
      nvim:await(MESSAGES, '^[^|]*Missing[^|]*$')
    end,
  },
  {
    'a mistake in tablegen.toml is shown, and other TOML is left alone',
    function(nvim)
      nvim:write('tablegen.toml', '')
      nvim:open('Toy.td')
      nvim:command('edit tablegen.toml')
      nvim:keys('inonsense = 1<Esc>')
      nvim:await('#vim.diagnostic.get(0)', '^1$')
      nvim:command('edit Cargo.toml')
      nvim:open('ToyCore.td')
      same(nvim:lua("return #vim.lsp.get_clients({ bufnr = vim.fn.bufnr('Cargo.toml') })"), 0)
    end,
  },
  {
    'an expansion follows its defm through edits',
    function(nvim)
      nvim:open('ToyInstructions.td', 'defm SUB')
      nvim:command('TdExpand')
      nvim:beside('3 records.*def SUBrr')
      nvim:keys('Odef A;<CR>def B;<Esc>jf"ax<Esc>')
      nvim:beside('"xsub %$rd')
      nvim:keys('gcc')
      nvim:beside('^// Out of date.*xsub')
      nvim:command('TdExpand ORvv')
      nvim:beside('^def ORvv')
      same(nvim:lua('return #vim.api.nvim_list_wins()'), 2)
    end,
  },
  {
    'an expansion stays with its statement when that is deleted and restored',
    function(nvim)
      nvim:write('Kept.td', patterns('add 1', 'sub 1'))
      nvim:open('Kept.td', 'def : Pat<(add')
      nvim:command('TdExpand')
      nvim:beside('%(add 1%)')
      nvim:keys('dd')
      nvim:beside('^// Out of date.*%(add 1%)')
      nvim:keys('u')
      nvim:beside('^// 1 record.*%(add 1%)')
      nvim:keys('dd')
      nvim:beside('^// Out of date.*%(add 1%)')
      nvim:keys('p')
      nvim:beside('^// 1 record.*anonymous_16.*%(add 1%)')
      -- A statement without a name is found after an edit only by its place.
      nvim:keys('f1a3<Esc>')
      nvim:beside('%(add 13%)')
    end,
  },
  {
    'an expansion stays with its statement when the file changes on disk',
    function(nvim)
      nvim:write('Kept.td', patterns('add 1', 'sub 1'))
      nvim:open('Kept.td', 'def : Pat<(add')
      nvim:command('TdExpand')
      nvim:beside('%(add 1%)')
      for _, reload in ipairs({ 'checktime', 'edit' }) do
        nvim:write('Kept.td', patterns('shl 1', 'sub 1', 'or 1', 'and 1'))
        nvim:command(reload)
        nvim:beside('^// Out of date.*%(add 1%)')
        nvim:write('Kept.td', patterns('shl 1', 'sub 1', 'add 1'))
        nvim:command(reload)
        nvim:beside('^// 1 record.*anonymous_17.*%(add 1%)')
      end
      nvim:keys('4G0f1a3<Esc>')
      nvim:beside('%(add 13%)')
    end,
  },
  {
    "a defm's lens opens its expansion",
    function(nvim)
      nvim:open('ToyInstructions.td')
      nvim:lua([[
        local client = vim.lsp.get_clients()[1]
        local params = { textDocument = vim.lsp.util.make_text_document_params() }
        client:exec_cmd(client:request_sync('textDocument/codeLens', params, 30000).result[1].command)
      ]])
      nvim:beside('def ADDrr')
    end,
  },
  {
    'the records changed since HEAD include unsaved text, and lead to their places',
    function(nvim)
      nvim:commit()
      nvim:open('ToyInstructions.td', 'move $rd')
      nvim:keys('ix<Esc>:TdChanges<CR>')
      nvim:beside('MOVE')
      nvim:keys('iy<Esc>')
      nvim:beside('yxmove')
      nvim:keys('<C-w>w/MOVE<CR><CR>')
      nvim:await("vim.fn.expand('%:t') .. vim.fn.getline('.')", '^ToyInstructions.td.*def MOVE')
    end,
  },
  {
    'the root is switched from a list or by its path',
    function(nvim)
      nvim:write('Other.td', 'include "ToyCore.td"\ninclude "ToyRegisters.td"')
      nvim:open('ToyRegisters.td')
      nvim:command('TdRoot Toy.td')
      nvim:await("require('tdlsp').status()", '^Toy.td$')
      nvim:lua("vim.g.choice = 'Other.td'")
      nvim:command('TdRoot')
      nvim:await("require('tdlsp').status()", '^Other.td$')
      nvim:command('TdRoot ToyCore.td')
      nvim:await('vim.g.notices', 'does not include')
    end,
  },
  {
    'the prompt opens on the root, takes a selection, and leaves no shell',
    function(nvim)
      nvim:open('ToyOperands.td')
      nvim:command('TdPrompt')
      nvim:shows('td> ')
      nvim:keys('SUBvv.AsmString<CR>')
      nvim:shows('vsub %$rd')
      nvim:keys('<C-d>')
      nvim:await('vim.fn.jobwait({ vim.bo.channel }, 0)[1]', '^[^1]*$')
      nvim:command('stopinsert | close')
      nvim:lua([[vim.fn.append(0, { 'def A : B<!mul(1111,', '\tLOAD.Size)>;', 'LOAD.AsmString' })]])
      nvim:keys('ggf!vj$F):TdSend<CR>')
      nvim:beside('4444')
      nvim:command('3TdSend')
      nvim:beside('load %$rd')
    end,
  },
  {
    'a restart starts a new server',
    function(nvim)
      nvim:open('ToyFormats.td', 'VectorDomain')
      nvim:command('TdRestart')
      nvim:await('#vim.lsp.get_clients({ bufnr = 0 }) == 1 and vim.lsp.get_clients()[1].id', '^2$')
      nvim:command('TdExpand')
      nvim:beside('def VectorDomain')
    end,
  },
  {
    'a switched root outlasts a restart',
    function(nvim)
      nvim:write('Other.td', 'include "ToyCore.td"\ninclude "ToyRegisters.td"')
      nvim:open('ToyRegisters.td')
      nvim:command('TdRoot Other.td')
      nvim:await("require('tdlsp').status()", 'Other.td')
      nvim:command('TdRestart')
      nvim:command('unlet b:tdlsp_root')
      nvim:await("require('tdlsp').status()", 'Other.td')
    end,
  },
  {
    'the prompt says that it lacks unsaved text',
    function(nvim)
      nvim:open('ToyFormats.td')
      nvim:command('normal! Godef Unsaved;')
      nvim:command('TdSend')
      nvim:await('vim.g.notices', 'does not see the changes in ToyFormats.td')
    end,
  },
  {
    'the health check finds both programs',
    function(nvim)
      nvim:open('ToyFormats.td')
      nvim:command('checkhealth tdlsp')
      nvim:shows('OK tdlsp %d.*OK tdrepl %d.*ToyFormats.td is evaluated in')
    end,
  },
  {
    'a missing server gets a message that says what to do',
    function(nvim)
      nvim:lua("vim.lsp.config('tdlsp', { cmd = { 'no-such-server' } })")
      nvim:command('edit Toy.td')
      nvim:await('vim.g.notices', 'cannot find no%-such%-server.*:help tdlsp%-install')
      nvim:command('checkhealth tdlsp')
      nvim:shows('ERROR cannot run no%-such%-server')
    end,
  },
}
