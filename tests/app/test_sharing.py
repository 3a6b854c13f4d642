"""Who gets in, and what each role may change. The provider of sign-ins is the tests' own."""

import datetime
import ipaddress
import re
import ssl
import time
import urllib.error
import urllib.request

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from oidc_provider_mock import User, run_server_in_thread
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from faultgraph import FaultgraphError
from faultgraph.roles import Person, Role
from faultgraph_app import sign_in
from faultgraph_app.server import Site
from tests import bench
from tests.app.conftest import served, window_on
from tests.app.steps import (
    agree,
    choose,
    entry,
    pick,
    press,
    sees,
    settled,
    type_in,
    unfold,
    upload,
)

ADA, EVE, IVO = "ada@example.com", "eve@example.com", "ivo@example.com"


def write_rules(file, provider="https://provider.invalid", ada='"viewer"'):
    file.write_text(
        f"""
        [provider]
        server_metadata_url = "{provider}/.well-known/openid-configuration"
        client_id = "faultgraph"
        client_secret = "not a secret"
        [people]
        "Ada@example.com" = {ada}
        [groups]
        quality = "inspector"
        """
    )
    return file


def write_certificate(file):
    """One for 127.0.0.1 that is signed by itself, with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=faultgraph"), datetime.timedelta(1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    file.write_bytes(
        made.add_extension(loopback, critical=False).sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    return file


def test_nothing_is_served_without_the_token(app, browser, shared_workspace):
    with window_on(browser, app) as stranger:
        for path in ("/", "/work-list", "/_stcore/health", "/media/a.csv", "/?token=wrong"):
            assert stranger.request.get(path).status == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{app.url.replace('http', 'ws')}/_stcore/stream", proxy=None)
        token = (shared_workspace.folder / "app-token").read_text()
        assert app.printed == f"{app.url}/?token={token}"
        admitted = stranger.request.get(f"/cypher?query=patterns&token={token}")
        assert (admitted.status, admitted.url) == (200, f"{app.url}/cypher?query=patterns")
        assert stranger.request.get("/", headers={"Host": "elsewhere.invalid"}).status == 400


def test_it_leaves_this_machine_only_with_sign_in_and_tls(tmp_path):
    rules, host = write_rules(tmp_path / "rules.toml"), "line.invalid"
    for options, lacks in [
        ({"host": host}, "needs sign-in"),
        ({"host": "0.0.0.0", "cert": rules}, "needs sign-in"),
        ({"proxy": "127.0.0.1"}, "needs sign-in"),
        ({"host": host, "sign_in": rules}, "needs TLS"),
        ({"host": host, "sign_in": rules, "proxy": "192.0.2.1"}, "needs TLS too"),
        ({"sign_in": write_rules(tmp_path / "a.toml", "http://provider.invalid")}, "https://"),
        (
            {"sign_in": write_rules(tmp_path / "b.toml", f"https://{host}/Common/v2.0")},
            "any tenant",
        ),
        ({"host": host, "sign_in": rules, "cert": rules}, "can't be used"),
        ({"sign_in": write_rules(tmp_path / "typo.toml", ada='"boss"')}, "people.Ada@example.com"),
    ]:
        with pytest.raises(FaultgraphError, match=lacks):
            Site(**options)
    behind = Site(host.upper(), rules, proxy="127.0.0.1")
    assert (behind.listens_on, behind.url(8501)) == ("127.0.0.1", f"https://{host}")


def test_a_role_takes_a_verified_address_or_the_providers_own_id(tmp_path):
    rules = sign_in.read(write_rules(tmp_path / "rules.toml"))
    claims = {"sub": "a1", "email": ADA}
    assert rules.person(claims | {"email_verified": True}) == Person(ADA, Role.VIEWER)
    for unverified in ({}, {"email_verified": False}, {"email_verified": "false"}):
        with pytest.raises(FaultgraphError, match=r"doesn't vouch .* your id, a1"):
            rules.person(claims | unverified | {"groups": ["quality"]})

    rules = sign_in.read(write_rules(tmp_path / "rules.toml", ada='{role = "admin", id = "a1"}'))
    for known_by_id in ({"sub": "a1"}, {"sub": "x", "oid": "a1", "email": IVO}):
        assert rules.person(known_by_id) == Person(ADA, Role.ADMIN)
    with pytest.raises(FaultgraphError, match="doesn't vouch"):
        rules.person({"sub": "b2", "email": ADA, "email_verified": True})


def test_a_group_is_known_by_its_name_or_its_path_and_a_refusal_lists_them(tmp_path):
    rules = sign_in.read(write_rules(tmp_path / "rules.toml"))
    ivo = {"email": IVO, "email_verified": True}
    for groups in ("quality", ["quality"], ["/paint", "/quality"]):
        assert rules.person(ivo | {"groups": groups}).role == Role.INSPECTOR
    with pytest.raises(FaultgraphError, match="these groups: /supplier/quality, 7d1c"):
        rules.person(ivo | {"groups": ["/supplier/quality", "7d1c"]})


@pytest.fixture(scope="module")
def provider():
    people = [
        User(sub=ADA, claims={"email": ADA, "email_verified": True}),
        User(sub=IVO, claims={"email": IVO, "email_verified": True, "groups": ["/quality"]}),
        User(sub=EVE, claims={"email": EVE, "email_verified": True, "groups": ["/paint"]}),
    ]
    with run_server_in_thread(user_claims=people) as server:
        yield f"http://127.0.0.1:{server.server_port}"


def test_a_sign_in_must_be_recent_our_providers_and_not_ended(provider, tmp_path, monkeypatch):
    monkeypatch.setenv(sign_in.VARIABLE, str(write_rules(tmp_path / "rules.toml", provider)))
    monkeypatch.setenv("FAULTGRAPH_WORKSPACE", str(tmp_path))
    now = time.time()
    claims = {"is_logged_in": True, "iat": now, "iss": provider, "sub": "a1"}
    claims |= {"email": ADA, "email_verified": True}
    assert sign_in.signed_in(claims).name == ADA
    assert sign_in.signed_in(claims | {"iat": now - 86400}) is None
    assert sign_in.signed_in(claims | {"iss": f"{provider}/other-tenant"}) is None
    sign_in.sign_out(claims)
    sign_in.sign_out(claims | {"iat": now - 60})
    assert [sign_in.signed_in(claims | {"iat": now + s}) for s in (-1, 0)] == [None, None]
    assert sign_in.signed_in(claims | {"iat": now + 1}) and sign_in.signed_in(claims | {"sub": "b"})


def test_metadata_for_many_tenants_is_refused(tmp_path):
    metadata = tmp_path / "metadata.json"
    metadata.write_text('{"issuer": "https://provider.invalid/{tenantid}/v2.0"}')
    with pytest.raises(FaultgraphError, match="any tenant"):
        sign_in.issuer(metadata.as_uri())


def test_it_serves_its_own_tls_and_no_file_before_sign_in(shared_workspace, provider, tmp_path):
    cert = write_certificate(tmp_path / "cert.pem")
    trust = ssl.create_default_context(cafile=cert)
    client = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trust)
    )
    rules = write_rules(tmp_path / "rules.toml", provider)
    with served(tmp_path / "log", "--sign-in", rules, "--cert", cert) as app:
        assert (app.url[:6], client.open(app.url).status) == ("https:", 200)
        cookies = client.open(f"{app.url}/_stcore/health").headers.get_all("Set-Cookie")
        assert cookies and all("; secure" in cookie.lower() for cookie in cookies)
        with pytest.raises(urllib.error.HTTPError, match="403"):
            client.open(f"{app.url}/media/report.html")


@pytest.fixture(scope="module")
def team(shared_workspace, provider, browser, tmp_path_factory):
    """A page of a shared app, and a way to give Ada another role."""
    folder = tmp_path_factory.mktemp("team")

    def give_ada(role):
        write_rules(folder / "rules.toml", provider, f'"{role}"')

    give_ada("viewer")
    # Heeded, this setting of the user's would make everyone's address their browser's name.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAMLIT_SERVER_TRUSTED_USER_HEADERS", '{"User-Agent": "email"}')
        with (
            served(folder / "log", "--sign-in", folder / "rules.toml") as app,
            window_on(browser, app) as window,
        ):
            yield window.new_page(), give_ada


def sign_in_as(page, name, link="/"):
    page.context.clear_cookies()
    page.goto(link)
    press(page, "Sign in")
    page.get_by_placeholder("sub").fill(name)
    press(page, "Authorize")


@pytest.fixture
def broken(tested):
    return tested("first", "02 09:00", ohms={"P22-4": "3", bench.FAR_END["P22-4"]: "3"})


def test_every_change_takes_its_role(team, wiring, broken, tmp_path):
    page, give_ada = team
    sign_in_as(page, EVE)
    sees(page, f"{EVE} has no role here. The provider sent these groups: /paint.")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    expect(page.get_by_test_id("stTopNavLink")).to_have_count(0)

    def tries(least, attempt, allowed=None):
        """The highest role that may not, then the first that may. The form stays filled in."""
        give_ada(Role(least - 1))
        attempt()
        sees(page, f"takes the role of {least}, and yours is {Role(least - 1)}")
        give_ada(least)
        attempt()
        if allowed:
            sees(page, allowed)
        else:
            press(page, "Cancel")
            expect(page.get_by_role("dialog")).to_have_count(0)
            # The page is drawn again, and mustn't read the next rules while they are half written.
            settled(page)

    def pressing(*buttons):
        return lambda: [press(page, button) for button in buttons]

    give_ada("viewer")
    sign_in_as(page, ADA, "/airframe?aircraft=bench&serial=17")
    sees(page, "Serial 17: open.")
    entry(page, "Check or repair")
    pick(page, "Fault", "F1")
    tries(Role.TECHNICIAN, pressing("Record"))
    entry(page, "Concede", Reference="C-1", Reason="Within the load's margin")
    pick(page, "Fault", "F1")
    tries(Role.INSPECTOR, pressing("Concede"))
    entry(page, "Defer", Reference="D-1")
    choose(page, "Wires", "WP01-1")
    tries(Role.INSPECTOR, pressing("Defer"))
    entry(page, "Inspect")
    page.get_by_role("combobox", name="Inspected").fill("WP01-1")
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    tries(Role.INSPECTOR, pressing("Record the inspection"), "owes that for nothing")
    entry(page, "Release")
    tries(Role.INSPECTOR, pressing("Release"), re.compile("can't be released"))
    entry(page, "Withdraw", Reason="A trial")
    pick(page, "Entry", broken.id)
    tries(Role.INSPECTOR, pressing("Withdraw"))

    page.get_by_test_id("stTopNavLink").filter(has_text="Work list").click()
    unfold(page, "Move, rename or remove this run")
    type_in(page, "Reason for the change", "A trial")
    tries(Role.TECHNICIAN, pressing("Rename"))
    tries(Role.INSPECTOR, pressing("Move"))
    tries(Role.INSPECTOR, pressing("Set time"))
    tries(Role.ADMIN, pressing("Remove the run"))

    def typing(label):
        return lambda: type_in(page, label, f"name {time.monotonic()}")

    page.goto("/import?what=runs")
    upload(page, bench.write_run(tmp_path / "second.csv"))
    tries(Role.TECHNICIAN, typing("Tester"), "a new run")
    page.goto("/import")
    upload(page, sorted((tmp_path / "aircraft").iterdir()))
    tries(Role.ADMIN, typing("Aircraft"), "nodes: 192")

    # A job checks for itself, in its own process.
    give_ada("inspector")
    page.get_by_test_id("stTopNavLink").filter(has_text="Models").click()
    press(page, "Train on the confirmed runs")
    sees(page, "failed. That takes the role of admin")
    page.get_by_test_id("stTopNavLink").filter(has_text="Overview").click()
    unfold(page, "What is stored")
    pick(page, "Aircraft or rig", "bench")
    pressing("Remove", "Yes, remove it")()
    sees(page, "Removing bench failed. That takes the role of admin")
    assert wiring.history(broken)["event"].tolist() == [broken.id]


def test_an_inspector_releases_all_but_their_own_repair(team, wiring, broken, tmp_path):
    page, give_ada = team
    link = "/airframe?aircraft=bench&serial=17"
    give_ada("inspector")
    sign_in_as(page, ADA, link)
    entry(page, "Check or repair")
    pick(page, "Fault", "F1")
    type_in(page, "Repair", "New crimp")
    expect(page.get_by_role("textbox", name="Your name").first).to_be_disabled()
    press(page, "Record")
    agree(page, "would stay open")
    page.goto("/import?what=runs")
    upload(page, bench.write_run(tmp_path / "retest.csv", header={"Serial": "17"}))
    unfold(page, "Name, retest")
    pick(page, "Retest of", "first")
    press(page, "Store and diagnose")
    sees(page, "Its airframe is clear")

    page.goto(link)
    entry(page, "Release")
    press(page, "Release")
    expect(page.get_by_role("alert")).to_contain_text("repair")
    sign_in_as(page, IVO, link)
    entry(page, "Release")
    press(page, "Release")
    agree(page, f"Released by {IVO}")
    settled(page)
    signers = page.locator("[aria-label=History] [data-heading=By]").all_inner_texts()
    assert signers[1:] == [f"{name} (signed in)" for name in (ADA, ADA, IVO)]
    assert signers[0].endswith("(typed)")


def test_signing_out_ends_the_sign_in_of_another_open_tab(team, wiring, tested):
    page, link = team[0], "/airframe?aircraft=bench&serial=17"
    run = tested("first", "02 09:00")
    sign_in_as(page, IVO, link)
    entry(page, "Release")
    press(page, "Release")
    expect(page.get_by_role("dialog")).to_contain_text(f"Released by {IVO}")
    other = page.context.new_page()
    other.goto("/")
    with other.expect_request(re.compile("/auth/logout")):
        press(other, "Sign out")
    press(page, "Yes, record it")
    sees(page, "Sign in again")
    assert wiring.verdict_of(run).released is None
    other.close()
