"""What goes out: writing, numbering and packing it, and recording what came of each attempt."""
