"""The world of `rulec play`, and the thread that owns it. Nothing here draws."""
