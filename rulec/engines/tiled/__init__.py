"""The compiled engines, `bytes` and `bits`: planes of cells, cut into tiles that can sleep."""
