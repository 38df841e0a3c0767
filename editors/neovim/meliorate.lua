vim.filetype.add({ extension = { rules = "meliorate" } })
vim.lsp.config("meliorate", { cmd = { "meliorate", "lsp" }, filetypes = { "meliorate" }, root_markers = { "Cargo.toml", ".git" } })
vim.lsp.enable("meliorate")
