"""The names by which tables and AGS files call each quantity."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from .units_of_measure import unit_named

# Names are in lower case without spaces or punctuation. Where a table has two, the earlier wins.
_NAMES = {
    "hole_id": (
        "holeid locaid cptid soundingid boreholeid testid broid locationid pointid sounding "
        "soundingname sondering sondeernummer sondierung cptname cptno cptnumber cpt borehole "
        "hole location testname name filename nr id"
    ),
    "synthetic": "synthetic locatype",
    "push": "scpgtesn stcntesn push pushno",
    "x": (
        "x easting east eastings locanate holenate utmx xcoord xcoordinate rdx xrd rechtswert "
        "nationaleast"
    ),
    "y": (
        "y northing north northings locanatn holenatn utmy ycoord ycoordinate rdy yrd hochwert "
        "nationalnorth"
    ),
    "longitude": "longitude lon long lng",
    "latitude": "latitude lat",
    "crs": "crs epsg epsgcode locagref coordinatesystem srid",
    "utm_zone": "utmgridzone utmzone",
    "datum": "verticaldatum locazdtm locadatm datum",
    "ground_level": (
        "groundlevel locagl holegl gl groundelevation surfaceelevation surfacelevel surface "
        "maaiveld maaiveldhoogte seabedlevel nationalelevation"
    ),
    "elevation": "elevation elev level niveau",
    "z": "z",
    "predrill_depth": (
        "predrilldepth predrill predrilleddepth predrilled scpgpdrl preexcavateddepth predrilling"
    ),
    "water_depth": (
        "waterdepth scpgwat watertable watertabledepth groundwaterdepth gwl assumedgwl gwt"
    ),
    "sea_depth": "locawdep seadepth",
    "area_ratio": "arearatio scpgcar netarearatio aratio conearearatio",
    "zero_reference": "zeroreference scpgzloc",
    "depth": (
        "depth scptdpth stcndpth specdpth correcteddepth truedepth verticaldepth testdepth "
        "sampledepth diepte gecorrigeerdediepte tiefe teufe profondeur profundidad profondita "
        "djup dybde"
    ),
    "length": "penetrationlength penetration sondeerlengte sondeertrajectlengte",
    "qc": (
        "qc scptres stcnres coneresistance tipresistance conetipresistance "
        "measuredconeresistance coneresistanceqc cone tip conus conusweerstand spitzendruck "
        "spitzenwiderstand"
    ),
    "qt": "qt scptqt correctedconeresistance",
    "fs": (
        "fs scptfres stcnfres sleevefriction localfriction sleeveresistance sleevefrictionfs "
        "friction sleeve skinfriction plaatselijkewrijving wrijving kleef reibung mantelreibung"
    ),
    "u2": (
        "u2 scptpwp2 stcnpwp2 porepressureu2 pore2 waterspanningu2 porepressure "
        "porewaterpressure pwp2 pwp pwdruck porenwasserdruck waterspanning u"
    ),
    "inclination": "inclination inclinationresultant slopeomni helling hellingresultante neigung",
    "tilt_a": "inclinationew inclinationx slopex",
    "tilt_b": "inclinationns inclinationy slopey",
    "top_depth": "topdepth geoltop depthfrom fromdepth depthtop top from samptop",
    "base_depth": "basedepth geolbase depthto todepth bottomdepth depthbase base bottom to",
    "lithology": "lithology geolleg lith soiltype soil uscs label",
    "formation": "formation geolgeol geolform strat2003 stratigraphy soilunit geolstat geology",
    "description": "description geoldesc desc",
    "specimen": "specref",
    "sample": "sampref",
    "moisture": (
        "moisture lnmcmc clssnmc rockmc rdenmc ldenmc rucsmc moisturecontent watercontent mc"
    ),
    "liquid_limit": "liquidlimit llplll clssll ll wl",
    "plastic_limit": "plasticlimit llplpl clsspl pl wp",
    "plasticity_index": "plasticityindex llplpi pi",
    "bulk_density": "bulkdensity ldenbden rdenbden clssbden rockbden density bden",
    "dry_density": "drydensity ldendden rdendden clssdden rockdden dden",
    "particle_density": "particledensity lpdnpden rdenpden clsspd rockpden",
    "porosity": "porosity rdenporo rockporo poro",
    "ucs": "ucs rucsucs rockucs",
    "point_load": "pointload rpltplsi rockplsi plsi is50",
}
_MEANINGS = {
    name: (quantity, rank)
    for quantity, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}
# The laboratory results, which close the table above
SAMPLE_PROPERTIES = tuple(list(_NAMES)[list(_NAMES).index("moisture") :])

_BRACKETED = re.compile(r"(.*?)[(\[]([^()\[\]]*)[)\]]\W*")
_SUFFIXED = re.compile(r"(.*?)(?:\s+in\s+|[\s_,/]+)([A-Za-z%°]+(?:/\w+)?)\W*")


class Heading(NamedTuple):
    """A quantity and its unit of measure as written. Of two headings, the lower rank wins."""

    quantity: str
    unit: str
    rank: int


@lru_cache(maxsize=4096)
def understand(text: str) -> Heading | None:
    """What a heading such as "Tip Resistance (MN/m2)", "qc_kPa" or "SCPT_RES" stands for."""
    if len(text) > 80:
        return None
    text = unicodedata.normalize("NFKD", text.strip())
    splits = [(text, "")]
    if bracketed := _BRACKETED.fullmatch(text):
        splits.append((bracketed[1], bracketed[2].strip()))
    if (suffixed := _SUFFIXED.fullmatch(text)) and unit_named(suffixed[2]):
        splits.append((suffixed[1], suffixed[2]))
    for name, unit in reversed(splits):
        meaning = _MEANINGS.get(re.sub(r"[^a-z0-9]", "", name.lower()))
        # Qt [-] is the normalised resistance, and "Friction (%)" the friction ratio.
        if meaning and not (meaning[0] in ("qt", "fs") and unit in ("-", "%")):
            return Heading(meaning[0], unit, meaning[1])
    return None
