"""`crossdock demo`: partners and an audit system, played against a throwaway site over real sockets."""
