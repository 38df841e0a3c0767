// @ts-check
// Starts `meliorate lsp` for rule files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const command = vscode.workspace.getConfiguration("meliorate").get("path", "meliorate");
  client = new LanguageClient("meliorate", "Meliorate", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "meliorate" }],
    synchronize: { fileEvents: vscode.workspace.createFileSystemWatcher("**/*.{rules,td}") },
  });
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
