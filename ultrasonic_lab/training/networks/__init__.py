"""One module per family of networks. Each returns logits, and may define its own `loss`."""
