import jax
import optax

adam = optax.adam(0.05)


class HeavyBall:
    """Any object with these two methods will do. The updates are added to the parameters."""

    def __init__(self, step_size, momentum):
        self.step_size, self.momentum = step_size, momentum

    def init(self, params):
        return jax.tree.map(lambda leaf: 0 * leaf, params)

    def update(self, grads, velocity, params):
        velocity = jax.tree.map(lambda v, g: self.momentum * v - self.step_size * g, velocity, grads)
        return velocity, velocity


heavy_ball = HeavyBall(step_size=0.005, momentum=0.9)
