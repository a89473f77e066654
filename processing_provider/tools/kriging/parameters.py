"""The parameters that the kriging tools share."""

from collections.abc import Sequence

from ...framework.parameters import Parameters

MODEL_CHOICES = ("auto", "spherical", "exponential", "gaussian", "linear", "power")


def declare_horizon(add: Parameters) -> None:
    add.text("HORIZON", "Horizon, for a layer of picks", "Its name or number.")


def declare_variogram(add: Parameters, models: Sequence[str] = MODEL_CHOICES) -> None:
    add.choice(
        "DRIFT",
        "Drift",
        "None is ordinary kriging; the others are universal.",
        ("none", "linear", "quadratic"),
    )
    add.choice(
        "VARIOGRAM",
        "Variogram model",
        "Automatic averages the first three. Linear and power need PyKrige.",
        models,
    )
    add.advanced.number("NUGGET", "Nugget", "If empty, it is fitted.", None, 0, 1e30)
    add.advanced.number(
        "PARTIAL_SILL",
        "Partial sill",
        "The sill less the nugget. If empty, it is fitted.",
        None,
        0,
        1e30,
    )
    add.advanced.number(
        "RANGE", "Practical range (m)", "Along the azimuth. If empty, it is fitted.", None, 0
    )
    add.advanced.number(
        "AZIMUTH", "Azimuth of the longest range (°)", "Clockwise from north.", 0.0, -360, 360
    )
    add.advanced.number(
        "ANISOTROPY",
        "Longest range over shortest (0 = fit it)",
        "1 is isotropic. 0 fits the azimuth too.",
        1.0,
        0,
        1000,
    )


def declare_kriging(add: Parameters) -> None:
    declare_variogram(add)
    declare_saved_variogram(add)
    add.advanced.number(
        "NEIGHBOURS",
        "Neighbours (0 = automatic, -1 = all)",
        "Automatic uses all of up to 1,000 points, and seamless overlapping patches of more.",
        0,
        -1,
    )
    add.grid()
    add.tile()


def declare_saved_variogram(add: Parameters) -> None:
    add.advanced.model(
        "VARIOGRAM_FILE",
        "Saved variogram",
        "From 'Variogram'. It replaces any fitting.",
        optional=True,
    )
