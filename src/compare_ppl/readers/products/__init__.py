"""The products: their catalogue, and where a text names them."""
