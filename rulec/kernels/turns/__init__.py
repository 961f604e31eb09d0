"""What passes with an `order` need besides their rules: the orders, and access to single cells."""
