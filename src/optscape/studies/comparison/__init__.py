"""Several methods on several problems: each tuned alike, and with every call of the loss counted."""
