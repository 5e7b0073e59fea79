"""Where data come from: readers, teacher labels and the mushroom records."""
