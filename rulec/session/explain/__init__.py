"""Why a cell does what it does."""
