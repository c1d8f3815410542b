-- Plugin managers put a repository's top folder on Neovim's runtime path; the plugin is in editors/nvim.

local repository = vim.fs.dirname(vim.fs.dirname(vim.fs.normalize(debug.getinfo(1, 'S').source:sub(2))))
local folders = vim.opt.runtimepath:get()
-- Second, so that the user's own folder comes before it and every after/ folder behind.
table.insert(folders, 2, repository .. '/editors/nvim')
vim.opt.runtimepath = folders
