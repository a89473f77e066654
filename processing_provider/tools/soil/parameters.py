"""The parameters that the two training tools share."""

from ...framework.parameters import TABLE, Parameters


def declare_logs(add: Parameters, hint: str) -> None:
    add.readings()
    add.layer("LOGS", "Borehole logs or samples", hint, TABLE, optional=True)
    add.number(
        "MAX_DISTANCE",
        "Maximum distance to a sounding (m)",
        "Each borehole goes with its nearest.",
        10.0,
        0,
    )
