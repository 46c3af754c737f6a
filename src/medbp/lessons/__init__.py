"""The simulations behind the book's lessons."""
