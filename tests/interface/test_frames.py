import sys

import pandas
import pytest

import geoloom

STREET = {"type": "LineString", "coordinates": [[-1.5, 53.8], [-1.6, 53.9]]}
RESULTS = [
    {
        "id": "1",
        "text": "Leeds, Kirkgate",
        "created_at": "2015-01-21T15:05:45Z",
        "lat": 1.0,
        "lon": 2.0,
        "meta": {"name": "Ann", "thread": 557916969433718785},
        "mentions": [
            {"start": 0, "end": 5, "geonames_id": 2644688, "lat": 53.8, "lon": -1.55},
            {"start": 7, "end": 15, "lat": 53.85, "lon": -1.5, "geometry": STREET},
        ],
    },
    {"id": "2", "text": "So tired", "lat": 3.0, "lon": 4.0, "mentions": []},
]


def test_each_mention_is_a_row_and_a_post_without_one_stays():
    table = geoloom.to_frame(RESULTS, index=["a", "b"])

    assert table.index.tolist() == ["a", "a", "b"]
    assert table["mention"].tolist()[:2] == ["Leeds", "Kirkgate"]
    assert table["lat"].isna().tolist() == [False, False, True]
    assert table["post_lat"].tolist() == [1, 1, 3]
    assert table["geonames_id"].dtype == "Int64"
    first = table.iloc[0]
    assert (first["input_name"], first["thread"]) == ("Ann", 557916969433718785)
    assert first["created_at"] == pandas.Timestamp("2015-01-21T15:05:45Z")


@pytest.mark.parametrize("results", [[], RESULTS[1:]])
def test_a_table_has_its_columns_when_no_place_is_named(results):
    table = geoloom.to_frame(results)
    assert table.dropna(subset=["mention", "lat", "lon", "geonames_id"]).empty


def test_guesses_and_places_are_rows_too():
    guesses = geoloom.to_frame(geoloom.locate(["From Leeds to Sydney", ""], guesses=2))
    places = geoloom.search("Springfield")

    assert guesses["guess"].fillna(0).tolist() == [1, 2, 0]
    assert geoloom.to_frame(places)["lat"].tolist() == [each["lat"] for each in places]


def test_an_index_of_another_length_is_refused():
    with pytest.raises(geoloom.Refusal, match="2 results, and 3 labels"):
        geoloom.to_frame(RESULTS, index=range(3))


def test_an_absent_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "geopandas", None)
    with pytest.raises(ImportError, match="pip install geopandas"):
        geoloom.to_geoframe(RESULTS)


def test_a_map_has_points_or_shapes():
    points, shapes = (geoloom.to_geoframe(RESULTS, shapes=asked) for asked in (False, True))

    assert [each and (each.x, each.y) for each in points.geometry] == [
        (-1.55, 53.8),
        (-1.5, 53.85),
        None,
    ]
    assert shapes.geom_type.tolist()[:2] == ["Point", "LineString"]
    assert geoloom.to_geoframe([]).empty
    assert geoloom.read(points[["text", "geometry"]])[0]["lat"] == 53.8
