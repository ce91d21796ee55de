"""Geometry on the sphere. Angles are in degrees, north and east positive."""

from math import atan2, cos, degrees, dist, hypot, pi, radians, sin, sqrt
from typing import NamedTuple

RADIUS_KM = 6371
HALF_GLOBE_KM = pi * RADIUS_KM
KM_PER_DEGREE = HALF_GLOBE_KM / 180


class Point(NamedTuple):
    lat: float
    lon: float


def haversine_km(a: Point, b: Point) -> float:
    """The great-circle distance that keys are made from."""
    lat_a, lat_b, half_gap = radians(a.lat), radians(b.lat), radians(b.lon - a.lon) / 2
    cosines = cos(lat_a) * cos(lat_b)
    haversine = sin((lat_b - lat_a) / 2) ** 2 + cosines * sin(half_gap) ** 2
    # This equals 1 - haversine, but keeps its digits when the points are nearly opposite.
    complement = sin((lat_b + lat_a) / 2) ** 2 + cosines * cos(half_gap) ** 2
    return 2 * RADIUS_KM * atan2(sqrt(haversine), sqrt(complement))


def vector_km(a: Point, b: Point) -> float:
    """The same distance from unit vectors, as a check on the first formula."""
    u, v = _unit_vector(a), _unit_vector(b)
    return 2 * RADIUS_KM * atan2(dist(u, v), dist(u, [-x for x in v]))


def _unit_vector(point: Point) -> tuple[float, float, float]:
    lat, lon = radians(point.lat), radians(point.lon)
    return cos(lat) * cos(lon), cos(lat) * sin(lon), sin(lat)


def travel(lat: float, bearing: float, arc: float) -> Point:
    """Where `arc` degrees of great circle lead, from `lat` on the prime meridian."""
    lat, bearing, arc = radians(lat), radians(bearing), radians(arc)
    northward = sin(arc) * cos(bearing)
    x = cos(arc) * cos(lat) - northward * sin(lat)
    y = sin(arc) * sin(bearing)
    z = cos(arc) * sin(lat) + northward * cos(lat)
    return Point(degrees(atan2(z, hypot(x, y))), degrees(atan2(y, x)))


def wrap(lon: float) -> float:
    """The same longitude, between -180 and 180."""
    return (lon + 180) % 360 - 180
