"""What is minimised: the papers' examples, linear models, regularisers and networks."""
