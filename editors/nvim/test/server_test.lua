local same = require('editor').same

local ERRORS = '#vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })'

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
    'the records changed since HEAD include unsaved text',
    function(nvim)
      nvim:commit()
      nvim:open('ToyInstructions.td', 'move $rd')
      nvim:keys('ix<Esc>:TdChanges<CR>')
      nvim:beside('MOVE')
      nvim:keys('iy<Esc>')
      nvim:beside('yxmove')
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
