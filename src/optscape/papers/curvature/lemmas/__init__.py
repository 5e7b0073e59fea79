"""The paper's statements, each as a function that returns a check."""
