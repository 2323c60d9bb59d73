import pytest


@pytest.mark.parametrize(
    ("body", "kind", "advice"),
    [
        ("{}", "application/x-www-form-urlencoded", "Content-Type: application/json"),
        ("", "application/json", "{} for no arguments"),
        ('{"reason": wrong}', "application/json", "from character 12"),
    ],
)
def test_a_slip_with_curl_is_told_how_to_mend_it(reviewer, body, kind, advice):
    response = reviewer.post("/jobs/any/approve", content=body, headers={"Content-Type": kind})
    assert response.status_code == 422
    assert advice in response.json()["detail"]


def test_a_date_whose_plus_became_a_space_is_told_to_encode_it(reviewer):
    assert "%2B" in reviewer.get("/skillsets/any/weights?at=2027-01-31T09:00+01:00").json()["detail"]


def test_the_explorers_front_page_is_found_and_an_unknown_view_is_not(service, reviewer):
    assert [reviewer.get(f"{service.url}/{view}").status_code for view in ("", "review", "absent")] == [200, 200, 404]
