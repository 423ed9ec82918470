"""Templates and fleets to read and to try, and the demo's cloud."""
