"""What the public functions share: they check Python arguments and call an operator."""
