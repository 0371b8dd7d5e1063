"""The backward pass of the operators."""
