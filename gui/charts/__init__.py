"""One renderer for each kind of block, for the screen and for print."""
