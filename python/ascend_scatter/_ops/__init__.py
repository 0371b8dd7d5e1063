"""The operators under torch.ops.ascend_scatter, and everything that is registered for them."""
