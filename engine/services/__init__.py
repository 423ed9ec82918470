"""One package per service, with its resource types, REST drivers and simulator rules."""
