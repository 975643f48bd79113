import pytest

from candy_engine.errors import InputError
from service.http.access import Access
from service.http.problems import HttpError


def status(access, path="/api/what_if", **headers):
    try:
        access.check(path, {"host": "localhost:8000"} | headers)
    except HttpError as error:
        return error.status
    return 200


@pytest.mark.parametrize(
    ("address", "names"), [("0.0.0.0", []), ("::", []), ("127.0.0.1", ["plan.example"])]
)
def test_facing_other_machines_takes_a_token_or_public(address, names):
    with pytest.raises(InputError, match=r"CANDY_TOKEN.*--public"):
        Access.decide(address, names, "", public=False)
    assert status(Access.decide(address, names, "", public=True)) == 200
    assert status(Access.decide(address, names, "secret", public=False)) == 401


@pytest.mark.parametrize(
    ("names", "token", "cause"),
    [(["https://plan.example"], "x", "host name"), (["*"], "x", "host name"), ([], " ", "ASCII")],
)
def test_a_setting_that_could_never_match_is_refused(names, token, cause):
    with pytest.raises(InputError, match=cause):
        Access.decide("127.0.0.1", names, token, public=False)


@pytest.mark.parametrize(
    ("host", "on_loopback", "hosted"),
    [
        ("127.0.0.1:8000", 200, 200),
        ("[::1]:8000", 200, 200),
        ("LOCALHOST", 200, 200),
        ("192.0.2.7:8000", 403, 200),
        ("plan.example", 403, 200),
        ("other.example", 403, 403),
        ("localhost.other.example", 403, 403),
        ("localhost@other.example", 403, 403),
        ("", 403, 403),
    ],
)
def test_hosts(host, on_loopback, hosted):
    assert status(Access(), host=host) == on_loopback
    assert status(Access.decide("0.0.0.0", ["Plan.example"], "", public=True), host=host) == hosted


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ("http://localhost:8000", 200),
        ("https://plan.example", 200),
        ("http://localhost:3000", 403),
        ("https://plan.example:444", 403),
        ("https://other.example", 403),
        ("null", 403),
    ],
)
def test_only_the_servers_own_pages_may_call_it(origin, expected):
    assert status(Access(names=frozenset({"plan.example"})), origin=origin) == expected


def test_a_route_that_is_added_later_needs_the_token():
    assert status(Access(token="secret"), "/reports/1") == 401
