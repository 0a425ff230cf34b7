"""Generated programs, which each kind of image must run as gcc's code does. See docs/generators.md."""
