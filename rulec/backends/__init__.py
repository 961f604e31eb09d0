"""From the kernel IR to code that runs: through numba, or as WebAssembly."""
