// With package.json, this folder is a VS Code extension: the grammar, and a client for `rulec lsp`.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("rulec").get("path");
  const documentSelector = [
    { language: "rulec", scheme: "file" },
    { language: "rulec", scheme: "untitled" },
  ];
  client = new LanguageClient("rulec", "rulec", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
