-- Indentation as LLVM writes it: a step inside braces, and arguments under the first one.

local M = {}

--- An open bracket, or the file around all of them.
---@class tdlsp.Level
---@field bracket string
---@field outer integer The indent of the line that closes it.
---@field inner integer The indent of a line that starts an item in it.
---@field statement integer? The indent of the statement that is under way in it.
---@field parents integer? The column of that statement's first parent.

---@class tdlsp.Scan
---@field levels tdlsp.Level[]
---@field closer string? What ends the comment or code block that is open.
---@field opener integer? The indent of the line that opens it.
---@field last string The last token.
---@field keyword string? The last `let` or `foreach`.

local MOST_LINES_BACK = 300
local OPAQUE = { ['/*'] = '*/', ['[{'] = '}]' }
local TOKENS = { '^//.*', '^/%*', '^%[{', '^"[^"]*"?', '^[%w_]+', '^%S' }

---@param line string
---@param from integer
---@return string? token
---@return integer after
local function next_token(line, from)
  local start = line:find('%S', from)
  for _, pattern in ipairs(start and TOKENS or {}) do
    local token = line:match(pattern, start)
    if token then
      return token, start + #token
    end
  end
  return nil, #line + 1
end

--- The `ins ` of `(ins GPR:$a,`, since a dag's arguments line up behind its operator.
---@param rest string
---@return string?
local function dag_operator(rest)
  return rest:match('^([%w_]+%s+)[%w_($]')
end

---@param scan tdlsp.Scan
---@param bracket string
---@param indent integer
---@param rest string What follows on its line.
---@param column integer
local function open(scan, bracket, indent, rest, column)
  local outer = bracket == '{' and scan.levels[#scan.levels].statement or indent
  local step = vim.fn.shiftwidth() * (bracket == '<' and 2 or 1)
  local hangs = rest:find('^%s*$') ~= nil or rest:find('^%s*//') ~= nil
  local inner = hangs and outer + step or column + #(bracket == '(' and dag_operator(rest) or rest:match('^%s*'))
  table.insert(scan.levels, { bracket = bracket, outer = outer, inner = inner })
end

--- The next statement lines up with this one, which keeps a `let` block that is not indented as it is.
---@param level tdlsp.Level
local function end_statement(level)
  level.inner, level.statement, level.parents = level.statement or level.inner, nil, nil
end

---@param scan tdlsp.Scan
---@param token string
---@param indent integer
local function step_over(scan, token, indent)
  if token:find('^[%]})>]$') and #scan.levels > 1 then
    table.remove(scan.levels)
  end
  local level = scan.levels[#scan.levels]
  level.statement = level.statement or indent
  if level.bracket == '{' and (token == ';' or token == '}' or scan.last == 'include') then
    end_statement(level)
  end
  scan.last, scan.keyword = token, (token == 'let' or token == 'foreach') and token or scan.keyword
end

---@param scan tdlsp.Scan
---@param number integer
local function scan_line(scan, number)
  local line, indent, at = vim.fn.getline(number):gsub('\\.', '__'), vim.fn.indent(number), 1
  while at <= #line and not line:find('^%s*#[dei][efln]%l+') do
    if scan.closer then
      local found = line:find(scan.closer, at, true)
      scan.closer, at = not found and scan.closer or nil, (found or #line) + 2
    end
    local token, after = next_token(line, at)
    at, scan.closer = after, scan.closer or OPAQUE[token]
    scan.opener = OPAQUE[token] and indent or scan.opener
    if token and not token:find('^/[/*]') then
      step_over(scan, token, indent)
      if token:find('^[[{(<]$') then
        open(scan, token, indent, line:sub(at), vim.fn.strdisplaywidth(line:sub(1, at - 1)))
      elseif token == ':' and line:find('^ %S', at) then
        scan.levels[#scan.levels].parents = vim.fn.strdisplaywidth(line:sub(1, at))
      end
    end
  end
end

--- Reads from the last statement at the margin up to this line.
---@param number integer
---@return tdlsp.Scan
local function scan_before(number)
  local first = number - 1
  while first > math.max(1, number - MOST_LINES_BACK) and not vim.fn.getline(first):find('^defm? ') do
    first = first - 1
  end
  local scan = { levels = { { bracket = '{', outer = 0, inner = 0 } }, last = ';' }
  for each = math.max(first, 1), number - 1 do
    scan_line(scan, each)
  end
  return scan
end

--- How far the last list of parents that starts a line is indented. Files differ in that.
---@param number integer
---@return integer
local function step_before_parents(number)
  for each = number - 1, math.max(2, number - MOST_LINES_BACK), -1 do
    if vim.fn.getline(each):find('^%s+: ') and vim.fn.getline(each - 1):find('^%s*def') then
      return vim.fn.indent(each) - vim.fn.indent(each - 1)
    end
  end
  return vim.fn.shiftwidth()
end

--- Code keeps its own indentation. Only its first line as that is typed, and its closer, are placed.
---@param scan tdlsp.Scan
---@param number integer
---@param line string
---@return integer
local function in_opaque(scan, number, line)
  if line:find('^}%]') then
    return scan.opener
  elseif line == '' and vim.fn.getline(number - 1):find('%[{%s*$') then
    return scan.opener + vim.fn.shiftwidth()
  end
  return -1
end

--- The indent of a line, or -1 to leave it to 'autoindent'.
---@param number integer
---@return integer
function M.of(number)
  local scan, line = scan_before(number), vim.trim(vim.fn.getline(number))
  local level = scan.levels[#scan.levels]
  if scan.closer then
    return in_opaque(scan, number, line)
  elseif line:find('^#[dei][efln]%l+') then
    return 0
  elseif line:find('^[%]})>]') then
    return level.outer
  elseif level.bracket ~= '{' or not level.statement then
    return level.inner
  elseif line:find('^{') or (scan.last == 'in' and scan.keyword == 'let') then
    return level.statement
  elseif line:find('^:') then
    return level.statement + step_before_parents(number)
  end
  return level.parents or level.statement + vim.fn.shiftwidth()
end

return M
