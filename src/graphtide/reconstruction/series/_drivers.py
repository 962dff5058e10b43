"""A node's errors over a stretch of steps: white noise, and perhaps a slow hidden driver."""

import numpy as np

from graphtide.core.arrays import Floats

_SIZES = np.array([0, 0.03, 0.1, 0.3, 1, 3, 10, 30])
"""A driver's variance over the noise's."""
_MEMORY = 8
"""In steps, until the drivers' own course is learned."""
_PRIOR_STRETCHES = 20
_LEAST_NOISE = 1e-6


class Drivers:
    """Each node has a size of driver in each stretch. All drivers share one covariance in time.

    So a push that starts and stops at the same steps of every run is learned as such. Errors are
    [stretch, step, node], and are independent once ``basis`` has turned their steps.
    """

    def __init__(self, stretches: int, steps: int, nodes: int) -> None:
        self._usual = np.exp(-np.abs(np.arange(steps)[:, None] - np.arange(steps)) / _MEMORY)
        self._power, self.basis = np.linalg.eigh(self._usual)
        self._size = np.full((stretches, 1, nodes), _SIZES[3])
        self._shares = np.full(len(_SIZES), 1 / len(_SIZES))
        self.noise = np.full(nodes, 0.5)
        """A variance."""

    def precision(self) -> Floats:
        """Of each turned error."""
        return 1 / (self.noise * (1 + self._size * self._power[:, None]))

    def update(self, turned: Floats, random: np.random.Generator) -> Floats:
        """Draw everything anew, given the turned errors. Gives the drivers, step by step."""
        stretches, steps, nodes = turned.shape
        spread = 1 + np.outer(self._power, _SIZES)
        fit = -((turned**2 / self.noise).swapaxes(1, 2) @ (1 / spread) + np.log(spread).sum(0)) / 2
        picked = (fit + np.log(self._shares) + random.gumbel(size=fit.shape)).argmax(axis=-1)
        self._shares = random.dirichlet(np.bincount(picked.ravel(), minlength=len(_SIZES)) + 1)
        self._size = _SIZES[picked][:, None]
        white = self.precision() * self.noise
        squares = np.sum(turned**2 * white, axis=(0, 1))
        self.noise = squares / random.chisquare(stretches * steps, nodes) + _LEAST_NOISE
        jolts = np.sqrt((1 - white) * self.noise) * random.normal(size=turned.shape)
        drivers = self.basis @ (turned * (1 - white) + jolts)
        clear = picked >= 3
        courses = drivers.swapaxes(1, 2)[clear]
        courses /= np.sqrt((_SIZES[picked] * self.noise)[clear])[:, None]
        covariance = courses.T @ courses + _PRIOR_STRETCHES * self._usual
        self._power, self.basis = np.linalg.eigh(covariance * steps / np.trace(covariance))
        return drivers
