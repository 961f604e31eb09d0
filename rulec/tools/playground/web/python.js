// Where things are under Pyodide, both when the site is built and in the browser.

export const PACKAGES = "/lib/python3.14/site-packages";
export const ENVIRONMENT = { RULEC_CACHE_DIR: `${PACKAGES}/cache` };
