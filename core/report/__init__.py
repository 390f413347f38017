"""Results as blocks, and the wording of risks."""
