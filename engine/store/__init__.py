"""What is remembered: stacks, resources, plans, the journal and leases."""
