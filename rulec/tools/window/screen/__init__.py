"""What `rulec play` shows, and how it takes the mouse and the keys."""
