"""The curvature of convex objectives and the step sizes of SGD. Its rules are in workflow/curvature."""
