// With package.json, this folder is a VS Code extension: the grammar, and a client for `rulec lsp`.
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const documentSelector = [
  { language: "rulec", scheme: "file" },
  { language: "rulec", scheme: "untitled" },
];
let client;

async function start(outputChannel) {
  const command = workspace.getConfiguration("rulec").get("path");
  const options = { documentSelector, outputChannel };
  client = new LanguageClient("rulec", "rulec", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    window.showErrorMessage(
      `Cannot run "${command} lsp". Set rulec.path to a rulec that has the lsp extra.`,
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const output = window.createOutputChannel("rulec");
  let started = start(output);
  const watcher = workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("rulec.path")) {
      started = started.then(stop).then(() => start(output));
    }
  });
  context.subscriptions.push(output, watcher);
};

exports.deactivate = stop;
