"""The language written down plainly in NumPy. Every other engine must match it bit for bit."""
