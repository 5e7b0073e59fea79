"""The papers that ship with optscape. They use only what a user's paper may use."""
