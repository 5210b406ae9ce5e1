"""Information and its losses, each computed on first use and as precisely as it needs."""

from dataclasses import dataclass, field, replace

import numpy as np

from somlens.base.arrays import Floats, Ints, read_only
from somlens.base.errors import SomlensError
from somlens.base.lazy import lazy
from somlens.base.progress import each, stage
from somlens.information import deletions, width
from somlens.information.firing import Response
from somlens.information.pairing import TOLERANCE, Pairing
from somlens.information.settings import LossSettings
from somlens.information.units import unit_losses
from somlens.maps.cloud import Cloud

KINDS = ("variables", "units", "rows", "joint")
_PREVIEW_TOLERANCE = 2e-3  # far under the error that the choice of rows brings


@dataclass(frozen=True, eq=False)
class Network:
    """Rows and weights: everything that the losses depend on but σ and ε."""

    cloud: Cloud
    weights: Floats
    groups: Ints  # (L,): the variable that each component belongs to
    # Under 1, the rows only stand in for a larger table's, and weigh as much as they do there.
    previewed_share: float = 1.0
    _last: list[Response] = field(default_factory=list, init=False)

    @lazy
    def pairing(self) -> Pairing:
        return Pairing(
            self.cloud, self.weights, TOLERANCE if self.previewed_share == 1 else _PREVIEW_TOLERANCE
        )

    @lazy
    def components(self) -> list[Ints]:
        """Each variable's columns."""
        order = np.argsort(self.groups, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.groups[order])) + 1)

    @lazy
    def limit(self) -> float:
        """The entropy of the hit counts, which the information reaches as σ tends to 0."""
        return width.hit_entropy(self.cloud, self.weights)

    @lazy
    def default_sigma(self) -> float:
        with stage("Choosing σ", end=0.1):
            information = width.DEFAULT_SHARE * self.limit
        with stage("Choosing σ", start=0.1):
            return width.sigma_for(self.cloud, self.weights, information)

    @lazy
    def least_reliable_sigma(self) -> float:
        """Under this σ, the ranking of variables cannot be trusted."""
        return width.sigma_for(self.cloud.sample(3_000), self.weights, width.UNRELIABLE_SHARE * self.limit)

    def response(self, sigma: float) -> Response:
        """The last one is kept, because it does not depend on ε."""
        last = self._last[:]
        if not last or last[0].sigma != sigma:
            last = self._last[:] = [Response(self.pairing, sigma)]
        return last[0]

    def without(self, variable: int, sigma: float, epsilon: float) -> Response:
        """The response with a variable deleted (equation 6)."""
        factors = np.full(self.cloud.width, epsilon)
        factors[self.components[variable]] = 1 - epsilon
        return Response(self.pairing, sigma, factors)

    def losses(self, sigma: float | None = None, epsilon: float = LossSettings.epsilon) -> "InformationLoss":
        asked = LossSettings(sigma, epsilon)
        return InformationLoss(self, self.response(asked.sigma or self.default_sigma), asked.epsilon)


@dataclass(frozen=True, eq=False, repr=False)
class InformationLoss:
    """The attributes are raw losses, in nats. `net` and `share` give the other two readings."""

    network: Network
    response: Response
    epsilon: float
    _planes: dict[int, Floats] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<InformationLoss σ={self.sigma:.4g} ε={self.epsilon:.4g}>"

    @property
    def sigma(self) -> float:
        return self.response.sigma

    @property
    def information(self) -> float:
        return self.response.information

    @lazy
    def variables(self) -> Floats:
        """(L,), or one for each group of components."""
        with stage("Variable losses", end=0.2):
            before = self.information
        with stage("Variable losses", 0.2, 0.4):
            _ = self._kept.sums
        with stage("Variable losses", start=0.4):
            after = deletions.refocused_information(self._kept, self.network.components, 1 - 2 * self.epsilon)
        return read_only(before - after)

    @lazy
    def units(self) -> Floats:
        """(M,)"""
        with stage("Unit losses", end=0.2):
            information = self.information
        with stage("Unit losses", start=0.2):
            return read_only(unit_losses(self.response, self.epsilon, information))

    @lazy
    def rows(self) -> Floats:
        """(S,)"""
        return read_only(self._net_rows + self.shared)

    @property
    def has_rows(self) -> bool:
        """Whether the row losses have been computed."""
        return "_net_rows" in vars(self)

    @lazy
    def joint(self) -> Floats:
        """(L, M): variable t deleted, then unit r."""
        return read_only(self._net_joint + self.variables[:, None])

    @lazy
    def shared(self) -> float:
        """I − I(σ/√ε), the part of every variable and row loss that comes from scaling all distances."""
        return self.information - self._kept.information

    def net(self, kind: str) -> Floats:
        """The losses of a kind, without the part that all its elements share."""
        if kind == "variables":
            return self.variables - self.shared
        return self._net_rows if kind == "rows" else self._net_joint if kind == "joint" else self.raw(kind)

    def share(self, kind: str) -> Floats:
        """The paper's normalised losses: none negative, and 1 in all (in each plane, for `joint`)."""
        return _shares(self.raw(kind)) * (self.network.previewed_share if kind == "rows" else 1)

    def raw(self, kind: str) -> Floats:
        if kind not in KINDS:
            raise SomlensError(f"The kind of loss must be one of {', '.join(KINDS)}, not {kind!r}.")
        return np.asarray(getattr(self, kind))

    def read(self, kind: str, reading: str) -> Floats:
        return {"net": self.net, "share": self.share, "raw": self.raw}[reading](kind)

    def joint_plane(self, variable: int, reading: str = "raw") -> Floats:
        """(M,): one variable's joint losses, without computing the others'."""
        if variable not in self._planes:
            response = self.network.without(variable, self.sigma, self.epsilon)
            with stage("Joint losses", end=0.2):
                information = self._kept.information
            with stage("Joint losses", start=0.2):
                losses = unit_losses(response, self.epsilon, information)
            self._planes[variable] = read_only(losses)
        if reading == "net":
            return self._planes[variable]
        raw: Floats = self._planes[variable] + self.variables[variable]
        return _shares(raw) if reading == "share" else raw

    @lazy
    def _kept(self) -> Response:
        return replace(self.response, factors=self.epsilon)

    @lazy
    def _net_joint(self) -> Floats:
        variables = range(len(self.network.components))
        return read_only(np.array(each(lambda t: self.joint_plane(t, "net"), variables, "Joint losses")))

    @lazy
    def _net_rows(self) -> Floats:
        with stage("Row losses", end=0.3):
            _ = self._kept.sums
        with stage("Row losses", start=0.3):
            return read_only(deletions.row_losses(self._kept, self.epsilon) * self.network.previewed_share)


def _shares(raw: Floats) -> Floats:
    shifted = raw - np.minimum(raw.min(axis=-1, keepdims=True), 0)
    equal = np.ptp(raw, axis=-1, keepdims=True) == 0
    shifted = np.where(equal, 1.0, shifted)
    return np.asarray(shifted / shifted.sum(axis=-1, keepdims=True))
