"""The EPSG code that a file's free text stands for."""

import re

from ..metric_crs import UTM_NORTH, UTM_SOUTH

# What surveyors call the national grids, which is not what the EPSG register does
_GRIDS = {
    27700: "osgb osgb36 osgb1936 bng britishnationalgrid ordnancesurvey",
    29903: "osi irishgrid",
    2157: "itm irishtransversemercator",
    28992: "rd rdnew rijksdriehoek amersfoort",
    31370: "lambert72 belgianlambert72",
    2326: "hk1980 hk80 hk1980grid hongkong1980",
    2193: "nztm nztm2000",
    27200: "nzmg",
    3006: "sweref99tm",
    4326: "wgs84",
}
_CODE_OF_GRID = {name: code for code, names in _GRIDS.items() for name in names.split()}
# Each datum's northern UTM zones are numbered on from these codes.
_UTM_SERIES = {
    "nad27|1927nad|nad1927": 26700,
    "nad83|1983nad|nad1983": 26900,
    "etrs|euref": 25800,
    "ed50": 23000,
    "wgs": UTM_NORTH,
}


def squeezed(name: str) -> str:
    """A name in lower case, with only its letters and digits."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def epsg_code(text: str) -> int | None:
    """The code in a text, or that of a UTM zone or a usual short name. Otherwise None."""
    if code := re.search(r"^(\d{4,6})(?:\.0)?$|epsg\D{0,3}(\d{4,6})", text.strip(), re.IGNORECASE):
        return int(code[1] or code[2])
    plain = squeezed(text)
    zone = re.search(r"utm\W*(?:zone)?\W*(\d\d?)(?!\d)\s*([a-z]?)", text.lower())
    if not zone:
        return _CODE_OF_GRID.get(plain)
    series = next((base for names, base in _UTM_SERIES.items() if re.search(names, plain)), None)
    # North American datums have no southern zones: there, "10S" is a band of latitude.
    if series == UTM_NORTH and zone[2] and (zone[2] == "s" or zone[2] < "n"):
        series = UTM_SOUTH
    return series + int(zone[1]) if series and 1 <= int(zone[1]) <= 60 else None
