"""rulec in a browser: an editor, the compiler under Pyodide, and the page's player.

`site` builds the static files, from `web/` and the locked `packages`. In the browser, a worker
passes each of the editor's requests to `requests`.
"""
