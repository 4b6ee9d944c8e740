"""Which parts of a change are source and which are yardstick, and the cells made of them."""
