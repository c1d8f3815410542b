if exists('b:current_syntax')
  finish
endif

syntax include @tablegenCpp syntax/cpp.vim
unlet! b:current_syntax
syntax case match

syntax keyword tablegenKeyword assert dump field in let
syntax keyword tablegenInclude include
syntax keyword tablegenConditional if then else
syntax keyword tablegenRepeat foreach
syntax keyword tablegenKeyword class deftype multiclass nextgroup=tablegenClass skipwhite
syntax keyword tablegenKeyword def defm defvar nextgroup=tablegenRecord skipwhite
syntax keyword tablegenKeyword defset
syntax keyword tablegenType bit bits code dag int list string
syntax keyword tablegenBoolean true false
syntax keyword tablegenName NAME
syntax keyword tablegenTodo TODO FIXME XXX contained

syntax match tablegenClass /\w\+/ contained
syntax match tablegenRecord /\w\+/ contained
syntax match tablegenNumber /\<\%(0x\x\+\|0b[01]\+\|\d\+\)\>/
syntax match tablegenUnset /?/
syntax match tablegenOperator /!\l\w*/
syntax match tablegenLabel /\$\h\w*/
syntax match tablegenDirective /^\s*#\%(\%(define\|ifn\=def\)\s\+\w\+\|else\>\|endif\>\)/
syntax match tablegenEscape /\\[\\'"tn]/ contained
syntax region tablegenString start=/"/ skip=/\\./ end=/"\|$/ contains=tablegenEscape

" A fragment of C++ need not balance, and cpp.vim would extend it past the closing bracket.
syntax region tablegenCode matchgroup=tablegenBracket start=/\[{/ end=/}]/ keepend
      \ contains=tablegenCppComment,tablegenCppString,cCharacter,cNumbers,cStatement,cConditional,cRepeat,cLabel,
      \cType,cStructure,cStorageClass,cOperator,cConstant,cppStatement,cppAccess,cppModifier,cppType,cppOperator,
      \cppCast,cppStorageClass,cppStructure,cppBoolean,cppConstant,cppNumbers,tablegenLabel
syntax match tablegenCppComment +//.*+ contained contains=tablegenTodo,@Spell
syntax region tablegenCppComment start=+/\*+ end=+\*/+ contained contains=tablegenTodo,@Spell
syntax region tablegenCppString start=/"/ skip=/\\./ end=/"\|$/ contained
" A description is text for people.
syntax region tablegenProse matchgroup=tablegenBracket end=/}]/ contains=@Spell
      \ start=/\%(\%([dD]escription\|[sS]ummary\|Documentation\|\<Content\)\s*=\s*\)\@30<=\[{/

syntax match tablegenComment +//.*+ contains=tablegenTodo,@Spell
syntax region tablegenBlockComment start=+/\*+ end=+\*/+ contains=tablegenBlockComment,tablegenTodo,@Spell

syntax sync clear
syntax sync minlines=300

highlight default link tablegenKeyword Keyword
highlight default link tablegenInclude Include
highlight default link tablegenConditional Conditional
highlight default link tablegenRepeat Repeat
highlight default link tablegenType Type
highlight default link tablegenBoolean Boolean
highlight default link tablegenName Special
highlight default link tablegenTodo Todo
highlight default link tablegenClass Type
highlight default link tablegenRecord Constant
highlight default link tablegenNumber Number
highlight default link tablegenUnset Constant
highlight default link tablegenOperator Function
highlight default link tablegenLabel Identifier
highlight default link tablegenDirective PreProc
highlight default link tablegenEscape SpecialChar
highlight default link tablegenString String
highlight default link tablegenCppString String
highlight default link tablegenProse String
highlight default link tablegenBracket Special
highlight default link tablegenComment Comment
highlight default link tablegenCppComment Comment
highlight default link tablegenBlockComment Comment

let b:current_syntax = 'tablegen'
