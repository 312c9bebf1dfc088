"""What a document is: its partner, route and spec, its mapped object and its findings. No I/O."""
