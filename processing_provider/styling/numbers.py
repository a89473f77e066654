"""One form of number in any locale, as in the reports: a decimal point, and no grouping.

Where a comma is the decimal sign, QGIS would write a thousand as 1.000 beside our 12.5.
"""

from typing import Any

from qgis.core import QgsBasicNumericFormat


def plain_numbers(decimals: int) -> Any:
    """For legends and scale bars."""
    numbers = QgsBasicNumericFormat()
    numbers.setNumberDecimalPlaces(decimals)
    numbers.setDecimalSeparator(".")
    numbers.setShowThousandsSeparator(False)
    return numbers


def plain_number_text(expression: str, decimals: int) -> str:
    """An expression for labels."""
    return f"format_number({expression}, {decimals}, 'en', omit_group_separators:=true)"
