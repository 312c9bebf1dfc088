"""Stand-ins for the parties around a gateway. The demo, the tests and the benchmarks all use them."""
