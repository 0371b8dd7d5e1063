"""How torch.compile and torch.export see the operators."""
