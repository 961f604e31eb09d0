"""The language server. Only `server` talks to the editor; the rest answers its questions."""
