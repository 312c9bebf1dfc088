"""A crash test of real processes, judged only from what the parties around them saw. See docs/drill.md."""
